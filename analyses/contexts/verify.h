/* The verifier.  It trusts neither the trimming nor the assignment: it reads whole paths, and the
 * plan that will be applied. */
#ifndef RAMET_CONTEXTS_VERIFY_H
#define RAMET_CONTEXTS_VERIFY_H

#include "contexts/graph.h"
#include "plan/plan.h"

struct replay {
    const struct context_graph *graph;
    const struct turn *turns; /* where the plan sends each call of each version */
};

struct replay replay_begin(struct arena *arena, const struct context_graph *graph,
                           const struct plan *plan);

/* Runs a path through the plan and returns the hint at its allocation, or 0.  Unless `clones` is
 * null, it receives for each step the clone that makes the call, or NO_ID for the original. */
uint8_t replay_path(const struct replay *replay, const struct path *path, uint32_t *clones);

/* These return the invariant that is broken, or null. */
const char *verify_graph(const struct context_graph *graph);
const char *verify_plan(const struct context_graph *graph, const struct plan *plan);

#endif
