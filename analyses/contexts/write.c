/* Turns an assignment into a clone plan. */
#include "contexts/assign.h"

#include <stdlib.h>

/* The profile counts allocations, not calls, so something is left for the paths it never saw. */
#define SEEN_SHARE 0.9

struct pending_route {
    uint32_t statement;
    struct route route;
};

struct writer {
    const struct assignment *assignment;
    const struct context_graph *graph;
    struct plan *plan;
    struct arena *arena;
    uint32_t *planned;   /* by assigned version: the plan's, for a clone */
    double *allocations; /* by function, through all its versions */
    bool *is_hinted;     /* by call: it is hot or cold in some version */
    VECTOR(struct pending_route) routes;
};

static double allocations_through(const struct writer *writer,
                                  const struct assigned_version *version)
{
    double sum = 0;
    for (uint32_t i = 0; i < writer->graph->functions.items[version->function].calls.count; i++)
        sum += version->slots[i].allocations;
    return sum;
}

static uint8_t placement_hint(const struct slot *slot)
{
    unsigned common = slot->all_accept & slot->any_accepts;
    return common & ACCEPTS_COLD ? TEMPERATURE_COLD : common & ACCEPTS_HOT ? TEMPERATURE_HOT : 0;
}

/* An allocation that is never hot or cold stays the call that GCC knows best, and the neutral hint
 * is not worth a guard. */
static uint8_t hint_of(const struct writer *writer, uint32_t call, const struct slot *slot)
{
    if (slot->any_accepts == ACCEPTS_NEITHER && writer->is_hinted[call] &&
        !writer->graph->calls.items[call].is_indirect)
        return TEMPERATURE_NEITHER;
    return placement_hint(slot);
}

static void survey(struct writer *writer, const struct assigned_version *version)
{
    writer->allocations[version->function] += allocations_through(writer, version);
    id_vector calls = writer->graph->functions.items[version->function].calls;
    for (uint32_t i = 0; i < calls.count; i++)
        if (placement_hint(&version->slots[i]))
            writer->is_hinted[calls.items[i]] = true;
}

/* Until `write_calls` has put them in order, a route's probability is its allocation count. */
static void collect_routes(struct writer *writer, uint32_t id, const struct slot *slot)
{
    const struct graph_call *call = &writer->graph->calls.items[id];
    struct route route = {
        .function = call->callee,
        .version = slot->target == NO_ID ? NO_ID : writer->planned[slot->target],
        .hint = hint_of(writer, id, slot),
        .probability = slot->allocations,
    };
    if (route.version == NO_ID && !route.hint)
        return;
    const struct unit *unit = writer->graph->unit;
    id_vector pointers = {0};
    if (call->is_indirect && !route.hint && unit->find_thunks)
        pointers = unit->find_thunks(unit->owner, call->callee, writer->arena);
    PUSH(writer->arena, pointers, call->callee);
    EACH (pointer, pointers) {
        route.guards = (guard_vector){0};
        if (call->is_indirect)
            PUSH(writer->plan->arena, route.guards,
                 guard_equal(GUARD_CALLEE, 0, value_make(VALUE_FUNCTION, *pointer, 0)));
        for (const struct unit_call *twin = call->first; twin; twin = twin->twin)
            PUSH(writer->arena, writer->routes, (struct pending_route){twin->statement, route});
    }
}

/* By statement, and then the likeliest target first. */
static int compare_routes(const void *left, const void *right)
{
    const struct pending_route *a = left, *b = right;
    if (a->statement != b->statement)
        return a->statement < b->statement ? -1 : 1;
    if (a->route.probability != b->route.probability)
        return a->route.probability > b->route.probability ? -1 : 1;
    /* Routes of one statement all have a guard on the callee. */
    return a->route.guards.items[0].value.symbol < b->route.guards.items[0].value.symbol ? -1 : 1;
}

static void write_calls(struct writer *writer, struct version *version)
{
    struct pending_route *routes = writer->routes.items;
    qsort(routes, writer->routes.count, sizeof *routes, compare_routes);
    for (uint32_t begin = 0, end = 0; begin < writer->routes.count; begin = end) {
        while (end < writer->routes.count && routes[end].statement == routes[begin].statement)
            end++;
        struct call_edit edit = {.statement = routes[begin].statement};
        edit.routes.count = edit.routes.capacity = end - begin;
        edit.routes.items = NEW_ARRAY(writer->plan->arena, struct route, edit.routes.count);
        double untried = 0;
        for (uint32_t i = edit.routes.count; i--;) {
            struct route *route = &edit.routes.items[i];
            *route = routes[begin + i].route;
            untried += route->probability;
            route->probability =
                route->guards.count ? SEEN_SHARE * route->probability / untried : 1;
        }
        PUSH(writer->plan->arena, version->calls, edit);
    }
}

static const char *describe(uint8_t any_accepts)
{
    switch (any_accepts & ~ACCEPTS_NEITHER) {
    case ACCEPTS_COLD:
        return "cold allocations";
    case ACCEPTS_HOT:
        return "hot allocations";
    case ACCEPTS_COLD | ACCEPTS_HOT:
        return "hot and cold allocations";
    default:
        return "allocations that are neither hot nor cold";
    }
}

static void write_version(struct writer *writer, uint32_t id)
{
    const struct assigned_version *assigned = &writer->assignment->versions.items[id];
    struct plan *plan = writer->plan;
    struct version version = {.function = assigned->function, .is_clone = assigned->is_clone};

    writer->routes.count = 0;
    id_vector calls = writer->graph->functions.items[assigned->function].calls;
    for (uint32_t i = 0; i < calls.count; i++)
        collect_routes(writer, calls.items[i], &assigned->slots[i]);
    if (writer->routes.count)
        write_calls(writer, &version);

    if (assigned->is_clone) {
        version.description = describe(assigned->any_accepts);
        version.share = SEEN_SHARE * allocations_through(writer, assigned) /
                        writer->allocations[assigned->function];
        plan->versions.items[writer->planned[id]] = version;
    } else if (version.calls.count) {
        PUSH(plan->arena, plan->versions, version);
    }
}

void assignment_write(const struct assignment *assignment, const struct context_graph *graph,
                      struct plan *plan)
{
    struct arena *arena = arena_create();
    struct writer writer = {
        .assignment = assignment,
        .graph = graph,
        .plan = plan,
        .arena = arena,
        .planned = arena_absent_ids(arena, assignment->versions.count),
        .allocations = NEW_ARRAY(arena, double, graph->functions.count),
        .is_hinted = NEW_ARRAY(arena, bool, graph->calls.count),
    };
    RESERVE_EMPTY(plan->arena, plan->versions, assignment->versions.count);
    for (uint32_t id = 0; id < assignment->versions.count; id++) {
        survey(&writer, &assignment->versions.items[id]);
        if (assignment->versions.items[id].is_clone)
            writer.planned[id] = plan->versions.count++;
    }
    for (uint32_t id = 0; id < assignment->versions.count; id++)
        write_version(&writer, id);
    arena_destroy(arena);
}
