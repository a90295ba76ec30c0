#ifndef RAMET_COST_MEASURED_H
#define RAMET_COST_MEASURED_H

#include "ir/ir.h"

/* The innermost loop around a branch or switch, and the runs of its header over all calls. */
struct loop_count {
    uint32_t statement;
    double iterations;
};

/* Gives a function the counts that were measured for it, and scales its weights to match. */
void set_measured_counts(struct ir_function *function, double calls, const struct loop_count *loops,
                         uint32_t loop_count);

#endif
