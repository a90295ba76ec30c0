/* Some code relies on GCC's inlining: _FORTIFY_SOURCE to learn an object's size, an assertion or an
 * "i" operand to build at all, and a sensitive operation for its result.  GCC goes by a function's
 * size and its number of calls, and we change both.  So a function that was called once is inlined
 * into every copy of its caller, and one with a few calls gets no more.  checks.c keeps small ones
 * small. */
#include "specialize/needs.h"

#include <sys/param.h>

/* With all its hints, GCC inlines no larger function that has other callers. */
#define LARGEST_INLINED 400
/* What forcing a function may add to the code, where GCC inlines its small caller in many places.
 */
#define MOST_REPEATED (5 * LARGEST_INLINED)

bool is_inlined_once(const struct specializer *specializer, uint32_t id)
{
    const struct ir_function *function = specializer->module->functions.items[id];
    return function->is_absorbed && !function->is_unique &&
           specializer->solver.survey.callers[id].count == 1;
}

bool has_frame_apart(const struct ir_function *function)
{
    return function->has_large_frame && !function->is_absorbed && !function->is_dissolved;
}

/* Whether it has one call, and something may rely on GCC's inlining that.  A pointer that it
 * returns may lead to an object whose size is asked further down. */
static bool has_needed_call(const struct specializer *specializer, uint32_t id)
{
    const site_vector *callers = &specializer->solver.survey.callers[id];
    const struct function_state *states = specializer->functions;
    return callers->count == 1 &&
           (states[id].relies_on_inlining || states[id].is_checked ||
            (specializer->module->functions.items[id]->result.kind == IR_POINTER &&
             states[callers->items[0].function].relies_on_inlining));
}

/* Whether GCC must be told to inline it once its caller is copied. */
static bool must_be_inlined(const struct specializer *specializer, uint32_t id)
{
    return is_inlined_once(specializer, id) && has_needed_call(specializer, id) &&
           !specializer->functions[id].must_keep_calls;
}

/* How many calls each function may have once GCC has inlined the small functions above it. */
static const double *count_spread_calls(const struct specializer *specializer)
{
    const id_vector *order = &specializer->costs.bottom_up;
    double *calls =
        NEW_ARRAY(specializer->arena, double, specializer->solver.survey.function_count);
    for (uint32_t i = order->count; i-- > 0;)
        EACH (site, specializer->solver.survey.callers[order->items[i]])
            calls[order->items[i]] +=
                specializer->module->functions.items[site->function]->is_inlinable
                    ? MAX(calls[site->function], 1)
                    : 1;
    return calls;
}

/* Its callees may bring large frames along, or GCC may first give it many calls. */
static bool is_too_costly_to_force(const struct specializer *specializer, uint32_t id, double calls,
                                   double size)
{
    const struct ir_function *function = specializer->module->functions.items[id];
    if (function->has_heavy_callee)
        return has_needed_call(specializer, id);
    return must_be_inlined(specializer, id) &&
           (!function->is_inlinable || size > LARGEST_INLINED) &&
           (calls - 1) * size > MOST_REPEATED;
}

void find_reliance_on_inlining(struct specializer *specializer)
{
    find_checks(specializer);
    struct function_state *states = specializer->functions;
    const double *calls = count_spread_calls(specializer);
    double *sizes =
        NEW_ARRAY(specializer->arena, double, specializer->solver.survey.function_count);
    specializer->solver.inlined_sizes = sizes;
    EACH (id, specializer->costs.bottom_up) {
        const struct ir_function *function = specializer->module->functions.items[*id];
        struct function_state *state = &states[*id];
        sizes[*id] += plain_size(function);
        /* A label in its assembly cannot be inlined twice, and a function with few calls would not
         * be inlined once it had more. */
        bool has_few_calls = function->is_dissolved || awaits_dead_calls(specializer, *id);
        state->must_keep_calls |=
            (function->obstacle == REASON_ASM_LABEL && !function->is_unique) ||
            (has_few_calls && (state->is_checked || state->feeding & PARAMETERS)) ||
            is_too_costly_to_force(specializer, *id, calls[*id], sizes[*id]);
        state->is_fragile |= state->must_keep_calls;
        if (!function->is_always_inlined && !must_be_inlined(specializer, *id))
            sizes[*id] = 0;
        bool is_merged =
            function->is_absorbed || has_few_calls || (function->is_inlinable && state->is_checked);
        EACH (site, specializer->solver.survey.callers[*id]) {
            sizes[site->function] += sizes[*id];
            states[site->function].must_keep_calls |= state->must_keep_calls && is_merged;
        }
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
    bool is_folded;
    bool has_folded_caller;
    bool is_reached; /* there or further up, something changes that may fold one of its calls */
};

static void keep_calls_inlined(struct specializer *specializer, uint32_t id, struct impact *impacts)
{
    struct plan *plan = specializer->plan;
    const struct ir_function *function = specializer->module->functions.items[id];
    bool is_once = is_inlined_once(specializer, id);
    EACH (site, specializer->solver.survey.callers[id]) {
        impacts[id].is_reached |= impacts[site->function].is_reached;
        impacts[id].is_copied |= is_once && impacts[site->function].is_copied;
        impacts[id].has_folded_caller |= impacts[site->function].is_folded;
    }
    impacts[id].is_folded |= impacts[id].has_folded_caller && ir_may_be_inlined(function);
    /* Heap contexts are copied before the counts are known, but only if they ran. */
    bool has_run =
        function->calls < 0 ? specializer->session->profile != NULL : function->calls > 0;
    if (impacts[id].is_copied && must_be_inlined(specializer, id))
        PUSH(plan->arena, plan->inlined, id);
    else if (impacts[id].is_copied && is_once && has_run)
        PUSH(plan->arena, plan->welcome, id);
}

/* A fold may remove all but one of its calls.  If only GCC's own can, a check may rely on that.  So
 * where the link may depend on it, only a fold beside the calls counts. */
static bool must_keep_frame_apart(const struct specializer *specializer, uint32_t id,
                                  struct impact impact)
{
    const struct function_state *state = &specializer->functions[id];
    bool may_lose_calls = specializer->solver.survey.callers[id].count > 1 &&
                          (state->may_fail_link ? impact.has_folded_caller : impact.is_reached);
    return has_frame_apart(specializer->module->functions.items[id]) &&
           (!state->relies_on_inlining || (may_lose_calls && !state->holds_assertion));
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
        impacts[version->function].is_folded |= version->is_clone || version->folds.count;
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
            must_keep_frame_apart(specializer, id, impacts[id]))
            PUSH(plan->arena, plan->shared, id);
    }
}
