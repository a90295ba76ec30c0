/* What the files of libramet share.  SPDX-License-Identifier: MIT */
#ifndef RAMET_PLACEMENT_H
#define RAMET_PLACEMENT_H

#include "ramet.h"

#include <mimalloc.h>

/* A program may link libramet without mimalloc. */
#pragma weak mi_malloc
#pragma weak mi_malloc_aligned
#pragma weak mi_heap_new
#pragma weak mi_heap_malloc
#pragma weak mi_heap_malloc_aligned
#pragma weak mi_heap_calloc
#pragma weak mi_heap_realloc
#pragma weak mi_heap_new_in_arena
#pragma weak mi_heap_visit_blocks
#pragma weak mi_is_in_heap_region
#pragma weak mi_manage_os_memory_ex

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)

enum ramet_temperature { RAMET_KIND_COLD, RAMET_KIND_NEITHER, RAMET_KIND_HOT, RAMET_KINDS };

/* The program may replace operator new and keep malloc, so each has its own switch. */
enum ramet_family { RAMET_FAMILY_MALLOC, RAMET_FAMILY_NEW, RAMET_FAMILIES };

/* Larger blocks have pages of their own, which the program may never touch. */
#define RAMET_SMALL_BLOCK 4096

/* This thread's heaps for small blocks, and the bytes that may go there before the next look. */
extern __thread struct ramet_ready_heap {
    mi_heap_t *heap;
    size_t allowance;
} ramet_ready_heaps[RAMET_FAMILIES][RAMET_KINDS];

#define RAMET_HUGE_PAGE ((size_t)2 << 20)

/* Null if there can be none, for now or for good. */
mi_heap_t *ramet_new_huge_heap(enum ramet_temperature temperature);

/* This thread's heap for a large block, or null. */
mi_heap_t *ramet_large_heap(size_t size);

mi_heap_t *ramet_find_heap(enum ramet_family family, enum ramet_temperature temperature,
                           size_t size);

/* Null means that the program's own function must take over. */
void *ramet_place_aligned(enum ramet_family family, size_t size, size_t alignment,
                          unsigned char hint);

struct ramet_function {
    const void *address;
    const char *name;
};

/* Turns on the hints for these operators, unless the program has replaced one.  Returns whether
 * they are mimalloc's rather than the C++ library's. */
bool ramet_start_operators(const struct ramet_function *operators, size_t count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* Where a block with this hint belongs, or null for the program's own allocator. */
static inline mi_heap_t *ramet_heap(enum ramet_family family, unsigned char hint, size_t size)
{
    enum ramet_temperature temperature = hint < RAMET_NEITHER ? RAMET_KIND_COLD
                                         : hint < 240         ? RAMET_KIND_NEITHER
                                                              : RAMET_KIND_HOT;
    struct ramet_ready_heap *ready = &ramet_ready_heaps[family][temperature];
    if (size > RAMET_SMALL_BLOCK || size >= ready->allowance)
        return ramet_find_heap(family, temperature, size);
    ready->allowance -= size;
    return ready->heap;
}

#endif
