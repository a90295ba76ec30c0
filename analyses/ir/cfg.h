/* The shape of a function's control flow: order, dominators, frontiers and loops.  Regions that
 * the entry does not reach take part in none of them. */
#ifndef RAMET_IR_CFG_H
#define RAMET_IR_CFG_H

#include "ir/ir.h"

struct cfg {
    const struct ir_function *function;
    id_vector order;     /* reverse post-order */
    uint32_t *position;  /* of each region in it, or NO_ID */
    uint32_t *dominator; /* the immediate one; the entry has NO_ID */
    /* In a pre-order of the dominator tree, each region's place and the end of its subtree. */
    uint32_t *tree_position, *tree_end;
};

void cfg_build(struct arena *arena, const struct ir_function *function, struct cfg *cfg);

static inline bool cfg_reaches(const struct cfg *cfg, uint32_t region)
{
    return cfg->position[region] != NO_ID;
}

/* A region dominates itself. */
static inline bool cfg_dominates(const struct cfg *cfg, uint32_t above, uint32_t below)
{
    return cfg->tree_position[above] <= cfg->tree_position[below] &&
           cfg->tree_position[below] < cfg->tree_end[above];
}

/* The dominance frontier of each region. */
id_vector *cfg_frontiers(struct arena *arena, const struct cfg *cfg);

/* Loops with more regions are not listed region by region, and so never unrolled. */
#define LOOP_REGION_LIMIT 256

/* A natural loop.  Inner loops have lower ids than those around them. */
struct loop_shape {
    uint32_t header, parent;
    uint32_t region_count; /* with those of inner loops */
    id_vector regions;     /* in order; empty if too many, or if it holds an irreducible cycle */
    uint32_t tree_position, tree_end;
};

struct loop_forest {
    VECTOR(struct loop_shape) loops;
    uint32_t *innermost; /* of each region, or NO_ID */
};

void loops_find(struct arena *arena, const struct cfg *cfg, struct loop_forest *forest);

static inline bool is_loop_header(const struct loop_forest *forest, uint32_t region)
{
    return forest->innermost[region] != NO_ID &&
           forest->loops.items[forest->innermost[region]].header == region;
}

static inline bool loop_contains(const struct loop_forest *forest, uint32_t loop, uint32_t region)
{
    if (forest->innermost[region] == NO_ID)
        return false;
    uint32_t position = forest->loops.items[forest->innermost[region]].tree_position;
    return forest->loops.items[loop].tree_position <= position &&
           position < forest->loops.items[loop].tree_end;
}

#endif
