/* Large blocks have pages of their own, so hot and cold ones share a heap and reuse each other's
 * memory.  Huge pages would make a block that is hardly touched take all its size.  So a sample
 * stays on ordinary pages, and the rest go to huge ones for as long as the program fills that.
 * SPDX-License-Identifier: MIT */
#include "placement.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* A filled sample earns this much on huge pages, and twice its own size. */
#define TRUSTED_BYTES ((size_t)32 << 20)
#define LEAST_SAMPLE_BYTES ((size_t)1 << 20)

static __thread struct {
    mi_heap_t *ordinary, *huge;
    size_t for_ordinary, for_huge; /* the bytes that may go there before the next review */
} this_thread;

static bool add_bytes(const mi_heap_t *heap, const mi_heap_area_t *area, void *block,
                      size_t block_size, void *sum)
{
    (void)heap;
    (void)block;
    (void)block_size;
    *(size_t *)sum += area->used ? area->committed : 0;
    return true;
}

static bool add_resident_bytes(const mi_heap_t *heap, const mi_heap_area_t *area, void *block,
                               size_t block_size, void *sum)
{
    (void)heap;
    (void)block;
    (void)block_size;
    unsigned char pages[512];
    size_t page = (size_t)sysconf(_SC_PAGESIZE), left = area->used ? area->committed / page : 0;
    for (uintptr_t at = (uintptr_t)area->blocks & -page; left; at += sizeof pages * page) {
        size_t count = left < sizeof pages ? left : sizeof pages;
        if (mincore((void *)at, count * page, pages) != 0)
            return false;
        for (size_t i = 0; i < count; i++)
            *(size_t *)sum += (pages[i] & 1) * page;
        left -= count;
    }
    return true;
}

/* The next sample is large enough to change the verdict, and to repay the time that this takes. */
static void review(void)
{
    size_t bytes = 0, resident = 0;
    int program_errno = errno;
    mi_heap_visit_blocks(this_thread.ordinary, false, add_bytes, &bytes);
    if (bytes >= RAMET_HUGE_PAGE)
        mi_heap_visit_blocks(this_thread.ordinary, false, add_resident_bytes, &resident);
    errno = program_errno;
    bool is_filled = resident > bytes / 4 * 3;
    if (is_filled && !this_thread.huge)
        this_thread.huge = ramet_new_huge_heap(RAMET_KIND_NEITHER);
    this_thread.for_huge = is_filled && this_thread.huge ? TRUSTED_BYTES + 2 * resident : 0;
    this_thread.for_ordinary = bytes / 2 > LEAST_SAMPLE_BYTES ? bytes / 2 : LEAST_SAMPLE_BYTES;
}

mi_heap_t *ramet_large_heap(size_t size)
{
    if (!this_thread.ordinary)
        this_thread.ordinary = mi_heap_new();
    if (this_thread.ordinary && size > this_thread.for_huge && !this_thread.for_ordinary)
        review();
    if (size <= this_thread.for_huge) {
        this_thread.for_huge -= size;
        return this_thread.huge;
    }
    this_thread.for_ordinary -= size < this_thread.for_ordinary ? size : this_thread.for_ordinary;
    return this_thread.ordinary;
}
