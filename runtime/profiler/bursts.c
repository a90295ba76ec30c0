/* Decides when accesses are counted.  SPDX-License-Identifier: MIT
 *
 * Time is in ticks, one for each checkpoint that a thread passes.  A burst of ticks runs the code
 * that counts, and the gap after it runs the fast copy.  Bursts take one tick in `weight`, and each
 * access in them counts that many times, so the estimates have no bias.  The weight starts at 1 and
 * grows with the run: a short one is counted exactly. */
#include "profiler.h"

/* The weight grows by one in each this many, or in a tick for each two bytes of small blocks.  The
 * few accesses that each block of a large heap gets must not be thinned out any further. */
#define STEP_TICKS (1 << 16)

/* After a block is picked for watching. */
#define EXACT_BURSTS 4

THREAD_LOCAL int __ramet_gap;
THREAD_LOCAL unsigned __ramet_weight = 1;
bool __ramet_has_gaps;

/* What goes on once the exact bursts are over. */
static THREAD_LOCAL struct {
    unsigned exact_bursts, weight;
    int gap;
} suspended;

/* Of all threads, which may lose one another's. */
static _Alignas(64) uint64_t ticks;

void __ramet_end_burst(void)
{
    __ramet_gap = 0;
    if (suspended.exact_bursts) {
        if (!--suspended.exact_bursts) {
            __ramet_gap = suspended.gap;
            __ramet_weight = suspended.weight;
        }
        return;
    }
    uint64_t now = LOAD(ticks) + (uint64_t)__ramet_weight * RAMET_BURST_TICKS;
    STORE(ticks, now);
    uint64_t step = LOAD(small_block_bytes) / 2,
             steps = now / (step > STEP_TICKS ? step : STEP_TICKS);
    unsigned weight = steps < RAMET_LARGEST_WEIGHT ? (unsigned)steps + 1 : RAMET_LARGEST_WEIGHT;
    __ramet_weight = weight;
    /* A random gap keeps the bursts from falling in step with the program. */
    __ramet_gap =
        (int)((uint32_t)scramble(scramble(now)) % (2 * (weight - 1) * RAMET_BURST_TICKS + 1));
}

void count_exactly(void)
{
    if (!suspended.exact_bursts) {
        suspended.gap = __ramet_gap;
        suspended.weight = __ramet_weight;
    }
    suspended.exact_bursts = EXACT_BURSTS;
    __ramet_gap = 0;
    __ramet_weight = 1;
}
