/* Heaps in arenas on huge pages, which save page faults and misses in the TLB.
 * SPDX-License-Identifier: MIT */
#include "placement.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#define SEGMENT_BYTES (UINT64_C(64) << 20) /* or a multiple of mimalloc's */

/* mimalloc recognizes its blocks only below 20 TiB, and starts its own below 6. */
#define LOWEST_ARENA (UINT64_C(12) << 40)

enum arena_stage { ARENA_UNTRIED, ARENA_UNAVAILABLE, ARENA_READY };

static struct {
    enum arena_stage stage;
    mi_arena_id_t id;
} arenas[RAMET_KINDS];

/* Takes address space only, but more than the machine could fill. */
static bool reserve_arena(mi_arena_id_t *id)
{
    struct rlimit limit;
    uint16_t place;
    if (sizeof(void *) < 8 || getrlimit(RLIMIT_AS, &limit) != 0 ||
        limit.rlim_cur != RLIM_INFINITY ||
        getrandom(&place, sizeof place, GRND_NONBLOCK) != sizeof place)
        return false;
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    size_t size = (size_t)((2 * memory / SEGMENT_BYTES + 1024) * SEGMENT_BYTES);
    void *wanted = (void *)(uintptr_t)(LOWEST_ARENA + place * SEGMENT_BYTES);
    void *start = mmap(wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == wanted && madvise(start, size, MADV_HUGEPAGE) == 0 &&
        mi_manage_os_memory_ex(start, size, /*is_committed=*/false, /*is_large=*/false,
                               /*is_zero=*/true, /*numa_node=*/-1, /*exclusive=*/true, id))
        return true;
    if (start != MAP_FAILED)
        munmap(start, size);
    return false;
}

mi_heap_t *ramet_new_huge_heap(enum ramet_temperature temperature)
{
    /* No thread waits for the one that reserves: it asks again later. */
    enum arena_stage stage = ARENA_UNTRIED, *shared = &arenas[temperature].stage;
    if (__atomic_compare_exchange_n(shared, &stage, ARENA_UNAVAILABLE, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_ACQUIRE)) {
        int program_errno = errno;
        stage = reserve_arena(&arenas[temperature].id) ? ARENA_READY : ARENA_UNAVAILABLE;
        __atomic_store_n(shared, stage, __ATOMIC_RELEASE);
        errno = program_errno;
    }
    return stage == ARENA_READY ? mi_heap_new_in_arena(arenas[temperature].id) : NULL;
}
