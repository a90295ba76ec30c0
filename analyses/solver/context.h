/* A context is one way of entering a function.  Its summary says what such a call does. */
#ifndef RAMET_SOLVER_CONTEXT_H
#define RAMET_SOLVER_CONTEXT_H

#include "plan/plan.h"
#include "solver/ranges.h"

/* A function's slots are its parameters, then its statics.  Offsets count from where the slot
 * points. */
struct binding {
    struct value value; /* a constant, or unknown */
    /* If not null, what the object holds on entry.  It is private: during the call,
     * nothing else reaches the bytes that the callee touches through the slot, unless all
     * only read them. */
    const struct contents *contents;
};

struct effect {
    range_set reads, writes;
    const struct contents *capture; /* null unless the object escapes */
    bool is_returned;
};

/* The state after a normal return with one result. */
struct outcome {
    struct value result;
    const struct contents *fresh;     /* if the result points to a new private object */
    const struct contents **contents; /* of each slot; an entry may be null */
};

#define OUTCOME_LIMIT 4

struct summary {
    struct effect *effects; /* of each slot */
    uint32_t outcome_count; /* 0 if they are not known */
    struct outcome outcomes[OUTCOME_LIMIT];
    /* The outcomes hold for the bodies that we saw, but the linker may choose others. */
    bool is_borrowed;
};

enum context_state { CONTEXT_NEW, CONTEXT_SOLVING, CONTEXT_SOLVED };

struct context {
    uint32_t id, function, slot_count;
    const struct binding *bindings;
    /* A number for the observed values that a clone would guess, or 0.  It only tells contexts
     * apart: the solver assumes nothing of them. */
    uint32_t expectation;
    uint32_t hash;
    /* Values to assume, by instruction.  Such a context is only weighed, and is in no table. */
    const struct guess *guess;

    enum context_state state;
    struct summary summary;
    struct summary *assumed; /* by recursive calls, while it is being solved; null without any */
    uint32_t rounds;         /* that compared the two */
    bool was_assumed;
    /* The depth of the outermost unfinished context whose assumed summary this one rests on; its
     * own depth while it is being solved; otherwise NO_ID. */
    uint32_t rests_on;
};

struct context_table {
    struct arena *arena;
    struct htab *index;
    VECTOR(struct context *) all;
};

void context_table_begin(struct arena *arena, struct context_table *table);
void context_table_end(struct context_table *table);

/* The one context with these bindings, which are copied if it is new. */
struct context *context_intern(struct context_table *table, uint32_t function,
                               const struct binding *bindings, uint32_t slot_count);

/* The one context that differs from `base` only in its expectation. */
struct context *context_expecting(struct context_table *table, const struct context *base,
                                  uint32_t expectation);

/* Whether every call that fits `specific` also fits `general`. */
bool context_implies(const struct context *specific, const struct context *general);

/* Whether it has any constant, as a parameter or in memory. */
bool context_has_constants(const struct context *context);

/* A copy of the contents, with their facts, in another arena. */
const struct contents *contents_keep(struct arena *arena, const struct contents *contents);

#endif
