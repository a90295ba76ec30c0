/* Some code relies on GCC's inlining: _FORTIFY_SOURCE to learn an object's size, an assertion or an
 * "i" operand to build at all, and a sensitive operation for its result.  GCC goes by a function's
 * size and its number of calls, and we change both.  So a function that was called once is inlined
 * into every copy of its caller, one with a few calls gets no more, and a small one stays small. */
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

static bool may_be_inlined(const struct ir_function *function)
{
    return function->is_absorbed || function->is_dissolved || function->is_inlinable;
}

bool is_frame_in_way_of_check(const struct specializer *specializer, uint32_t function)
{
    return specializer->functions[function].holds_check &&
           has_frame_apart(specializer->module->functions.items[function]);
}

void note_reliance_of_link(struct specializer *specializer, uint32_t caller,
                           const struct link *link)
{
    struct ir_function *const *functions = specializer->module->functions.items;
    struct function_state *from = &specializer->functions[caller],
                          *to = &specializer->functions[link->context->function];
    /* A size check may rely on GCC's passing on an address that all callers agree on. */
    to->needs_address |= link->withheld.count && to->relies_on_inlining;
    to->is_fragile |= to->needs_address;
    /* Having inlined a wrapper, GCC may find its callback and inline that too. */
    from->holds_check |= to->holds_check && may_be_inlined(functions[caller]) &&
                         functions[link->context->function]->is_inlinable;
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
        state->holds_check |= function->is_dependent;
        state->relies_on_inlining |= state->holds_check || state->feeding || state->is_result_fed;
        /* A label in its assembly cannot be inlined twice, and a function with several calls would
         * not be inlined once it had more. */
        state->must_keep_calls |=
            (function->obstacle == REASON_ASM_LABEL && !function->is_unique) ||
            (function->is_dissolved && (state->holds_check || state->feeding & PARAMETERS));
        state->is_fragile |= state->must_keep_calls;
        bool is_forced = function->is_always_inlined ||
                         (state->relies_on_inlining && is_inlined_once(specializer, *id));
        sizes[*id] = is_forced ? sizes[*id] + plain_size(function) : 0;
        bool is_inlined = may_be_inlined(function);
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

static void find_checked(struct specializer *specializer)
{
    const id_vector *order = &specializer->costs.bottom_up;
    struct function_state *states = specializer->functions;
    for (uint32_t i = order->count; i-- > 0;) {
        uint32_t id = order->items[i];
        const struct ir_function *function = specializer->module->functions.items[id];
        bool is_called_by_check = false;
        EACH (site, specializer->solver.survey.callers[id])
            is_called_by_check |= states[site->function].is_checked;
        states[id].is_checked =
            states[id].holds_check ||
            (is_called_by_check && may_be_inlined(function) && may_supply_buffer(function));
    }
}

/* The ways of a call come just before its whole, which takes their share back. */
static void drop_guards(struct candidate *version)
{
    uint32_t kept = 0;
    double frequency = 0;
    EACH (link, version->links) {
        frequency += link->instruction == NO_ID ? 0 : link->frequency;
        if (link->unsplit)
            continue;
        link->frequency = frequency;
        frequency = 0;
        version->links.items[kept++] = *link;
    }
    version->links.count = kept;
}

void keep_checks_small(struct specializer *specializer)
{
    find_checked(specializer);
    EACH (entry, specializer->costs.candidates) {
        struct candidate *version = *entry;
        if (!version)
            continue;
        uint32_t id = version->context->function;
        const struct ir_function *function = specializer->module->functions.items[id];
        const struct function_state *state = &specializer->functions[id];
        bool is_small =
            function->is_inlinable && !function->is_absorbed && !function->is_always_inlined;
        bool must_not_grow = state->must_keep_calls || (state->is_checked && is_small);
        if (state->is_checked)
            version->edits->scratch.count = 0;
        if (must_not_grow) {
            version->changes.count = 0;
            drop_guards(version);
        }
        if (!version->obstacle &&
            ((must_not_grow &&
              version->size > specializer->costs.functions[id].root->rolled_size) ||
             (!version->is_root && is_frame_in_way_of_check(specializer, id))))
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
            specializer->functions[version->function].is_checked &&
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
        bool is_needed = specializer->functions[id].relies_on_inlining ||
                         specializer->functions[id].is_checked ||
                         (function->result.kind == IR_POINTER &&
                          specializer->functions[caller].relies_on_inlining);
        /* Heap contexts are copied before the counts are known, but only if they ran. */
        bool has_run =
            function->calls < 0 ? specializer->session->profile != NULL : function->calls > 0;
        if (is_copied[id] && is_needed)
            PUSH(plan->arena, plan->inlined, id);
        else if (is_copied[id] && has_run)
            PUSH(plan->arena, plan->welcome, id);
    }
}
