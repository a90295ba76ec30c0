/* What taking an edge tells about memory: how a call returned, or that an allocation failed. */
#include "solver/transfer.h"

/* The regions that may lie between a call and the test of its result. */
#define DISTANCE_LIMIT 4

/* The comparison with a constant that decides the region's branch, or null. */
static const struct ir_instruction *find_test(const struct ir_function *function, uint32_t region,
                                              uint32_t *tested)
{
    const struct ir_instruction *branch = ir_terminator(function, region);
    if (!branch || branch->opcode != OP_BRANCH)
        return NULL;
    const struct ir_instruction *test = ir_operand(function, branch, 0);
    if (!ir_has(test, IS_COMPARISON))
        return NULL;
    bool is_left = ir_operand(function, test, 1)->opcode == OP_CONSTANT;
    *tested = test->operands[!is_left];
    return is_left || ir_operand(function, test, 0)->opcode == OP_CONSTANT ? test : NULL;
}

/* The step that surely ran last when the region ends, after a normal return; otherwise NO_ID. */
static uint32_t latest_step(const struct solution *solution, uint32_t region)
{
    const struct ir_function *function = solution->function;
    for (uint32_t i = 0; i < DISTANCE_LIMIT && solution->shape->last_step[region] == NO_ID; i++) {
        const id_vector *incoming = &function->regions.items[region].incoming;
        if (incoming->count != 1 || function->edges.items[incoming->items[0]].is_exceptional)
            break;
        region = function->edges.items[incoming->items[0]].from;
    }
    return solution->shape->last_step[region];
}

/* The test of a call's result, for one of its outcomes. */
struct outcome_test {
    struct evaluator evaluator;
    struct value result;
};

static struct value tested_operand(struct evaluator *test, const struct ir_instruction *user,
                                   uint32_t index)
{
    const struct ir_instruction *operand = ir_operand(test->function, user, index);
    return operand->opcode == OP_CONSTANT ? operand->constant
                                          : ((struct outcome_test *)test)->result;
}

static unsigned possible_outcomes(const struct solution *solution, uint32_t call, uint32_t region,
                                  bool holds)
{
    const struct ir_function *function = solution->function;
    unsigned possible = 0;
    for (uint32_t i = 0; i < solution->calls[call]->outcome_count; i++) {
        struct outcome_test trial = {
            {solution->solver->module, function, .operand = tested_operand},
            outcome_result(solution, call, i)};
        struct value verdict =
            evaluate(&trial.evaluator, ir_terminator(function, region)->operands[0]);
        if (verdict.kind != VALUE_INTEGER || (verdict.bits != 0) == holds)
            possible |= 1U << i;
    }
    return possible;
}

static void apply_test(struct update *update, struct journal *journal, uint32_t edge)
{
    const struct solution *solution = update->solution;
    const struct ir_function *function = solution->function;
    uint32_t region = function->edges.items[edge].from, tested;
    const struct ir_instruction *test = find_test(function, region, &tested);
    if (!test)
        return;
    bool holds = function->regions.items[region].outgoing.items[0] == edge;
    const struct call *call = solution->calls[tested];
    if (call && call->outcome_count > 1 && latest_step(solution, region) == tested) {
        unsigned outcomes = possible_outcomes(solution, tested, region, holds);
        update->memory =
            outcomes ? after_call(solution, tested, outcomes, journal) : update->memory;
    }

    struct value block = solution->values[tested];
    bool is_null = test->opcode == (holds ? OP_EQUAL : OP_UNEQUAL) &&
                   ir_is_null(ir_operand(function, test, test->operands[0] == tested));
    if (is_null && value_is_followed(block) && is_exact(block) && !block.bits &&
        block.nullness == NULL_IF_ABSENT &&
        solution->objects->items[block.object].kind == OBJECT_FRESH)
        update_set(update, block.object, NULL);
}

const struct memory *transfer_edge(struct solution *solution, uint32_t edge)
{
    const struct ir_edge *taken = &solution->function->edges.items[edge];
    struct update update = {solution, memory_leaving(solution, taken->from), NULL,
                            &solution->journal, NO_ID};
    uint32_t call =
        taken->is_exceptional ? ir_unwinding_call(solution->function, taken->from) : NO_ID;
    if (call != NO_ID) {
        update.statement = ir_at(solution->function, call)->statement;
        update_meet(&update, after_call(solution, call, 0, update.journal));
    }
    apply_test(&update, update.journal, edge);
    if (solution->exit_memory && solution->exit_memory[edge])
        add_exit_facts(&update, solution->exit_memory[edge]);
    return update.memory;
}
