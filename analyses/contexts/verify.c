#include "contexts/verify.h"

#include <stdlib.h>

static int compare_statements(const void *statement, const void *edit)
{
    uint32_t a = *(const uint32_t *)statement, b = ((const struct call_edit *)edit)->statement;
    return (a > b) - (a < b);
}

/* The route that a statement of this version takes to `callee`; null if it stays as it was. */
static const struct route *route_taken(const struct version *version, uint32_t statement,
                                       uint32_t callee)
{
    if (!version->calls.count)
        return NULL;
    const struct call_edit *edit = bsearch(&statement, version->calls.items, version->calls.count,
                                           sizeof *edit, compare_statements);
    if (edit)
        EACH (route, edit->routes)
            if (!route->guards.count || route->guards.items[0].value.symbol == callee)
                return route;
    return NULL;
}

/* The originals' turns come first, by call.  Those of each clone follow, by the call's place. */
struct turn {
    uint32_t clone;      /* that the call goes to, or NO_ID */
    uint32_t first_turn; /* of that clone */
    uint8_t hint;
};

struct replay replay_begin(struct arena *arena, const struct context_graph *graph,
                           const struct plan *plan)
{
    uint32_t *first_turns = NEW_ARRAY(arena, uint32_t, plan->versions.count);
    uint32_t count = graph->calls.count;
    for (uint32_t id = 0; id < plan->versions.count; id++) {
        first_turns[id] = count;
        if (plan->versions.items[id].is_clone)
            count += graph->functions.items[plan->versions.items[id].function].calls.count;
    }
    struct turn *turns = NEW_ARRAY(arena, struct turn, count);
    for (uint32_t i = 0; i < count; i++)
        turns[i].clone = NO_ID;

    for (uint32_t id = 0; id < plan->versions.count; id++) {
        const struct version *version = &plan->versions.items[id];
        EACH (call_id, graph->functions.items[version->function].calls) {
            const struct graph_call *call = &graph->calls.items[*call_id];
            const struct route *route = route_taken(version, call->first->statement, call->callee);
            if (route)
                turns[version->is_clone ? first_turns[id] + call->place : *call_id] = (struct turn){
                    route->version, route->version == NO_ID ? 0 : first_turns[route->version],
                    route->hint};
        }
    }
    return (struct replay){graph, turns};
}

uint8_t replay_path(const struct replay *replay, const struct path *path, uint32_t *clones)
{
    for (uint32_t i = 0; i < path->length; i++) {
        __builtin_prefetch(&replay->turns[path->steps[i].call]);
        if (i < path->kept)
            __builtin_prefetch(&replay->graph->calls.items[path->steps[i].call]);
    }
    struct turn turn = {.clone = NO_ID};
    for (uint32_t i = path->length; i--;) {
        uint32_t call = path->steps[i].call;
        if (clones)
            clones[i] = turn.clone;
        turn = replay->turns[turn.clone == NO_ID
                                 ? call
                                 : turn.first_turn + replay->graph->calls.items[call].place];
    }
    return turn.hint;
}

static const char *verify_path(const struct context_graph *graph, const struct path *path)
{
    if (!path->kept || path->kept > path->length || path->fork_count > path->kept)
        return "a path is trimmed past its ends";
    if (!(path->accepts & accepts_only(graph->contexts.items[path->context].temperature)))
        return "a path refuses its own hint";
    const struct graph_call *inner = &graph->calls.items[path->steps[0].call];
    if (!inner->is_allocation)
        return "a path does not start at an allocation";
    for (uint32_t i = 1; i < path->length; i++) {
        const struct graph_call *outer = &graph->calls.items[path->steps[i].call];
        if (outer->is_allocation || outer->callee != inner->function)
            return "a path is not connected";
        inner = outer;
    }
    return NULL;
}

const char *verify_graph(const struct context_graph *graph)
{
    for (uint32_t id = 0; id < graph->calls.count; id++) {
        const struct graph_call *call = &graph->calls.items[id];
        id_vector listed = graph->functions.items[call->function].calls;
        if (call->place >= listed.count || listed.items[call->place] != id)
            return "a call is not in its function";
    }
    const char *failure = NULL;
    for (uint32_t i = 0; i < graph->paths.count && !failure; i++)
        failure = verify_path(graph, &graph->paths.items[i]);
    return failure;
}

/* The replay reads only a call's first statement, so the others must agree with it. */
static const char *verify_call(const struct plan *plan, const struct version *version,
                               const struct graph_call *call, bool *is_called)
{
    const struct route *route = route_taken(version, call->first->statement, call->callee);
    for (const struct unit_call *copy = call->first->twin; copy; copy = copy->twin) {
        const struct route *twin = route_taken(version, copy->statement, call->callee);
        if (!route != !twin ||
            (route && (twin->version != route->version || twin->hint != route->hint)))
            return "copies of one call go different ways";
    }
    if (!route)
        return NULL;
    if (route->function != call->callee || (route->guards.count != 0) != call->is_indirect)
        return "a call is sent to another function";
    if ((route->hint != 0) != call->is_allocation)
        return "a hint is misplaced";
    if (route->version != NO_ID) {
        const struct version *target = &plan->versions.items[route->version];
        if (!target->is_clone || target->function != call->callee)
            return "a call is sent to a clone of another function";
        is_called[route->version] = true;
    }
    return NULL;
}

static const char *verify_version(const struct context_graph *graph, const struct plan *plan,
                                  const struct version *version, bool *is_called)
{
    if (version->is_clone && graph->functions.items[version->function].obstacle)
        return "a function is cloned that must not be";
    for (uint32_t i = 1; i < version->calls.count; i++)
        if (version->calls.items[i - 1].statement >= version->calls.items[i].statement)
            return "a statement is edited twice";
    id_vector calls = graph->functions.items[version->function].calls;
    const char *failure = NULL;
    for (uint32_t i = 0; i < calls.count && !failure; i++)
        failure = verify_call(plan, version, &graph->calls.items[calls.items[i]], is_called);
    return failure;
}

const char *verify_plan(const struct context_graph *graph, const struct plan *plan)
{
    struct arena *arena = arena_create();
    bool *is_called = NEW_ARRAY(arena, bool, plan->versions.count);
    const char *failure = NULL;
    for (uint32_t id = 0; id < plan->versions.count && !failure; id++)
        failure = verify_version(graph, plan, &plan->versions.items[id], is_called);
    for (uint32_t id = 0; id < plan->versions.count && !failure; id++)
        if (plan->versions.items[id].is_clone && !is_called[id])
            failure = "a clone is never called";
    arena_destroy(arena);
    return failure;
}
