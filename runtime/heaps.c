/* Each thread's heaps for hot and cold blocks.  SPDX-License-Identifier: MIT
 *
 * They take their pages from the same segments as mimalloc's default heap, so a page that one frees
 * serves the others.  Free blocks in a page that is still in use do not.  So a thread reviews its
 * heaps as they grow, and if much is stranded in that way, it merges them until that is used up. */
#include "placement.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* What a thread hands out between calls of the slow path. */
#define ALLOWANCE ((size_t)64 << 10)

/* Less than this repays neither a pair of new heaps, nor a review, nor a merge. */
#define WORTHWHILE ((size_t)512 << 10)

/* As in mimalloc, four for each doubling, up to the largest block that shares a page. */
enum { LARGEST_SHARED = 128 << 10, SIZE_CLASSES = 4 * 18 };

struct heaps {
    mi_heap_t *hot, *cold;
    bool is_merged;    /* hints are set aside */
    size_t unreviewed; /* the bytes handed out since the last review, which saw the rest: */
    bool is_settled;   /* it had not grown */
    long page_faults;
    struct ramet_usage usage;
    struct size_class {
        size_t capacity, used;
    } classes[SIZE_CLASSES];
};

/* The destructor of heaps_key is mimalloc's, so a library may be unloaded at any time. */
static pthread_key_t heaps_key, cache_key;
static bool has_started;

/* Threads without heaps pay in here what they allocate, and whichever finds enough gets a pair.  So
 * a busy thread soon has its own, and few short ones do.  The first four get them at once. */
static size_t savings = 4 * WORTHWHILE;

/* mimalloc deletes a thread's heaps in the destructor of a key, and later destructors may still
 * allocate.  This key is older than mimalloc's, so its destructor runs first. */
static void close_cache(void *cache)
{
    *(struct ramet_cache *)cache = (struct ramet_cache){.stage = RAMET_THREAD_UNPLACED};
}

bool ramet_create_cache_key(void)
{
    return pthread_key_create(&cache_key, close_cache) == 0;
}

/* Libraries share their heaps, so that loading one again leaks nothing.  A program's are its own,
 * since a library could not correct its caches after a merge. */
bool ramet_start_heaps(void)
{
    bool is_program = ramet_process.cache_offset;
    long shared = mi_option_get(RAMET_SHARED_WORD);
    if (!is_program && shared >> RAMET_SHARED_KEY_SHIFT)
        heaps_key = (pthread_key_t)(shared >> RAMET_SHARED_KEY_SHIFT) - 1;
    else if (pthread_key_create(&heaps_key, mi_free) != 0)
        return false;
    else if (!is_program)
        mi_option_set(RAMET_SHARED_WORD, shared | (heaps_key + 1L) << RAMET_SHARED_KEY_SHIFT);
    __atomic_store_n(&has_started, true, __ATOMIC_RELEASE);
    if (is_program)
        ramet_thread_cache()->allowance = 0;
    return true;
}

/* Gives this thread new heaps.  Their record is a block of the cold one, which tells whether
 * mimalloc has deleted them.  Null if memory has run out. */
static struct heaps *new_heaps(const struct heaps *record)
{
    /* mi_heap_new crashes if it cannot set the thread up. */
    void *probe = mi_malloc(sizeof *record);
    mi_free(probe);
    mi_heap_t *cold = probe ? mi_heap_new() : NULL, *hot = cold ? mi_heap_new() : NULL;
    struct heaps *heaps = hot ? mi_heap_malloc(cold, sizeof *heaps) : NULL;
    if (heaps) {
        *heaps = *record;
        heaps->hot = hot;
        heaps->cold = cold;
        if (pthread_setspecific(heaps_key, heaps) == 0)
            return heaps;
        mi_free(heaps);
    }
    if (hot)
        mi_heap_delete(hot);
    if (cold)
        mi_heap_delete(cold);
    return NULL;
}

static long count_page_faults(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_minflt : 0;
}

__attribute__((noinline)) static struct heaps *earn_heaps(size_t bytes)
{
    size_t saved =
        __atomic_add_fetch(&savings, bytes < ALLOWANCE ? bytes : ALLOWANCE, __ATOMIC_RELAXED);
    if (saved < WORTHWHILE ||
        !__atomic_compare_exchange_n(&savings, &saved, saved - WORTHWHILE, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
        return NULL;
    return new_heaps(&(struct heaps){.page_faults = count_page_faults(),
                                     .usage.is_main_thread = gettid() == getpid()});
}

/* Deleting a heap hands its pages to the default one. */
static void delete_heaps(struct heaps *heaps)
{
    mi_heap_delete(heaps->hot);
    mi_heap_delete(heaps->cold);
    mi_free(heaps);
}

static struct heaps *merge(struct heaps *old)
{
    struct heaps *heaps = new_heaps(old);
    if (!heaps)
        return old;
    delete_heaps(old);
    return heaps;
}

static bool add_page(const mi_heap_t *heap, const mi_heap_area_t *page, void *block,
                     size_t block_size, void *record)
{
    (void)heap;
    (void)block;
    struct heaps *heaps = record;
    heaps->usage.footprint += page->committed;
    if (block_size > RAMET_SMALL_BLOCK)
        heaps->usage.large_blocks += page->committed;
    if (block_size <= LARGEST_SHARED) {
        int doublings = 63 - __builtin_clzll(block_size);
        struct size_class *class =
            &heaps->classes[4 * doublings + (block_size >> (doublings - 2) & 3)];
        class->capacity += page->committed;
        class->used += page->used * block_size;
    }
    return true;
}

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A heap that no longer allocates would never notice what other threads have freed.  Any block that
 * misses mimalloc's fast path makes it look at its full pages.  To collect it covers the others
 * too, but takes milliseconds once a thread has ended, so the process gives that 1% of its time. */
static void notice_remote_frees(mi_heap_t *const heaps[RAMET_KINDS])
{
    static _Alignas(8) uint64_t next_collection;
    for (int i = 0; i < RAMET_KINDS; i++)
        mi_free(mi_heap_malloc(heaps[i], MI_SMALL_SIZE_MAX + 1));
    uint64_t start = nanoseconds();
    if (start < __atomic_load_n(&next_collection, __ATOMIC_RELAXED))
        return;
    for (int i = 0; i < RAMET_KINDS; i++)
        mi_heap_collect(heaps[i], false);
    __atomic_store_n(&next_collection, start + 100 * (nanoseconds() - start), __ATOMIC_RELAXED);
}

static void measure(struct heaps *heaps)
{
    mi_heap_t *all[] = {heaps->hot, heaps->cold, mi_heap_get_backing()};
    notice_remote_frees(all);
    heaps->usage.footprint = heaps->usage.large_blocks = 0;
    memset(heaps->classes, 0, sizeof heaps->classes);
    for (int i = 0; i < RAMET_KINDS; i++)
        mi_heap_visit_blocks(all[i], false, add_page, heaps);
}

/* Free blocks are stranded if their size class grows in spite of them.  After a merge they count
 * for as long as the class is in demand. */
static size_t stranded_bytes(const struct heaps *before, const struct heaps *now)
{
    size_t bytes = 0;
    for (int i = 0; i < SIZE_CLASSES; i++) {
        struct size_class old = before->classes[i], class = now->classes[i];
        if (before->is_merged ? class.used > old.used : class.capacity > old.capacity)
            bytes += class.capacity - class.used;
    }
    return bytes;
}

/* This visits every page.  A thread that has stopped growing is spared it until a page fault. */
__attribute__((noinline)) static struct heaps *review(struct heaps *heaps)
{
    heaps->unreviewed = 0;
    long new_faults = count_page_faults() - heaps->page_faults;
    if (heaps->is_settled && !new_faults)
        return heaps;
    heaps->page_faults += new_faults;
    if (new_faults > 0) /* fork resets the count */
        heaps->usage.touched += (size_t)new_faults * (size_t)getpagesize();
    struct heaps before = *heaps;
    measure(heaps);
    heaps->is_settled = heaps->usage.footprint <= before.usage.footprint && !before.is_merged;
    size_t tolerated = WORTHWHILE + heaps->usage.footprint / (before.is_merged ? 64 : 16);
    heaps->is_merged = stranded_bytes(&before, heaps) > tolerated;
    return heaps->is_merged && !before.is_merged ? merge(heaps) : heaps;
}

static bool are_alive(const struct heaps *heaps)
{
    return mi_heap_contains_block(heaps->cold, heaps);
}

bool ramet_give_up_heaps(void)
{
    if (!__atomic_load_n(&has_started, __ATOMIC_ACQUIRE))
        return false;
    struct heaps *heaps = pthread_getspecific(heaps_key);
    if (!heaps || !are_alive(heaps))
        return false;
    if (ramet_process.cache_offset)
        close_cache(ramet_thread_cache());
    pthread_setspecific(heaps_key, NULL);
    delete_heaps(heaps);
    return true;
}

/* This thread's heaps, or null, now that it has handed out `bytes` more. */
static struct heaps *account(size_t bytes)
{
    if (!__atomic_load_n(&has_started, __ATOMIC_ACQUIRE))
        return NULL;
    struct heaps *heaps = pthread_getspecific(heaps_key);
    if (!heaps)
        return earn_heaps(bytes);
    if (!are_alive(heaps))
        return NULL;
    heaps->unreviewed += bytes < RAMET_SEGMENT ? bytes : RAMET_SEGMENT;
    return heaps->unreviewed < WORTHWHILE + heaps->usage.footprint / 32 ? heaps : review(heaps);
}

static mi_heap_t *heap_for(const struct heaps *heaps, unsigned hint)
{
    enum ramet_temperature temperature = ramet_temperature_of(hint);
    if (!heaps || heaps->is_merged || temperature == RAMET_KIND_NEITHER)
        return NULL;
    return temperature == RAMET_KIND_HOT ? heaps->hot : heaps->cold;
}

static struct heaps *refill(struct ramet_cache *cache, size_t size)
{
    /* The calls below may allocate, and must find an allowance and no heap that is being deleted.
     */
    cache->allowance = (ptrdiff_t)ALLOWANCE;
    memset((void *)cache->heaps, 0, sizeof cache->heaps);
    bool is_new = cache->stage == RAMET_THREAD_NEW;
    if (is_new)
        cache->stage = pthread_setspecific(cache_key, cache) == 0 ? RAMET_THREAD_RUNNING
                                                                  : RAMET_THREAD_UNPLACED;
    if (cache->stage != RAMET_THREAD_RUNNING)
        return NULL;
    struct heaps *heaps = account(is_new || size > WORTHWHILE ? size : ALLOWANCE);
    for (unsigned i = 0; i < sizeof cache->heaps / sizeof *cache->heaps; i++)
        cache->heaps[i] = heap_for(heaps, i << 4);
    return heaps;
}

struct ramet_place ramet_find_place(size_t size, unsigned char hint)
{
    bool is_small = size <= RAMET_SMALL_BLOCK;
    struct ramet_cache *cache = ramet_process.cache_offset ? ramet_thread_cache() : NULL;
    if (cache && ramet_spend(cache, size))
        return (struct ramet_place){is_small ? ramet_cached_heap(hint) : NULL, false};
    struct heaps *heaps = cache ? refill(cache, size) : account(size);
    struct ramet_usage unknown = {0};
    return (struct ramet_place){is_small ? heap_for(heaps, hint) : NULL,
                                ramet_deserves_huge_pages(heaps ? &heaps->usage : &unknown, size)};
}
