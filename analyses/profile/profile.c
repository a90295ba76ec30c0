/* Interning and merging.
 *
 * Every compilation reads the whole profile, and a large one has millions of items.  Each hashed
 * item costs a cache miss, so most are not hashed, but found where a written file puts them: a
 * stack right after its caller, a frame near its function's first, and contexts in order of their
 * stacks. */
#include "profile/internal.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EARLY_FRAMES 16

/* Room is made in advance for this many bytes of a file, which may yet be refused. */
#define MOST_EXPECTED (32U << 20)

/* Open addressing over ids.  Keeping the hashes spares a chain its visit to the item, which makes
 * this about three times as fast as libiberty's table of pointers. */
struct id_table {
    struct id_slot {
        uint32_t hash; /* 0 if the slot is empty */
        uint32_t id;
    } * slots;
    uint32_t size, used;
};

struct profile_index {
    VECTOR(const char *) spellings;
    id_vector first_frames;   /* by function; NO_ID until it has one */
    uint32_t sorted_contexts; /* the first this many have rising stacks */
    struct id_table names, functions, frames, stacks, contexts;
};

/* These vectors are too large to leave their old copies in an arena. */
#define RESERVE(vector, extra)                                                                     \
    do {                                                                                           \
        if ((vector).capacity - (vector).count < (extra)) {                                        \
            (vector).capacity = larger_capacity((vector).count, extra);                            \
            (vector).items = xrealloc((vector).items, (vector).capacity * sizeof *(vector).items); \
            prefer_huge_pages((vector).items, (vector).capacity * sizeof *(vector).items);         \
        }                                                                                          \
    } while (0)

#define APPEND(vector, item)                                                                       \
    do {                                                                                           \
        RESERVE(vector, 1);                                                                        \
        (vector).items[(vector).count++] = (item);                                                 \
    } while (0)

static uint32_t larger_capacity(uint32_t count, uint32_t extra)
{
    uint64_t capacity = 2 * ((uint64_t)count + extra);
    if (capacity >= NO_ID)
        xmalloc_failed(capacity);
    return (uint32_t)capacity;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* Leaves more than `least` slots. */
static void grow_table(struct id_table *table, uint32_t least)
{
    struct id_table old = *table;
    for (table->size = 256; table->size <= least;)
        table->size = larger_capacity(table->size, 0);
    /* Not calloc: a fresh page that is read before it is written faults twice. */
    table->slots = xmalloc(table->size * sizeof *table->slots);
    prefer_huge_pages(table->slots, table->size * sizeof *table->slots);
    memset(table->slots, 0, table->size * sizeof *table->slots);
    for (uint32_t i = 0; i < old.size; i++) {
        if (!old.slots[i].hash)
            continue;
        uint32_t at = old.slots[i].hash & (table->size - 1);
        while (table->slots[at].hash)
            at = (at + 1) & (table->size - 1);
        table->slots[at] = old.slots[i];
    }
    free(old.slots);
}

typedef bool same_item(const struct profile *profile, uint32_t id, const void *key);

/* The id of the item that equals `key`.  If there is none, it is now `fresh`. */
static inline uint32_t find_or_enter(const struct profile *profile, struct id_table *table,
                                     uint64_t full_hash, same_item *same, const void *key,
                                     uint32_t fresh)
{
    if (table->used >= table->size / 4 * 3)
        grow_table(table, table->size);
    uint32_t hash = (uint32_t)mix(full_hash, 0) | 1U << 31;
    for (uint32_t at = hash;; at++) {
        struct id_slot *slot = &table->slots[at & (table->size - 1)];
        if (!slot->hash) {
            *slot = (struct id_slot){hash, fresh};
            table->used++;
            return fresh;
        }
        if (slot->hash == hash && same(profile, slot->id, key))
            return slot->id;
    }
}

struct profile *profile_create(void)
{
    struct arena *arena = arena_create();
    struct profile *profile = NEW(arena, struct profile);
    profile->arena = arena;
    profile->program = "";
    profile->index = NEW(arena, struct profile_index);
    return profile;
}

void profile_expect(struct profile *profile, uint32_t file_size)
{
    file_size = file_size < MOST_EXPECTED ? file_size : MOST_EXPECTED;
    /* Generous guesses: pages that stay untouched cost nothing, and growing would split huge ones.
     */
    RESERVE(profile->frames, file_size / 256);
    RESERVE(profile->stacks, file_size / 16);
    RESERVE(profile->contexts, file_size / 256);
    RESERVE(profile->functions, file_size / 512);
    grow_table(&profile->index->functions, file_size / 256);
    grow_table(&profile->index->stacks, file_size / 128);
}

static void destroy_one(struct profile *profile)
{
    struct profile_index *index = profile->index;
    free((void *)index->spellings.items);
    free(index->first_frames.items);
    free(index->names.slots);
    free(index->functions.slots);
    free(index->frames.slots);
    free(index->stacks.slots);
    free(index->contexts.slots);
    free(profile->functions.items);
    free(profile->frames.items);
    free(profile->stacks.items);
    free(profile->contexts.items);
    arena_destroy(profile->arena);
}

void profile_destroy(struct profile *profile)
{
    for (struct profile *next; profile; profile = next) {
        next = profile->next;
        destroy_one(profile);
    }
}

struct span {
    const char *text;
    size_t length;
};

static bool same_name(const struct profile *profile, uint32_t id, const void *key)
{
    const struct span *name = key;
    const char *known = profile->index->spellings.items[id];
    return !strncmp(known, name->text, name->length) && !known[name->length];
}

static uint64_t hash_text(const char *name, size_t length)
{
    uint64_t hash = length, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, name + at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; at < length; at++)
        word = word << 8 | (unsigned char)name[at];
    return mix(hash, word);
}

const char *profile_intern_name(struct profile *profile, const char *name, size_t length)
{
    struct profile_index *index = profile->index;
    uint32_t id = find_or_enter(profile, &index->names, hash_text(name, length), same_name,
                                &(struct span){name, length}, index->spellings.count);
    if (id == index->spellings.count)
        APPEND(index->spellings, memcpy(NEW_ARRAY(profile->arena, char, length + 1), name, length));
    return index->spellings.items[id];
}

const char *profile_add_name(struct profile *profile, const char *name)
{
    return profile_intern_name(profile, name, strlen(name));
}

static bool same_function(const struct profile *profile, uint32_t id, const void *key)
{
    const struct profile_function *a = &profile->functions.items[id], *b = key;
    return a->source == b->source && !strcmp(a->name, b->name);
}

uint32_t profile_intern_function(struct profile *profile, struct profile_function function)
{
    uint64_t hash =
        mix(hash_text(function.name, strlen(function.name)), (uintptr_t)function.source);
    uint32_t id = find_or_enter(profile, &profile->index->functions, hash, same_function, &function,
                                profile->functions.count);
    if (id == profile->functions.count) {
        APPEND(profile->functions, function);
        APPEND(profile->index->first_frames, NO_ID);
    }
    return id;
}

uint32_t profile_add_function(struct profile *profile, struct profile_function function)
{
    function.name = profile_add_name(profile, function.name);
    function.source = profile_add_name(profile, function.source ? function.source : "");
    return profile_intern_function(profile, function);
}

static bool same_frame(const struct profile *profile, uint32_t id, const void *key)
{
    const struct profile_frame *a = &profile->frames.items[id], *b = key;
    return a->function == b->function && a->line_offset == b->line_offset &&
           a->column == b->column && a->ordinal == b->ordinal &&
           (a->callee && b->callee ? !strcmp(a->callee, b->callee) : a->callee == b->callee);
}

/* Finds a frame among the first few of its function, or returns the next id if it would be one. */
static uint32_t find_early_frame(struct profile *profile, const struct profile_frame *frame)
{
    uint32_t *first = &profile->index->first_frames.items[frame->function];
    if (*first == NO_ID)
        *first = profile->frames.count;
    for (uint32_t id = *first; id < *first + EARLY_FRAMES; id++)
        if (id == profile->frames.count || same_frame(profile, id, frame))
            return id;
    return NO_ID;
}

uint32_t profile_intern_frame(struct profile *profile, const struct profile_frame *frame)
{
    uint32_t id = find_early_frame(profile, frame);
    if (id == NO_ID) {
        uint64_t hash = mix(0, (uint64_t)frame->function << 32 | (uint32_t)frame->line_offset);
        hash = mix(hash, (uint64_t)frame->column << 32 | frame->ordinal);
        hash = mix(hash, frame->callee ? hash_text(frame->callee, strlen(frame->callee)) : 0);
        id = find_or_enter(profile, &profile->index->frames, hash, same_frame, frame,
                           profile->frames.count);
    }
    if (id == profile->frames.count)
        APPEND(profile->frames, *frame);
    return id;
}

uint32_t profile_add_frame(struct profile *profile, struct profile_frame frame)
{
    if (frame.callee)
        frame.callee = profile_add_name(profile, frame.callee);
    return profile_intern_frame(profile, &frame);
}

static bool same_stack(const struct profile *profile, uint32_t id, const void *key)
{
    const struct profile_stack *a = &profile->stacks.items[id], *b = key;
    return a->caller == b->caller && a->frame == b->frame;
}

static uint64_t hash_stack(uint32_t caller, uint32_t frame)
{
    return mix(0, (uint64_t)caller << 32 | frame);
}

void profile_prefetch_stack(const struct profile *profile, uint32_t caller, uint32_t frame)
{
    const struct id_table *table = &profile->index->stacks;
    if (table->size)
        __builtin_prefetch(&table->slots[mix(hash_stack(caller, frame), 0) & (table->size - 1)]);
}

uint32_t profile_add_stack(struct profile *profile, uint32_t caller, uint32_t frame)
{
    struct profile_stack stack = {caller, frame};
    uint32_t id = caller + 1; /* 0 for NO_ID */
    if (id < profile->stacks.count && !same_stack(profile, id, &stack))
        id = find_or_enter(profile, &profile->index->stacks, hash_stack(caller, frame), same_stack,
                           &stack, profile->stacks.count);
    if (id == profile->stacks.count)
        APPEND(profile->stacks, stack);
    return id;
}

void profile_intern_stacks(struct profile *profile, uint32_t caller, uint32_t *frames,
                           uint32_t count)
{
    uint32_t done = 0;
    for (; done < count && caller + 1 != profile->stacks.count; done++)
        caller = frames[done] = profile_add_stack(profile, caller, frames[done]);

    /* The newest stack has no callees yet, so all the rest are new. */
    RESERVE(profile->stacks, count - done);
    profile->stacks.count += count - done;
    struct profile_stack *stacks = profile->stacks.items;
    for (; done < count; done++) {
        stacks[caller + 1] = (struct profile_stack){caller, frames[done]};
        frames[done] = ++caller;
    }
}

static bool same_context(const struct profile *profile, uint32_t id, const void *key)
{
    const struct profile_context *a = &profile->contexts.items[id], *b = key;
    return a->stack == b->stack && a->allocator == b->allocator;
}

static uint64_t saturating_round(long double number)
{
    return number >= (long double)UINT64_MAX ? UINT64_MAX : (uint64_t)roundl(number);
}

static void add_counts(struct profile_counts *sum, const struct profile_counts *more)
{
    long double blocks = (long double)sum->allocations + more->allocations;
    long double ticks = (long double)sum->lifetime * sum->allocations +
                        (long double)more->lifetime * more->allocations;
#define ADD(count) sum->count = saturating_sum(sum->count, more->count);
    PROFILE_COUNTS(ADD)
#undef ADD
    sum->lifetime = blocks ? saturating_round(ticks / blocks) : 0;
}

static int compare_stacks(const void *left, const void *right)
{
    const struct profile_context *a = left, *b = right;
    return (a->stack > b->stack) - (a->stack < b->stack);
}

/* Returns the next id if the context is new. */
static uint32_t find_context(struct profile *profile, const struct profile_context *context)
{
    struct profile_index *index = profile->index;
    uint32_t count = profile->contexts.count;
    if (index->sorted_contexts == count &&
        (!count || LAST(profile->contexts).stack < context->stack))
        return index->sorted_contexts++;
    const struct profile_context *sorted = bsearch(
        context, profile->contexts.items, index->sorted_contexts, sizeof *context, compare_stacks);
    if (sorted && sorted->allocator == context->allocator)
        return (uint32_t)(sorted - profile->contexts.items);
    uint64_t hash = mix(mix(0, context->stack), (uintptr_t)context->allocator);
    return find_or_enter(profile, &index->contexts, hash, same_context, context, count);
}

void profile_intern_context(struct profile *profile, const struct profile_context *context)
{
    uint32_t id = find_context(profile, context);
    if (id == profile->contexts.count) {
        APPEND(profile->contexts, *context);
        return;
    }
    struct profile_context *known = &profile->contexts.items[id];
    add_counts(&known->counts, &context->counts);
    if (context->stated && context->stated != known->stated)
        known->stated = known->stated ? TEMPERATURE_NEITHER : context->stated;
}

void profile_add_context(struct profile *profile, struct profile_context context)
{
    context.allocator = profile_add_name(profile, context.allocator);
    profile_intern_context(profile, &context);
}

/* A count that was not zero stays so: one unobserved block is enough to rule out "cold". */
uint64_t profile_weighted(uint64_t count, double weight)
{
    uint64_t result = saturating_round((long double)count * weight);
    return count && !result ? 1 : result;
}

void profile_merge(struct profile *into, const struct profile *from, double weight)
{
    struct arena *arena = arena_create();
    uint32_t *functions = NEW_ARRAY(arena, uint32_t, from->functions.count);
    uint32_t *frames = NEW_ARRAY(arena, uint32_t, from->frames.count);
    uint32_t *stacks = NEW_ARRAY(arena, uint32_t, from->stacks.count);

    for (uint32_t i = 0; i < from->functions.count; i++)
        functions[i] = profile_add_function(into, from->functions.items[i]);
    for (uint32_t i = 0; i < from->frames.count; i++) {
        struct profile_frame frame = from->frames.items[i];
        frame.function = functions[frame.function];
        frames[i] = profile_add_frame(into, frame);
    }
    for (uint32_t i = 0; i < from->stacks.count; i++) {
        struct profile_stack stack = from->stacks.items[i];
        uint32_t caller = stack.caller == NO_ID ? NO_ID : stacks[stack.caller];
        stacks[i] = profile_add_stack(into, caller, frames[stack.frame]);
    }
    EACH (original, from->contexts) {
        struct profile_context context = *original;
        context.stack = stacks[context.stack];
#define WEIGH(count) context.counts.count = profile_weighted(context.counts.count, weight);
        PROFILE_COUNTS(WEIGH)
#undef WEIGH
        context.counts.lifetime = original->counts.lifetime;
        profile_add_context(into, context);
    }
    EACH (site, from->sites) {
        struct profile_place place = (*site)->place;
        place.function = functions[place.function];
        place.frames = (id_vector){0};
        EACH (frame, (*site)->place.frames)
            PUSH(arena, place.frames, frames[*frame]);
        profile_merge_site(into, place, *site, weight);
    }
    arena_destroy(arena);
}

const char *profile_library_callee(const struct profile *profile,
                                   const struct profile_context *context)
{
    const char *callee = profile->frames.items[profile->stacks.items[context->stack].frame].callee;
    return callee && !strncmp(callee, "_Z", 2) && !strcmp(context->allocator, "malloc") ? callee
                                                                                        : NULL;
}

bool profile_is_string_member(const char *callee)
{
    return !strncmp(callee, "_ZNSt7__cxx1112basic_string", strlen("_ZNSt7__cxx1112basic_string")) ||
           !strncmp(callee, "_ZNSs", strlen("_ZNSs"));
}

const char *temperature_name(enum temperature temperature)
{
    switch (temperature) {
    case TEMPERATURE_COLD:
        return "cold";
    case TEMPERATURE_NEITHER:
        return "neither";
    case TEMPERATURE_HOT:
        return "hot";
    default:
        return "unknown";
    }
}
