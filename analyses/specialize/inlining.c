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
    if (!is_indirect(functions[caller], link) || !functions[link->context->function]->is_inlinable)
        return;
    from->holds_check |= to->holds_check && ir_may_be_inlined(functions[caller]);
    id_set_add(specializer->arena, &from->callbacks, link->context->function);
}

static void find_checks(struct specializer *specializer)
{
    struct function_state *states = specializer->functions;
    EACH (id, specializer->costs.bottom_up) {
        const struct ir_function *function = specializer->module->functions.items[*id];
        struct function_state *state = &states[*id];
        state->holds_check |= function->is_dependent;
        state->relies_on_inlining |= state->holds_check || state->feeding || state->is_result_fed;
        EACH (site, specializer->solver.survey.callers[*id]) {
            states[site->function].holds_check |= state->holds_check && ir_may_be_inlined(function);
            states[site->function].relies_on_inlining |= state->relies_on_inlining;
        }
    }
}

static void mark_checked(struct specializer *specializer, uint32_t id, id_vector *pending)
{
    if (!specializer->functions[id].is_checked)
        PUSH(specializer->arena, *pending, id);
    specializer->functions[id].is_checked = true;
}

/* Whatever GCC inlines beside a check may supply its buffer, its size or its operand. */
static void find_suppliers(struct specializer *specializer)
{
    id_vector pending = {0};
    EACH (id, specializer->costs.bottom_up)
        if ((specializer->functions[*id].is_checked = specializer->functions[*id].holds_check))
            PUSH(specializer->arena, pending, *id);
    while (pending.count) {
        uint32_t id = POP(pending);
        const struct ir_function *function = specializer->module->functions.items[id];
        EACH (call, function->instructions) {
            uint32_t callee = ir_direct_callee(specializer->module, function, call);
            if (callee != NO_ID && ir_may_be_inlined(specializer->module->functions.items[callee]))
                mark_checked(specializer, callee, &pending);
        }
        EACH (callback, specializer->functions[id].callbacks)
            mark_checked(specializer, *callback, &pending);
    }
}

/* Whether its inlining matters, and GCC must be told to do it once a caller is copied. */
static bool must_be_inlined(const struct specializer *specializer, uint32_t id)
{
    const struct ir_function *function = specializer->module->functions.items[id];
    const struct function_state *state = &specializer->functions[id];
    if (is_inlined_once(specializer, id))
        return state->relies_on_inlining || state->is_checked;
    return function->is_dissolved && state->is_checked && !state->must_keep_calls &&
           !function->has_large_frame && !function->is_unique;
}

void find_reliance_on_inlining(struct specializer *specializer)
{
    find_checks(specializer);
    find_suppliers(specializer);
    struct function_state *states = specializer->functions;
    double *sizes =
        NEW_ARRAY(specializer->arena, double, specializer->solver.survey.function_count);
    specializer->solver.inlined_sizes = sizes;
    EACH (id, specializer->costs.bottom_up) {
        const struct ir_function *function = specializer->module->functions.items[*id];
        struct function_state *state = &states[*id];
        /* A label in its assembly cannot be inlined twice, and a function with several calls would
         * not be inlined once it had more. */
        state->must_keep_calls |=
            (function->obstacle == REASON_ASM_LABEL && !function->is_unique) ||
            (function->is_dissolved && (state->holds_check || state->feeding & PARAMETERS));
        state->is_fragile |= state->must_keep_calls;
        bool is_forced = function->is_always_inlined || must_be_inlined(specializer, *id);
        bool is_merged = function->is_absorbed || function->is_dissolved ||
                         (function->is_inlinable && state->holds_check);
        sizes[*id] = is_forced ? sizes[*id] + plain_size(function) : 0;
        EACH (site, specializer->solver.survey.callers[*id]) {
            sizes[site->function] += sizes[*id];
            states[site->function].must_keep_calls |= state->must_keep_calls && is_merged;
        }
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

/* A function that is called once adds to its caller's size. */
static const bool *find_small(const struct specializer *specializer)
{
    const id_vector *order = &specializer->costs.bottom_up;
    bool *is_small = NEW_ARRAY(specializer->arena, bool, specializer->solver.survey.function_count);
    for (uint32_t i = order->count; i-- > 0;) {
        uint32_t id = order->items[i];
        const struct ir_function *function = specializer->module->functions.items[id];
        is_small[id] = specializer->functions[id].is_checked && function->is_inlinable &&
                       !function->is_always_inlined &&
                       (!is_inlined_once(specializer, id) ||
                        is_small[specializer->solver.survey.callers[id].items[0].function]);
    }
    return is_small;
}

void keep_checks_small(struct specializer *specializer)
{
    const bool *is_small = find_small(specializer);
    EACH (entry, specializer->costs.candidates) {
        struct candidate *version = *entry;
        if (!version)
            continue;
        uint32_t id = version->context->function;
        const struct function_state *state = &specializer->functions[id];
        bool must_not_grow = state->must_keep_calls || is_small[id];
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

/* What the plan does to a function, or to the code that it is inlined into. */
struct impact {
    bool is_copied;
    bool is_reached; /* there or further up, something changes that may fold one of its calls */
};

static void keep_calls_inlined(struct specializer *specializer, uint32_t id, struct impact *impacts)
{
    struct plan *plan = specializer->plan;
    const struct ir_function *function = specializer->module->functions.items[id];
    bool is_once = is_inlined_once(specializer, id), is_needed = must_be_inlined(specializer, id);
    EACH (site, specializer->solver.survey.callers[id]) {
        impacts[id].is_reached |= impacts[site->function].is_reached;
        impacts[id].is_copied |= (is_once || is_needed) && impacts[site->function].is_copied;
        /* It may make an object whose size is asked further down. */
        is_needed |= is_once && function->result.kind == IR_POINTER &&
                     specializer->functions[site->function].relies_on_inlining;
    }
    /* Heap contexts are copied before the counts are known, but only if they ran. */
    bool has_run =
        function->calls < 0 ? specializer->session->profile != NULL : function->calls > 0;
    if (impacts[id].is_copied && is_needed)
        PUSH(plan->arena, plan->inlined, id);
    else if (impacts[id].is_copied && is_once && has_run)
        PUSH(plan->arena, plan->welcome, id);
}

/* A fold may remove all but one of its calls.  If only GCC's own can, a check may rely on that. */
static bool must_keep_frame_apart(const struct specializer *specializer, uint32_t id,
                                  bool is_reached)
{
    return has_frame_apart(specializer->module->functions.items[id]) &&
           (!specializer->functions[id].relies_on_inlining ||
            (is_reached && specializer->solver.survey.callers[id].count > 1));
}

void keep_inlining(struct specializer *specializer)
{
    struct plan *plan = specializer->plan;
    const id_vector *order = &specializer->costs.bottom_up;
    struct impact *impacts =
        NEW_ARRAY(specializer->arena, struct impact, specializer->solver.survey.function_count);
    EACH (version, plan->versions) {
        const struct function_state *state = &specializer->functions[version->function];
        impacts[version->function].is_reached = true;
        impacts[version->function].is_copied |= version->is_clone || version->loops.count ||
                                                version->pieces.count || version->calls.count;
        if (version->inlining == INLINING_NEVER && state->is_checked && !state->is_shared)
            version->inlining = INLINING_DEFAULT;
    }
    for (uint32_t i = order->count; i-- > 0;)
        keep_calls_inlined(specializer, order->items[i], impacts);
    for (uint32_t id = 0; id < specializer->solver.survey.function_count; id++) {
        if (specializer->module->functions.items[id]->is_unique)
            PUSH(plan->arena, plan->kept_whole, id);
        if (specializer->functions[id].is_shared ||
            must_keep_frame_apart(specializer, id, impacts[id].is_reached))
            PUSH(plan->arena, plan->shared, id);
    }
}
