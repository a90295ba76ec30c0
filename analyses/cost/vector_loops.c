/* Finds the counted loops that do the same to each element of plain arrays. */
#include "cost/candidate.h"

#include <stdlib.h>
#include <sys/param.h>

#define IRREGULAR INT64_MIN
#define STRIDE_LIMIT 64

/* With wider differences between the elements, most of the vector code converts them. */
#define WIDENING_LIMIT 4

/* The channels of a pixel, say. */
#define GROUP_LIMIT 4

/* Each pair of a store and another access costs a test for overlap.  Where GCC vectorizes unasked,
 * the original has paid for up to the second limit. */
#define OVERLAP_TEST_LIMIT 4
#define GCC_OVERLAP_TEST_LIMIT 10

struct loop_walk {
    const struct solution *solution;
    uint32_t loop;
    int64_t *strides; /* how much each value of the loop grows in a trip */
    uint32_t loads, stores, tests, narrowest, widest;
    unsigned stored; /* a set of access classes */
    uint32_t group;  /* the elements of each array that one trip takes; 0 until one is seen */
};

static int64_t stride_of(const struct loop_walk *walk, uint32_t id)
{
    uint32_t region = ir_at(walk->solution->function, id)->region;
    bool varies = region != NO_ID &&
                  walk->solution->shape->forest.innermost[region] == walk->loop &&
                  !value_is_known(walk->solution->values[id]);
    return varies ? walk->strides[id] : 0;
}

static int64_t small_constant(const struct loop_walk *walk, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(walk->solution->function, id);
    struct value value =
        instruction->opcode == OP_CONSTANT ? instruction->constant : walk->solution->values[id];
    return value.kind == VALUE_INTEGER && value.bits >= -STRIDE_LIMIT && value.bits <= STRIDE_LIMIT
               ? value.bits
               : IRREGULAR;
}

static int64_t scaled_sum(int64_t first, int64_t second, int64_t scale)
{
    if (first == IRREGULAR || second == IRREGULAR || (second && scale == IRREGULAR))
        return IRREGULAR;
    int64_t sum = first + (second ? second * scale : 0);
    return llabs(sum) <= STRIDE_LIMIT ? sum : IRREGULAR;
}

static int64_t counter_stride(const struct loop_walk *walk, uint32_t phi)
{
    uint32_t increment = counter_increment(walk->solution->function, phi);
    return increment == NO_ID ? IRREGULAR : small_constant(walk, increment);
}

static int64_t find_stride(const struct loop_walk *walk, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(walk->solution->function, id);
    const uint32_t *operands = instruction->operands;
    switch (instruction->opcode) {
    case OP_PHI:
        return counter_stride(walk, id);
    case OP_CONVERT:
        return stride_of(walk, operands[0]);
    case OP_ADD:
    case OP_OFFSET:
    case OP_SUBTRACT:
        return scaled_sum(stride_of(walk, operands[0]), stride_of(walk, operands[1]),
                          instruction->opcode == OP_SUBTRACT ? -1 : 1);
    case OP_ELEMENT:
        return scaled_sum(stride_of(walk, operands[0]), stride_of(walk, operands[1]),
                          instruction->size);
    case OP_MULTIPLY:
        if (!stride_of(walk, operands[1]))
            return scaled_sum(0, stride_of(walk, operands[0]), small_constant(walk, operands[1]));
        return IRREGULAR;
    case OP_LOAD:
        return stride_of(walk, operands[0]) ||
                       access_classes_conflict(walk->stored, 1U << instruction->access)
                   ? IRREGULAR
                   : 0;
    default:
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            if (stride_of(walk, operands[i]))
                return IRREGULAR;
        return 0;
    }
}

static bool add_access(struct loop_walk *walk, const struct ir_instruction *access)
{
    int64_t stride = stride_of(walk, access->operands[0]);
    if (!stride && access->opcode == OP_LOAD)
        return true;
    ++*(access->opcode == OP_LOAD ? &walk->loads : &walk->stores);
    walk->narrowest = MIN(walk->narrowest, access->size);
    walk->widest = MAX(walk->widest, access->size);
    if (!walk->group && stride > 0)
        walk->group = (uint32_t)stride / access->size;
    return walk->group && walk->group <= GROUP_LIMIT &&
           stride == (int64_t)walk->group * access->size;
}

/* Whether the vectors of every common machine have this operation, for lanes that differ. */
static bool has_vector_form(const struct ir_instruction *instruction, bool is_second_shared)
{
    switch (instruction->opcode) {
    case OP_MULTIPLY:
        return instruction->type.bits <= 32;
    case OP_DIVIDE:
    case OP_REMAINDER:
        return false;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return is_second_shared;
    default:
        return ir_has(instruction, IS_PURE);
    }
}

/* Whether the callee, once it is inlined, is a little arithmetic of that kind. */
static bool is_lane_function(const struct loop_walk *walk, const struct call *call)
{
    if (!call || !call->context)
        return false;
    const struct ir_function *callee =
        walk->solution->solver->module->functions.items[call->callee];
    bool suits = is_sure_to_be_inlined(callee) && !callee->obstacle;
    EACH (instruction, callee->instructions)
        suits &= instruction->opcode == OP_RETURN ||
                 has_vector_form(instruction,
                                 instruction->operand_count == 2 &&
                                     ir_operand(callee, instruction, 1)->opcode == OP_CONSTANT);
    return suits;
}

static bool suits_lanes(struct loop_walk *walk, uint32_t id)
{
    const struct ir_function *function = walk->solution->function;
    const struct ir_instruction *instruction = ir_at(function, id);
    bool varies = stride_of(walk, id) == IRREGULAR;
    switch (instruction->opcode) {
    case OP_LOAD:
    case OP_STORE:
        return add_access(walk, instruction);
    case OP_PHI: /* a sum of floats must keep its order */
        return !varies || ir_is_integer(instruction->type);
    case OP_CALL:
        return is_lane_function(walk, walk->solution->calls[id]);
    case OP_BRANCH: {
        const struct ir_instruction *test = ir_operand(function, instruction, 0);
        /* GCC moves the test of a guess ahead of the loop, if nothing there can change it. */
        if (function->has_pieces && !stride_of(walk, instruction->operands[0]))
            return true;
        return !walk->tests++ && ir_has(test, IS_COMPARISON) &&
               stride_of(walk, test->operands[0]) != IRREGULAR &&
               stride_of(walk, test->operands[1]) != IRREGULAR;
    }
    default:
        return varies ? has_vector_form(instruction, instruction->operand_count == 2 &&
                                                         !stride_of(walk, instruction->operands[1]))
                      : ir_has(instruction, IS_PURE);
    }
}

bool is_vectorizable(const struct solution *solution, uint32_t loop, bool is_promoted,
                     int64_t *strides)
{
    const struct loop_forest *forest = &solution->shape->forest;
    struct loop_walk walk = {solution, loop, strides, .narrowest = UINT32_MAX};
    EACH (region, forest->loops.items[loop].regions)
        EACH (id, solution->function->regions.items[*region].instructions)
            if (ir_at(solution->function, *id)->opcode == OP_STORE &&
                solution->is_live_region[*region] && !is_promoted)
                walk.stored |= 1U << ir_at(solution->function, *id)->access;
    EACH (region, forest->loops.items[loop].regions) {
        if (forest->innermost[*region] != loop)
            return false;
        if (solution->is_live_region[*region])
            EACH (id, solution->function->regions.items[*region].instructions) {
                if (value_is_known(solution->values[*id]))
                    continue;
                strides[*id] = find_stride(&walk, *id);
                if (!suits_lanes(&walk, *id))
                    return false;
            }
    }
    /* A loop that only stores becomes a library call.  Gaps in a group, or sums across one, would
     * need shuffles. */
    if (!walk.tests || !walk.loads || walk.loads % walk.group || walk.stores % walk.group ||
        (walk.group > 1 && !walk.stores))
        return false;
    uint32_t read = walk.loads / walk.group, written = walk.stores / walk.group;
    return walk.widest <= WIDENING_LIMIT * walk.narrowest &&
           written * (read + written - 1) <= (solution->function->is_seldom_vectorized
                                                  ? OVERLAP_TEST_LIMIT
                                                  : GCC_OVERLAP_TEST_LIMIT);
}
