/* Asks the cost model what would be saved if each argument, field or global were constant.
 *
 * A value that is computed from such subjects and literals alone counts as known, and each
 * saving is credited to all the subjects behind it.  Callees come first, and hand their
 * credits up to whatever their callers pass. */
#ifndef RAMET_SPECIALIZE_APPRAISE_H
#define RAMET_SPECIALIZE_APPRAISE_H

#include "specialize/specializer.h"

typedef uint64_t subject_set;

struct credit {
    struct subject subject;
    uint32_t rank; /* by when it was first met */
    double saving;
    bool is_written;
    bool is_local;        /* it is of no use to callers */
    uint32_t instruction; /* the first that gives it in this function, or NO_ID */
    uint64_t used_bits;
    bool is_at_calls, is_sampled; /* where it is watched: the latter at that instruction */
};

typedef VECTOR(struct credit) credit_vector;

struct appraisal {
    struct evaluator evaluator;
    struct specializer *specializer;
    const credit_vector *callees; /* the credits that each function hands up */
    const struct solution *solution;
    credit_vector credits;  /* best first */
    subject_set *sources;   /* of each value that would be constant */
    struct value *values;   /* in which those are known */
    bool *is_constant_data; /* of each value that is the address of such, or is read from there */
    double total, time;     /* what could be saved, and the function's own time */
};

struct appraisal appraise_subjects(struct specializer *specializer, const struct solution *solution,
                                   const credit_vector *callees);

#endif
