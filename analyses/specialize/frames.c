#include "specialize/frames.h"

#include <string.h>

/* No padding.  The value is pending, but in the name of a child. */
struct name {
    uint64_t key;
    uint32_t frame, programs;
    struct value value;
};

struct entry {
    struct name name;
    struct belief belief;
    uint32_t child;
};

static hashval_t hash_entry(const void *entry)
{
    return iterative_hash(entry, sizeof(struct name), 0);
}

static int is_same_entry(const void *a, const void *b)
{
    return !memcmp(a, b, sizeof(struct name));
}

struct frames frames_begin(struct arena *arena)
{
    struct frames frames = {arena, .entries = arena_table(arena, 256, hash_entry, is_same_entry)};
    PUSH(arena, frames.all, {0, UINT32_MAX});
    return frames;
}

static struct entry *intern(struct frames *frames, struct name name)
{
    struct entry entry = {.name = name};
    void **slot = htab_find_slot(frames->entries, &entry, INSERT);
    if (!*slot)
        *slot = arena_copy(frames->arena, &entry, sizeof entry);
    return *slot;
}

uint32_t frame_child(struct frames *frames, uint32_t parent, uint64_t key, struct value value,
                     uint32_t programs)
{
    struct entry *entry = intern(frames, (struct name){key, parent, programs, value});
    if (!entry->child) {
        entry->child = frames->all.count;
        PUSH(frames->arena, frames->all, {parent, programs});
    }
    return entry->child;
}

const struct belief *frame_find(const struct frames *frames, uint32_t frame, uint64_t key)
{
    for (; frame; frame = frames->all.items[frame].parent) {
        const struct entry *entry = htab_find(frames->entries, &(struct name){key, .frame = frame});
        if (entry)
            return &entry->belief;
    }
    return NULL;
}

struct belief *frame_entry(struct frames *frames, uint32_t frame, uint64_t key)
{
    return &intern(frames, (struct name){key, .frame = frame})->belief;
}
