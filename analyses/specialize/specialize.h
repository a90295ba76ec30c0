/* Function specialization: from a module to a clone plan. */
#ifndef RAMET_SPECIALIZE_SPECIALIZE_H
#define RAMET_SPECIALIZE_SPECIALIZE_H

#include "ir/ir.h"
#include "plan/growth.h"

struct specialize_options {
    double growth; /* as a share of the module's size; may be infinite */
    bool stress;   /* clone wherever a constant is used, whatever it buys */
    bool explains; /* add remarks on what was missed */
};

/* Unrolling can bring out constants that only a fresh look at the result can use.  So until it is
 * finished, the caller applies the plan, lifts again and calls again.  This starts as all zeros. */
struct specialize_progress {
    uint32_t rounds;
    double budget; /* the instructions that may still be added */
    bool is_finished;
};

/* Adds to `plan`, whose arena must be set. */
void specialize(const struct ir_module *module, const struct specialize_options *options,
                struct specialize_progress *progress, struct plan *plan);

#endif
