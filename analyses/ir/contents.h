/* What is known about the bytes of one object.  Contents are immutable; each operation returns new
 * ones, or its argument if nothing changed. */
#ifndef RAMET_IR_CONTENTS_H
#define RAMET_IR_CONTENTS_H

#include "ir/value.h"
#include "support/memory.h"

/* Offsets are followed only up to here, so that sums of them cannot overflow. */
#define OFFSET_LIMIT ((int64_t)1 << 40)

/* The most facts that a write leaves in an object. */
#define FACT_LIMIT 64

/* The bytes from `start` up to `end`. */
struct range {
    int64_t start, end;
};

/* An integer has only the bits that fit the range.  Zero, of any type, is the integer 0, and only
 * it may be read in parts: the parts of other values depend on the byte order. */
struct fact {
    struct range range;
    struct value value;
};

struct contents {
    /* Pointers that we do not follow may reach the object, so nothing about it is ever known. */
    bool is_escaped;
    uint32_t escape_function, escape_statement; /* where that began, or NO_ID */
    uint32_t count;
    const struct fact *facts; /* in order, and apart */
};

extern const struct contents contents_unknown;
extern const struct contents contents_escaped;

static inline bool ranges_overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end && a.start < a.end && b.start < b.end;
}

static inline bool range_covers(struct range outer, struct range inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

static inline struct range range_everything(void)
{
    struct range all = {-OFFSET_LIMIT, OFFSET_LIMIT};
    return all;
}

/* Ends that are at the limit stay there. */
struct range range_shift(struct range range, int64_t distance);

/* `value` as it lies in memory. */
struct fact fact_make(struct range range, struct value value);

/* Sorts the facts, which it keeps, and drops any that overlap an earlier one. */
const struct contents *contents_make(struct arena *arena, struct fact *facts, uint32_t count);

const struct contents *contents_escape(struct arena *arena, const struct contents *contents,
                                       uint32_t function, uint32_t statement);

/* The value of exactly these bytes, or unknown. */
struct value contents_read(const struct contents *contents, struct range range);

/* Writing anything but a constant forgets the bytes. */
const struct contents *contents_write(struct arena *arena, const struct contents *contents,
                                      struct range range, struct value value);

/* Overwrites `range` with what `source` holds `distance` bytes earlier. */
const struct contents *contents_move(struct arena *arena, const struct contents *contents,
                                     struct range range, const struct contents *source,
                                     int64_t distance);

/* What both agree on.  Null, which means that nothing is defined yet,
 * agrees with everything. */
const struct contents *contents_meet(struct arena *arena, const struct contents *a,
                                     const struct contents *b);

bool contents_equal(const struct contents *a, const struct contents *b);

#endif
