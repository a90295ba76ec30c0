/* Interprocedural sparse conditional constant propagation, over scalars and private objects.
 *
 * A function is solved once for each context.  A call is solved by summarizing its callee in the
 * context that the arguments give; summaries are remembered, solutions are not. */
#ifndef RAMET_SOLVER_SOLVER_H
#define RAMET_SOLVER_SOLVER_H

#include "ir/evaluate.h"
#include "solver/context.h"
#include "solver/survey.h"
#include "ssa/objects.h"

/* Calls nested deeper than this are unknown. */
#define CALL_DEPTH_LIMIT 48

/* What a function looks like in every context. */
struct shape {
    struct cfg cfg;
    struct loop_forest forest;
    const id_vector *users;
    struct objects objects;
};

typedef VECTOR(struct context *) context_stack;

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
    int64_t steps_left;
    enum reason *limit_met; /* for each function, why calls of it were left unknown */

    context_stack stack;       /* the contexts being solved */
    context_stack provisional; /* solved, but resting on an assumption about one of those */
    bool is_unsettled;         /* one of those assumptions has proved too small */
    uint32_t rests_on;         /* the least depth that the current solution rests on */
};

/* An executable call. */
struct call {
    uint32_t callee;               /* NO_ID if it may run anything */
    struct context *context;       /* null if the callee is unknown */
    const struct summary *summary; /* null if it is unknown, or was not needed */
    uint32_t *objects;             /* the private object behind each of the callee's slots */
    struct value *pointers;        /* where in its object each slot points */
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

struct solution;

/* Sees each instruction of each trip, with that trip's values and how likely it is to run. */
typedef void copy_weigher(const struct solution *solution, const struct value *values, uint32_t id,
                          double flow, struct unrolling *unrolling);

/* What a value, or an object after some definition, is once its loop has ended. */
struct exit_value {
    uint32_t loop;
    struct value value;
    const struct contents *contents;
};

struct solution {
    struct arena *arena;
    struct solver *solver;
    struct context *context;
    copy_weigher *weigh_copy; /* or null */
    const struct ir_function *function;
    const struct shape *shape;
    struct value *values;             /* of each instruction */
    const struct contents **contents; /* after each memory node that defines */
    bool *is_live_region, *is_live_edge;
    struct call **calls;              /* of each instruction */
    struct unrolling *unrollings;     /* of each loop */
    struct exit_value *exit_values;   /* of each instruction; null if none is known */
    struct exit_value *exit_contents; /* of each memory node; null with the above */
    bool *is_dead_exit;               /* of each edge; likewise */
};

void solver_begin(struct arena *arena, const struct ir_module *module, struct solver *solver);
void solver_end(struct solver *solver);

const struct shape *solver_shape(struct solver *solver, uint32_t function);

/* May free the shapes, so no solution must be in use. */
void solver_tidy(struct solver *solver);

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

static inline uint32_t solution_tag(const struct solution *solution,
                                    const struct ir_instruction *user, uint32_t index)
{
    return solution->shape->objects.tags[user->operands[index]];
}

/* The global that a slot of the function stands for; NO_ID if it is a parameter. */
static inline uint32_t solver_slot_global(const struct solver *solver, uint32_t function,
                                          uint32_t slot)
{
    uint32_t parameter_count = solver->module->functions.items[function]->parameters.count;
    return slot < parameter_count ? NO_ID
                                  : solver->survey.statics[function].items[slot - parameter_count];
}

/* Whether it has values from a replaceable body.  This adds to the solver's `lenders`. */
bool solution_borrows(const struct solution *solution);

/* The object behind one of the function's own slots, or NO_ID. */
uint32_t solution_slot_object(const struct solution *solution, uint32_t slot);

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

/* A load or string length from data that never changes; otherwise unknown. */
struct value read_constant_data(const struct solver *solver, const struct ir_instruction *reader,
                                struct value address);

/* What a parameter may be bound to, for this argument. */
struct binding bind_constant(const struct solver *solver, uint32_t callee, uint32_t slot,
                             struct value argument);

/* The bytes that a live access reads and may write, and those that it surely overwrites. */
struct footprint {
    range_set reads, writes;
    struct range kills;
};

struct footprint solution_footprint(const struct solution *solution, uint32_t node);

#endif
