/* What an instruction will cost once GCC has optimized it with the constants that we know. */
#ifndef RAMET_COST_INSTRUCTIONS_H
#define RAMET_COST_INSTRUCTIONS_H

#include "solver/solver.h"

/* Both are in simple machine instructions. */
struct cost {
    double size, time;
};

/* `values` has an entry for each instruction.  A call's cost leaves out its callee's. */
struct cost instruction_cost(const struct ir_module *module, const struct ir_function *function,
                             uint32_t id, const struct value *values);

/* A quick count of the instructions that cost anything. */
double plain_size(const struct ir_function *function);

/* unrolling.c */
copy_weigher weigh_copy;

bool is_sure_to_be_inlined(const struct ir_function *function);

#endif
