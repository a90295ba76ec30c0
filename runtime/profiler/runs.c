/* Follows some runs of an interpreter's loop, and pieces together the programs that they read. Runs
 * that agree wherever they read the same place count as one program, whichever branches they took.
 * SPDX-License-Identifier: MIT */
#include "profiler.h"

#define LEAST_STEP_PERCENT 4

/* Of a program's cells, on average.  What is read less often is more likely the user's text. */
#define LEAST_VISITS 64

/* A token has a place in `followed` above the serial number of its run. */
#define SERIAL_BITS 16
#define MAX_FOLLOWED 4096

static struct runs *followed[MAX_FOLLOWED];
static uint16_t followed_count;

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

/* Returns whether the run is worth following further. */
static bool take_step(struct program *pending, uint64_t offset, uint64_t value, uint16_t kind)
{
    pending->steps++;
    bool is_pointer = kind & RAMET_STEP_POINTER;
    struct cell cell = {!is_pointer ? value & UINT64_MAX >> (64 - 8 * kind)
                        : value     ? (uintptr_t)function_at(value)
                                    : 0,
                        (uint32_t)offset, kind, 1};
    if (offset > INT32_MAX || (is_pointer && value && !cell.value))
        return true;
    if (!agrees(pending, &cell))
        return false;
    add_cell(pending, cell);
    return pending->cell_count < MAX_CELLS;
}

void finish_run(struct site *site)
{
    struct runs *runs = site->runs;
    struct program *pending = &runs->pending;
    const struct run_step *first = runs->trace, *end = first + LOAD(runs->trace_length);
    /* A step lacks its kind if another thread is still writing it. */
    for (const struct run_step *step = first; step != end && LOAD(step->kind); step++)
        if (!take_step(pending, (uint64_t)LOAD(step->address) - LOAD(first->address),
                       LOAD(step->value), LOAD(step->kind)))
            break;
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
    STORE(runs->trace_length, 0);
    STORE(runs->serial, runs->serial % UINT16_MAX + 1);
}

bool is_common(const struct runs *runs, const struct program *program)
{
    /* Runs that were cut short have had visits that nobody counted. */
    bool is_hot = program->steps >= (uint64_t)LEAST_VISITS * program->cell_count ||
                  program->steps >= MAX_STEPS * program->runs;
    return program->runs && is_hot && 100 * program->steps >= LEAST_STEP_PERCENT * runs->steps;
}

static bool follow(struct site *site)
{
    if (!site->runs && followed_count < MAX_FOLLOWED &&
        (site->runs = take_memory(sizeof *site->runs))) {
        site->runs_id = followed_count++;
        PUBLISH(followed[site->runs_id], site->runs);
    }
    return site->runs;
}

int64_t __ramet_begin_run(const char *place, const char *subjects)
{
    if (!ACQUIRE(has_started) || !lock())
        return 0;
    uint32_t id = find_site(place, subjects), token = 0;
    struct site *site = id != LOST ? values.sites.items[id] : NULL;
    uint64_t skipped = MAX_SAMPLES;
    if (site && follow(site)) {
        finish_run(site);
        next_sample(site, &skipped);
        site->runs->pending.runs = site->interval;
        token = site->runs_id << SERIAL_BITS | site->runs->serial;
    }
    unlock();
    return (int64_t)((skipped < INT32_MAX ? skipped : INT32_MAX) << 32 | token);
}

/* This only notes the step, since the lock would cost far more than the step does.  Threads may mix
 * up the halves of a token, or one another's steps, which spoils no more than that run. */
int64_t __ramet_step(uintptr_t token, uintptr_t address, uintptr_t value, uintptr_t kind)
{
    struct runs *runs = ACQUIRE(followed[(token >> SERIAL_BITS) % MAX_FOLLOWED]);
    unsigned length = runs ? LOAD(runs->trace_length) : MAX_STEPS;
    if (length == MAX_STEPS || LOAD(runs->serial) != (uint16_t)token)
        return 0;
    STORE(runs->trace[length].address, address);
    STORE(runs->trace[length].value, value);
    STORE(runs->trace[length].kind, (uint16_t)kind);
    STORE(runs->trace_length, length + 1);
    return (int64_t)token;
}
