/* The clone plan: the plain data that every analysis hands back and one writer applies.
 *
 * Functions and globals are named by their dense ids.  A statement or region is named by its
 * number in the body that was lifted; a clone has the numbers of the original. */
#ifndef RAMET_PLAN_PLAN_H
#define RAMET_PLAN_PLAN_H

#include "ir/ir.h"

enum guard_subject { GUARD_CALLEE, GUARD_ARGUMENT, GUARD_FIELD };

/* A run-time test of the called pointer, an argument, or a field that the caller has set. */
struct guard {
    enum guard_subject subject;
    uint32_t argument; /* the one that is tested or that points to the field */
    struct value value;
    int64_t offset;
    uint32_t size;
};

typedef VECTOR(struct guard) guard_vector;

static inline struct guard guard_equal(enum guard_subject subject, uint32_t argument,
                                       struct value value)
{
    struct guard guard = {subject, argument, value, 0, 0};
    return guard;
}

static inline struct guard guard_fact(uint32_t argument, struct fact fact)
{
    struct guard guard = guard_equal(GUARD_FIELD, argument, fact.value);
    guard.offset = fact.range.start;
    guard.size = (uint32_t)(fact.range.end - fact.range.start);
    return guard;
}

/* What stands for a call whose result the guards have settled. */
enum answer { ANSWER_NONE, ANSWER_NULL, ANSWER_OFFSET };

/* One way for a call to go, taken if all of its guards hold. */
struct route {
    guard_vector guards;
    uint32_t function;  /* the callee */
    uint32_t version;   /* which of the plan's clones of it, or NO_ID for the original */
    uint8_t hint;       /* if not 0, `function` is an allocator: call its hinted form */
    double probability; /* of being taken once it is tried */
    enum answer answer;
    int64_t offset; /* of that answer, from the first argument */
};

typedef VECTOR(struct route) route_vector;

/* Routes are tried in order.  Unless the last has no guards, the old call remains after them. */
struct call_edit {
    uint32_t statement; /* or NO_ID: the function passes its own calls on, on entry */
    route_vector routes;
    bool is_required; /* other changes rely on the call reaching this very body */
};

/* Parameter or statement `position` always has this value. */
struct constant_edit {
    uint32_t position;
    struct value value;
};

/* The block that this statement allocates can be a local. */
struct scratch_edit {
    uint32_t statement, size;
    uint32_t releases; /* the statements that free it, each by its own name */
};

/* A call of the library goes to a new function, which is given as in library/expansion.h. */
struct library_edit {
    uint32_t statement;
    const char *code;
    uint32_t callback;
    double odds;
    bool is_inlined;
    uint8_t routine; /* see library/routines.h */
    const char *description;
};

enum loop_action {
    LOOP_UNROLL,    /* it runs its body at most `trips` times */
    LOOP_VECTORIZE, /* it gets a vector copy, behind any tests that this needs */
    LOOP_KEEP_ROLLED,
    LOOP_KEEP_SCALAR,
    /* Once others are unrolled: a copy behind tests for overlap keeps in registers what it would
     * load again.  For the second, that copy gets a vector copy. */
    LOOP_PROMOTE,
    LOOP_PROMOTE_AND_VECTORIZE,
};

static inline bool is_promotion(enum loop_action action)
{
    return action == LOOP_PROMOTE || action == LOOP_PROMOTE_AND_VECTORIZE;
}

/* For the innermost loop around `statement`. */
struct loop_edit {
    uint32_t statement;
    enum loop_action action;
    uint32_t trips;
};

struct argument_place {
    uint32_t statement, argument;
};

/* Numbers from here on are for calls in pieces that go their own way. */
#define FIRST_NEW_STATEMENT (1U << 29)

struct renumbering {
    uint32_t statement, number;
};

/* A region, or its part after some statement: the original, or a copy that runs in a known state.
 * It ends where any other piece begins.  Control may go to any piece of the code that would run
 * next, so every graph of pieces is right for every input. */
struct piece {
    uint32_t region;
    uint32_t after; /* the statement that it follows, or NO_ID */
    bool is_copy;
    bool
        restarts; /* it is no code, but calls the original instead: nothing has had an effect yet */
    struct value known;    /* if a constant: it is entered only where that statement gave this */
    uint64_t ignored_bits; /* by that test */
    double share;          /* of the runs of the original */
    id_vector successors;  /* tried in order; where none fits, the original follows */
    VECTOR(struct renumbering) calls;
    VECTOR(struct argument_place) hidden; /* floats whose values GCC must not find out */
};

typedef VECTOR(struct piece) piece_vector;

enum inlining { INLINING_DEFAULT, INLINING_WELCOME, INLINING_NEVER };

/* A clone to make, or an original to edit.  A function has at most one of the latter. */
struct version {
    uint32_t function;
    bool is_clone;
    bool optimize_harder; /* vectorize, unswitch and peel as at -O3 */
    enum inlining inlining;
    double share;            /* of the function's executions, for a clone */
    const char *description; /* what is special about it, for people */
    VECTOR(struct constant_edit) parameters;
    id_vector hidden;    /* parameters whose values GCC must not propagate either */
    id_vector exclusive; /* pointer parameters that could be declared restrict */
    VECTOR(struct constant_edit) folds;
    id_vector flat_lists; /* each va_arg and va_copy whose list is flat: see ir/variadic.h */
    VECTOR(struct scratch_edit) scratch;
    VECTOR(struct call_edit) calls;
    VECTOR(struct library_edit) expansions;
    VECTOR(struct loop_edit) loops;
    piece_vector pieces;
    id_vector word_moves; /* copies of small structs that are to go through a register */
};

/* A remark on time says what a function costs and why it would stay so.  Only records hold it. */
enum remark_kind { REMARK_DONE, REMARK_MISSED, REMARK_TIME };

struct remark {
    enum remark_kind kind;
    uint32_t function;
    uint32_t statement; /* or NO_ID for the function as a whole */
    uint32_t version;   /* the version that this announces, or NO_ID; it is named before `text` */
    const char *text;
    double benefit;     /* estimated instructions saved or missed, or bytes without a hint; or 0 */
    uint32_t size;      /* estimated instructions in the clone; 0 if not estimated */
    double calls;       /* over the whole run, each with that benefit; 0 if not estimated */
    enum reason reason; /* for a miss */
    uint32_t subject;   /* the function that the reason is about, if there is one */
    double own_benefit; /* the part of `benefit` that is not in callees */
    bool is_counted;    /* `calls` comes from a training run */
};

struct plan {
    struct arena *arena; /* holds everything below */
    VECTOR(struct version) versions;
    id_vector kept_whole; /* functions that GCC must neither inline nor clone from now on */
    id_vector inlined;    /* functions that GCC must inline at every call, whatever their size */
    id_vector shared;     /* functions whose versions it must not take for called once */
    id_vector welcome;    /* functions that it should take as declared inline */
    double dilution;      /* the copies that a block's runs are now spread over, on average */
    VECTOR(struct remark) remarks;
};

/* Keeps the first `*allowance` changes and takes them from it.  A change is one edit of a call,
 * statement or loop; clones that no kept edit reaches are dropped.  Required calls are
 * no changes of their own: they stay as long as any change does. */
void plan_limit(struct plan *plan, uint32_t *allowance);

void plan_print(const struct plan *plan, const struct names *names, FILE *out);
void plan_print_dot(const struct plan *plan, const struct names *names, FILE *out);

#endif
