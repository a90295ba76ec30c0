/* One run of a loop on the constants of a solution, as its parts see it.  trial.c runs the loop,
 * and exit_values.c keeps what it leaves behind. */
#ifndef RAMET_SOLVER_TRIAL_H
#define RAMET_SOLVER_TRIAL_H

#include "solver/transfer.h"

struct trial {
    struct evaluator evaluator;
    struct solution *solution;
    struct solution iteration; /* the same, but with the values and memory of this iteration */
    struct value *values;      /* those of `iteration` */
    double *flow; /* how likely each edge is to be taken in this iteration; negative if it cannot */
    struct unrolling *result;
    uint32_t steps;
};

/* What the code after a loop sees of it. */
struct leaving {
    id_vector values; /* defined inside and used outside */
    id_vector edges;
};

static inline const struct loop_shape *loop_at(const struct trial *trial, uint32_t loop)
{
    return &trial->solution->shape->forest.loops.items[loop];
}

static inline const struct ir_region *region_at(const struct trial *trial, uint32_t region)
{
    return &trial->solution->function->regions.items[region];
}

static inline bool is_inside(const struct trial *trial, uint32_t loop, uint32_t region)
{
    return loop_contains(&trial->solution->shape->forest, loop, region);
}

static inline const struct ir_edge *edge_at(const struct trial *trial, uint32_t edge)
{
    return &trial->solution->function->edges.items[edge];
}

/* exit_values.c */
struct leaving find_leaving(const struct trial *trial, uint32_t loop);

/* After a run that ended, gives the solution what is known only once the loop has been left.
 * Returns whether any of that is new. */
bool keep_exit_values(const struct trial *trial, uint32_t loop);

#endif
