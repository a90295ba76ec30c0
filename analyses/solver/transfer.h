/* The parts of the solver, as they see each other. */
#ifndef RAMET_SOLVER_TRANSFER_H
#define RAMET_SOLVER_TRANSFER_H

#include "solver/solver.h"

/* propagate.c: fills the values, contents and live edges up to the fixed point. */
void propagate(struct solution *solution);

/* memory.c, for instructions whose operands and reaching definitions are all known. */
struct value transfer_read(const struct solution *solution, uint32_t instruction);
const struct contents *transfer_write(const struct solution *solution, uint32_t node);

/* calls.c */
struct call *resolve_call(struct solution *solution, uint32_t instruction);
struct value call_result(const struct solution *solution, uint32_t instruction);
const struct contents *transfer_call(const struct solution *solution, uint32_t node);
const struct contents *transfer_refinement(const struct solution *solution, uint32_t node);

/* What a slot's reads or writes are in the caller's object. */
void add_placed_ranges(struct arena *arena, range_set *set, const range_set *ranges,
                       struct value pointer);

/* summary.c */
struct summary summarize_solution(const struct solution *solution);

/* trial.c: fills `unrollings`, and if asked the exit values.  Returns whether any are new. */
bool run_loops(struct solution *solution, bool wants_exit_values);

#endif
