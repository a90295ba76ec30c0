/* Values that a training run saw at calls. */
#ifndef RAMET_IR_OBSERVED_H
#define RAMET_IR_OBSERVED_H

#include "ir/value.h"
#include "support/memory.h"

/* At one call. */
#define SUBJECT_LIMIT 8

enum subject_kind { SUBJECT_ARGUMENT, SUBJECT_FIELD, SUBJECT_GLOBAL };

/* A scalar as it is when a function is entered. */
struct subject {
    enum subject_kind kind;
    uint32_t index;  /* of the argument, of the one that points to the field, or of the global */
    int64_t offset;  /* into the object */
    uint32_t size;   /* 1, 2, 4 or 8 bytes */
    bool is_pointer; /* of these, only null and the addresses of functions are of interest */
};

/* The size of the subject for an argument of this width. */
static inline uint32_t argument_size(unsigned bits)
{
    return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
}

static inline bool subject_equal(struct subject a, struct subject b)
{
    return a.kind == b.kind && a.index == b.index && a.offset == b.offset && a.size == b.size;
}

/* A function's address, or else the subject's bytes as an unsigned integer, even for a float. */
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

struct observed_site {
    uint32_t statement; /* a direct call, or NO_ID for the entry of the function itself */
    VECTOR(struct sampled_call) samples;
};

#endif
