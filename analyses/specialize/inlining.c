/* GCC inlines a function of any size into its only caller, and some code relies on that:
 * _FORTIFY_SOURCE to learn an object's size, an assertion or an "i" operand to build at all, and a
 * sensitive operation for its result.  A copy of the caller, or of a loop in it, would be a second
 * caller, so the plan has GCC inline such a function regardless. */
#include "specialize/needs.h"

/* With all its hints, GCC inlines no larger function that has other callers. */
#define LARGEST_INLINED 400

static bool is_inlined_once(const struct specializer *specializer, uint32_t id)
{
    const struct ir_function *function = specializer->module->functions.items[id];
    return function->is_absorbed && !function->is_unique &&
           specializer->solver.survey.callers[id].count == 1;
}

bool has_frame_apart(const struct ir_function *function)
{
    return function->has_large_frame && !function->is_absorbed && !function->is_dissolved;
}

void find_reliance_on_inlining(struct specializer *specializer)
{
    struct function_state *states = specializer->functions;
    double *sizes =
        NEW_ARRAY(specializer->arena, double, specializer->solver.survey.function_count);
    specializer->solver.inlined_sizes = sizes;
    EACH (id, specializer->costs.bottom_up) {
        const struct ir_function *function = specializer->module->functions.items[*id];
        struct function_state *state = &states[*id];
        state->relies_on_inlining |=
            function->is_dependent || state->feeding || state->is_result_fed;
        state->holds_check |= function->is_dependent;
        /* A label in its assembly cannot be inlined twice, and a function with several calls would
         * not be inlined once it had more. */
        state->must_keep_calls |=
            (function->obstacle == REASON_ASM_LABEL && !function->is_unique) ||
            (function->is_dissolved && (state->holds_check || state->feeding & PARAMETERS));
        state->is_fragile |= state->must_keep_calls;
        bool is_forced = function->is_always_inlined ||
                         (state->relies_on_inlining && is_inlined_once(specializer, *id));
        sizes[*id] = is_forced ? sizes[*id] + plain_size(function) : 0;
        bool is_inlined = function->is_absorbed || function->is_dissolved || function->is_inlinable;
        EACH (site, specializer->solver.survey.callers[*id]) {
            sizes[site->function] += sizes[*id];
            states[site->function].holds_check |= state->holds_check && is_inlined;
            states[site->function].relies_on_inlining |= state->relies_on_inlining;
            states[site->function].must_keep_calls |= state->must_keep_calls && is_inlined;
        }
    }
}

static bool may_supply_buffer(const struct ir_function *function)
{
    bool allocates = false;
    EACH (instruction, function->instructions)
        allocates |= instruction->opcode == OP_ALLOCATE;
    return allocates || function->result.kind == IR_POINTER;
}

/* The functions that hold a check, or that may hand one its buffer. */
static const bool *find_checked(const struct specializer *specializer)
{
    const id_vector *order = &specializer->costs.bottom_up;
    bool *is_checked =
        NEW_ARRAY(specializer->arena, bool, specializer->solver.survey.function_count);
    for (uint32_t i = order->count; i-- > 0;) {
        uint32_t id = order->items[i];
        const struct ir_function *function = specializer->module->functions.items[id];
        bool is_called_by_check = false;
        EACH (site, specializer->solver.survey.callers[id])
            is_called_by_check |= is_checked[site->function];
        is_checked[id] = specializer->functions[id].holds_check ||
                         (is_called_by_check && (function->is_absorbed || function->is_inlinable) &&
                          may_supply_buffer(function));
    }
    return is_checked;
}

void keep_checks_small(struct specializer *specializer)
{
    const bool *is_checked = find_checked(specializer);
    EACH (entry, specializer->costs.candidates) {
        struct candidate *version = *entry;
        if (!version)
            continue;
        uint32_t id = version->context->function;
        const struct ir_function *function = specializer->module->functions.items[id];
        bool is_small =
            function->is_inlinable && !function->is_absorbed && !function->is_always_inlined;
        bool must_not_grow =
            specializer->functions[id].must_keep_calls || (is_checked[id] && is_small);
        if (must_not_grow)
            version->changes.count = 0;
        /* A check may want a clone inlined, where its frame wants it apart. */
        if (!version->obstacle &&
            ((must_not_grow &&
              version->size > specializer->costs.functions[id].root->rolled_size) ||
             (!version->is_root && specializer->functions[id].holds_check &&
              has_frame_apart(function))))
            version->obstacle = REASON_INLINED_CHECK;
    }
}

static bool lends_fragile_code(const struct specializer *specializer, uint32_t id)
{
    const struct ir_function *function = specializer->module->functions.items[id];
    const struct function_state *state = &specializer->functions[id];
    return (state->is_fragile || state->holds_fragile_code) &&
           (function->is_absorbed || plain_size(function) <= LARGEST_INLINED);
}

void find_fragile_inlining(struct specializer *specializer)
{
    EACH (id, specializer->costs.bottom_up)
        if (lends_fragile_code(specializer, *id))
            EACH (site, specializer->solver.survey.callers[*id])
                specializer->functions[site->function].holds_fragile_code = true;
}

bool may_optimize_harder(const struct specializer *specializer, const struct candidate *candidate)
{
    EACH (link, candidate->links)
        if (lends_fragile_code(specializer, link->context->function))
            return false;
    return true;
}

void keep_inlining(struct specializer *specializer)
{
    struct plan *plan = specializer->plan;
    const id_vector *order = &specializer->costs.bottom_up;
    bool *is_copied =
        NEW_ARRAY(specializer->arena, bool, specializer->solver.survey.function_count);
    EACH (version, plan->versions) {
        is_copied[version->function] |= version->is_clone || version->loops.count ||
                                        version->pieces.count || version->calls.count;
        if (version->inlining == INLINING_NEVER &&
            specializer->functions[version->function].holds_check &&
            !specializer->functions[version->function].is_shared)
            version->inlining = INLINING_DEFAULT;
    }
    for (uint32_t id = 0; id < specializer->solver.survey.function_count; id++) {
        const struct ir_function *function = specializer->module->functions.items[id];
        if (function->is_unique)
            PUSH(plan->arena, plan->kept_whole, id);
        /* Any fold may remove all but one of its calls. */
        if (specializer->functions[id].is_shared ||
            (has_frame_apart(function) && !specializer->functions[id].relies_on_inlining))
            PUSH(plan->arena, plan->shared, id);
    }
    for (uint32_t i = order->count; i-- > 0;) {
        uint32_t id = order->items[i];
        const struct ir_function *function = specializer->module->functions.items[id];
        const site_vector *callers = &specializer->solver.survey.callers[id];
        if (!is_inlined_once(specializer, id))
            continue;
        uint32_t caller = callers->items[0].function;
        is_copied[id] |= is_copied[caller];
        /* The caller may ask for the size of what this allocates. */
        if (is_copied[id] && (specializer->functions[id].relies_on_inlining ||
                              (function->result.kind == IR_POINTER &&
                               specializer->functions[caller].relies_on_inlining)))
            PUSH(plan->arena, plan->inlined, id);
        else if (is_copied[id] && (function->calls < 0 ? specializer->session->profile != NULL
                                                       : function->calls > 0))
            PUSH(plan->arena, plan->welcome, id);
    }
}
