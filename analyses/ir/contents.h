/* What is known about the bytes of one object.  Contents are immutable; each operation returns new
 * ones, or its argument if nothing changed. */
#ifndef RAMET_IR_CONTENTS_H
#define RAMET_IR_CONTENTS_H

#include "ir/ranges.h"

/* The most facts that a write leaves in an object. */
#define FACT_LIMIT 64

/* An integer has only the bits that fit the range.  Zero, of any type, is the integer 0, and only
 * it may be read in parts: the parts of other values depend on the byte order. */
struct fact {
    struct range range;
    struct value value;
    /* If not 0, the only access class that may read it.  A store of another may have overwritten
     * it, and the language then forbids just such a load. */
    uint8_t access;
    bool is_flags; /* its bits are worth knowing one by one */
    /* A followed pointer that was stored as one, and not copied as bytes: no number lies here. */
    bool is_typed;
};

struct contents {
    /* Pointers that we do not follow may reach the object, so its facts last only until one of
     * those may be written through.  None of them is a pointer that we follow. */
    bool is_escaped;
    bool is_blank;                              /* nothing has been written to it yet */
    uint32_t escape_function, escape_statement; /* where it escaped, or NO_ID */
    uint32_t count, pointer_count;              /* the latter of the facts that are followed */
    const struct fact *facts;                   /* in order, and apart */
    range_set holes; /* the bytes of a private object that have escaped; they get no facts */
};

extern const struct contents contents_unknown, contents_blank, contents_escaped;

/* `value` as it lies in memory. */
struct fact fact_make(struct range range, struct value value);

/* Whether it is a followed pointer that the program may load as a number. */
static inline bool fact_may_be_number(const struct fact *fact)
{
    return value_is_followed(fact->value) && !fact->is_typed;
}

/* Sorts the facts, which it keeps, and drops any that overlap an earlier one. */
const struct contents *contents_make(struct arena *arena, struct fact *facts, uint32_t count);

/* A copy, with its facts, in another arena. */
const struct contents *contents_keep(struct arena *arena, const struct contents *contents);

/* The first fact about any of these bytes, or null. */
const struct fact *contents_find(const struct contents *contents, struct range range);

/* Whether a pointer that is followed lies in any of these bytes. */
bool contents_has_pointer(const struct contents *contents, struct range range);

/* The value of exactly these bytes, or unknown. */
struct value contents_read(const struct contents *contents, struct range range);

/* Keeps the facts for which `adjust` returns true.  It may change their values. */
typedef bool fact_adjuster(const void *owner, struct fact *fact);
const struct contents *contents_map(struct arena *arena, const struct contents *contents,
                                    fact_adjuster *adjust, const void *owner);

/* The same, for an object that begins `distance` bytes earlier. */
const struct contents *contents_shift(struct arena *arena, const struct contents *contents,
                                      int64_t distance);

/* The operations below may drop pointers.  It is for the caller to let their objects escape. */

const struct contents *contents_escape(struct arena *arena, const struct contents *contents,
                                       uint32_t function, uint32_t statement);

/* Makes a hole. */
const struct contents *contents_expose(struct arena *arena, const struct contents *contents,
                                       struct range range);

/* Writing anything but a portable value or a followed pointer forgets the bytes. */
const struct contents *contents_write(struct arena *arena, const struct contents *contents,
                                      struct range range, struct value value);

/* Overwrites `range` with what `source` holds `distance` bytes earlier. */
const struct contents *contents_move(struct arena *arena, const struct contents *contents,
                                     struct range range, const struct contents *source,
                                     int64_t distance);

/* What holds of both. */
const struct contents *contents_meet(struct arena *arena, const struct contents *a,
                                     const struct contents *b);

/* Either may be null. */
bool contents_equal(const struct contents *a, const struct contents *b);

#endif
