/* Values that a training run saw at calls and at loads. */
#ifndef RAMET_IR_OBSERVED_H
#define RAMET_IR_OBSERVED_H

#include "ir/value.h"
#include "support/memory.h"

#include <string.h>

/* At one call. */
#define SUBJECT_LIMIT 12

enum subject_kind {
    SUBJECT_ARGUMENT,
    SUBJECT_FIELD,
    SUBJECT_GLOBAL,
    SUBJECT_RESULT,
    SUBJECT_CODE, /* what a run of a loop read, this far from the first address that it read */
};

#define SUBJECT_DEPTH_LIMIT 3

/* The way to a subject that is more than one pointer away. */
struct subject_path {
    uint32_t length;
    uint32_t offsets[SUBJECT_DEPTH_LIMIT]; /* of the pointers that lead to its object, one after
                                              another */
    bool is_span; /* it is the second of two adjacent pointers, less the first */
};

static inline bool path_equal(const struct subject_path *a, const struct subject_path *b)
{
    return a->length == b->length && a->is_span == b->is_span &&
           !memcmp(a->offsets, b->offsets, a->length * sizeof *a->offsets);
}

/* A scalar as it is when a function is entered, or as one of its statements gave it. */
struct subject {
    enum subject_kind kind;
    uint32_t
        index; /* of the argument, the one that points to the field, the global or the statement */
    int64_t offset;  /* into the object */
    uint32_t size;   /* 1, 2, 4 or 8 bytes */
    bool is_pointer; /* of these, only null and the addresses of constants are of interest */
    struct subject_path path;
    uint64_t ignored_bits; /* a sample has 0 for them, as the code does not look at them */
};

/* The size of the subject for an argument of this width. */
static inline uint32_t argument_size(unsigned bits)
{
    return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
}

static inline bool subject_equal(struct subject a, struct subject b)
{
    return a.kind == b.kind && a.index == b.index && a.offset == b.offset && a.size == b.size &&
           path_equal(&a.path, &b.path);
}

/* An address, or else the subject's bytes as an unsigned integer, even for a float. */
struct observation {
    struct subject subject;
    struct value value;
};

/* One sampled call, which stands for `weight` calls.  What could not be read or named is absent. */
struct sampled_call {
    double weight;
    VECTOR(struct observation) observations;
};

static inline struct value observed_value(const struct sampled_call *sample, struct subject subject)
{
    EACH (observation, sample->observations)
        if (subject_equal(observation->subject, subject))
            return observation->value;
    return value_unknown();
}

enum site_kind {
    SITE_CALL,   /* a direct call, or with NO_ID the entry of the function itself */
    SITE_RESULT, /* a statement's result, with what the function had computed before */
    SITE_RUN,    /* whole runs of the loop that dispatches on this load: the programs that it ran */
};

struct observed_site {
    enum site_kind kind;
    uint32_t statement;
    VECTOR(struct sampled_call) samples;
};

#endif
