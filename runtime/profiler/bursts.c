/* Decides when accesses are counted.  SPDX-License-Identifier: MIT
 *
 * Time is in ticks, one for each checkpoint that a thread passes.  A burst of ticks runs the code
 * that counts, and the gap after it runs the fast copy.  Bursts take one tick in `weight`, and each
 * access in them counts that many times, so the estimates have no bias.  The weight starts at 1 and
 * grows with the run: a short one is counted exactly. */
#include "profiler.h"

#define BURST_TICKS 64

/* The weight grows by one in each this many, or in a tick for each two bytes of small blocks.  The
 * few accesses that each block of a large heap gets must not be thinned out any further. */
#define STEP_TICKS (1 << 18)

/* After a block is picked for watching. */
#define EXACT_TICKS 256

THREAD_LOCAL int __ramet_gap;
bool __ramet_has_gaps;

static THREAD_LOCAL struct {
    uint32_t weight, burst_ticks, exact_ticks;
    int rest_of_gap; /* for when the exact ticks are over */
} schedule = {.weight = 1, .burst_ticks = BURST_TICKS};

/* Of all threads, which may lose one another's. */
static _Alignas(64) uint64_t ticks;

uintptr_t __ramet_tick(void)
{
    __ramet_gap = 0;
    if (schedule.exact_ticks) {
        if (!--schedule.exact_ticks)
            __ramet_gap = schedule.rest_of_gap;
        return 1;
    }
    uint32_t weight = schedule.weight;
    if (schedule.burst_ticks > 1) {
        schedule.burst_ticks--;
        return weight;
    }
    uint64_t now = LOAD(ticks) + (uint64_t)weight * BURST_TICKS;
    uint64_t step = LOAD(small_block_bytes) / 2,
             steps = now / (step > STEP_TICKS ? step : STEP_TICKS);
    STORE(ticks, now);
    uint32_t next = steps < RAMET_LARGEST_WEIGHT ? (uint32_t)steps + 1 : RAMET_LARGEST_WEIGHT;
    schedule.weight = next;
    schedule.burst_ticks = BURST_TICKS;
    /* A random gap keeps the bursts from falling in step with the program. */
    __ramet_gap = (int)((uint32_t)scramble(scramble(now)) % (2 * (next - 1) * BURST_TICKS + 1));
    return weight;
}

void count_exactly(void)
{
    if (!schedule.exact_ticks)
        schedule.rest_of_gap = __ramet_gap;
    schedule.exact_ticks = EXACT_TICKS;
    __ramet_gap = 0;
}
