/* The parts of the solver, as they see each other. */
#ifndef RAMET_SOLVER_TRANSFER_H
#define RAMET_SOLVER_TRANSFER_H

#include "solver/solver.h"

static inline const struct memory_node *solution_node(const struct solution *solution,
                                                      uint32_t node)
{
    return ssa_at(&solution->shape->objects.ssa, node);
}

/* What a definition leaves for a user in this region; null while nothing has reached it. */
static inline const struct contents *contents_for(const struct solution *solution,
                                                  uint32_t definition, uint32_t region)
{
    const struct exit_value *known =
        solution->exit_contents ? &solution->exit_contents[definition] : NULL;
    return known && known->contents && solution->contents[definition] &&
                   !loop_contains(&solution->shape->forest, known->loop, region)
               ? known->contents
               : solution->contents[definition];
}

static inline const struct contents *contents_before(const struct solution *solution, uint32_t node)
{
    const struct memory_node *access = solution_node(solution, node);
    return access->reaching == NO_ID ? &contents_unknown
                                     : contents_for(solution, access->reaching, access->region);
}

/* propagate.c: fills the values, contents and live edges up to the fixed point. */
void propagate(struct solution *solution);

/* memory.c, for instructions whose operands and reaching definitions are all known. */
struct value transfer_read(const struct solution *solution, uint32_t instruction);
const struct contents *transfer_write(const struct solution *solution, uint32_t node);

/* A load or string length from data that never changes; otherwise unknown. */
struct value read_constant_data(const struct solver *solver, const struct ir_instruction *reader,
                                struct value address);

/* calls.c */
struct binding bind_constant(const struct solver *solver, uint32_t callee, uint32_t slot,
                             struct value argument);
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
