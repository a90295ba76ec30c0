/* The hinted C functions.  Whatever is unusual, such as a bad argument or a failure, goes to the
 * program's own function, so that the outcome is its outcome.  SPDX-License-Identifier: MIT */
#include "placement.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static inline mi_heap_t *heap_for(unsigned char hint, size_t size)
{
    return ramet_heap(RAMET_FAMILY_MALLOC, hint, size);
}

void *ramet_malloc(size_t size, unsigned char hint)
{
    mi_heap_t *heap = heap_for(hint, size);
    void *block = heap ? mi_heap_malloc(heap, size) : NULL;
    return block ? block : malloc(size);
}

void *ramet_calloc(size_t count, size_t size, unsigned char hint)
{
    mi_heap_t *heap = heap_for(hint, count * size);
    void *block = heap ? mi_heap_calloc(heap, count, size) : NULL;
    return block ? block : calloc(count, size);
}

static void *place_resized(void *block, size_t size, unsigned char hint)
{
    mi_heap_t *heap = size ? heap_for(hint, size) : NULL;
    return heap ? mi_heap_realloc(heap, block, size) : NULL;
}

void *ramet_realloc(void *block, size_t size, unsigned char hint)
{
    void *resized = place_resized(block, size, hint);
    return resized ? resized : realloc(block, size);
}

void *ramet_reallocarray(void *block, size_t count, size_t size, unsigned char hint)
{
    size_t total;
    void *resized =
        __builtin_mul_overflow(count, size, &total) ? NULL : place_resized(block, total, hint);
    return resized ? resized : reallocarray(block, count, size);
}

static void *place_aligned(size_t alignment, size_t size, unsigned char hint)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return NULL;
    return ramet_place_aligned(RAMET_FAMILY_MALLOC, size, alignment, hint);
}

void *ramet_aligned_alloc(size_t alignment, size_t size, unsigned char hint)
{
    void *block = size & (alignment - 1) ? NULL : place_aligned(alignment, size, hint);
    return block ? block : aligned_alloc(alignment, size);
}

void *ramet_memalign(size_t alignment, size_t size, unsigned char hint)
{
    void *block = place_aligned(alignment, size, hint);
    return block ? block : memalign(alignment, size);
}

int ramet_posix_memalign(void **block, size_t alignment, size_t size, unsigned char hint)
{
    void *placed = place_aligned(alignment, size, hint);
    if (!placed)
        return posix_memalign(block, alignment, size);
    *block = placed;
    return 0;
}

static char *place_copy(const char *text, size_t length, unsigned char hint)
{
    mi_heap_t *heap = heap_for(hint, length + 1);
    char *copy = heap ? mi_heap_malloc(heap, length + 1) : NULL;
    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

char *ramet_strdup(const char *text, unsigned char hint)
{
    char *copy = place_copy(text, strlen(text), hint);
    return copy ? copy : strdup(text);
}

char *ramet_strndup(const char *text, size_t limit, unsigned char hint)
{
    char *copy = place_copy(text, strnlen(text, limit), hint);
    return copy ? copy : strndup(text, limit);
}
