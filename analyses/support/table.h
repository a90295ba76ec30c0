/* libiberty's hash tables, in an arena. */
#ifndef RAMET_SUPPORT_TABLE_H
#define RAMET_SUPPORT_TABLE_H

#include "support/memory.h"

#include <libiberty/hashtab.h>

/* It is freed with the arena. */
htab_t arena_table(struct arena *arena, size_t size, htab_hash hash, htab_eq equal);

#endif
