/* What a solution allows to be done with variadic arguments: see ir/variadic.h. */
#include "solver/variadic.h"
#include "specialize/specializer.h"

/* Of the kinds of number in function_state. */
#define FLOAT_KINDS (UINT64_MAX << 32)

/* GCC never sees through a variadic call, but it will once the arguments are parameters.  They are
 * not all in the table, so whatever might get from one to a sensitive operand rules that out. */
static bool may_feed_sensitive_operand(const struct specializer *specializer, uint32_t function)
{
    const struct function_state *state = &specializer->functions[function];
    uint64_t fed_loads = specializer->fed_loads & FLOAT_KINDS;
    EACH (site, specializer->solver.survey.callers[function])
        fed_loads |= specializer->functions[site->function].fed_loads;
    return state->feeding || state->is_result_fed || (state->stores & fed_loads);
}

void find_variadic_edits(struct specializer *specializer, const struct solution *solution,
                         struct candidate *candidate)
{
    const struct ir_function *function = solution->function;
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
