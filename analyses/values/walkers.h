/* Recognizes a function that walks a tree: it dispatches on a tag in its node, and calls itself for
 * the node's children.
 *
 * Training records whole trees.  The root is node 0, and child `c` of node `n`, counted from 1, is
 * node n * (children + 1) + c.  Fetch `f` of a node is recorded at the offset node * FETCH_LIMIT +
 * f. */
#ifndef RAMET_VALUES_WALKERS_H
#define RAMET_VALUES_WALKERS_H

#include "ir/cfg.h"

#define FETCH_LIMIT 8
#define CHILD_LIMIT 7

struct descent {
    uint32_t call, child;
};

struct walker {
    uint32_t node;     /* the instruction that gives it */
    id_vector fetches; /* the loads from the node that steer the function; the first is its tag */
    VECTOR(struct descent) descents;
    uint32_t children;
};

/* It has no fetches if the function is none. */
struct walker find_walker(struct arena *arena, const struct ir_module *module, uint32_t id,
                          const struct cfg *cfg, const id_vector *users);

/* The trees below one child of the root. */
struct observed_site subtrees(struct arena *arena, const struct walker *walker,
                              const struct observed_site *trees, uint32_t child);

#endif
