/* A map from pairs of ids to ids, which lives in an arena. */
#ifndef RAMET_SUPPORT_PAIRS_H
#define RAMET_SUPPORT_PAIRS_H

#include "support/table.h"

struct pair_map {
    struct arena *arena;
    htab_t table;
};

struct pair_map pair_map_create(struct arena *arena);

/* The pair's value, or null.  Values do not move. */
uint32_t *pair_find(const struct pair_map *map, uint32_t first, uint32_t second);

/* Adds a pair that is not there yet, and returns `value`. */
uint32_t pair_add(struct pair_map *map, uint32_t first, uint32_t second, uint32_t value);

#endif
