/* A copy that folds nothing still changes who calls a function, and so what GCC inlines and which
 * constants it sees.  This lends the specializer's rules about that to the copies of heap contexts.
 */
#ifndef RAMET_SPECIALIZE_RESTRAINTS_H
#define RAMET_SPECIALIZE_RESTRAINTS_H

#include "cost/session.h"
#include "ir/ir.h"
#include "plan/plan.h"

/* The module must outlive the result. */
struct restraints *restraints_find(const struct ir_module *module, const struct session *session);
void restraints_destroy(struct restraints *restraints);

/* Why the function's callers must not be divided among copies, if there is a reason. */
enum reason restraints_on_copy(const struct restraints *restraints, uint32_t function);

/* Whether a call through a pointer may become a direct one behind a guard. */
bool restraints_allow_guard(const struct restraints *restraints, uint32_t caller, uint32_t callee);

/* Adds what keeps GCC's inlining and constants as they were before the plan's copies. */
void restraints_complete_plan(struct restraints *restraints, struct plan *plan);

#endif
