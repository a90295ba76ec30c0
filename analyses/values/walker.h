/* The walk behind a chain, as its two parts see it.  chain.c follows the callee's control flow, and
 * terms.c evaluates its instructions and adds the steps that they need. */
#ifndef RAMET_VALUES_WALKER_H
#define RAMET_VALUES_WALKER_H

#include "values/guards.h"

/* What the walk knows of a value: a constant, a subject that a guard can name, or neither. */
struct term {
    struct value value;
    uint32_t steps; /* a bit for each step that the constant rests on */
    bool is_named, is_place;
    struct subject subject; /* what it is; or for a place, what it points to */
    struct scalar_type type;
};

struct walker {
    struct solver *solver;
    struct arena *scratch;
    const struct ir_function *callee;
    const struct sampled_call *tuple;
    const struct context *known;
    struct binding *bindings;
    struct guard_chain chain;
    uint32_t budget;
    unsigned stored;   /* a set of access classes */
    bool is_refuted;   /* the tuple differs from what is known */
    bool is_in_doubt;  /* a store may have changed a field that the path rests on */
    int64_t *read_end; /* how far into each slot the callee has read for certain */
};

struct frame {
    struct evaluator evaluator;
    const struct ir_function *function;
    const struct shape *shape;
    struct term *terms;
    bool *was_undecided; /* of each region */
};

static const struct term nothing = {.value = {VALUE_UNKNOWN, 0, 0}};

/* A parameter of the callee that the walk starts in, and one of a function that it enters. */
struct term parameter_term(struct walker *walker, uint32_t slot);
struct term passed_term(struct term argument, struct scalar_type parameter);

struct term operand_term(const struct frame *frame, const struct ir_instruction *user,
                         uint32_t index);
struct term load_term(struct walker *walker, const struct ir_instruction *load,
                      struct term pointer);
struct value term_value(struct evaluator *frame, const struct ir_instruction *user, uint32_t index);
struct term fold_term(struct frame *frame, uint32_t id);

/* Notes that the path of the walk depends on this set of steps. */
void rely_on(struct walker *walker, uint32_t steps);

/* Makes a branch's outcome a step, if the caller can test it. */
bool add_condition(struct walker *walker, const struct frame *frame,
                   const struct ir_instruction *branch, bool holds);

#endif
