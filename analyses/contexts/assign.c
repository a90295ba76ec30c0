/* Clone assignment, from callers to callees.
 *
 * Every path walks from its outermost function toward its allocation.  The paths that stand at one
 * call of one version form a group, since that call has one target.  A group joins the first
 * version of the callee in which none of its paths meets a fork with a hint that is refused there.
 * Failing that it gets a new clone, which always works: its paths agreed in the caller.  So one
 * clone serves all allocations below it, and the result is exact by construction.
 *
 * Without recursion a function is visited once, before its calls have targets.  In a cycle a
 * version's calls may have targets already, and a group that wants to join is walked along them,
 * with a log to undo the attempt.  Every accepted step shortens a path, so this ends.
 *
 * Calls that no path takes go to originals, so neutral groups get the original and others shun it.
 * That is free, because a function with a fork needs a clone in any case. */
#include "contexts/assign.h"

#include <libiberty/fibheap.h>
#include <stdlib.h>

/* A group tries at most this many clones, so that the time stays linear. */
#define CANDIDATE_LIMIT 1024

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
    uint32_t begin, end; /* in the assigner's members */
    uint32_t fork_count; /* of members that stand before a fork */
    uint8_t hints;       /* all that its members want, other than the neutral one */
};

struct undo {
    uint8_t *refused;
    uint8_t before;
};

struct function_state {
    uint32_t original; /* a version, or NO_ID */
    uint32_t rank;     /* callers have lower ranks, except around a cycle */
    id_vector clones;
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
    id_vector members;
    VECTOR(struct undo) log;
};

/* Reverse post-order over the calls. */
static void rank_functions(struct assigner *assigner)
{
    const struct context_graph *graph = assigner->graph;
    uint32_t *next_call = arena_absent_ids(assigner->arena, graph->functions.count);
    uint32_t rank = graph->functions.count;
    id_vector stack = {0};
    for (uint32_t root = 0; root < graph->functions.count; root++) {
        if (next_call[root] != NO_ID)
            continue;
        next_call[root] = 0;
        PUSH(assigner->arena, stack, root);
        while (stack.count) {
            uint32_t function = LAST(stack);
            id_vector calls = graph->functions.items[function].calls;
            if (next_call[function] == calls.count) {
                assigner->functions[POP(stack)].rank = --rank;
                continue;
            }
            const struct graph_call *call = &graph->calls.items[calls.items[next_call[function]++]];
            if (!call->is_allocation && next_call[call->callee] == NO_ID) {
                next_call[call->callee] = 0;
                PUSH(assigner->arena, stack, call->callee);
            }
        }
    }
}

static uint32_t add_version(struct assigner *assigner, uint32_t function, bool is_clone)
{
    const struct context_graph *graph = assigner->graph;
    struct assignment *result = assigner->result;
    uint32_t call_count = graph->functions.items[function].calls.count;
    struct assigned_version version = {
        .function = function,
        .is_clone = is_clone,
        .slots = NEW_ARRAY(result->arena, struct slot, call_count),
        .refused = NEW_ARRAY(result->arena, uint8_t, graph->fork_counts[function]),
    };
    for (uint32_t i = 0; i < call_count; i++)
        version.slots[i] = (struct slot){NO_ID, NO_ID, .all_accept = ACCEPTS_ANY};
    PUSH(result->arena, result->versions, version);
    return result->versions.count - 1;
}

static uint32_t original_of(struct assigner *assigner, uint32_t function)
{
    if (assigner->functions[function].original == NO_ID)
        assigner->functions[function].original = add_version(assigner, function, false);
    return assigner->functions[function].original;
}

static uint32_t add_clone(struct assigner *assigner, uint32_t function)
{
    uint32_t clone = add_version(assigner, function, true);
    PUSH(assigner->arena, assigner->functions[function].clones, clone);
    assigner->result->clone_count++;
    assigner->result->growth += assigner->graph->unit->functions.items[function].size;
    return clone;
}

static void wait_at(struct assigner *assigner, struct slot *slot, uint32_t callee, uint32_t path)
{
    if (slot->waiting == NO_ID) {
        struct function_state *state = &assigner->functions[callee];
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

static bool try_to_join(struct assigner *assigner, const struct group *group, uint32_t version)
{
    bool fits = true;
    group->slot->target = version;
    for (uint32_t path = group->slot->waiting; fits && path != NO_ID;
         path = assigner->walkers[path].next)
        fits = rehearse(assigner, &assigner->walkers[path], version);
    group->slot->target = NO_ID;
    while (assigner->log.count) {
        struct undo undo = POP(assigner->log);
        *undo.refused = undo.before;
    }
    if (fits)
        join(assigner, group, version);
    return fits;
}

static bool try_clones(struct assigner *assigner, const struct group *group, uint32_t function)
{
    id_vector clones = assigner->functions[function].clones;
    for (uint32_t i = 0; i < clones.count && i < CANDIDATE_LIMIT; i++)
        if (try_to_join(assigner, group, clones.items[i]))
            return true;
    return false;
}

static struct group describe_group(const struct assigner *assigner, struct slot *slot,
                                   uint32_t order)
{
    struct group group = {.slot = slot, .begin = order};
    for (uint32_t path = slot->waiting; path != NO_ID; path = assigner->walkers[path].next) {
        const struct walker *walker = &assigner->walkers[path];
        group.fork_count += walker->steps_left <= walker->fork_count;
        group.hints |= walker->accepts & ~ACCEPTS_NEITHER;
        group.end++;
    }
    return group;
}

/* Neutral groups claim the original first, and cold ones the clones.  Then the hardest to place. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (!a->hints != !b->hints)
        return a->hints ? 1 : -1;
    if ((a->hints ^ b->hints) & ACCEPTS_COLD)
        return a->hints & ACCEPTS_COLD ? -1 : 1;
    if (a->fork_count != b->fork_count)
        return a->fork_count > b->fork_count ? -1 : 1;
    return a->begin < b->begin ? -1 : 1;
}

static void place_callers(struct assigner *assigner, uint32_t function)
{
    struct function_state *state = &assigner->functions[function];
    uint32_t original = original_of(assigner, function);
    assigner->groups.count = 0;
    EACH (slot, state->callers)
        PUSH(assigner->arena, assigner->groups,
             describe_group(assigner, *slot, assigner->groups.count));
    state->callers.count = 0;
    qsort(assigner->groups.items, assigner->groups.count, sizeof(struct group), compare_groups);

    /* A group that fits nothing but the original waits to see which clones the others need. */
    EACH (group, assigner->groups) {
        if (!group->hints && try_to_join(assigner, group, original))
            continue;
        if (try_clones(assigner, group, function))
            continue;
        if (group->hints && state->clones.count && try_to_join(assigner, group, original))
            continue;
        join(assigner, group, add_clone(assigner, function));
    }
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
    for (uint32_t function = 0; function < graph->functions.count; function++)
        assigner.functions[function].original = NO_ID;
    rank_functions(&assigner);

    for (uint32_t i = 0; i < graph->paths.count; i++) {
        const struct path *path = &graph->paths.items[i];
        assigner.walkers[i] = (struct walker){
            .step = path->steps + path->kept,
            .steps_left = path->kept,
            .fork_count = path->fork_count,
            .allocations = graph->contexts.items[path->context].allocations,
            .accepts = path->accepts,
        };
        uint32_t root = graph->calls.items[path->steps[path->kept - 1].call].function;
        advance(&assigner, i, original_of(&assigner, root));
    }
    while (!fibheap_empty(assigner.ready) && result->growth <= budget) {
        const struct function_state *state = fibheap_extract_min(assigner.ready);
        place_callers(&assigner, (uint32_t)(state - assigner.functions));
    }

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
