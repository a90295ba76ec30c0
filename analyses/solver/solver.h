/* Interprocedural sparse conditional constant propagation, over scalars and objects.
 *
 * A function is solved once for each context.  A call is solved by summarizing its callee in the
 * context that the arguments give; summaries are remembered, solutions are not. */
#ifndef RAMET_SOLVER_SOLVER_H
#define RAMET_SOLVER_SOLVER_H

#include "ir/cfg.h"
#include "ir/evaluate.h"
#include "solver/context.h"
#include "solver/memory.h"
#include "solver/survey.h"

/* Calls nested deeper than this are unknown. */
#define CALL_DEPTH_LIMIT 48

/* What a function looks like in every context. */
struct shape {
    struct cfg cfg;
    struct loop_forest forest;
    const id_vector *users;
    /* The steps are the instructions that touch memory, or that may lose sight of a pointer. */
    struct step {
        bool is_step;
        uint32_t rank;                /* in its region */
        uint32_t previous, next;      /* steps of its region, or NO_ID */
    } * steps;                        /* of each instruction */
    uint32_t *first_step, *last_step; /* of each region, or NO_ID */
};

typedef VECTOR(struct context *) context_stack;

/* A static, or a block that it leads to, once it has been built for good. */
struct frozen_object {
    uint32_t global;
    const struct contents *contents;
    id_vector borrowers; /* the functions that build it, if they borrow values for that */
};

struct solver {
    struct arena *arena;
    const struct ir_module *module;
    struct survey survey;
    struct context_table contexts;
    struct shape **shapes; /* made on demand */
    struct arena *shape_arena;
    uint32_t shaped_instructions;
    uint32_t *summarized; /* the contexts of each function that were, so far */
    bool may_borrow;      /* values from a replaceable constructor, which must then be copied */
    id_vector *lenders;   /* for each function, the callees that it has borrowed values from */
    const double *inlined_sizes;      /* what a copy of a call must take in, by callee; or null */
    VECTOR(struct effect) no_effects; /* for all the summaries that touch no object */
    int64_t steps_left;
    enum reason *limit_met; /* for each function, why calls of it were left unknown */

    VECTOR(struct frozen_object) frozen; /* from FIRST_FROZEN_OBJECT on */

    context_stack stack;       /* the contexts being solved */
    context_stack provisional; /* solved, but resting on an assumption about one of those */
    bool is_unsettled;         /* one of those assumptions has proved too small */
    uint32_t rests_on;         /* the least depth that the current solution rests on */
};

/* Where in the caller's memory a slot's object is. */
struct placement {
    uint32_t object; /* or NO_ID */
    int64_t origin;
};

/* An executable call. */
struct call {
    uint32_t callee;    /* NO_ID if it may run anything */
    struct value thunk; /* the function that is called, if it is a thunk that leads to the callee */
    struct context *context;       /* null if the callee is unknown */
    const struct summary *summary; /* null if it is unknown, or was not needed */
    struct value *pointers;        /* the caller's value for each slot that is not nested */
    struct placement *placements;  /* of each slot */
    const struct memory *memory;   /* once all has escaped that the callee cannot take along */
    uint32_t outcome_count;        /* those of the summary, or 0 if they cannot be used */
};

struct inner_trips {
    uint32_t loop, trips;
};

/* A loop run trip by trip on the constants of a solution. */
struct unrolling {
    uint32_t trips;     /* the most times that the header runs; 0 if that is not known */
    uint32_t copied;    /* instructions, before any are folded */
    uint32_t decisions; /* branches within the body that only unrolling decides */
    bool is_nested;     /* a call or an inner loop is left */
    VECTOR(struct inner_trips) inner;

    /* The rest is for a copy_weigher to fill in.  It covers the inner loops that are bounded. */
    double unrolled_size, unrolled_time, rolled_time;
    uint32_t revelations; /* arguments and table entries that are constants in one copy only */
    uint32_t stores, loads, folded_loads;
};

/* Sees each instruction of each trip, with that trip's values and how likely it is to run. */
typedef void copy_weigher(const struct solution *solution, const struct value *values, uint32_t id,
                          double flow, struct unrolling *unrolling);

/* What a value is once its loop has ended. */
struct exit_value {
    uint32_t loop;
    struct value value;
};

struct solution {
    struct arena *arena;
    struct solver *solver;
    struct context *context;
    copy_weigher *weigh_copy; /* or null */
    const struct ir_function *function;
    const struct shape *shape;
    struct value *values; /* of each instruction */
    object_vector *objects;
    /* After each step, on entry to each region and on each edge; null until something gets there.
     */
    const struct memory **memory, **entry_memory, **edge_memory;
    struct journal journal; /* of all that the function may do */
    bool *is_live_region, *is_live_edge;
    struct call **calls;               /* of each instruction */
    struct unrolling *unrollings;      /* of each loop */
    struct exit_value *exit_values;    /* of each instruction; null if none is known */
    const struct memory **exit_memory; /* of each edge that leaves a loop; null with the above */
    bool *is_dead_exit;                /* of each edge; likewise */
};

void solver_begin(struct arena *arena, const struct ir_module *module, struct solver *solver);
void solver_end(struct solver *solver);

const struct shape *solver_shape(struct solver *solver, uint32_t function);

/* May free the shapes, so no solution must be in use. */
void solver_tidy(struct solver *solver);

/* The context that says nothing. */
struct context *solver_unknown(struct solver *solver, uint32_t function);

/* The context that holds for every call of the function. */
struct context *solver_root(struct solver *solver, uint32_t function);

/* The solution lives in `arena`. */
struct solution *solver_solve(struct solver *solver, struct context *context,
                              copy_weigher *weigh_copy, struct arena *arena);

/* Whether one more context of the function may be tried, of at most `most`; it is counted in
 * `*tried`.  If not, this sets `limit_met`. */
bool solver_admits(struct solver *solver, uint32_t function, uint32_t depth, uint32_t *tried,
                   uint32_t most);

/* Null, with `limit_met` set, if that would pass a limit. */
const struct summary *solver_summarize(struct solver *solver, struct context *context);

/* From this many activations on, a recursive call keeps only what it shares with the last. */
#define DISTINCT_ACTIVATIONS 3

/* The innermost of the function's contexts among the callers, or null; and how many there are. */
const struct context *solver_activations(const context_stack *callers, uint32_t function,
                                         uint32_t *count);

/* Weakens the bindings of a call that is made within `callers`, so that recursion leads to few
 * contexts.  `is_literal` marks the slots whose constants are written at the call, and may be
 * null. */
void solver_generalize(struct arena *arena, const context_stack *callers, uint32_t function,
                       struct binding *bindings, const bool *is_literal);

/* An operand as its user sees it: after a loop, a value may be known although it varied inside. */
static inline struct value solution_operand(const struct solution *solution,
                                            const struct ir_instruction *user, uint32_t index)
{
    uint32_t operand = user->operands[index];
    if (solution->exit_values && solution->values[operand].kind != VALUE_PENDING) {
        const struct exit_value *known = &solution->exit_values[operand];
        if (value_is_constant(known->value) &&
            !loop_contains(&solution->shape->forest, known->loop, user->region))
            return known->value;
    }
    return solution->values[operand];
}

/* Whether the pointer leads into an object that the function itself has made. */
static inline bool is_own_object(const struct solution *solution, struct value pointer)
{
    const struct object *object =
        value_is_followed(pointer) ? &solution->objects->items[pointer.object] : NULL;
    return object && object->kind != OBJECT_GIVEN &&
           ir_at(solution->function, object->origin)->opcode != OP_CALL;
}

/* The slots that every context of the function has. */
static inline uint32_t solver_fixed_slots(const struct solver *solver, uint32_t function)
{
    return solver->module->functions.items[function]->parameters.count +
           solver->survey.statics[function].count + solver->survey.has_result[function];
}

/* The global that a slot of the function stands for, or NO_ID. */
static inline uint32_t solver_slot_global(const struct solver *solver, uint32_t function,
                                          uint32_t slot)
{
    uint32_t index = slot - solver->module->functions.items[function]->parameters.count;
    const id_vector *statics = &solver->survey.statics[function];
    return index < statics->count ? statics->items[index] : NO_ID;
}

/* The address of a global once it is frozen, or else unknown. */
struct value frozen_address(const struct solver *solver, uint32_t global);

/* The function's slot for a static, or NO_ID. */
uint32_t solver_static_slot(const struct solver *solver, uint32_t function, uint32_t global);

/* The address of a static as the function's context has it, or else unknown. */
struct value static_address(const struct solution *solution, uint32_t global);

/* Whether it has values from a replaceable body.  This adds to the solver's `lenders`. */
bool solution_borrows(const struct solution *solution);

static inline const struct memory *memory_before(const struct solution *solution, uint32_t step)
{
    uint32_t previous = solution->shape->steps[step].previous;
    return previous == NO_ID ? solution->entry_memory[ir_at(solution->function, step)->region]
                             : solution->memory[previous];
}

static inline const struct memory *memory_leaving(const struct solution *solution, uint32_t region)
{
    uint32_t last = solution->shape->last_step[region];
    return last == NO_ID ? solution->entry_memory[region] : solution->memory[last];
}

/* A load or string length from data that never changes; otherwise unknown. */
struct value read_constant_data(const struct solver *solver, const struct ir_instruction *reader,
                                struct value address);

/* What a parameter may be bound to, for this argument. */
struct binding bind_constant(const struct solver *solver, uint32_t callee, uint32_t slot,
                             struct value argument);

/* What one live step does. */
struct journal solution_footprint(const struct solution *solution, uint32_t step);

#endif
