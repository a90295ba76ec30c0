/* What a solution allows to be done with variadic arguments: see ir/variadic.h. */
#include "solver/variadic.h"
#include "specialize/specializer.h"

/* GCC never sees through a variadic call, but it will once the arguments are parameters.  They are
 * not all in the table, so whatever might get from one to a sensitive operand rules that out. */
static bool may_feed_sensitive_operand(const struct specializer *specializer, uint32_t function)
{
    const struct function_state *state = &specializer->functions[function];
    uint64_t fed_loads = (specializer->fed_loads & FLOAT_KINDS) | state->outer_loads;
    return state->feeding || state->is_result_fed || (state->stores.constants & fed_loads);
}

/* Whether a list may get to the function through a call by pointer. */
static bool takes_any_list(const struct specializer *specializer, struct arena *arena,
                           uint32_t reader)
{
    id_vector pending = {0}, seen = {0};
    PUSH(arena, pending, reader);
    while (pending.count) {
        uint32_t id = POP(pending);
        const struct ir_function *function = specializer->module->functions.items[id];
        if (ir_is_variadic(function) || !id_set_add(arena, &seen, id))
            continue;
        if (specializer->solver.survey.has_other_callers[id])
            return true;
        EACH (site, specializer->solver.survey.callers[id])
            PUSH(arena, pending, site->function);
    }
    return false;
}

/* What feeds a sensitive operand is known only to callers by name. */
static void spare_callers_by_pointer(struct specializer *specializer,
                                     const struct solution *solution)
{
    uint32_t reader = solution->context->function;
    bool reads_list = false;
    EACH (instruction, solution->function->instructions)
        reads_list |= ir_is_flat_test(instruction);
    if (reads_list && may_feed_sensitive_operand(specializer, reader) &&
        takes_any_list(specializer, solution->arena, reader))
        for (uint32_t id = 0; id < specializer->solver.survey.function_count; id++)
            specializer->functions[id].is_fragile |=
                ir_is_variadic(specializer->module->functions.items[id]);
}

void find_variadic_edits(struct specializer *specializer, const struct solution *solution,
                         struct candidate *candidate)
{
    const struct ir_function *function = solution->function;
    if (candidate->is_root)
        spare_callers_by_pointer(specializer, solution);
    for (uint32_t id = 0; id < function->instructions.count; id++)
        if (is_flat_at(solution, id))
            PUSH(specializer->arena, candidate->edits->flat_lists, ir_at(function, id)->statement);
    const struct contents *table =
        ir_is_variadic(function) && !candidate->obstacle
            ? survey_constant_data(specializer->module, &specializer->solver.survey,
                                   solution->values[LAST(function->parameters)])
            : NULL;
    /* Where no list may be made flat, the tables are empty. */
    if (table && !table->count)
        candidate->obstacle = REASON_VARIADIC;
    else if (table && may_feed_sensitive_operand(specializer, candidate->context->function))
        candidate->obstacle = REASON_SENSITIVE;
}
