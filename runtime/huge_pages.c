/* Asks for transparent huge pages under mimalloc's segments, which saves page faults and misses in
 * the TLB.  SPDX-License-Identifier: MIT
 *
 * mimalloc's own option for this would also take the pages that an administrator has reserved,
 * which can kill a child after fork, and would stop it from giving memory back. */
#include "placement.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux 6.1; older kernels refuse it */
#endif

/* In milliseconds.  Its name has changed between versions, and its number has not. */
#define PURGE_DELAY_OPTION ((mi_option_t)15)

#define SETTINGS "/sys/kernel/mm/transparent_hugepage/"

static size_t huge_page; /* 0 if there are none, or they are not wanted */

/* Some segments that have had the advice.  mimalloc maps each new one at a new address. */
static uintptr_t advised[256];

struct line {
    char text[64];
};

static struct line read_line(const char *path)
{
    struct line line = {""};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        if (read(file, line.text, sizeof line.text - 1) < 0)
            line.text[0] = '\0';
        close(file);
    }
    return line;
}

void ramet_start_huge_pages(void)
{
    const char *setting = secure_getenv("RAMET_HUGE_PAGES");
    if (!(setting && strcmp(setting, "0") == 0) &&
        !strstr(read_line(SETTINGS "enabled").text, "[never]"))
        huge_page = strtoul(read_line(SETTINGS "hpage_pmd_size").text, NULL, 10);
    /* To give part of a huge page back splits it, so wait until that memory is clearly idle. */
    if (huge_page && ramet_process.cache_offset)
        mi_option_set_default(PURGE_DELAY_OPTION, 1000);
}

/* A huge page is resident as a whole, however little of it is used.  So the main thread must first
 * fill half of one, and any other, since there may be many, a whole segment.  That cannot be asked
 * of a block that is itself so large, for advice must come before its first use. */
bool ramet_deserves_huge_pages(struct ramet_usage *thread, size_t size)
{
    size_t least = thread->is_main_thread ? huge_page / 2 : RAMET_SEGMENT;
    size_t half = thread->footprint / 2;
    bool is_filled =
        thread->footprint >= least && (thread->large_blocks <= half || thread->touched >= half);
    thread->has_huge_pages |= huge_page && (is_filled || (size >= least && size >= huge_page));
    return thread->has_huge_pages;
}

static bool is_first_advice(uintptr_t segment)
{
    uintptr_t *slot = &advised[segment / RAMET_SEGMENT % (sizeof advised / sizeof *advised)];
    return __atomic_load_n(slot, __ATOMIC_RELAXED) != segment &&
           __atomic_exchange_n(slot, segment, __ATOMIC_RELAXED) != segment;
}

void ramet_advise_huge_pages(void *block, size_t size)
{
    uintptr_t segment = (uintptr_t)block & -RAMET_SEGMENT;
    size_t offset = (uintptr_t)block - segment;
    bool has_own_mapping = size > RAMET_SEGMENT / 2;
    if (!has_own_mapping && !is_first_advice(segment))
        return;
    size_t length = has_own_mapping ? offset + size : RAMET_SEGMENT;
    madvise((void *)segment, length, MADV_HUGEPAGE);
    /* Advice does nothing where a page has been touched, as the segment's header has. */
    size_t touched = (offset + huge_page) & -huge_page;
    if (touched <= length)
        madvise((void *)segment, touched, MADV_COLLAPSE);
}
