/* Follows some runs of an interpreter's loop, and pieces together the programs that they read. Runs
 * that agree wherever they read the same place count as one program, whichever branches they took.
 * SPDX-License-Identifier: MIT */
#include "profiler.h"

/* Of one run. */
#define MAX_STEPS 1024

#define LEAST_STEP_PERCENT 4

/* Of a program's cells, on average.  What is read less often is more likely the user's text. */
#define LEAST_VISITS 64

/* A token has the site's id above the serial number of its run. */
#define SERIAL_BITS 16

static struct cell *cell_at(struct program *program, uint32_t offset, uint16_t kind)
{
    for (unsigned i = 0; i < program->cell_count; i++)
        if (program->cells[i].offset == offset && program->cells[i].kind == kind)
            return &program->cells[i];
    return NULL;
}

static bool agrees(struct program *program, const struct cell *cell)
{
    const struct cell *known = cell_at(program, cell->offset, cell->kind);
    return !known || known->value == cell->value;
}

static void add_cell(struct program *program, struct cell cell)
{
    struct cell *known = cell_at(program, cell.offset, cell.kind);
    if (known && known->visits < FEW_CALLS)
        known->visits += cell.visits;
    else if (!known && program->cell_count < MAX_CELLS)
        program->cells[program->cell_count++] = cell;
}

/* The one that the run belongs to, or else the lightest, which makes way for it. */
static struct program *program_for(struct runs *runs)
{
    struct program *lightest = runs->programs;
    for (struct program *program = runs->programs; program != runs->programs + MAX_PROGRAMS;
         program++) {
        bool is_same = true;
        for (unsigned i = 0; is_same && i < runs->pending.cell_count; i++)
            is_same = agrees(program, &runs->pending.cells[i]);
        if (is_same)
            return program;
        lightest = program->steps < lightest->steps ? program : lightest;
    }
    lightest->runs = lightest->steps = lightest->cell_count = 0;
    return lightest;
}

void finish_run(struct site *site)
{
    struct runs *runs = site->runs;
    struct program *pending = &runs->pending;
    if (pending->cell_count) {
        struct program *program = program_for(runs);
        for (unsigned i = 0; i < pending->cell_count; i++)
            add_cell(program, pending->cells[i]);
        program->runs += pending->runs;
        program->steps += pending->runs * pending->steps;
        runs->runs += pending->runs;
        runs->steps += pending->runs * pending->steps;
    }
    pending->steps = pending->cell_count = 0;
    runs->serial = runs->serial % UINT16_MAX + 1;
}

bool is_common(const struct runs *runs, const struct program *program)
{
    /* Runs that were cut short have had visits that nobody counted. */
    bool is_hot = program->steps >= (uint64_t)LEAST_VISITS * program->cell_count ||
                  program->steps >= MAX_STEPS * program->runs;
    return program->runs && is_hot && 100 * program->steps >= LEAST_STEP_PERCENT * runs->steps;
}

int64_t __ramet_begin_run(const char *place, const char *subjects)
{
    if (!ACQUIRE(has_started) || !lock())
        return 0;
    uint32_t id = find_site(place, subjects), token = 0;
    struct site *site = id <= UINT16_MAX ? values.sites.items[id] : NULL;
    uint64_t skipped = MAX_SAMPLES;
    if (site && (site->runs || (site->runs = take_memory(sizeof *site->runs)))) {
        finish_run(site);
        next_sample(site, &skipped);
        site->runs->pending.runs = site->interval;
        token = id << SERIAL_BITS | site->runs->serial;
    }
    unlock();
    return (int64_t)((skipped < INT32_MAX ? skipped : INT32_MAX) << 32 | token);
}

/* Returns whether the run is worth following further. */
static bool take_step(struct runs *runs, uint64_t address, uint64_t value, uint16_t kind)
{
    struct program *pending = &runs->pending;
    if (!pending->steps++)
        runs->origin = address;
    bool is_pointer = kind & RAMET_STEP_POINTER;
    struct cell cell = {!is_pointer ? value & UINT64_MAX >> (64 - 8 * kind)
                        : value     ? (uintptr_t)function_at(value)
                                    : 0,
                        (uint32_t)(address - runs->origin), kind, 1};
    if (address - runs->origin > INT32_MAX || (is_pointer && value && !cell.value))
        return true;
    if (!agrees(pending, &cell))
        return false;
    add_cell(pending, cell);
    return pending->cell_count < MAX_CELLS;
}

int64_t __ramet_step(uintptr_t token, uintptr_t address, uintptr_t value, uintptr_t kind)
{
    if (!lock())
        return 0;
    /* Threads may have mixed up the halves of a token. */
    uintptr_t id = token >> SERIAL_BITS;
    struct runs *runs = id < values.sites.count ? values.sites.items[id]->runs : NULL;
    bool goes_on = runs && runs->pending.steps < MAX_STEPS && runs->serial == (uint16_t)token &&
                   take_step(runs, address, value, (uint16_t)kind);
    unlock();
    return goes_on ? (int64_t)token : 0;
}
