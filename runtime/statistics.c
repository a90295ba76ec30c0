/* What RAMET_STATS=1 prints at exit.  SPDX-License-Identifier: MIT */
#include "placement.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Above the descriptors that programs and shells choose by number. */
#define LOWEST_DESCRIPTOR 100

static struct {
    uint64_t allocations, bytes, placed_bytes;
} totals[RAMET_KINDS];

/* Many programs close standard error before they exit, so this is a copy. */
static int output = -1;
static struct stat output_file;

void ramet_start_statistics(void)
{
    const char *setting = secure_getenv("RAMET_STATS");
    ramet_process.wants_statistics = setting && *setting && strcmp(setting, "0") != 0;
    if (ramet_process.wants_statistics && fstat(STDERR_FILENO, &output_file) == 0)
        output = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
}

void ramet_count(size_t size, unsigned char hint)
{
    __atomic_fetch_add(&totals[ramet_temperature_of(hint)].allocations, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals[ramet_temperature_of(hint)].bytes, size, __ATOMIC_RELAXED);
}

void ramet_count_placed(size_t size, unsigned char hint)
{
    __atomic_fetch_add(&totals[ramet_temperature_of(hint)].placed_bytes, size, __ATOMIC_RELAXED);
}

/* The program may have closed the copy too, and opened a file of its own under that number. */
static bool still_has_output(void)
{
    struct stat file;
    return fstat(output, &file) == 0 && file.st_dev == output_file.st_dev &&
           file.st_ino == output_file.st_ino;
}

void ramet_print_statistics(const char *verdict)
{
    static const char *const names[] = {"cold", "neither", "hot"};
    bool has_copy = still_has_output();
    int descriptor = has_copy ? output : STDERR_FILENO;
    dprintf(descriptor, "ramet: hints %s\n", verdict);
    for (int kind = 0; kind < RAMET_KINDS; kind++)
        dprintf(descriptor,
                "ramet: %-7s %12" PRIu64 " bytes in %" PRIu64 " allocations, %" PRIu64
                " bytes placed apart\n",
                names[kind], __atomic_load_n(&totals[kind].bytes, __ATOMIC_RELAXED),
                __atomic_load_n(&totals[kind].allocations, __ATOMIC_RELAXED),
                __atomic_load_n(&totals[kind].placed_bytes, __ATOMIC_RELAXED));
    if (has_copy)
        close(output);
}
