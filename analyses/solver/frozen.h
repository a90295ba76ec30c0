/* Statics that are built once, at run time, and then only read. */
#ifndef RAMET_SOLVER_FROZEN_H
#define RAMET_SOLVER_FROZEN_H

#include "solver/transfer.h"

/* frozen.c: fills the solver's `frozen`.  Returns whether it has solved any context for that. */
bool find_frozen_statics(struct solver *solver);

/* Where an object leads to the pointers that matter. */
struct pointer_depth {
    uint32_t levels; /* the most loads that it takes to get one */
    bool is_typed;   /* none of them may be loaded as a number */
};

/* readers.c: whether nothing is ever written through these pointers, or those that they lead to. */
bool are_only_read(struct solver *solver, const site_vector *pointers, struct pointer_depth depth);

/* Likewise for a destructor's parameter, except that it may free blocks and end lifetimes. */
bool only_destroys(struct solver *solver, uint32_t function, struct pointer_depth depth);

#endif
