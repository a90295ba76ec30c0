/* The growth budget.  Contexts are admitted from the heaviest down, and one that does not fit is
 * passed over.  What a context costs depends on all the others, so the only true test is a trial
 * assignment.  A search finds each run of contexts that fits, until the trials have used their
 * share of time. */
#include "contexts/assign.h"

#include <stdlib.h>

/* Once trials have walked this many steps, no further run is sought, and the end of the current one
 * is found only to this fraction of its place. */
#define WORK_LIMIT 4000000
#define ROUGH_FRACTION 32

/* A context that has fewer bytes than a page, and than this fraction of all, is small. */
#define PAGE_BYTES 4096
#define SMALL_FRACTION 1000

struct candidate {
    uint64_t bytes;
    uint32_t context;
};

struct selection {
    struct context_graph *graph;
    uint64_t budget, work;
    VECTOR(struct candidate) candidates; /* the hot and cold contexts, heaviest first */
    bool *is_admitted;                   /* by context */
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return a->context < b->context ? -1 : 1;
}

static void set_admitted(struct selection *selection, uint32_t begin, uint32_t end, bool admitted)
{
    for (uint32_t i = begin; i < end; i++)
        selection->is_admitted[selection->candidates.items[i].context] = admitted;
}

static bool is_recursive(const struct context_graph *graph, const struct path *path)
{
    for (uint32_t i = 1; i < path->length; i++)
        if (graph->calls.items[path->steps[i].call].function ==
                graph->calls.items[path->steps[i].call].callee ||
            path->is_extended)
            return true;
    return false;
}

/* Each way through a recursion would get its own copy of it.  A small context is not worth that, so
 * it goes where the others go, unless that is among the cold. */
static void free_small_recursions(struct context_graph *graph)
{
    uint64_t total = 0;
    EACH (context, graph->contexts)
        total += context->bytes;
    EACH (path, graph->paths) {
        uint64_t bytes = graph->contexts.items[path->context].bytes;
        if (bytes < PAGE_BYTES && bytes < total / SMALL_FRACTION && is_recursive(graph, path))
            path->accepts |= ACCEPTS_NEITHER | ACCEPTS_HOT;
    }
}

static struct assignment *assign_admitted(struct selection *selection)
{
    struct context_graph *graph = selection->graph;
    EACH (path, graph->paths) {
        path->accepts = accepts_only(graph->contexts.items[path->context].temperature);
        if (path->is_inseparable || !selection->is_admitted[path->context])
            path->accepts |= ACCEPTS_NEITHER;
    }
    free_small_recursions(graph);
    graph_trim(graph);
    selection->work += graph->functions.count + graph->calls.count;
    EACH (path, graph->paths)
        selection->work += path->kept;
    return assign_clones(graph, selection->budget);
}

/* Admits these candidates if they fit beside those admitted before. */
static bool try_to_admit(struct selection *selection, uint32_t begin, uint32_t end)
{
    set_admitted(selection, begin, end, true);
    struct assignment *trial = assign_admitted(selection);
    if (trial)
        assignment_destroy(trial);
    else
        set_admitted(selection, begin, end, false);
    return trial != NULL;
}

/* Admits candidates from `begin` on, and returns the first that does not fit.  It tries `stride`
 * of them at once, and then twice as many, or half as many once some have failed. */
static uint32_t admit_run(struct selection *selection, uint32_t begin, uint32_t stride)
{
    uint32_t count = selection->candidates.count;
    for (;; stride *= 2) {
        stride = stride < count - begin ? stride : count - begin;
        if (!stride || !try_to_admit(selection, begin, begin + stride))
            break;
        begin += stride;
    }
    /* One of the next `stride` is too much. */
    while (stride > 1 && (selection->work < WORK_LIMIT || stride > begin / ROUGH_FRACTION)) {
        uint32_t half = stride / 2;
        bool fits = try_to_admit(selection, begin, begin + half);
        begin += fits ? half : 0;
        stride = fits ? stride - half : half;
    }
    return begin;
}

struct assignment *assign_within_budget(struct context_graph *graph, uint64_t budget)
{
    free_small_recursions(graph);
    graph_trim(graph);
    struct assignment *result = assign_clones(graph, budget);
    if (result)
        return result;

    struct arena *arena = arena_create();
    struct selection selection = {
        .graph = graph,
        .budget = budget,
        .is_admitted = NEW_ARRAY(arena, bool, graph->contexts.count),
    };
    for (uint32_t i = 0; i < graph->contexts.count; i++)
        if (graph->contexts.items[i].temperature != TEMPERATURE_NEITHER)
            PUSH(arena, selection.candidates,
                 (struct candidate){graph->contexts.items[i].bytes, i});
    uint32_t count = selection.candidates.count;
    qsort(selection.candidates.items, count, sizeof(struct candidate), compare_candidates);

    uint32_t next = budget ? admit_run(&selection, 0, (count + 1) / 2) + 1 : count;
    while (next < count && selection.work < WORK_LIMIT)
        next = admit_run(&selection, next, 1) + 1;

    /* This repeats the last trial that fitted. */
    result = assign_admitted(&selection);
    arena_destroy(arena);
    return result;
}
