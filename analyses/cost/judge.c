/* Adds up what a candidate gains, by itself and through its calls. */
#include "cost/candidate.h"

#include <math.h>

#define SAVING_LIMIT 1e15

/* A guard costs about what inlining saves. */
static double link_saving(const struct costs *costs, const struct link *link,
                          const struct candidate *target)
{
    const struct cost_model *model = model_of(costs, target);
    bool saves_call = target->size <= model->inlined_size &&
                      costs_of(costs, target)->root->size > model->inlined_size;
    return target->saving - (link->unsplit && !saves_call ? model->call_time : 0);
}

struct candidate *link_target(const struct costs *costs, const struct link *link)
{
    struct candidate *target = final_candidate(link->callee);
    if (!target || target->is_root || target->obstacle ||
        (link->unsplit && context_implies(link->unsplit, target->context)))
        return NULL;
    /* In a recursion, what the target will gain from its callees is not known yet. */
    return !target->is_finished || link_saving(costs, link, target) > 0 ? target : NULL;
}

double link_gain(const struct costs *costs, const struct candidate *caller, const struct link *link)
{
    const struct candidate *target = link_target(costs, link);
    if (!target || target == caller || link->instruction == NO_ID)
        return 0;
    /* The root has the same guards, so only what is known beyond them counts.  Where the caller
     * needs none, all does: a guard further up, which replaces them, is better. */
    struct baseline root = costs_of(costs, caller)->baseline[link->instruction];
    double before = fmaxf(root.saving, link->is_observed ? root.guarded_saving : 0);
    return link->frequency * fmax(target->saving - before, 0);
}

static bool is_called_once(const struct costs *costs, uint32_t function)
{
    return costs->solver->survey.callers[function].count == 1 &&
           !costs->solver->module->functions.items[function]->is_open;
}

static void add_to_baseline(const struct costs *costs, const struct candidate *root,
                            const struct link *link)
{
    const struct candidate *target = link_target(costs, link);
    struct baseline *call = &costs_of(costs, root)->baseline[link->instruction];
    if (target && link->is_observed)
        call->guarded_saving = fmaxf(call->guarded_saving, (float)target->saving);
    else if (target)
        call->saving += (float)(link->probability * target->saving);
}

void judge_candidate(struct costs *costs, struct candidate *candidate)
{
    const struct cost_model *model = model_of(costs, candidate);
    bool is_second_caller =
        !candidate->is_root && !is_called_once(costs, candidate->context->function);
    double inherited = 0, before = candidate->own_saving;
    double time = candidate->time + candidate->unseen_calls * unseen_call_time(model);
    EACH (link, candidate->links) {
        if (link->instruction == NO_ID)
            continue;
        struct candidate *target = link_target(costs, link);
        const struct candidate *callee =
            target ? target : costs->functions[link->context->function].root;
        if (target && !target->is_finished)
            target->recurs = true;
        else if (callee != candidate)
            time += link->frequency * (callee && callee->is_finished ? callee->whole_time
                                                                     : model->long_call_time / 2);
        /* GCC inlines a function into its only caller. */
        if (!target && is_second_caller && is_called_once(costs, link->context->function))
            candidate->own_saving -= link->frequency * model->call_time;
        if (candidate->is_root)
            add_to_baseline(costs, candidate, link);
        else
            inherited += link_gain(costs, candidate, link);
    }
    candidate->whole_time = fmin(time, model->long_call_time / 2);
    /* Only code that is edited for its own sake is at risk. */
    double unedited = candidate->own_saving - model->margin * (before + candidate->time) / 4;
    /* A small gain next to long calls is worth its size only where it is known to be hot. */
    candidate->own_saving -=
        model->margin * (before + (costs->has_profile ? candidate->time : time) + 1);
    double own =
        candidate->own_saving > 0 || !inherited ? candidate->own_saving : fmin(unedited, 0);
    candidate->saving = fmin((own + inherited) * activations(costs, candidate), SAVING_LIMIT);
}

/* A constant that decides an early test makes all that follows look more frequent.  So the saving
 * must also grow in proportion to the time that is left. */
bool is_worth_guess(const struct costs *costs, const struct candidate *with,
                    const struct candidate *without)
{
    double expected = costs->model->guess_odds * with->saving;
    return !without || without->saving <= 0 ||
           (expected >= without->saving &&
            expected * without->time >= without->saving * with->time);
}

enum inlining choose_inlining(const struct costs *costs, const struct candidate *clone)
{
    /* Inlined, it would lose its options, and might land where GCC guesses the code is cold. */
    if (clone->has_loops && clone->own_saving > 0 && clone->time >= costs->model->long_call_time)
        return INLINING_NEVER;
    /* GCC would inline it into itself, several levels deep. */
    if (clone->has_loops && clone->recurs && clone->size > 1.5 * default_model.inlined_size)
        return INLINING_NEVER;
    /* Declared inline, a function may be more than twice as large. */
    return clone->size <= 2.5 * default_model.inlined_size ? INLINING_WELCOME : INLINING_DEFAULT;
}
