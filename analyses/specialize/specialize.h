/* Function specialization: from a module to a clone plan. */
#ifndef RAMET_SPECIALIZE_SPECIALIZE_H
#define RAMET_SPECIALIZE_SPECIALIZE_H

#include "cost/session.h"
#include "ir/ir.h"
#include "plan/plan.h"

/* Adds to `plan`, whose arena must be set.  Unrolling can bring out constants that only a fresh
 * look can use: if this returns true, apply the plan, lift again and call again. */
bool specialize(const struct ir_module *module, struct session *session, struct plan *plan);

#endif
