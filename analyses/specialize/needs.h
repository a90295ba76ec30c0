/* Where GCC may come to know a value.  Each has its needs: the parameters that must be constant
 * before it can be.  A pointer also stands for the memory behind it.  With no needs, a value may be
 * constant as things are. */
#ifndef RAMET_SPECIALIZE_NEEDS_H
#define RAMET_SPECIALIZE_NEEDS_H

#include "specialize/specializer.h"

#define PARAMETER_BITS 61
#define PARAMETERS ((UINT64_C(1) << PARAMETER_BITS) - 1)
#define ELSEWHERE (UINT64_C(1) << 61)    /* it needs memory that no parameter points to */
#define HAS_FACTS (UINT64_C(1) << 62)    /* no need: it points to an object with known fields */
#define OR_ELSEWHERE (UINT64_C(1) << 63) /* no need: on some other way it needs such memory */
#define NEVER UINT64_MAX

struct flow {
    struct specializer *specializer;
    const struct ir_function *function;
    struct function_state *state;
    const struct solution *solution; /* null for what holds in every context */
    uint64_t *needs;
    bool *is_fed; /* of each value: it gets to a sensitive operand */
    bool has_changed;
};

struct flow find_needs(struct specializer *specializer, struct arena *arena, uint32_t function,
                       const struct solution *solution);

static inline void add_bits(struct flow *flow, uint64_t *set, uint64_t bits)
{
    flow->has_changed |= (bits & ~*set) != 0;
    *set |= bits;
}

/* Of a value that comes one way or the other.  A way that needs other memory makes it no easier for
 * a parameter to decide it. */
static inline uint64_t either_need(uint64_t a, uint64_t b)
{
    if (a == NEVER || b == NEVER)
        return a & b;
    if ((a ^ b) & ELSEWHERE && a && b)
        return (a & ELSEWHERE ? b : a) | OR_ELSEWHERE;
    return a & b & ~OR_ELSEWHERE ? (a & b) | ((a | b) & OR_ELSEWHERE) : 0;
}

static inline uint64_t parameter_bit(uint32_t index)
{
    return index < PARAMETER_BITS ? UINT64_C(1) << index : 0;
}

static inline struct value value_at(const struct flow *flow, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(flow->function, id);
    return instruction->opcode == OP_CONSTANT ? instruction->constant
           : flow->solution                   ? flow->solution->values[id]
                                              : value_unknown();
}

static inline const struct shape *shape_of(const struct flow *flow)
{
    return solver_shape(&flow->specializer->solver,
                        (uint32_t)(flow->state - flow->specializer->functions));
}

static inline bool is_dead(const struct flow *flow, const struct ir_instruction *instruction)
{
    return flow->solution && instruction->region != NO_ID &&
           !flow->solution->is_live_region[instruction->region];
}

static inline const struct ir_function *callee_of(const struct flow *flow,
                                                  const struct ir_instruction *call)
{
    struct value callee =
        call->opcode == OP_CALL ? value_at(flow, call->operands[0]) : value_unknown();
    return callee.kind == VALUE_FUNCTION ? flow->specializer->module->functions.items[callee.symbol]
                                         : NULL;
}

/* Null unless it is a call of a function with a body. */
static inline struct function_state *callee_state(const struct flow *flow,
                                                  const struct ir_instruction *call)
{
    const struct ir_function *callee = callee_of(flow, call);
    return callee && callee->regions.count
               ? &flow->specializer->functions[value_at(flow, call->operands[0]).symbol]
               : NULL;
}

static inline bool may_be_constant(const struct flow *flow, uint32_t id)
{
    return !(flow->needs[id] & ~(HAS_FACTS | OR_ELSEWHERE));
}

#endif
