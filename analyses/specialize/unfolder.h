/* Partial evaluation of an interpreter, as its parts see it.  unfold.c walks the loop once for each
 * value of the program counter, beliefs.c evaluates what it passes, and offer_unfolding.c weighs
 * the pieces that result. */
#ifndef RAMET_SPECIALIZE_UNFOLDER_H
#define RAMET_SPECIALIZE_UNFOLDER_H

#include "specialize/frames.h"
#include "specialize/interpreters.h"
#include "specialize/pieces.h"
#include "specialize/specializer.h"

#define PROGRAM_LIMIT 32

/* Of one piece. */
struct piece_cost {
    double plain_time, time;
    VECTOR(double) probabilities; /* of its successors */
};

struct unfolder {
    struct evaluator evaluator;
    struct specializer *specializer;
    const struct solution *solution;
    struct solution scratch; /* the same, but with values that may be overwritten */
    struct interpreter interpreter;
    const struct observed_site *runs; /* the programs that training saw, or null */
    struct frames frames;

    /* Where the walk is. */
    uint32_t frame;
    struct belief cells[CELL_LIMIT];
    bool presumes;       /* operands may be presumed values */
    struct value origin; /* the first address that is fetched from */

    /* What one walk has found. */
    struct piece_graph graph;
    VECTOR(struct piece_cost) costs;
    double size, copied;
    uint32_t operations; /* opcodes that were known */
    bool is_unsettled;   /* a value has changed since it was used */
    bool is_sensitive;   /* constants could get to a sensitive operation */
};

/* beliefs.c */
void begin_beliefs(struct unfolder *unfolder);
struct belief belief_of(const struct unfolder *unfolder, uint32_t id);
struct belief evaluate_belief(struct unfolder *unfolder, uint32_t id);

/* What a counter or a cell starts as, when the loop is entered from this region. */
struct belief first_belief(const struct unfolder *unfolder, uint32_t id);
struct belief first_cell(const struct unfolder *unfolder, uint32_t cell, uint32_t from);

/* What a load that may be tested gives in one of the observed programs, or without any; or unknown.
 */
struct value fetched_value(struct unfolder *unfolder, uint32_t id,
                           const struct sampled_call *program);

/* unfold.c: returns whether any opcode was known. */
bool unfold(struct unfolder *unfolder);

/* GCC carries a copy's constants into the generic code that follows it.  For a graph that has all
 * the pieces of that code. */
void hide_in_generic_loop(struct unfolder *unfolder);

static inline struct belief certainly(struct value value)
{
    struct belief belief = {value, false};
    return belief;
}

/* It tells one constant or one place. */
static inline bool is_definite(struct belief belief)
{
    return value_is_constant(belief.value) || is_exact(belief.value);
}

#endif
