/* Clone assignment: which versions each function needs, and where each version's calls go. */
#ifndef RAMET_CONTEXTS_ASSIGN_H
#define RAMET_CONTEXTS_ASSIGN_H

#include "contexts/graph.h"
#include "plan/plan.h"

/* One call in one version. */
struct slot {
    uint32_t target;  /* a version of the callee; NO_ID if no path that matters goes there */
    uint32_t waiting; /* the first path in a list of those that stand here for want of a target */
    float allocations;
    /* Of an allocation: the hints that all of its paths accept, and that any does. */
    uint8_t all_accept, any_accepts;
};

struct assigned_version {
    uint32_t function;
    bool is_clone;
    uint8_t any_accepts; /* among the paths through it */
    struct slot *slots;  /* by the call's place */
    uint8_t *refused; /* by fork: the hints that some path through this version does not accept */
};

struct assignment {
    struct arena *arena;
    VECTOR(struct assigned_version) versions;
    uint64_t growth; /* the instructions in all clones */
};

/* Gives every path of a trimmed graph a hint that it accepts.  Returns null if the clones would
 * hold more than `budget` instructions. */
struct assignment *assign_clones(const struct context_graph *graph, uint64_t budget);

/* Trims and assigns.  If the budget is too small for all, the lightest contexts are made to accept
 * the neutral hint, which needs no clone. */
struct assignment *assign_within_budget(struct context_graph *graph, uint64_t budget);

/* Adds the clones and the edited calls to a plan.  Each version's edits are in statement order. */
void assignment_write(const struct assignment *assignment, const struct context_graph *graph,
                      struct plan *plan);

void assignment_destroy(struct assignment *assignment);

#endif
