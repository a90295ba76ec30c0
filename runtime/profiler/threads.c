/* Shadow stacks, and each thread's counts of its allocations.  SPDX-License-Identifier: MIT
 *
 * Instrumented code only stores sites.  An allocation turns the slots that changed since the last
 * one into ids of stacks, in place, so each call is looked up at most once.
 *
 * Signal handlers and coroutines can scramble slots.  That may misplace a count, but every id is
 * checked before it is used. */
#include "profiler.h"

#include <pthread.h>

#define STEP_COUNT 2048
#define TALLIES_PER_PAGE 128

/* A piece of a shadow stack, aligned to its size.  The first slot holds the stack that it extends.
 */
struct chunk {
    struct chunk *next;
    uintptr_t machine_stack; /* how deep the real stack was on entry */
    struct ramet_slot slots[RAMET_CHUNK_BYTES / sizeof(struct ramet_slot) - 1];
};

_Static_assert(sizeof(struct chunk) == RAMET_CHUNK_BYTES, "a chunk's end must be aligned");

/* A remembered answer of the tree. */
struct step {
    uint64_t key;
    uint32_t from, to;
};

/* When a thread ends, the next new one takes over its record. */
struct thread {
    struct thread *next, *next_idle;
    struct chunk *first_chunk;
    bool is_busy; /* a signal handler must keep out of `steps` */
    struct step steps[STEP_COUNT];
    struct tally *tallies[MAX_CONTEXTS / TALLIES_PER_PAGE];
};

THREAD_LOCAL struct ramet_slot *__ramet_top;
static THREAD_LOCAL struct thread *self;

static struct thread *threads, *idle_threads;
static pthread_key_t exit_key;
static bool has_exit_key;

/* Takes the slots of a thread that cannot have its own.  Nothing reads them. */
static _Alignas(RAMET_CHUNK_BYTES) struct chunk spare_chunk;

static struct chunk *chunk_of(const struct ramet_slot *slot)
{
    return (struct chunk *)((char *)slot - (uintptr_t)slot % RAMET_CHUNK_BYTES);
}

static void retire_thread(void *record)
{
    struct thread *thread = record;
    self = NULL;
    __ramet_top = NULL;
    if (lock()) {
        thread->next_idle = idle_threads;
        idle_threads = thread;
        unlock();
    }
}

void start_threads(void)
{
    has_exit_key = pthread_key_create(&exit_key, retire_thread) == 0;
}

static struct thread *take_thread(void)
{
    struct thread *thread = idle_threads;
    if (thread) {
        idle_threads = thread->next_idle;
    } else if ((thread = take_memory(sizeof *thread))) {
        thread->next = threads;
        threads = thread;
    }
    return thread;
}

static void adopt_thread(void)
{
    start_profiler();
    if (!lock())
        return;
    self = take_thread();
    unlock();
    if (self && has_exit_key)
        pthread_setspecific(exit_key, self);
}

/* Of a call if `text` is a site's, or of an allocation if it is the allocator's name. */
static __attribute__((noinline)) uint32_t learn_step(struct step *step, uint64_t key, uint32_t from,
                                                     const char *text, uintptr_t check,
                                                     bool is_call)
{
    if (from == LOST || !lock())
        return LOST;
    uint32_t to =
        is_call ? tree_call(from, text, check) : tree_context(from, (uint32_t)check, text);
    unlock();
    *step = (struct step){key, from, to};
    return to;
}

static inline uint32_t take_step(struct thread *thread, uint32_t from, const char *text,
                                 uintptr_t check, bool is_call)
{
    uint64_t key = (uintptr_t)text ^ (uint64_t)check << 32;
    struct step *step = &thread->steps[(check + (uintptr_t)from * 37) % STEP_COUNT];
    if (__builtin_expect(step->key == key && step->from == from, 1))
        return step->to;
    return learn_step(step, key, from, text, check, is_call);
}

/* The id of the stack that ends in `last`. */
static inline uint32_t resolve(struct thread *thread, struct ramet_slot *last)
{
    struct ramet_slot *slot = last;
    while (slot->text)
        slot--;
    uint32_t stack = (uint32_t)slot->check;
    while (slot++ != last) {
        stack = take_step(thread, stack, slot->text, slot->check, true);
        *slot = (struct ramet_slot){NULL, stack};
    }
    return stack;
}

static inline bool enter(struct thread *thread, const struct ramet_slot *slot)
{
    if (!thread || thread->is_busy || chunk_of(slot) == &spare_chunk)
        return false;
    thread->is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return true;
}

static inline void leave(struct thread *thread)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->is_busy = false;
}

static struct ramet_slot *open_chunk(struct chunk **link, uint32_t stack, uintptr_t machine_stack)
{
    if (!*link && lock()) {
        *link = take_memory(sizeof **link);
        tree.is_incomplete |= !*link;
        unlock();
    }
    if (!*link)
        return &spare_chunk.slots[1];
    (*link)->machine_stack = machine_stack;
    (*link)->slots[0].check = stack;
    return &(*link)->slots[1];
}

struct ramet_slot *__ramet_extend(struct ramet_slot *end)
{
    if (!end) {
        if (!self)
            adopt_thread();
        return self ? open_chunk(&self->first_chunk, ROOT, UINTPTR_MAX) : &spare_chunk.slots[1];
    }
    struct thread *thread = self;
    if (!enter(thread, end - 1))
        return &spare_chunk.slots[1];
    uint32_t stack = resolve(thread, end - 1);
    leave(thread);

    /* Tail calls fill slots and never free them.  If a whole chunk went by and the real stack did
     * not grow, that is what it holds, and it can be used again. */
    struct chunk *full = chunk_of(end - 1);
    uintptr_t machine_stack = (uintptr_t)__builtin_frame_address(0);
    return open_chunk(machine_stack >= full->machine_stack ? &full : &full->next, stack,
                      machine_stack);
}

struct tally *find_tally(struct ramet_slot *slot, uint32_t allocator, const char *name,
                         uint32_t *context)
{
    struct thread *thread = self;
    if (!enter(thread, slot))
        return NULL;
    *context = take_step(thread, resolve(thread, slot), name, allocator, false);
    leave(thread);
    if (*context >= MAX_CONTEXTS)
        return NULL;

    struct tally **page = &thread->tallies[*context / TALLIES_PER_PAGE];
    if (!*page && lock()) {
        *page = take_memory(TALLIES_PER_PAGE * sizeof **page);
        tree.is_incomplete |= !*page;
        unlock();
    }
    return *page ? *page + *context % TALLIES_PER_PAGE : NULL;
}

struct tally sum_tallies(uint32_t context)
{
    struct tally sum = {0};
    for (const struct thread *thread = threads; thread; thread = thread->next) {
        const struct tally *page = thread->tallies[context / TALLIES_PER_PAGE];
        if (page) {
            sum.allocations += LOAD(page[context % TALLIES_PER_PAGE].allocations);
            sum.bytes += LOAD(page[context % TALLIES_PER_PAGE].bytes);
        }
    }
    return sum;
}
