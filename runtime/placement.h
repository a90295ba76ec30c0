/* What the files of libramet share.  SPDX-License-Identifier: MIT
 *
 * allocate.c, new/        the hinted functions
 * program/                the plain ones, which only programs get
 * blocks.c                takes blocks from mimalloc on glibc's terms
 * heaps.c, huge_pages.c   choose a block's heap, and its kind of page
 * process.c, modules.c    find out whose allocator the process uses
 * statistics.c            RAMET_STATS */
#ifndef RAMET_PLACEMENT_H
#define RAMET_PLACEMENT_H

#include "ramet.h"

#include <mimalloc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* mimalloc 3 has dropped these, and libramet builds with the header of either version. */
mi_heap_t *mi_heap_get_backing(void);
bool mi_heap_contains_block(mi_heap_t *heap, const void *block);

/* A program may link libramet without mimalloc. */
#pragma weak mi_free
#pragma weak mi_heap_collect
#pragma weak mi_heap_contains_block
#pragma weak mi_heap_delete
#pragma weak mi_heap_get_backing
#pragma weak mi_heap_malloc
#pragma weak mi_heap_malloc_aligned
#pragma weak mi_heap_malloc_small
#pragma weak mi_heap_new
#pragma weak mi_heap_realloc
#pragma weak mi_heap_visit_blocks
#pragma weak mi_heap_zalloc
#pragma weak mi_is_in_heap_region
#pragma weak mi_malloc
#pragma weak mi_malloc_aligned
#pragma weak mi_malloc_small
#pragma weak mi_option_get
#pragma weak mi_option_set
#pragma weak mi_option_set_default
#pragma weak mi_realloc
#pragma weak mi_register_error
#pragma weak mi_usable_size
#pragma weak mi_version
#pragma weak mi_zalloc

#pragma GCC visibility push(hidden)

#define RAMET_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* The program may replace operator new and keep malloc, so each has its own switch. */
enum ramet_family { RAMET_FAMILY_MALLOC, RAMET_FAMILY_NEW, RAMET_FAMILIES };

enum ramet_temperature { RAMET_KIND_COLD, RAMET_KIND_NEITHER, RAMET_KIND_HOT, RAMET_KINDS };

static inline enum ramet_temperature ramet_temperature_of(unsigned hint)
{
    return hint < RAMET_NEITHER ? RAMET_KIND_COLD
           : hint < 240         ? RAMET_KIND_NEITHER
                                : RAMET_KIND_HOT;
}

/* A larger block has pages of its own, so it gains nothing from a heap of its own. */
#define RAMET_SMALL_BLOCK 4096

/* Blocks below this size have a faster way into mimalloc. */
#define RAMET_FAST_SIZE (MI_SMALL_SIZE_MAX + 1)

/* mimalloc's unit of address space, to which it is also aligned. */
#define RAMET_SEGMENT ((size_t)(sizeof(void *) == 8 ? 32 : 4) << 20)

/* glibc aligns every block to 16 bytes, and mimalloc only those of that size or more. */
static inline size_t ramet_padded(size_t size)
{
    return size < 16 ? 16 : size;
}

/* The code of the plain functions that libramet gives a program. */
struct ramet_wrappers {
    const char *start, *end;
};

static inline bool ramet_is_among(struct ramet_wrappers wrappers, const void *function)
{
    return wrappers.start <= (const char *)function && (const char *)function < wrappers.end;
}

/* Set before the program's own code runs. */
extern struct ramet_process {
    size_t fast_size[RAMET_FAMILIES]; /* RAMET_FAST_SIZE, or 0 to bar the fast path */
    ptrdiff_t cache_offset;           /* from the thread pointer; 0 in a shared library */
    bool uses_hints[RAMET_FAMILIES];
    bool wants_statistics;
} ramet_process;

/* What a thread's fast paths know.  A shared library has none: its thread-local storage could make
 * dlopen fail, or be allocated on first use and abort if memory has run out. */
struct ramet_cache {
    ptrdiff_t allowance;  /* the bytes to hand out before a call takes the slow path */
    mi_heap_t *heaps[16]; /* by the hint's high four bits; null for mimalloc's default heap */
    enum { RAMET_THREAD_NEW, RAMET_THREAD_RUNNING, RAMET_THREAD_UNPLACED } stage;
};

static inline struct ramet_cache *ramet_thread_cache(void)
{
    return (struct ramet_cache *)((char *)__builtin_thread_pointer() + ramet_process.cache_offset);
}

static inline bool ramet_spend(struct ramet_cache *cache, size_t size)
{
    if (cache->allowance < 0 || size > (size_t)cache->allowance)
        return false;
    cache->allowance -= (ptrdiff_t)size;
    return true;
}

/* The same in two instructions, for a size below RAMET_FAST_SIZE.  It may leave a debt. */
static inline bool ramet_spend_quickly(struct ramet_cache *cache, size_t size)
{
    return RAMET_LIKELY((cache->allowance -= (ptrdiff_t)size) >= 0);
}

/* Whether a hinted block may come straight from ramet_cached_heap. */
static inline bool ramet_is_fast(enum ramet_family family, size_t padded_size)
{
    return RAMET_LIKELY(padded_size < ramet_process.fast_size[family]) &&
           ramet_spend_quickly(ramet_thread_cache(), padded_size);
}

static inline mi_heap_t *ramet_cached_heap(unsigned char hint)
{
    return ramet_thread_cache()->heaps[(size_t)hint / 16];
}

static inline void *ramet_take_quickly(unsigned char hint, size_t size)
{
    mi_heap_t *heap = ramet_cached_heap(hint);
    return RAMET_LIKELY(heap) ? mi_heap_malloc_small(heap, size) : mi_malloc_small(size);
}

static inline void *ramet_take_zeroed(mi_heap_t *heap, size_t size)
{
    return RAMET_LIKELY(heap) ? mi_heap_zalloc(heap, size) : mi_zalloc(size);
}

/* blocks.c: the slow path.  These behave as glibc's functions do; mimalloc must own `free`. */
void *ramet_allocate(size_t size, unsigned char hint);
void *ramet_allocate_zeroed(size_t count, size_t size, unsigned char hint);
void *ramet_allocate_aligned(size_t alignment, size_t size, unsigned char hint);
void *ramet_resize(void *block, size_t size, unsigned char hint);
bool ramet_is_posix_alignment(size_t alignment);

/* heaps.c */
struct ramet_place {
    mi_heap_t *heap; /* null for mimalloc's default heap */
    bool wants_huge_pages;
};
struct ramet_place ramet_find_place(size_t size, unsigned char hint);
bool ramet_give_up_heaps(void); /* when memory has run out; false if the thread has none */
bool ramet_create_cache_key(void);
bool ramet_start_heaps(void);

/* huge_pages.c */
void ramet_start_huge_pages(void);
struct ramet_usage {
    size_t footprint;    /* of the thread's blocks, free ones included */
    size_t large_blocks; /* the part of it that may never be touched */
    size_t touched;      /* by its page faults */
    bool is_main_thread;
    bool has_huge_pages;
};
bool ramet_deserves_huge_pages(struct ramet_usage *thread, size_t size);
void ramet_advise_huge_pages(void *block, size_t size);

/* modules.c */
struct ramet_function {
    const void *address;
    const char *name;
};
const char *ramet_home_of(struct ramet_function function);
bool ramet_is_mimallocs(struct ramet_function function);
bool ramet_is_from(struct ramet_function function, const char *library);
void *ramet_find_next(const char *name);
void *ramet_find_anywhere(const char *name);

/* process.c */
bool ramet_is_served_by_mimalloc(void *(*allocate)(size_t), void (*release)(void *));
void ramet_announce_wrappers(enum ramet_family family, struct ramet_wrappers wrappers);
void ramet_start_operators(const struct ramet_function *operators, size_t count);

/* All copies of libramet in a process, the unloaded ones too, share one word.  It is kept in an
 * option that mimalloc no longer reads.  Below the key is a bit for each family that is wrapped. */
#define RAMET_SHARED_WORD mi_option_deprecated_segment_cache
#define RAMET_SHARED_KEY_SHIFT RAMET_FAMILIES

/* new/handler.c: calls the new handler, or throws if there is none. */
void ramet_handle_failed_new(void);

/* statistics.c */
void ramet_start_statistics(void);
void ramet_count(size_t size, unsigned char hint);
void ramet_count_placed(size_t size, unsigned char hint);
void ramet_print_statistics(const char *verdict);

/* Whether a hinted call that missed the fast path is ours to serve, and not the plain function's.
 */
static inline bool ramet_accepts(enum ramet_family family, size_t size, unsigned char hint)
{
    if (ramet_process.wants_statistics)
        ramet_count(size, hint);
    return ramet_process.uses_hints[family];
}

#if __SIZEOF_SIZE_T__ == 8
#define RAMET_MANGLED_SIZE "m"
#else
#define RAMET_MANGLED_SIZE "j"
#endif

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
