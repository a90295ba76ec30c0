/* Data flow over the places that a function loads from, whoever owns the memory.  Each place is a
 * lane.  Two addresses are one place if they are computed alike, so none of this is proof: it
 * chooses what to guess, and prices the tests. */
#ifndef RAMET_VALUES_PLACES_H
#define RAMET_VALUES_PLACES_H

#include "solver/solver.h"

struct places;

/* The work is done at the first question. */
struct places *places_create(const struct solution *solution);

/* Whether the instruction may give what its place held on entry.  Only a load may not. */
bool sees_entry(struct places *places, uint32_t id);

/* Whether each trip of the loop is likely to compute the same. */
bool is_steady_in(struct places *places, uint32_t loop, uint32_t id);

/* An earlier load of the same place, if nothing in between may write it; otherwise NO_ID. */
uint32_t repeated_load(struct places *places, uint32_t id);

/* The fields of locals that are live on entry to a region. */
uint32_t count_live_locals(struct places *places, uint32_t region);

#endif
