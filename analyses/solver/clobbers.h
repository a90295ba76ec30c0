/* What may undo a guard.
 *
 * A guard proves the fields of a shared object only at that moment.  The solver takes them to be
 * guarded for the whole call, and this module finds each instruction that could make that false
 * while it still matters.  A clone checks there, and goes on in a generic copy of itself if need
 * be. */
#ifndef RAMET_SOLVER_CLOBBERS_H
#define RAMET_SOLVER_CLOBBERS_H

#include "plan/plan.h"
#include "solver/solver.h"

struct clobber {
    uint32_t instruction;
    enum check_kind kind;
    uint64_t slots; /* those whose facts it may change */
};

/* Only the first slots of a function can be guarded. */
#define GUARDED_SLOT_LIMIT 64

typedef VECTOR(struct clobber) clobber_vector;

clobber_vector find_clobbers(const struct solution *solution);

/* What the function does to shared memory, by itself or through its callees. */
struct sharing summarize_sharing(const struct solution *solution);

#endif
