/* The ways through memory to a sensitive operand of feeding.h: the loads that it comes from, and
 * the stores that might give them a constant.  They are matched by kind of number, and by place. */
#ifndef RAMET_SPECIALIZE_FED_MEMORY_H
#define RAMET_SPECIALIZE_FED_MEMORY_H

#include "specialize/needs.h"

/* Adds to the function's state its stores, the loads behind its fed values, and its callees'. */
void summarize_memory(struct flow *flow, struct arena *scratch);

static inline struct stores join_stores(struct stores a, struct stores b)
{
    return (struct stores){a.constants | b.constants, a.literals | b.literals, a.copies | b.copies,
                           a.sources | b.sources};
}

bool is_constant_data(const struct flow *flow, uint32_t id);

/* Whether the access is to a field or a global that is loaded for a sensitive operand. */
bool names_fed_place(const struct flow *flow, const struct ir_instruction *access);

/* The kinds in which a sensitive operand may load what a store, a move or a fill writes. */
uint64_t fed_kinds_of(const struct flow *flow, const struct ir_instruction *write);

/* Whether it is such a write, of a constant number, which may be zero. */
bool writes_constant(const struct ir_function *function, const struct ir_instruction *write);

/* ... or of a literal or of constant data. */
bool writes_literal(const struct flow *flow, const struct ir_instruction *write);

bool may_return_literal(const struct ir_function *function);

#endif
