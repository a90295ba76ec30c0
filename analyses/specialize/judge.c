/* Says whether a candidate is useful, from its own gains and those of its calls. */
#include "specialize/candidate.h"

#include <math.h>

/* A clone must save this much for each call, and this share of its own time by itself or in its
 * callees. */
#define LEAST_BENEFIT 3
#define LEAST_LOCAL_SHARE 0.1
#define LEAST_INHERITED_SHARE 0.03

/* A split call pays for its tests. */
#define LEAST_SPLIT_BENEFIT 30

/* Guessed counts make longer times of callees, with their nested loops, too wild to compare with.
 */
#define CALLEE_TIME_LIMIT 100

/* A call that is not inlined, with the registers that it spills. */
#define CALL_TIME 15

#define RECURSION_FACTOR 24
#define BENEFIT_LIMIT 1e15

struct candidate *link_target(const struct specializer *specializer, const struct link *link)
{
    struct candidate *target = final_candidate(link->callee);
    if (!target || target->is_root || target->is_fragile || target->reaches_observer ||
        (target->is_finished && !target->is_useful) ||
        candidate_function(specializer, target)->obstacle)
        return NULL;
    if (!link->is_split)
        return target;
    bool saves_call = target->size <= INLINED_SIZE &&
                      specializer->functions[target->context->function].root->size > INLINED_SIZE;
    bool pays = specializer->options->stress ||
                target->benefit + saves_call * CALL_TIME >= LEAST_SPLIT_BENEFIT;
    return pays && !context_implies(link->unsplit, target->context) ? target : NULL;
}

double link_gain(const struct specializer *specializer, const struct candidate *caller,
                 const struct link *link)
{
    const struct candidate *target = link_target(specializer, link);
    if (!target || target == caller || link->instruction == NO_ID)
        return 0;
    if (caller->is_root)
        return link->probe ? 0 : link->frequency * target->benefit;
    /* The root has the same guards, so only what is known beyond them counts.  Where the caller
     * needs none, all does: a guard further up, which replaces them, is better. */
    const struct function_state *state = &specializer->functions[caller->context->function];
    double in_root = fmaxf(state->root_benefit[link->instruction],
                           link->probe ? state->guarded_benefit[link->instruction] : 0);
    return link->frequency * fmax(target->benefit - in_root, 0);
}

/* Sets the whole time.  Returns that of the callees alone, if guessed loops are long. */
static double time_callees(const struct specializer *specializer, struct candidate *candidate)
{
    double time = candidate->local_time, hoped = 0;
    EACH (link, candidate->links) {
        const struct candidate *callee = link_target(specializer, link);
        if (callee == candidate || link->instruction == NO_ID)
            continue;
        callee = callee ? callee : specializer->functions[link->context->function].root;
        double each = callee && callee->is_finished ? callee->whole_time : CALLEE_TIME_LIMIT;
        time += link->frequency * each;
        hoped += link->frequency * link->optimism * each;
    }
    candidate->whole_time = fmin(time, CALLEE_TIME_LIMIT);
    return hoped;
}
static bool is_called_once(const struct specializer *specializer, uint32_t function)
{
    return specializer->solver.survey.callers[function].count == 1 &&
           !specializer->module->functions.items[function]->is_open;
}

/* GCC inlines a function into its only caller, and a clone of that caller is a second one. */
static double lost_inlining(const struct specializer *specializer, const struct candidate *clone)
{
    double loss = 0;
    if (!clone->is_root && !is_called_once(specializer, clone->context->function))
        EACH (link, clone->links)
            if (!link_target(specializer, link) &&
                is_called_once(specializer, link->context->function))
                loss += link->frequency * CALL_TIME;
    return loss;
}

void judge_candidate(struct specializer *specializer, struct candidate *candidate)
{
    double inherited = 0, factor = 1;

    struct function_state *state = &specializer->functions[candidate->context->function];
    EACH (link, candidate->links) {
        const struct candidate *target = link_target(specializer, link);
        if (target == candidate)
            factor = state->activations ? state->activations : RECURSION_FACTOR;
        if (!target || target == candidate)
            continue;
        double gain = link_gain(specializer, candidate, link);
        inherited += gain;
        if (gain > 0)
            candidate->hope += gain * link->optimism * target->hope / target->benefit;
        /* In mutual recursion the gain is further up, and not known yet. */
        candidate->is_in_cycle |= !target->is_finished;
        state->is_in_cycle |= candidate->is_in_cycle;
        if (candidate->is_root && !link->probe)
            state->root_benefit[link->instruction] += (float)(link->probability * target->benefit);
        else if (candidate->is_root && link->instruction != NO_ID)
            state->guarded_benefit[link->instruction] =
                fmaxf(state->guarded_benefit[link->instruction], (float)target->benefit);
    }

    double local = candidate->local_benefit, before = local + candidate->local_time;
    double loss = lost_inlining(specializer, candidate);
    inherited = fmax(inherited - fmax(loss - local, 0), 0);
    local = fmax(local - loss, 0);
    candidate->benefit = fmin((local + inherited) * factor, BENEFIT_LIMIT);
    candidate->hope = fmin(candidate->hope * factor, BENEFIT_LIMIT);
    double calling = time_callees(specializer, candidate);
    candidate->gains_locally = (local >= LEAST_BENEFIT && local >= LEAST_LOCAL_SHARE * before &&
                                candidate->local_hope >= LEAST_LOCAL_SHARE * calling) ||
                               specializer->options->stress ||
                               candidate_function(specializer, candidate)->is_requested;
    candidate->gains_locally &= !candidate->is_kept;
    candidate->is_useful =
        candidate->gains_locally || candidate->is_in_cycle ||
        (inherited >= LEAST_BENEFIT && inherited >= LEAST_INHERITED_SHARE * before &&
         candidate->hope >= LEAST_INHERITED_SHARE * calling);
}
