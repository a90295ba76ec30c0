/* Containers that take their memory from the kernel, so that they work inside the program's
 * allocator and in signal handlers.  SPDX-License-Identifier: MIT */
#include "profiler.h"

#include <sys/mman.h>

#define PAGE_BYTES ((size_t)4096)
#define POOL_BYTES ((size_t)1 << 20)

static void *map_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *take_memory(size_t size)
{
    static char *pool;
    static size_t used = POOL_BYTES;
    if (size > POOL_BYTES / 8)
        return map_pages(size);
    size_t alignment = size > PAGE_BYTES || (size & (size - 1)) || size < 8 ? 8 : size;
    size_t start = (used + alignment - 1) & -alignment;
    if (start + size > POOL_BYTES) {
        char *fresh = map_pages(POOL_BYTES);
        if (!fresh)
            return NULL;
        pool = fresh;
        start = 0;
    }
    used = start + size;
    return pool + start;
}

void forget_memory(void *piece, size_t size)
{
    if (size > POOL_BYTES / 8)
        madvise(piece, size, MADV_DONTNEED);
}

bool make_room(void **items, size_t *bytes, size_t needed)
{
    if (needed <= *bytes)
        return true;
    size_t size = (2 * needed + PAGE_BYTES - 1) & -PAGE_BYTES;
    char *larger = map_pages(size);
    if (!larger)
        return false;
    if (*items) {
        __builtin_memcpy(larger, *items, *bytes);
        munmap(*items, *bytes);
    }
    *items = larger;
    *bytes = size;
    return true;
}

static struct map_entry *probe(const struct map *map, uint64_t key)
{
    for (uint64_t at = scramble(key);; at++) {
        struct map_entry *entry = &map->entries[at & (map->size - 1)];
        if (!entry->key || entry->key == key)
            return entry;
    }
}

bool map_find(const struct map *map, uint64_t key, uint32_t *id)
{
    const struct map_entry *entry = map->size ? probe(map, key) : NULL;
    if (!entry || !entry->key)
        return false;
    *id = entry->id;
    return true;
}

static bool grow_map(struct map *map)
{
    struct map larger = {.size = map->size ? 2 * map->size : 256, .used = map->used};
    larger.entries = map_pages(larger.size * sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (uint32_t i = 0; i < map->size; i++)
        if (map->entries[i].key)
            *probe(&larger, map->entries[i].key) = map->entries[i];
    if (map->size)
        munmap(map->entries, map->size * sizeof *map->entries);
    *map = larger;
    return true;
}

bool map_add(struct map *map, uint64_t key, uint32_t id)
{
    if (map->used >= map->size / 4 * 3 && !grow_map(map))
        return false;
    *probe(map, key) = (struct map_entry){key, id};
    map->used++;
    return true;
}

uint64_t hash_text(const char *start, const char *end)
{
    uint64_t hash = 1, word;
    for (; end - start >= (ptrdiff_t)sizeof word; start += sizeof word) {
        __builtin_memcpy(&word, start, sizeof word);
        hash = scramble(scramble(hash ^ word));
    }
    for (; start < end; start++)
        hash = scramble(hash ^ (unsigned char)*start);
    return hash | 1;
}

const char *copy_text(const char *start, const char *end)
{
    char *copy = take_memory((size_t)(end - start) + 1);
    return copy ? __builtin_memcpy(copy, start, (size_t)(end - start)) : NULL;
}
