/* Each thread's counts of its allocations.  SPDX-License-Identifier: MIT */
#include "profiler.h"

#include <pthread.h>

#define TALLIES_PER_PAGE 128

/* When a thread ends, the next new one takes over its record. */
struct thread {
    struct thread *next, *next_idle;
    struct tally *tallies[MAX_CONTEXTS / TALLIES_PER_PAGE];
};

static THREAD_LOCAL struct thread *self;

static struct thread *threads, *idle_threads;
static pthread_key_t exit_key;
static bool has_exit_key;

static void retire_thread(void *record)
{
    struct thread *thread = record;
    self = NULL;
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

static struct tally *add_tally(uint32_t context)
{
    if (!lock())
        return NULL;
    bool is_new = !self && (self = take_thread());
    struct tally **page = self ? &self->tallies[context / TALLIES_PER_PAGE] : NULL;
    if (page && !*page)
        *page = take_memory(TALLIES_PER_PAGE * sizeof **page);
    struct tally *tally = page && *page ? *page + context % TALLIES_PER_PAGE : NULL;
    tree.is_incomplete |= !tally;
    unlock();
    if (is_new && has_exit_key)
        pthread_setspecific(exit_key, self);
    return tally;
}

static __attribute__((noinline)) void count_first(uintptr_t block, size_t size, uint32_t context)
{
    struct tally *tally = add_tally(context);
    if (tally)
        note_allocation(block, size, context, tally);
}

void count_allocation(uintptr_t block, size_t size, uint32_t context)
{
    if (context == LOST)
        return;
    struct tally *page = self ? self->tallies[context / TALLIES_PER_PAGE] : NULL;
    if (page)
        note_allocation(block, size, context, page + context % TALLIES_PER_PAGE);
    else
        count_first(block, size, context);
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
