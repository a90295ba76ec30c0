/* Statics that are built once, at run time, and then only read. */
#ifndef RAMET_SOLVER_FROZEN_H
#define RAMET_SOLVER_FROZEN_H

#include "solver/transfer.h"

/* frozen.c: fills the solver's `frozen`.  Returns whether it has solved any context for that. */
bool find_frozen_statics(struct solver *solver);

/* readers.c: whether nothing is ever written through these pointers, or through those that up to
 * `levels` loads give. */
bool are_only_read(struct solver *solver, const site_vector *pointers, uint32_t levels);

/* Likewise for a destructor's parameter, except that it may free blocks and end lifetimes. */
bool only_destroys(struct solver *solver, uint32_t function, uint32_t levels);

#endif
