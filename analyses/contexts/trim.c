/* Trimming: finds where paths disagree, and how much of each path can affect its hint.
 *
 * Paths are split by their calls from the allocation outward, as in a radix sort.  A run of paths
 * that share their inner calls and accept no common hint is a fork: they must not pass through one
 * version of the function that makes the outermost shared call.  Only a function with a fork is
 * ever cloned.  So a path is cut at the first function past its last fork that has no fork at all.
 * Cutting it sooner would lose track of which clone it enters. */
#include "contexts/graph.h"

#include <string.h>

/* order[begin, end) are paths that share their first `depth` calls. */
struct run {
    uint32_t begin, end, depth;
};

struct trimmer {
    struct context_graph *graph;
    struct arena *arena;
    uint32_t *order, *spare;
    uint32_t *tally; /* by call; all zero between splits */
    id_vector seen;
    VECTOR(struct run) runs;
    bool has_relented;
};

static struct path *path_at(const struct trimmer *trimmer, uint32_t place)
{
    return &trimmer->graph->paths.items[trimmer->order[place]];
}

/* No clone can separate paths that are the same from end to end. */
static void relent_if_inseparable(struct trimmer *trimmer, struct run run)
{
    unsigned common = ACCEPTS_ANY;
    for (uint32_t i = run.begin; i < run.end; i++)
        if (path_at(trimmer, i)->length == run.depth)
            common &= path_at(trimmer, i)->accepts;
    if (common)
        return;
    for (uint32_t i = run.begin; i < run.end; i++)
        if (path_at(trimmer, i)->length == run.depth) {
            path_at(trimmer, i)->accepts |= ACCEPTS_NEITHER;
            path_at(trimmer, i)->is_inseparable = true;
        }
    trimmer->has_relented = true;
}

/* Queues one run for each next call.  Paths that have no next call drop out. */
static void split(struct trimmer *trimmer, struct run run)
{
    trimmer->seen.count = 0;
    uint32_t count = 0;
    for (uint32_t i = run.begin; i < run.end; i++) {
        const struct path *path = path_at(trimmer, i);
        if (path->length == run.depth)
            continue;
        uint32_t call = path->steps[run.depth].call;
        if (trimmer->tally[call]++ == 0)
            PUSH(trimmer->arena, trimmer->seen, call);
        trimmer->spare[count++] = trimmer->order[i];
    }

    uint32_t begin = run.begin;
    EACH (call, trimmer->seen) {
        uint32_t end = begin + trimmer->tally[*call];
        if (end - begin > 1)
            PUSH(trimmer->arena, trimmer->runs, (struct run){begin, end, run.depth + 1});
        trimmer->tally[*call] = begin;
        begin = end;
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct path *path = &trimmer->graph->paths.items[trimmer->spare[i]];
        trimmer->order[trimmer->tally[path->steps[run.depth].call]++] = trimmer->spare[i];
    }
    EACH (call, trimmer->seen)
        trimmer->tally[*call] = 0;
}

static bool is_fork(const struct trimmer *trimmer, struct run run)
{
    unsigned common = ACCEPTS_ANY;
    for (uint32_t i = run.begin; i < run.end && common; i++)
        common &= path_at(trimmer, i)->accepts;
    return !common;
}

static void find_forks(struct trimmer *trimmer)
{
    struct context_graph *graph = trimmer->graph;
    memset(graph->fork_counts, 0, graph->functions.count * sizeof *graph->fork_counts);
    for (uint32_t i = 0; i < graph->paths.count; i++) {
        trimmer->order[i] = i;
        graph->paths.items[i].fork_count = 0;
    }

    split(trimmer, (struct run){0, graph->paths.count, 0});
    while (trimmer->runs.count) {
        struct run run = POP(trimmer->runs);
        if (!is_fork(trimmer, run))
            continue;
        uint32_t call = path_at(trimmer, run.begin)->steps[run.depth - 1].call;
        uint32_t fork = graph->fork_counts[graph->calls.items[call].function]++;
        for (uint32_t i = run.begin; i < run.end; i++) {
            path_at(trimmer, i)->steps[run.depth - 1].fork = fork;
            path_at(trimmer, i)->fork_count = run.depth;
        }
        relent_if_inseparable(trimmer, run);
        split(trimmer, run);
    }
}

void graph_trim(struct context_graph *graph)
{
    struct arena *arena = arena_create();
    struct trimmer trimmer = {
        .graph = graph,
        .arena = arena,
        .order = NEW_ARRAY(arena, uint32_t, graph->paths.count),
        .spare = NEW_ARRAY(arena, uint32_t, graph->paths.count),
        .tally = NEW_ARRAY(arena, uint32_t, graph->calls.count),
    };
    if (!graph->fork_counts)
        graph->fork_counts = NEW_ARRAY(graph->arena, uint32_t, graph->functions.count);

    find_forks(&trimmer);
    /* Paths that now accept more may have made some of those forks needless. */
    if (trimmer.has_relented)
        find_forks(&trimmer);

    bool *may_be_cloned = NEW_ARRAY(arena, bool, graph->calls.count);
    for (uint32_t call = 0; call < graph->calls.count; call++)
        may_be_cloned[call] = graph->fork_counts[graph->calls.items[call].function] != 0;
    EACH (path, graph->paths) {
        uint32_t last = path->fork_count ? path->fork_count - 1 : 0;
        while (last + 1 < path->length && may_be_cloned[path->steps[last].call])
            last++;
        path->kept = last + 1;
    }
    arena_destroy(arena);
}
