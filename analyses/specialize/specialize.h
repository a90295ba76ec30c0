/* Function specialization: from a module to a clone plan. */
#ifndef RAMET_SPECIALIZE_SPECIALIZE_H
#define RAMET_SPECIALIZE_SPECIALIZE_H

#include "ir/ir.h"

#define DEFAULT_GROWTH 0.3

struct specialize_options {
    double growth; /* as a share of the module's size; may be infinite */
    bool stress;   /* clone wherever a constant is used, whatever it buys */
    bool explains; /* add remarks on what was missed */
};

/* Adds to `plan`, whose arena must be set. */
void specialize(const struct ir_module *module, const struct specialize_options *options,
                struct plan *plan);

#endif
