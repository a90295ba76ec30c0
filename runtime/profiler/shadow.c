/* The shadow stacks.  SPDX-License-Identifier: MIT
 *
 * They are made of chunks, and a chunk belongs to a window of machine stack, not to a thread.  So a
 * fiber has its own slots, takes them along to another thread, and leaves them to the next user of
 * its stack.  A chunk starts with the id of the calls that led to it, and so needs no other.
 *
 * Instrumented code only stores sites.  An allocation turns the slots that changed since the last
 * one into ids of stacks, in place, so each call is looked up at most once.  That takes one store
 * and no lock, so a signal handler may interrupt it anywhere, and need not return. */
#include "profiler.h"

#define CHUNK_BYTES 4096
#define END_OF_CHUNK (RAMET_NO_WINDOW + 2)

/* Windows start at multiples of this, which bounds how many one stack can have. */
#define WINDOW_STEP ((uintptr_t)1024)

#define CHUNK_BUCKETS 16384
#define FIRST_STEPS 2048

/* A smaller table is kept sparse, so that most searches end at their first entry. */
#define SPARSE_STEPS 32768

/* What a search without the lock gives for a step that is new. */
#define UNKNOWN 0

struct chunk {
    struct chunk *next_in_bucket;
    struct chunk *overflow; /* for the same window, once this is full */
    uintptr_t window, opener;
    uintptr_t frame; /* in an overflow chunk, the stack pointer when it was entered */
    /* The first holds the stack so far, and the last is never used. */
    struct ramet_slot slots[(CHUNK_BYTES - 5 * sizeof(uintptr_t)) / sizeof(struct ramet_slot)];
};

#define SLOT_COUNT (sizeof((struct chunk *)NULL)->slots / sizeof(struct ramet_slot))

/* The answers that the tree has given, for reading without the lock.  It only grows.  Its ids carry
 * RESOLVED, as those in slots do, so none looks like an empty entry. */
struct steps {
    uint32_t mask, used;
    struct step {
        uint64_t key;
        uint32_t from, to; /* `from` is written last */
    } entries[];
};

#define SPARE                                                                                      \
    {                                                                                              \
        .window = RAMET_NO_WINDOW                                                                  \
    }
struct ramet_slot __ramet_spare[RAMET_SPARE_SLOTS] = {SPARE, SPARE, SPARE};
THREAD_LOCAL struct ramet_slot *__ramet_top = &__ramet_spare[1];

extern void *__libc_stack_end;

static struct chunk *chunks[CHUNK_BUCKETS];
static struct steps *steps;

static inline uint64_t key_of(const char *text, uint32_t check)
{
    return (uintptr_t)text ^ (uint64_t)check << 32;
}

static inline uint32_t place_of(uint64_t key, uint32_t from)
{
    return (uint32_t)((key + from) * 0x9e3779b97f4a7c15U >> 32);
}

static inline uint32_t find_step(const struct steps *table, uint64_t key, uint32_t from)
{
    for (uint32_t at = place_of(key, from);; at++) {
        const struct step *step = &table->entries[at & table->mask];
        uint32_t seen = ACQUIRE(step->from);
        if (__builtin_expect(seen == from && step->key == key, 1))
            return step->to;
        if (!seen)
            return UNKNOWN;
    }
}

static void enter_step(struct steps *table, struct step learned)
{
    uint32_t at = place_of(learned.key, learned.from);
    while (table->entries[at & table->mask].from)
        at++;
    struct step *step = &table->entries[at & table->mask];
    step->key = learned.key;
    step->to = learned.to;
    PUBLISH(step->from, learned.from);
    table->used++;
}

static size_t size_of_steps(size_t count)
{
    return sizeof(struct steps) + count * sizeof(struct step);
}

/* A reader may still be in the old table, and then finds it empty. */
static bool grow_steps(void)
{
    size_t count = steps ? 2 * ((size_t)steps->mask + 1) : FIRST_STEPS;
    struct steps *larger = take_memory(size_of_steps(count));
    if (!larger)
        return false;
    larger->mask = (uint32_t)count - 1;
    for (size_t i = 0; steps && i <= steps->mask; i++)
        if (steps->entries[i].from)
            enter_step(larger, steps->entries[i]);
    struct steps *old = steps;
    PUBLISH(steps, larger);
    if (old)
        forget_memory(old, size_of_steps(count / 2));
    return true;
}

/* Of a call if `text` is a site's, or of an allocation if it is the allocator's name.  Needs the
 * lock. */
static uint32_t learn_step(uint32_t from, const char *text, uint32_t check, bool is_call)
{
    uint32_t to = steps ? find_step(steps, key_of(text, check), from) : UNKNOWN;
    if (to != UNKNOWN)
        return to;
    to = is_call ? tree_call(from & LOST, text, check) : tree_context(from & LOST, text);
    /* A site may be unknown only because its module has yet to start. */
    bool is_lasting = to != LOST || tree.is_incomplete || (from & LOST) == LOST;
    to |= RESOLVED;
    if (is_lasting &&
        ((steps && steps->used <= steps->mask / (steps->mask < SPARSE_STEPS ? 8 : 2)) ||
         grow_steps()))
        enter_step(steps, (struct step){key_of(text, check), from, to});
    return to;
}

/* The stack that ends in `last`.  With a table, this gives UNKNOWN at a new step.  Without one it
 * learns the step, and needs the lock. */
static inline __attribute__((always_inline)) uint32_t resolve(struct ramet_slot *last,
                                                              const struct steps *table)
{
    struct ramet_slot *slot = last;
    uint32_t stack;
    while (!((stack = LOAD(slot->check)) & RESOLVED))
        slot--;
    for (stack &= ~RAMET_ENTERS_LIBRARY; slot++ != last;) {
        uint32_t check = LOAD(slot->check);
        if (__builtin_expect(check >= RESOLVED, 0)) /* by a signal handler */
            stack = check & ~RAMET_ENTERS_LIBRARY;
        else if (!table)
            stack = learn_step(stack, slot->text, check & LOST, true);
        else if ((stack = find_step(table, key_of(slot->text, check & LOST), stack)) == UNKNOWN)
            break;
        STORE(slot->check, (check & RAMET_ENTERS_LIBRARY) | stack);
    }
    return stack;
}

/* The context of an allocation by `name`, or without one the stack itself. */
static __attribute__((noinline)) uint32_t learn_path(struct ramet_slot *last, uint32_t allocator,
                                                     const char *name)
{
    if (last->window == RAMET_NO_WINDOW || !lock())
        return LOST;
    uint32_t id = resolve(last, NULL);
    id = name ? learn_step(id, name, allocator, false) : id;
    unlock();
    return id & LOST;
}

static __attribute__((noinline)) void record_new_path(struct ramet_slot *slot, uint32_t allocator,
                                                      uintptr_t block, size_t size,
                                                      const char *name)
{
    count_allocation(block, size, learn_path(slot, allocator, name));
}

void record_allocation(struct ramet_slot *slot, uint32_t allocator, uintptr_t block, size_t size,
                       const char *name)
{
    const struct steps *table = ACQUIRE(steps);
    uint32_t id = table && slot->window != RAMET_NO_WINDOW ? resolve(slot, table) : UNKNOWN;
    if (id != UNKNOWN && (id = find_step(table, key_of(name, allocator), id)) != UNKNOWN)
        count_allocation(block, size, id & LOST);
    else
        record_new_path(slot, allocator, block, size, name);
}

static uint32_t find_stack(struct ramet_slot *last)
{
    const struct steps *table = ACQUIRE(steps);
    uint32_t id = table ? resolve(last, table) : UNKNOWN;
    return id != UNKNOWN ? id & LOST : learn_path(last, 0, NULL);
}

/* Needs the lock. */
static struct chunk *make_chunk(uintptr_t window, uintptr_t opener)
{
    struct chunk *chunk = take_memory(CHUNK_BYTES);
    tree.is_incomplete |= !chunk;
    if (!chunk)
        return NULL;
    chunk->window = window;
    chunk->opener = opener;
    chunk->frame = UINTPTR_MAX;
    for (size_t i = 0; i < SLOT_COUNT; i++)
        chunk->slots[i].window = (uint32_t)window;
    chunk->slots[SLOT_COUNT - 1].window = END_OF_CHUNK;
    return chunk;
}

static struct chunk *find_chunk(uintptr_t window, uintptr_t opener)
{
    struct chunk **bucket = &chunks[scramble(window ^ opener) % CHUNK_BUCKETS];
    struct chunk *chunk = ACQUIRE(*bucket);
    while (chunk && (chunk->window != window || chunk->opener != opener))
        chunk = chunk->next_in_bucket;
    if (!chunk && lock()) {
        if ((chunk = make_chunk(window, opener))) {
            chunk->next_in_bucket = *bucket;
            PUBLISH(*bucket, chunk);
        }
        unlock();
    }
    return chunk;
}

/* Tail calls fill slots and never free them.  If a whole chunk went by and the machine stack did
 * not grow, that is what it holds, and it can be used again. */
static struct chunk *find_overflow(struct chunk *full, uintptr_t frame)
{
    if (frame >= full->frame)
        return full;
    if (!full->overflow && lock()) {
        full->overflow = make_chunk(full->window, full->opener);
        unlock();
    }
    if (full->overflow)
        full->overflow->frame = frame;
    return full->overflow;
}

/* The kernel starts the main stack at a random offset.  Windows must fall alike in each run, or the
 * profile would come out in another order. */
static uintptr_t window_of(uintptr_t frame)
{
    uintptr_t main_stack = (uintptr_t)__libc_stack_end;
    uintptr_t origin = main_stack - frame < (uintptr_t)1 << 28 ? main_stack : 0;
    return origin - ((origin - frame) & -WINDOW_STEP);
}

static struct ramet_slot *open_chunk(struct chunk *chunk, uint32_t stack)
{
    if (!chunk)
        return NULL;
    STORE(chunk->slots[0].check, RESOLVED | stack);
    return &chunk->slots[1];
}

struct ramet_slot *__ramet_enter(struct ramet_slot *top, uintptr_t frame, uintptr_t caller)
{
    if (!ACQUIRE(has_started))
        return NULL;
    if (top->window != RAMET_NO_WINDOW) {
        struct chunk *last = (struct chunk *)((char *)top - (uintptr_t)top % CHUNK_BYTES);
        if (last->window - frame < RAMET_WINDOW_BYTES)
            return open_chunk(find_overflow(last, frame), find_stack(top - 1));
        /* The stack has only grown out of its window. */
        if (last->window - caller < RAMET_WINDOW_BYTES + WINDOW_STEP)
            return open_chunk(find_chunk(window_of(frame), 0), find_stack(top - 1));
    }
    /* The calls in `top` are another stack's, so a context starts here.  An earlier start in this
     * window may still be live, but not one of the same function. */
    return open_chunk(find_chunk(window_of(frame), (uintptr_t)__builtin_return_address(0)), ROOT);
}
