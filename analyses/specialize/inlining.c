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

/* Whether GCC must be told to inline it once its caller is copied. */
static bool must_be_inlined(const struct specializer *specializer, uint32_t id)
{
    const struct function_state *state = &specializer->functions[id];
    return is_inlined_once(specializer, id) && (state->relies_on_inlining || state->is_checked);
}

void find_reliance_on_inlining(struct specializer *specializer)
{
    find_checks(specializer);
    struct function_state *states = specializer->functions;
    double *sizes =
        NEW_ARRAY(specializer->arena, double, specializer->solver.survey.function_count);
    specializer->solver.inlined_sizes = sizes;
    EACH (id, specializer->costs.bottom_up) {
        const struct ir_function *function = specializer->module->functions.items[*id];
        struct function_state *state = &states[*id];
        /* A label in its assembly cannot be inlined twice, and a function with several calls would
         * not be inlined once it had more. */
        bool has_few_calls = function->is_dissolved || awaits_dead_calls(specializer, *id);
        state->must_keep_calls |=
            (function->obstacle == REASON_ASM_LABEL && !function->is_unique) ||
            (has_few_calls && (state->is_checked || state->feeding & PARAMETERS));
        state->is_fragile |= state->must_keep_calls;
        bool is_forced = function->is_always_inlined || must_be_inlined(specializer, *id);
        bool is_merged =
            function->is_absorbed || has_few_calls || (function->is_inlinable && state->is_checked);
        sizes[*id] = is_forced ? sizes[*id] + plain_size(function) : 0;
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
    double places;   /* in how many GCC may put its code, or 0 if it stays out of line */
    bool is_reached; /* there or further up, something changes that may fold one of its calls */
};

static void keep_calls_inlined(struct specializer *specializer, uint32_t id, struct impact *impacts)
{
    struct plan *plan = specializer->plan;
    const struct ir_function *function = specializer->module->functions.items[id];
    bool is_once = is_inlined_once(specializer, id), is_needed = must_be_inlined(specializer, id);
    double places = 0;
    EACH (site, specializer->solver.survey.callers[id]) {
        places += MAX(impacts[site->function].places, 1);
        impacts[id].is_reached |= impacts[site->function].is_reached;
        impacts[id].is_copied |= is_once && impacts[site->function].is_copied;
        /* It may make an object whose size is asked further down. */
        is_needed |= is_once && function->result.kind == IR_POINTER &&
                     specializer->functions[site->function].relies_on_inlining;
    }
    /* GCC would inline that caller first, and then find too many calls of this function. */
    double size = MAX(specializer->solver.inlined_sizes[id], plain_size(function));
    is_needed &= (places - 1) * size <= MOST_REPEATED || specializer->functions[id].holds_assertion;
    impacts[id].places = function->is_inlinable || is_needed ? places : 0;
    /* Heap contexts are copied before the counts are known, but only if they ran. */
    bool has_run =
        function->calls < 0 ? specializer->session->profile != NULL : function->calls > 0;
    if (impacts[id].is_copied && is_needed)
        PUSH(plan->arena, plan->inlined, id);
    else if (impacts[id].is_copied && is_once && has_run)
        PUSH(plan->arena, plan->welcome, id);
}

/* A fold may remove all but one of its calls.  If only GCC's own can, a check may rely on that, and
 * an assertion is given the benefit of the doubt. */
static bool must_keep_frame_apart(const struct specializer *specializer, uint32_t id,
                                  bool is_reached)
{
    const struct function_state *state = &specializer->functions[id];
    return has_frame_apart(specializer->module->functions.items[id]) &&
           (!state->relies_on_inlining || (is_reached && !state->may_fail_build &&
                                           specializer->solver.survey.callers[id].count > 1));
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
