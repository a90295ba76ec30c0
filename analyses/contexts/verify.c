#include "contexts/verify.h"

#include <stdlib.h>

struct replay replay_begin(struct arena *arena, const struct context_graph *graph,
                           const struct plan *plan)
{
    struct replay replay = {graph, plan, arena_absent_ids(arena, graph->functions.count)};
    for (uint32_t id = 0; id < plan->versions.count; id++)
        if (!plan->versions.items[id].is_clone)
            replay.originals[plan->versions.items[id].function] = id;
    return replay;
}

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

uint8_t replay_path(const struct replay *replay, const struct path *path, uint32_t *clones)
{
    const struct route *route = NULL;
    for (uint32_t i = path->length; i--;) {
        const struct graph_call *call = &replay->graph->calls.items[path->steps[i].call];
        uint32_t clone = route ? route->version : NO_ID;
        if (clones)
            clones[i] = clone;
        uint32_t version = clone == NO_ID ? replay->originals[call->function] : clone;
        route = version == NO_ID ? NULL
                                 : route_taken(&replay->plan->versions.items[version],
                                               call->statements.items[0], call->callee);
    }
    return route ? route->hint : 0;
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
        if (!call->statements.count || call->place >= listed.count ||
            listed.items[call->place] != id)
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
    const struct route *route = route_taken(version, call->statements.items[0], call->callee);
    for (uint32_t i = 1; i < call->statements.count; i++) {
        const struct route *twin = route_taken(version, call->statements.items[i], call->callee);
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
