/* Takes blocks from mimalloc on glibc's terms: their alignment, errno, and the odd arguments.
 * SPDX-License-Identifier: MIT */
#include "placement.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

static void *fail(int error)
{
    errno = error;
    return NULL;
}

static void *take_aligned(mi_heap_t *heap, size_t size, size_t alignment)
{
    return heap ? mi_heap_malloc_aligned(heap, size, alignment)
                : mi_malloc_aligned(size, alignment);
}

/* `alignment` is a power of two, or 0 for malloc's own, which a zeroed block always has. */
static inline void *take(mi_heap_t *heap, size_t size, size_t alignment, bool is_zeroed)
{
    if (is_zeroed)
        return ramet_take_zeroed(heap, size);
    if (!alignment)
        return heap ? mi_heap_malloc(heap, size) : mi_malloc(size);
    void *block = take_aligned(heap, size, alignment);
    /* The empty asm hides the alignment that mimalloc's header promises. */
    __asm__("" : "+r"(block));
    if (((uintptr_t)block & (alignment - 1)) == 0)
        return block;
    /* mimalloc 2.0 wrongly takes it that a block is aligned to any divisor of its size. */
    mi_free(block);
    return take_aligned(heap, size + 1, alignment);
}

__attribute__((noinline)) static void *allocate_slowly(size_t size, size_t alignment,
                                                       bool is_zeroed, unsigned char hint)
{
    int program_errno = errno;
    size_t padded = ramet_padded(size);
    struct ramet_place place = ramet_find_place(padded, hint);
    if (size > PTRDIFF_MAX)
        return fail(ENOMEM);

    /* Advice must come before the first write.  mimalloc 2.0 writes zeros even to fresh memory. */
    bool zeroes_later = is_zeroed && place.wants_huge_pages && mi_version() < 210;
    bool zeroes_now = is_zeroed && !zeroes_later;
    void *block = take(place.heap, padded, alignment, zeroes_now);
    /* The other heaps may have room, unless the block needs a mapping of its own. */
    if (!block && size <= RAMET_SEGMENT / 2 && ramet_give_up_heaps()) {
        place.heap = NULL;
        block = take(NULL, padded, alignment, zeroes_now);
    }
    if (!block)
        return fail(ENOMEM);
    if (place.wants_huge_pages)
        ramet_advise_huge_pages(block, padded);
    if (zeroes_later)
        memset(block, 0, padded);
    if (place.heap && ramet_process.wants_statistics)
        ramet_count_placed(size, hint);
    errno = program_errno;
    return block;
}

static inline void *allocate(size_t size, size_t alignment, bool is_zeroed, unsigned char hint)
{
    size_t padded = ramet_padded(size);
    if (!ramet_process.fast_size[RAMET_FAMILY_MALLOC] || !ramet_spend(ramet_thread_cache(), padded))
        return allocate_slowly(size, alignment, is_zeroed, hint);
    mi_heap_t *heap = size <= RAMET_SMALL_BLOCK ? ramet_cached_heap(hint) : NULL;
    return take(heap, padded, alignment, is_zeroed);
}

void *ramet_allocate(size_t size, unsigned char hint)
{
    return allocate(size, 0, false, hint);
}

void *ramet_allocate_zeroed(size_t count, size_t size, unsigned char hint)
{
    size_t total;
    return allocate(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total, 0, true, hint);
}

/* Like memalign, this rounds the alignment up to a power of two. */
void *ramet_allocate_aligned(size_t alignment, size_t size, unsigned char hint)
{
    if (alignment <= 16)
        return allocate(size, 0, false, hint);
    if (alignment > SIZE_MAX / 2 + 1)
        return fail(EINVAL);
    size_t rounded = (SIZE_MAX >> __builtin_clzl(alignment - 1)) + 1;
    /* mimalloc's own sums would overflow, and no address space is that large. */
    return rounded > SIZE_MAX / 4 ? fail(ENOMEM) : allocate(size, rounded, false, hint);
}

void *ramet_resize(void *block, size_t size, unsigned char hint)
{
    if (!block)
        return ramet_allocate(size, hint);
    if (!size) {
        mi_free(block);
        return NULL;
    }
    size_t room = mi_usable_size(block);
    bool fits = size <= room;
    if (fits && ramet_padded(size) >= room / 2)
        return block;
    void *moved = ramet_allocate(size, hint);
    if (!moved)
        return fits ? block : NULL;
    memcpy(moved, block, fits ? size : room);
    mi_free(block);
    return moved;
}

bool ramet_is_posix_alignment(size_t alignment)
{
    return alignment >= sizeof(void *) && (alignment & (alignment - 1)) == 0;
}
