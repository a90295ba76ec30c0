/* The pipeline, and what the replay makes of each context. */
#include "contexts/contexts.h"

#include "contexts/assign.h"
#include "contexts/match.h"
#include "contexts/report.h"
#include "contexts/verify.h"
#include "specialize/restraints.h"

static uint64_t budget_for(const struct unit *unit, struct session *session)
{
    double size = 0;
    EACH (function, unit->functions)
        size += function->size;
    /* Hints come first, and would otherwise leave nothing for constants. */
    double budget = session_budget(session, size) / 2;
    return budget < (double)INT64_MAX ? (uint64_t)budget : UINT64_MAX;
}

static enum context_outcome reason_for_miss(const struct path *path)
{
    if (!path->is_inseparable)
        return OUTCOME_OVER_BUDGET;
    switch (path->end) {
    case END_OUTSIDE:
        return OUTCOME_NEEDS_LTO;
    case END_STALE:
        return OUTCOME_STALE;
    case END_OBSTACLE:
        return OUTCOME_OBSTACLE;
    default:
        return OUTCOME_INSEPARABLE;
    }
}

/* A context is delivered only if all its paths are.  Returns whether all hints were acceptable. */
static bool deliver(struct context_result *result)
{
    const struct context_graph *graph = result->graph;
    struct replay replay = replay_begin(result->arena, graph, &result->plan);
    bool is_acceptable = true;
    EACH (path, graph->paths) {
        const struct graph_context *context = &graph->contexts.items[path->context];
        struct context_delivery *delivery = &result->deliveries[context->id];
        uint8_t hint = replay_path(&replay, path, NULL);
        is_acceptable &= (accepts_only(hint) & path->accepts) != 0;
        if (path->is_extended || delivery->outcome > OUTCOME_DELIVERED)
            continue;
        delivery->hint = hint;
        delivery->outcome = accepts_only(hint) == accepts_only(context->temperature)
                                ? OUTCOME_DELIVERED
                                : reason_for_miss(path);
        if (delivery->outcome == OUTCOME_NEEDS_LTO && !graph->unit->source)
            delivery->outcome = OUTCOME_INSEPARABLE;
    }
    return is_acceptable;
}

static void deliver_again(struct context_result *result)
{
    EACH (context, result->graph->contexts)
        result->deliveries[context->id].outcome = OUTCOME_ELSEWHERE;
    deliver(result);
}

static const char *verify(struct context_result *result)
{
    const char *failure = verify_graph(result->graph);
    failure = failure ? failure : verify_plan(result->graph, &result->plan);
    if (!failure && !deliver(result))
        failure = "a context reaches a hint that is not its own";
    return failure;
}

struct context_result *contexts_plan(struct session *session, const struct unit *unit,
                                     const struct names *names)
{
    const struct profile *profile = session->profile;
    struct arena *arena = arena_create();
    struct context_result *result = NEW(arena, struct context_result);
    result->arena = result->plan.arena = arena;
    result->profile = profile;
    result->deliveries = NEW_ARRAY(arena, struct context_delivery, profile->contexts.count);

    match_contexts(result, unit);
    struct assignment *assignment = assign_within_budget(result->graph, budget_for(unit, session));
    assignment_write(assignment, result->graph, &result->plan);
    if (unit->restraints)
        restraints_complete_plan(unit->restraints, &result->plan);
    session->spent += (double)assignment->growth;
    assignment_destroy(assignment);

    result->failure = verify(result);
    if (result->failure || session->changes_left != UINT32_MAX) {
        plan_limit(&result->plan, &(uint32_t){result->failure ? 0 : session->changes_left});
        deliver_again(result);
    }
    if (names)
        report_contexts(result, names);
    return result;
}

void context_result_destroy(struct context_result *result)
{
    arena_destroy(result->arena);
}
