#include "support/table.h"

static void *allocate(void *arena, size_t count, size_t size)
{
    return arena_allocate(arena, count, size);
}

static void keep(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

htab_t arena_table(struct arena *arena, size_t size, htab_hash hash, htab_eq equal)
{
    return htab_create_alloc_ex(size, hash, equal, NULL, arena, allocate, keep);
}
