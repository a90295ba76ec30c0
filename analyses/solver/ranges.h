/* Sets of byte ranges. */
#ifndef RAMET_SOLVER_RANGES_H
#define RAMET_SOLVER_RANGES_H

#include "ir/contents.h"

/* In order, neither overlapping nor touching. */
typedef VECTOR(struct range) range_set;

/* A set with very many ranges also fills the gaps between them.  Returns whether it grew. */
bool range_set_add(struct arena *arena, range_set *set, struct range range);

bool range_sets_overlap(const range_set *a, const range_set *b);

/* The bytes of its object that `range`, counted from `pointer`, may stand for. */
struct range range_at(struct value pointer, struct range range);

static inline bool is_exact(struct value pointer)
{
    return pointer.kind == VALUE_INTERIOR && !pointer.symbol;
}

#endif
