/* The hinted C functions.  Where hints are off, or an argument is bad, the call goes to the plain
 * function, so that the outcome is its outcome.  SPDX-License-Identifier: MIT */
#include "placement.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Keeps the fast paths free of a stack frame. */
#define SLOW __attribute__((noinline)) static

static inline bool is_fast(size_t padded_size)
{
    return ramet_is_fast(RAMET_FAMILY_MALLOC, padded_size);
}

static inline bool accepts(size_t size, unsigned char hint)
{
    return ramet_accepts(RAMET_FAMILY_MALLOC, size, hint);
}

SLOW void *malloc_slowly(size_t size, unsigned char hint)
{
    return accepts(size, hint) ? ramet_allocate(size, hint) : malloc(size);
}

void *ramet_malloc(size_t size, unsigned char hint)
{
    size_t padded = ramet_padded(size);
    return is_fast(padded) ? ramet_take_quickly(hint, padded) : malloc_slowly(size, hint);
}

SLOW void *calloc_slowly(size_t count, size_t size, unsigned char hint)
{
    return accepts(count * size, hint) ? ramet_allocate_zeroed(count, size, hint)
                                       : calloc(count, size);
}

void *ramet_calloc(size_t count, size_t size, unsigned char hint)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || !is_fast(ramet_padded(total)))
        return calloc_slowly(count, size, hint);
    return ramet_take_zeroed(ramet_cached_heap(hint), ramet_padded(total));
}

SLOW void *realloc_slowly(void *block, size_t size, unsigned char hint)
{
    return accepts(size, hint) ? ramet_resize(block, size, hint) : realloc(block, size);
}

void *ramet_realloc(void *block, size_t size, unsigned char hint)
{
    size_t padded = ramet_padded(size);
    if (!size || !is_fast(padded))
        return realloc_slowly(block, size, hint);
    mi_heap_t *heap = ramet_cached_heap(hint);
    return heap ? mi_heap_realloc(heap, block, padded) : mi_realloc(block, padded);
}

void *ramet_reallocarray(void *block, size_t count, size_t size, unsigned char hint)
{
    size_t total;
    return !__builtin_mul_overflow(count, size, &total) && accepts(total, hint)
               ? ramet_resize(block, total, hint)
               : reallocarray(block, count, size);
}

void *ramet_aligned_alloc(size_t alignment, size_t size, unsigned char hint)
{
    return ramet_is_posix_alignment(alignment) && accepts(size, hint)
               ? ramet_allocate_aligned(alignment, size, hint)
               : aligned_alloc(alignment, size);
}

void *ramet_memalign(size_t alignment, size_t size, unsigned char hint)
{
    return accepts(size, hint) ? ramet_allocate_aligned(alignment, size, hint)
                               : memalign(alignment, size);
}

int ramet_posix_memalign(void **block, size_t alignment, size_t size, unsigned char hint)
{
    void *aligned = ramet_is_posix_alignment(alignment) && accepts(size, hint)
                        ? ramet_allocate_aligned(alignment, size, hint)
                        : NULL;
    if (!aligned)
        return posix_memalign(block, alignment, size);
    *block = aligned;
    return 0;
}

/* Null means that the plain function must take over. */
static char *copy_text(const char *text, size_t length, unsigned char hint)
{
    size_t padded = ramet_padded(length + 1);
    char *copy = is_fast(padded)             ? ramet_take_quickly(hint, padded)
                 : accepts(length + 1, hint) ? ramet_allocate(length + 1, hint)
                                             : NULL;
    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

char *ramet_strdup(const char *text, unsigned char hint)
{
    char *copy = copy_text(text, strlen(text), hint);
    return copy ? copy : strdup(text);
}

char *ramet_strndup(const char *text, size_t limit, unsigned char hint)
{
    char *copy = copy_text(text, strnlen(text, limit), hint);
    return copy ? copy : strndup(text, limit);
}
