/* Picks the blocks to watch, and counts the accesses to them.  SPDX-License-Identifier: MIT
 *
 * A block stays where the program's own allocator put it.  Each of its watched cache lines has a
 * record in a hash table, and a count in the filter that instrumented code tests.  Addresses that
 * share a byte of the filter only cost time: no count depends on them. */
#include "profiler.h"

#define LINE_BYTES ((uintptr_t)1 << RAMET_LINE_SHIFT)
#define DEFAULT_SAMPLE_BYTES 65536

/* A context's first blocks are all watched, and then about this many each time its bytes double. */
#define EAGER_SAMPLES 8

/* Fewer will do as long as each was freed before the next, since such a context cannot be cold. */
#define TEMPORARY_SAMPLES 2

/* The default interval is at least this part of a context's bytes so far.  More samples would add
 * little, and each costs system calls. */
#define FINEST_SHARE 256

/* Beyond this many live blocks, a context drops early ones that stand for less than 1/MINOR_SHARE.
 */
#define ENOUGH_BLOCKS 16
#define MINOR_SHARE 128

/* In a larger block, the first HEAD_LINES and a random one from each stretch of the rest. */
#define BLOCK_LINES 32
#define HEAD_LINES 8

/* A context's first block is watched whole up to this many, since it may be the only one and be
 * used in one spot. */
#define FIRST_BLOCK_LINES 256

/* A line with this many accesses is hot enough.  To count more would only slow the run. */
#define ENOUGH_ACCESSES 16384

/* The default interval grows by itself for each this many lines, to keep the filter sparse. */
#define CROWDED_LINES 8192

/* Placement matters most to blocks of up to this size. */
#define SMALL_BLOCK 256

/* A string is taken to fill the rest of its block if that is at most this, and else one line. */
#define LONGEST_STRING 256

struct block {
    struct block *older, *newer; /* among the live blocks of its context; `older` links free ones */
    struct watch *watches;
    uintptr_t start, end;
    uint64_t represented; /* the bytes that it stands for */
    uint64_t birth;
    uint64_t serial; /* among the samples of its context */
    uint32_t context;
    bool is_unobserved;
    bool is_retired; /* its accesses are no longer counted */
};

/* The part of a block within one line. */
struct watch {
    struct watch *next; /* in its bucket */
    uintptr_t start, end;
    uintptr_t accesses;
    uintptr_t ticks; /* of the clock, for each access */
    struct block *block;
    struct watch *sibling; /* in its block, or the free list */
    uint32_t lines;        /* that it stands for */
    bool is_in_filter;
};

/* As initialized data, it takes the place of the common symbol in the unit with `main`. */
__attribute__((section(".data"))) unsigned char __ramet_filter[RAMET_FILTER_SIZE];

static struct watch *no_bucket;
struct watch **buckets = &no_bucket;
uintptr_t bucket_mask;
uint64_t small_block_bytes;

static unsigned char *filter_copy;
static uint64_t chosen_interval;
static uintptr_t access_limit = ENOUGH_ACCESSES;
static struct block *free_blocks;
static struct watch *free_watches;
static uint64_t filtered_lines, random_state;

/* Threads may lose one another's ticks and counts, which is cheaper than keeping them. */
static _Alignas(64) uint64_t logical_clock;

void start_watching(uint64_t sample_bytes)
{
    chosen_interval = sample_bytes;
    if (sample_bytes == 1)
        access_limit = UINTPTR_MAX;
    else
        STORE(__ramet_has_gaps, true);
    size_t count = sample_bytes && sample_bytes < 4096 ? 1 << 21 : 1 << 15;
    struct watch **table = take_memory(count * sizeof(struct watch *));
    if (table) {
        PUBLISH(buckets, table);
        PUBLISH(bucket_mask, count - 1);
    }
}

void __ramet_share_filter(unsigned char *filter)
{
    if (filter != __ramet_filter && lock()) {
        filter_copy = __builtin_memcpy(filter, __ramet_filter, RAMET_FILTER_SIZE);
        unlock();
    }
}

static uint64_t random_below(uint64_t bound)
{
    return scramble(scramble(++random_state)) % bound;
}

static inline unsigned char *filter_byte(uintptr_t address)
{
    return &__ramet_filter[(address >> RAMET_LINE_SHIFT) % RAMET_FILTER_SIZE];
}

/* Without the lock, a record that is being reused may lead this astray, but nowhere unsafe. */
static inline struct watch *find_watch(uintptr_t address)
{
    struct watch *watch = ACQUIRE(*bucket_of(address));
    while (watch && (address < LOAD(watch->start) || address >= LOAD(watch->end)))
        watch = ACQUIRE(watch->next);
    return watch;
}

static void set_in_filter(struct watch *watch, bool is_in_filter)
{
    if (watch->is_in_filter == is_in_filter)
        return;
    int change = is_in_filter ? 1 : -1;
    STORE(watch->is_in_filter, is_in_filter);
    filtered_lines += (uint64_t)change;
    unsigned char *byte = filter_byte(watch->start);
    if (*byte != UINT8_MAX) /* a count that got there is unknown, and stays */
        STORE(*byte, (unsigned char)(*byte + change));
    if (filter_copy)
        STORE(filter_copy[byte - __ramet_filter], *byte);
}

static __attribute__((noinline)) void stop_counting(uintptr_t address)
{
    if (!lock())
        return;
    struct watch *watch = find_watch(address);
    if (watch && LOAD(watch->accesses) >= access_limit)
        set_in_filter(watch, false);
    unlock();
}

static inline void count_accesses(struct watch *watch, uintptr_t count)
{
    if (!LOAD(watch->is_in_filter))
        return;
    uintptr_t accesses = LOAD(watch->accesses) + count;
    STORE(watch->accesses, accesses);
    STORE(logical_clock, LOAD(logical_clock) + count * LOAD(watch->ticks));
    if (accesses >= access_limit)
        stop_counting(LOAD(watch->start));
}

void __ramet_access(uintptr_t address, uintptr_t count)
{
    struct watch *watch = find_watch(address);
    if (watch)
        count_accesses(watch, count);
}

void __ramet_range(uintptr_t start, uintptr_t size, uintptr_t weight)
{
    for (uintptr_t end = start + size, next; start < end; start = next) {
        next = (start | (LINE_BYTES - 1)) + 1;
        if (!next || next > end)
            next = end;
        if (LOAD(*filter_byte(start)))
            __ramet_access(start,
                           (next - start + RAMET_ACCESS_BYTES - 1) / RAMET_ACCESS_BYTES * weight);
    }
}

/* The profiler must not look for the string's end: the call may not read through the pointer. */
void __ramet_string(uintptr_t address, uintptr_t weight)
{
    struct watch *watch = find_watch(address);
    if (!watch)
        return;
    uintptr_t room = LOAD(LOAD(watch->block)->end) - address;
    __ramet_range(address, room <= LONGEST_STRING ? room : LINE_BYTES, weight);
}

void note_unobserved(uintptr_t address)
{
    struct watch *watch = find_watch(address);
    if (watch) {
        STORE(LOAD(watch->block)->is_unobserved, true);
        count_accesses(watch, 1);
    }
}

static void add_findings(struct findings *sum, const struct block *block)
{
    uint64_t size = block->end - block->start, blocks = scaled(1, block->represented, size);
    uint64_t accesses = 0, now = LOAD(logical_clock);
    for (const struct watch *watch = block->watches; watch; watch = watch->sibling)
        accesses += (uint64_t)LOAD(watch->accesses) * watch->lines;
    sum->accesses += scaled(accesses, block->represented, size);
    sum->blocks += blocks;
    uint64_t lifetime = now > block->birth ? now - block->birth : 0;
    if (lifetime > sum->lifetime)
        sum->lifetime += scaled(lifetime - sum->lifetime, blocks, sum->blocks);
    else
        sum->lifetime -= scaled(sum->lifetime - lifetime, blocks, sum->blocks);
    sum->unobserved += LOAD(block->is_unobserved);
}

static void remove_watch(struct watch *watch)
{
    set_in_filter(watch, false);
    struct watch **link = bucket_of(watch->start);
    while (*link != watch)
        link = &(*link)->next;
    PUBLISH(*link, watch->next);
    STORE(watch->end, 0);
    watch->sibling = free_watches;
    free_watches = watch;
}

static uint64_t as_small_blocks(const struct block *block)
{
    uint64_t size = block->end - block->start;
    return size > SMALL_BLOCK ? block->represented / size * SMALL_BLOCK : block->represented;
}

static void close_block(struct block *block)
{
    struct context *context = &tree.contexts.items[block->context];
    add_findings(&context->closed, block);
    STORE(small_block_bytes, small_block_bytes - as_small_blocks(block));
    if (block->serial == context->samples)
        context->last_freed = block->represented;
    for (struct watch *watch = block->watches, *next; watch; watch = next) {
        next = watch->sibling;
        remove_watch(watch);
    }
    if (block->newer)
        block->newer->older = block->older;
    else
        context->newest = block->older;
    if (block->older)
        block->older->newer = block->newer;
    if (block == context->oldest_counted)
        context->oldest_counted = block->newer;
    context->counted_blocks -= !block->is_retired;
    block->older = free_blocks;
    free_blocks = block;
}

static __attribute__((noinline)) void close_block_at(uintptr_t address, bool was_seen)
{
    if (!lock())
        return;
    struct watch *watch = find_watch(address);
    if (watch) {
        if (!was_seen)
            STORE(watch->block->is_unobserved, true);
        close_block(watch->block);
    }
    unlock();
}

void __ramet_release(uintptr_t block)
{
    if (find_watch(block))
        close_block_at(block, true);
}

static bool add_watch(struct block *block, uintptr_t line, uintptr_t lines)
{
    struct watch *watch = free_watches ? free_watches : take_memory(sizeof *watch);
    if (!watch)
        return false;
    free_watches = watch->sibling;
    watch->sibling = block->watches;
    block->watches = watch;

    uintptr_t start = line << RAMET_LINE_SHIFT, end = start + LINE_BYTES;
    watch->lines = (uint32_t)lines;
    STORE(watch->block, block);
    STORE(watch->accesses, 0);
    STORE(watch->ticks, (uintptr_t)(lines * block->represented / (block->end - block->start)));
    STORE(watch->start, start < block->start ? block->start : start);
    STORE(watch->end, end > block->end ? block->end : end);
    set_in_filter(watch, true);
    PUBLISH(watch->next, *bucket_of(start));
    PUBLISH(*bucket_of(start), watch);
    return true;
}

static bool add_watches(struct block *block, uint64_t interval)
{
    uintptr_t line = block->start >> RAMET_LINE_SHIFT;
    uintptr_t end = ((block->end - 1) >> RAMET_LINE_SHIFT) + 1, head_end = line + HEAD_LINES;
    bool is_whole = block->serial == 1 && end - line <= FIRST_BLOCK_LINES &&
                    filtered_lines < RAMET_FILTER_SIZE / 2;
    uintptr_t stretch = is_whole ? 1 : (end - line + BLOCK_LINES - 1) / BLOCK_LINES;
    if (stretch > 1 + interval / LINE_BYTES)
        stretch = 1 + interval / LINE_BYTES;
    for (uintptr_t lines; line < end; line += lines) {
        lines = line < head_end ? 1 : stretch < end - line ? stretch : end - line;
        if (!add_watch(block, lines == 1 ? line : line + random_below(lines), lines))
            return false;
    }
    return true;
}

static void append_block(struct context *context, struct block *block)
{
    block->older = context->newest;
    block->newer = NULL;
    block->is_retired = false;
    if (block->older)
        block->older->newer = block;
    context->newest = block;
    if (!context->counted_blocks++)
        context->oldest_counted = block;
}

/* The first samples of a large context stand for next to none of it, but cost as much as any. */
static void retire_minor_blocks(struct context *context)
{
    while (context->counted_blocks > ENOUGH_BLOCKS &&
           context->oldest_counted->represented < context->represented / MINOR_SHARE &&
           context->oldest_counted->represented < DEFAULT_SAMPLE_BYTES / EAGER_SAMPLES) {
        struct block *block = context->oldest_counted;
        for (struct watch *watch = block->watches; watch; watch = watch->sibling)
            set_in_filter(watch, false);
        block->is_retired = true;
        context->oldest_counted = block->newer;
        context->counted_blocks--;
    }
}

static void open_block(uintptr_t address, size_t size, uint32_t id, uint64_t represented,
                       uint64_t interval)
{
    struct block *block = free_blocks ? free_blocks : take_memory(sizeof *block);
    struct context *context = &tree.contexts.items[id];
    if (!block) {
        context->closed.unobserved++;
        return;
    }
    free_blocks = block->older;
    append_block(context, block);

    context->represented += represented;
    context->closed.recycled += context->last_freed;
    context->last_freed = 0;
    STORE(logical_clock, LOAD(logical_clock) + represented / size);
    block->watches = NULL;
    block->start = address;
    STORE(block->end, address + size);
    block->represented = represented;
    STORE(small_block_bytes, small_block_bytes + as_small_blocks(block));
    block->birth = LOAD(logical_clock);
    block->serial = ++context->samples;
    block->context = id;
    STORE(block->is_unobserved, false);
    if (!add_watches(block, interval))
        STORE(block->is_unobserved, true);
    if (!chosen_interval)
        retire_minor_blocks(context);
}

/* The block stands for all that its thread allocated in the context since the last sample. */
static void take_sample(uintptr_t address, size_t size, uint32_t context, struct tally *tally)
{
    if (!lock())
        return;
    uint64_t interval = chosen_interval
                            ? chosen_interval
                            : DEFAULT_SAMPLE_BYTES * (1 + filtered_lines / CROWDED_LINES);
    open_block(address, size, context, tally->bytes - tally->sampled_bytes, interval);
    bool is_temporary = tree.contexts.items[context].closed.recycled >= tally->sampled_bytes;
    uint64_t gap = tally->bytes / (is_temporary ? TEMPORARY_SAMPLES : EAGER_SAMPLES);
    gap = gap < interval ? gap : interval;
    if (!chosen_interval && gap < tally->bytes / FINEST_SHARE)
        gap = tally->bytes / FINEST_SHARE;
    tally->sampled_bytes = tally->next_sample = tally->bytes;
    if (tally->allocations >= EAGER_SAMPLES && gap)
        tally->next_sample += random_below(2 * gap);
    count_exactly();
    unlock();
}

static __attribute__((noinline)) void look_closer(uintptr_t address, size_t size, uint32_t context,
                                                  struct tally *tally)
{
    /* A watched block here was freed behind our back, and may have been used there too. */
    if (find_watch(address))
        close_block_at(address, false);
    if (tally->bytes >= tally->next_sample && size)
        take_sample(address, size, context, tally);
}

void note_allocation(uintptr_t address, size_t size, uint32_t context, struct tally *tally)
{
    STORE(tally->allocations, tally->allocations + 1);
    STORE(tally->bytes, tally->bytes + size);
    if (tally->bytes >= tally->next_sample || find_watch(address))
        look_closer(address, size, context, tally);
}

void sum_findings(void)
{
    for (uint32_t i = 0; i < tree.contexts.count; i++) {
        struct context *context = &tree.contexts.items[i];
        context->all = context->closed;
        for (const struct block *block = context->newest; block; block = block->older)
            add_findings(&context->all, block);
    }
}

void forget_findings(void)
{
    for (uint32_t i = 0; i < tree.contexts.count; i++) {
        struct context *context = &tree.contexts.items[i];
        context->closed = (struct findings){0};
        context->last_freed = 0;
        for (struct block *block = context->newest; block; block = block->older) {
            block->is_unobserved = false;
            block->serial = 0;
            for (struct watch *watch = block->watches; watch; watch = watch->sibling)
                watch->accesses = 0;
        }
    }
}
