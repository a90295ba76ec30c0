/* Clone assignment, from callers to callees.
 *
 * Every path walks from its outermost function toward its allocation.  The paths that stand at one
 * call of one version form a group, since that call has one target.  A group may join a version of
 * the callee if that leaves some hint open at every fork, and it takes the one that it restricts
 * least.  Failing that it gets a new version, which always works: its paths agreed in the caller.
 * So one clone serves all allocations below it, and the result is exact by construction.
 *
 * Without recursion a function is visited once, before its calls have targets.  In a cycle a
 * version's calls may have targets already, and a group that wants to join is walked along them,
 * with a log to undo the attempt.  Every accepted step shortens a path, so this ends.
 *
 * Calls that no path takes go to originals.  So like joins like where that is free, and in the end
 * the most neutral version becomes the original. */
#include "contexts/assign.h"

#include "support/order.h"

#include <libiberty/fibheap.h>
#include <stdlib.h>

/* A group tries at most this many versions, and compares this many that fit, so that the time stays
 * linear. */
#define CANDIDATE_LIMIT 1024
#define CHOICE_LIMIT 8

#define NO_FIT UINT64_MAX

struct walker {
    const struct step *step; /* the call where it stands */
    uint32_t steps_left;     /* after that one */
    uint32_t fork_count;
    uint32_t next; /* in its slot's list */
    float allocations;
    uint8_t accepts;
};

struct group {
    struct slot *slot;
    uint32_t order;
    uint32_t fork_count; /* of its paths whose next step is a fork */
    uint8_t any_accepts;
};

struct undo {
    uint8_t *refused;
    uint8_t before;
};

struct function_state {
    uint32_t rank;   /* callers have lower ranks, except around a cycle */
    bool is_entered; /* some path starts in its first version, which must stay the original */
    id_vector versions;
    id_vector arrivals;            /* the paths that wait to enter it */
    VECTOR(struct slot *) callers; /* slots with waiting paths */
};

struct assigner {
    const struct context_graph *graph;
    struct assignment *result;
    struct arena *arena; /* for what the result does not need */
    struct function_state *functions;
    struct walker *walkers; /* by path */
    fibheap_t ready;        /* the functions that have callers, by rank */
    VECTOR(struct group) groups;
    VECTOR(struct undo) log;
    VECTOR(id_vector) spare_lists; /* empty ones, for arrivals */
};

static uint32_t next_callee(const void *owner, uint32_t function, uint32_t *cursor)
{
    const struct context_graph *graph = owner;
    id_vector calls = graph->functions.items[function].calls;
    while (*cursor < calls.count) {
        const struct graph_call *call = &graph->calls.items[calls.items[(*cursor)++]];
        if (!call->is_allocation)
            return call->callee;
    }
    return NO_ID;
}

/* Callers come first. */
static void rank_functions(struct assigner *assigner)
{
    uint32_t count = assigner->graph->functions.count;
    struct post_order order =
        post_order_begin(assigner->arena, count, next_callee, assigner->graph);
    for (uint32_t root = 0; root < count; root++)
        post_order_visit(&order, root);
    EACH (function, order.nodes)
        assigner->functions[*function].rank = --count;
}

static uint32_t add_version(struct assigner *assigner, uint32_t function)
{
    const struct context_graph *graph = assigner->graph;
    struct assignment *result = assigner->result;
    uint32_t call_count = graph->functions.items[function].calls.count;
    struct assigned_version version = {
        .function = function,
        .is_clone = assigner->functions[function].versions.count != 0,
        .slots = NEW_ARRAY(result->arena, struct slot, call_count),
        .refused = NEW_ARRAY(result->arena, uint8_t, graph->fork_counts[function]),
    };
    for (uint32_t i = 0; i < call_count; i++)
        version.slots[i] = (struct slot){NO_ID, NO_ID, .all_accept = ACCEPTS_ANY};
    if (version.is_clone)
        result->growth += graph->unit->functions.items[function].size;
    PUSH(assigner->arena, assigner->functions[function].versions, result->versions.count);
    PUSH(result->arena, result->versions, version);
    return result->versions.count - 1;
}

static void wait_at(struct assigner *assigner, struct slot *slot, uint32_t callee, uint32_t path)
{
    struct function_state *state = &assigner->functions[callee];
    if (!state->arrivals.capacity && assigner->spare_lists.count)
        state->arrivals = POP(assigner->spare_lists);
    PUSH(assigner->arena, state->arrivals, path);
    if (slot->waiting == NO_ID) {
        if (!state->callers.count)
            fibheap_insert(assigner->ready, state->rank, state);
        PUSH(assigner->arena, state->callers, slot);
    }
    assigner->walkers[path].next = slot->waiting;
    slot->waiting = path;
}

/* Moves a path into `version` and on, as far as calls have targets. */
static void advance(struct assigner *assigner, uint32_t path, uint32_t version)
{
    struct walker *walker = &assigner->walkers[path];
    for (;;) {
        struct assigned_version *entered = &assigner->result->versions.items[version];
        walker->step--;
        walker->steps_left--;
        if (walker->steps_left < walker->fork_count)
            entered->refused[walker->step->fork] |= ACCEPTS_ANY & ~walker->accepts;

        const struct graph_call *call = &assigner->graph->calls.items[walker->step->call];
        struct slot *slot = &entered->slots[call->place];
        slot->allocations += walker->allocations;
        entered->any_accepts |= walker->accepts;
        if (!walker->steps_left) {
            slot->all_accept &= walker->accepts;
            slot->any_accepts |= walker->accepts;
            return;
        }
        if (slot->target == NO_ID) {
            wait_at(assigner, slot, call->callee, path);
            return;
        }
        version = slot->target;
    }
}

/* Whether `advance` would leave some hint open at every fork.  Logs what it refuses. */
static bool rehearse(struct assigner *assigner, const struct walker *walker, uint32_t version)
{
    const struct step *step = walker->step;
    for (uint32_t left = walker->steps_left; left-- && version != NO_ID;) {
        const struct assigned_version *entered = &assigner->result->versions.items[version];
        step--;
        if (left < walker->fork_count) {
            uint8_t *refused = &entered->refused[step->fork];
            uint8_t after = *refused | (ACCEPTS_ANY & ~walker->accepts);
            if (after == ACCEPTS_ANY)
                return false;
            if (after != *refused)
                PUSH(assigner->arena, assigner->log, (struct undo){refused, *refused});
            *refused = after;
        }
        version = entered->slots[assigner->graph->calls.items[step->call].place].target;
    }
    return true;
}

static void join(struct assigner *assigner, const struct group *group, uint32_t version)
{
    /* Paths may have come around a cycle since the group was listed. */
    uint32_t path = group->slot->waiting;
    group->slot->target = version;
    group->slot->waiting = NO_ID;
    while (path != NO_ID) {
        uint32_t next = assigner->walkers[path].next;
        advance(assigner, path, version);
        path = next;
    }
}

/* Lower is better.  First come the refusals that the group would add, then the hints. */
static uint64_t cost_of_joining(struct assigner *assigner, const struct group *group,
                                uint32_t version)
{
    bool fits = true;
    group->slot->target = version;
    for (uint32_t path = group->slot->waiting; fits && path != NO_ID;
         path = assigner->walkers[path].next)
        fits = rehearse(assigner, &assigner->walkers[path], version);
    group->slot->target = NO_ID;
    uint64_t refusals = assigner->log.count;
    while (assigner->log.count) {
        struct undo undo = POP(assigner->log);
        *undo.refused = undo.before;
    }

    uint8_t present = assigner->result->versions.items[version].any_accepts;
    bool mixes = present && (group->any_accepts & ~present);
    bool spoils_neutral = mixes && present == ACCEPTS_NEITHER;
    return fits ? refusals * 4 + spoils_neutral + mixes + (present != group->any_accepts) : NO_FIT;
}

static uint32_t choose_version(struct assigner *assigner, const struct group *group,
                               uint32_t function)
{
    id_vector versions = assigner->functions[function].versions;
    uint64_t least = NO_FIT;
    uint32_t best = NO_ID, choices = 0;
    for (uint32_t i = 0; i < versions.count && i < CANDIDATE_LIMIT; i++) {
        uint64_t cost = cost_of_joining(assigner, group, versions.items[i]);
        if (cost < least) {
            least = cost;
            best = versions.items[i];
        }
        if (!cost || (cost != NO_FIT && ++choices == CHOICE_LIMIT))
            break;
    }
    return best == NO_ID ? add_version(assigner, function) : best;
}

static struct group describe_group(const struct assigner *assigner, struct slot *slot)
{
    struct group group = {.slot = slot, .order = assigner->groups.count};
    for (uint32_t path = slot->waiting; path != NO_ID; path = assigner->walkers[path].next) {
        const struct walker *walker = &assigner->walkers[path];
        group.fork_count += walker->steps_left <= walker->fork_count;
        group.any_accepts |= walker->accepts;
    }
    return group;
}

/* The hardest to place come first. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (a->fork_count != b->fork_count)
        return a->fork_count > b->fork_count ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void place_callers(struct assigner *assigner, uint32_t function)
{
    struct function_state *state = &assigner->functions[function];
    /* Following the lists would wait for one cache miss after another. */
    EACH (path, state->arrivals)
        __builtin_prefetch(assigner->walkers[*path].step - 1);
    state->arrivals.count = 0;
    PUSH(assigner->arena, assigner->spare_lists, state->arrivals);
    state->arrivals = (id_vector){0};

    assigner->groups.count = 0;
    EACH (slot, state->callers)
        PUSH(assigner->arena, assigner->groups, describe_group(assigner, *slot));
    state->callers.count = 0;
    qsort(assigner->groups.items, assigner->groups.count, sizeof(struct group), compare_groups);

    /* Trimmed paths call only functions with a fork, and a fork needs two versions. */
    while (state->versions.count < 2)
        add_version(assigner, function);
    EACH (group, assigner->groups)
        join(assigner, group, choose_version(assigner, group, function));
}

static void enter(struct assigner *assigner, uint32_t id)
{
    const struct context_graph *graph = assigner->graph;
    const struct path *path = &graph->paths.items[id];
    assigner->walkers[id] = (struct walker){
        .step = path->steps + path->kept,
        .steps_left = path->kept,
        .fork_count = path->fork_count,
        .allocations = graph->contexts.items[path->context].allocations,
        .accepts = path->accepts,
    };
    uint32_t function = graph->calls.items[path->steps[path->kept - 1].call].function;
    struct function_state *state = &assigner->functions[function];
    if (!state->is_entered)
        add_version(assigner, function);
    state->is_entered = true;
    advance(assigner, id, state->versions.items[0]);
}

/* How much harm the version may do to a path that the profile never saw. */
static unsigned partiality(const struct assigned_version *version)
{
    return (version->any_accepts & ACCEPTS_COLD ? 4 : 0) +
           (version->any_accepts & ACCEPTS_HOT ? 2 : 0) + !(version->any_accepts & ACCEPTS_NEITHER);
}

static void choose_original(struct assignment *result, const struct function_state *state)
{
    if (state->is_entered || !state->versions.count)
        return;
    struct assigned_version *best = &result->versions.items[state->versions.items[0]];
    best->is_clone = true;
    EACH (id, state->versions)
        if (partiality(&result->versions.items[*id]) < partiality(best))
            best = &result->versions.items[*id];
    best->is_clone = false;
}

struct assignment *assign_clones(const struct context_graph *graph, uint64_t budget)
{
    struct arena *result_arena = arena_create(), *arena = arena_create();
    struct assignment *result = NEW(result_arena, struct assignment);
    result->arena = result_arena;
    struct assigner assigner = {
        .graph = graph,
        .result = result,
        .arena = arena,
        .functions = NEW_ARRAY(arena, struct function_state, graph->functions.count),
        .walkers = NEW_ARRAY(arena, struct walker, graph->paths.count),
        .ready = fibheap_new(),
    };
    uint32_t expected = 0;
    for (uint32_t function = 0; function < graph->functions.count; function++)
        expected += graph->fork_counts[function] ? 3 : 1;
    RESERVE_EMPTY(result_arena, result->versions, expected);

    rank_functions(&assigner);
    for (uint32_t path = 0; path < graph->paths.count; path++)
        enter(&assigner, path);
    while (!fibheap_empty(assigner.ready) && result->growth <= budget) {
        const struct function_state *state = fibheap_extract_min(assigner.ready);
        place_callers(&assigner, (uint32_t)(state - assigner.functions));
    }
    for (uint32_t function = 0; function < graph->functions.count; function++)
        choose_original(result, &assigner.functions[function]);

    fibheap_delete(assigner.ready);
    arena_destroy(arena);
    if (result->growth <= budget)
        return result;
    assignment_destroy(result);
    return NULL;
}

void assignment_destroy(struct assignment *assignment)
{
    arena_destroy(assignment->arena);
}
