/* Ranges of bytes, and sets of them. */
#ifndef RAMET_IR_RANGES_H
#define RAMET_IR_RANGES_H

#include "ir/value.h"
#include "support/memory.h"

/* The bytes from `start` up to `end`. */
struct range {
    int64_t start, end;
};

/* In order, neither overlapping nor touching. */
typedef VECTOR(struct range) range_set;

static inline bool ranges_overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end && a.start < a.end && b.start < b.end;
}

static inline bool range_covers(struct range outer, struct range inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

static inline bool range_equal(struct range a, struct range b)
{
    return a.start == b.start && a.end == b.end;
}

static inline struct range range_everything(void)
{
    struct range all = {-OFFSET_LIMIT, OFFSET_LIMIT};
    return all;
}

/* Ends that are at the limit stay there. */
struct range range_shift(struct range range, int64_t distance);

/* The bytes of its object that `range`, counted from `pointer`, may stand for. */
struct range range_at(struct value pointer, struct range range);

/* A set with very many ranges also fills the gaps between them.  Returns whether it grew. */
bool range_set_add(struct arena *arena, range_set *set, struct range range);

bool range_set_overlaps(const range_set *set, struct range range);
bool range_set_covers(const range_set *set, struct range range);

#endif
