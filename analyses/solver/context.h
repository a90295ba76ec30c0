/* A context is one way of entering a function.  Its summary says what such a call does. */
#ifndef RAMET_SOLVER_CONTEXT_H
#define RAMET_SOLVER_CONTEXT_H

#include "solver/guess.h"

/* A function's slots are its parameters, its statics, the place for its result if it is given one,
 * and then the further objects that those lead to.  An object has the number of the first slot that
 * points into it, and its offsets count from there. */
struct binding {
    struct value value; /* portable, a pointer into one of the context's objects, or unknown */
    /* What the slot's own object holds on entry, if it has one.  Unless that has escaped, the
     * callee can reach it only by the pointers of this context. */
    const struct contents *contents;
};

/* Whether only other objects lead to the slot's.  Such a slot has no value of its own. */
static inline bool is_nested(const struct binding *binding)
{
    return binding->contents && binding->value.kind != VALUE_INTERIOR;
}

struct place {
    uint32_t function, statement;
};

/* What some code may do to one object. */
struct effect {
    range_set reads, writes, holes;
    range_set strays;               /* where it stores these classes, at places that vary */
    unsigned stray_classes;         /* a set */
    const struct contents *capture; /* null unless the object escapes */
    struct place overwrite; /* of a store that may hit any part of it, if it is overwritten */
    uint32_t type_size;     /* of the largest type that it is accessed as */
    bool is_overwritten;
    bool is_stored;   /* its address may be left in memory that the caller can reach */
    bool is_returned; /* the result may lead to it */
    bool is_released;
};

/* The state after a normal return with one result.  The objects are those of the slots, with the
 * facts that the callee wrote, and then those that it made. */
struct outcome {
    struct value result;
    uint32_t object_count;
    const struct contents **contents; /* null for a slot without an object */
};

#define OUTCOME_LIMIT 4

struct summary {
    struct effect *effects;  /* of each slot, however the call ends */
    unsigned shared_classes; /* the set of those that it may write in memory that is not private */
    uint32_t outcome_count;  /* 0 if they are not known */
    struct outcome *outcomes;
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
    /* Likewise for a context that builds statics.  Of each instruction that names one while it is
     * built, the first that does so; otherwise NO_ID. */
    const uint32_t *built_as;

    enum context_state state;
    struct summary summary;
    struct summary *assumed; /* by recursive calls, while it is being solved; null without any */
    uint32_t rounds;         /* that compared the two */
    bool was_assumed;
    /* The depth of the outermost unfinished context whose assumed summary this one rests on; its
     * own depth while it is being solved; otherwise NO_ID. */
    uint32_t rests_on;
};

/* The objects beyond its arguments' own that a call takes along, or that it may bring back. */
#define NESTED_OBJECT_LIMIT 16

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

/* The same.  If so, `slots` gets the slot of `specific` that each one of `general` stands for. */
bool context_match(const struct context *specific, const struct context *general, uint32_t *slots);

/* Whether it has any constant, as a parameter or in memory. */
bool context_has_constants(const struct context *context);

#endif
