/* The parts of the solver, as they see each other. */
#ifndef RAMET_SOLVER_TRANSFER_H
#define RAMET_SOLVER_TRANSFER_H

#include "solver/solver.h"

/* solver.c: as much of a global's initializer as an object can hold. */
const struct contents *initial_contents(struct arena *arena, const struct ir_module *module,
                                        uint32_t global);

/* shape.c */
void shape_build(struct arena *arena, const struct ir_function *function, struct shape *shape);

/* propagate.c: fills the values, memory and live edges up to the fixed point. */
void propagate(struct solution *solution);

/* transfer.c, for instructions whose operands are all known. */
struct value transfer_read(const struct solution *solution, uint32_t instruction);

/* The state after a step, whose own value is known too.  The journal may be null. */
const struct memory *transfer_step(const struct solution *solution, uint32_t step,
                                   const struct memory *before, struct journal *journal);

/* The value, unless it might still point into a fresh object when that is made anew. */
struct value settle_pointer(const struct solution *solution, uint32_t instruction,
                            struct value value);

/* An operand, as the base of an address. */
static inline struct value solution_pointer(const struct solution *solution,
                                            const struct ir_instruction *user, uint32_t index)
{
    return fold_base(solution->function, user->operands[index],
                     solution_operand(solution, user, index));
}

/* bind.c */
struct bound {
    VECTOR(struct binding) bindings;
    VECTOR(struct placement) placements;
};

/* Binds slots to these values, and adds all the objects that they lead to.  Returns the object that
 * would be one too many, or else NO_ID. */
uint32_t bind_memory(struct arena *arena, const struct memory *memory, const struct value *values,
                     uint32_t slot_count, struct bound *bound);

struct call *resolve_call(struct solution *solution, uint32_t instruction);

/* calls.c */
#define ALL_OUTCOMES ((1U << OUTCOME_LIMIT) - 1)

/* One outcome's result, in the caller's terms. */
struct value outcome_result(const struct solution *solution, uint32_t instruction, uint32_t index);
struct value call_result(const struct solution *solution, uint32_t instruction);

/* After a return by one of a set of outcomes.  The empty set stands for any way of leaving. */
const struct memory *after_call(const struct solution *solution, uint32_t instruction,
                                unsigned outcomes, struct journal *journal);

/* edges.c: the state on a live edge, once its region has one at its end. */
const struct memory *transfer_edge(struct solution *solution, uint32_t edge);

/* summary.c */
struct summary summarize_solution(const struct solution *solution);

/* trial.c: fills `unrollings`, and if asked the exit values.  Returns whether any are new. */
bool run_loops(struct solution *solution, bool wants_exit_values);

/* exit_values.c: adds what a trial found to the state on an edge that leaves its loop. */
void add_exit_facts(struct update *update, const struct memory *found);

#endif
