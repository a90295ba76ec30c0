#include "support/pairs.h"

struct pair {
    uint32_t first, second, value;
};

static hashval_t hash_pair(const void *item)
{
    const struct pair *pair = item;
    return pair->first * 0x9e3779b1U + pair->second;
}

static int equal_pairs(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    return a->first == b->first && a->second == b->second;
}

struct pair_map pair_map_create(struct arena *arena)
{
    return (struct pair_map){arena, arena_table(arena, 64, hash_pair, equal_pairs)};
}

uint32_t *pair_find(const struct pair_map *map, uint32_t first, uint32_t second)
{
    struct pair *pair = htab_find(map->table, &(struct pair){first, second, 0});
    return pair ? &pair->value : NULL;
}

uint32_t pair_add(struct pair_map *map, uint32_t first, uint32_t second, uint32_t value)
{
    struct pair *pair = arena_copy(map->arena, &(struct pair){first, second, value}, sizeof *pair);
    *htab_find_slot(map->table, pair, INSERT) = pair;
    return value;
}
