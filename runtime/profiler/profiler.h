/* What the files of libramet-profile share.  SPDX-License-Identifier: MIT
 *
 * The profiler never allocates for the program and never calls malloc itself.  It knows the context
 * of every allocation, and watches a sample of the blocks for accesses.
 *
 * It uses no floating point, whose flags and traps belong to the program.
 *
 * One lock guards all shared state.  The paths that run for every allocation and access do not take
 * it: they use a thread's own state, or read records that are never unmapped. */
#ifndef RAMET_PROFILER_PROFILER_H
#define RAMET_PROFILER_PROFILER_H

#include "abi.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* The static library shares a name space with the program. */
#define PRIVATE(name) __asm__("__ramet_" #name)

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* The id of a stack or context that could not be recorded.  It fits in a slot beside the flags. */
#define LOST (RAMET_ENTERS_LIBRARY - 1)

/* In a slot's check: its low bits are now the id of the stack that ends there. */
#define RESOLVED (1U << 31)

/* lock.c */

/* Holds off signals too.  Fails in code that the holder itself calls, and in a child process that
 * got a copy of a held lock. */
bool lock(void) PRIVATE(lock);
void unlock(void) PRIVATE(unlock);

/* The handlers of fork.  The child's returns whether the shared state is whole. */
void begin_fork(void) PRIVATE(begin_fork);
void end_fork(void) PRIVATE(end_fork);
bool end_fork_in_child(void) PRIVATE(end_fork_in_child);

/* memory.c.  These need the lock, and give null or false when memory runs out. */

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t bytes;                                                                              \
        uint32_t count;                                                                            \
    }

/* Makes room for one more item, zeroed. */
#define MAKE_ROOM(array)                                                                           \
    make_room((void **)&(array).items, &(array).bytes,                                             \
              ((array).count + (size_t)1) * sizeof *(array).items)

/* From keys that are not 0 to ids. */
struct map {
    struct map_entry {
        uint64_t key;
        uint32_t id;
    } * entries;
    uint32_t size, used;
};

/* Zeroed, aligned to its size if that is a power of two up to a page, and never freed. */
void *take_memory(size_t size) PRIVATE(take_memory);

/* Gives the pages of a large piece back.  It can still be read, as zeros or as it was. */
void forget_memory(void *piece, size_t size) PRIVATE(forget_memory);

bool make_room(void **items, size_t *bytes, size_t needed) PRIVATE(make_room);
bool map_find(const struct map *map, uint64_t key, uint32_t *id) PRIVATE(map_find);
bool map_add(struct map *map, uint64_t key, uint32_t id) PRIVATE(map_add);
const char *copy_text(const char *start, const char *end) PRIVATE(copy_text);

/* Never 0. */
uint64_t hash_text(const char *start, const char *end) PRIVATE(hash_text);

static inline uint64_t scramble(uint64_t key)
{
    key *= 0x9e3779b97f4a7c15U;
    return key ^ key >> 32;
}

/* About `count` times a fraction, without overflow on the way. */
static inline uint64_t scaled(uint64_t count, uint64_t numerator, uint64_t denominator)
{
    uint64_t product;
    while (denominator && __builtin_mul_overflow(count, numerator, &product)) {
        *(count > numerator ? &count : &numerator) /= 2;
        denominator /= 2;
    }
    if (!denominator)
        return count && numerator ? INT64_MAX : 0;
    return product / denominator + (product % denominator > denominator / 2);
}

/* tree.c: the calling contexts.  These need the lock. */

#define MAX_CONTEXTS (1U << 21)
#define ROOT 0

struct function {
    const char *words;
    uint32_t first_frame; /* or LOST */
};

struct frame {
    const char *words;
    uint32_t next;   /* in its function, or LOST */
    uint32_t number; /* in the file being written */
};

struct stack {
    uint32_t caller, frame;
    uint32_t before_tail; /* if it ends in a call that leaves its slot, the stack before; or LOST */
    uint32_t depth : 31;
    uint32_t is_recursive : 1;
};

/* What watched blocks showed, scaled to all the blocks that they stand for. */
struct findings {
    uint64_t accesses, blocks, recycled, unobserved;
    uint64_t lifetime; /* the mean */
};

struct context {
    uint32_t stack;
    const char *allocator;
    uint64_t samples, represented; /* blocks watched so far, and the bytes that they stand for */
    uint64_t last_freed;           /* the bytes that the latest sample stood for, if it is gone */
    uint64_t inherited_allocations, inherited_bytes; /* the parent process reports these */
    struct block *newest, *oldest_counted;           /* of its live watched blocks */
    uint64_t counted_blocks;
    struct findings closed; /* of the blocks that are gone */
    struct findings all;    /* filled by sum_findings */
};

struct tree {
    ARRAY(struct function) functions;
    ARRAY(struct frame) frames;
    ARRAY(struct stack) stacks;
    ARRAY(struct context) contexts;
    bool is_incomplete;
};

extern struct tree tree PRIVATE(tree);

uint32_t tree_call(uint32_t stack, const char *text, uintptr_t check) PRIVATE(tree_call);

/* Adds a context. */
uint32_t tree_context(uint32_t stack, const char *allocator) PRIVATE(tree_context);

/* shadow.c: the shadow stacks. */

/* The call in `slot` got this block from the allocator of this number and name. */
void record_allocation(struct ramet_slot *slot, uint32_t allocator, uintptr_t block, size_t size,
                       const char *name) PRIVATE(record_allocation);

/* calls.c */

/* The call in `slot` has RAMET_ENTERS_LIBRARY, and got this block from malloc. */
void note_library_allocation(struct ramet_slot *slot, uintptr_t block, size_t size)
    PRIVATE(note_library_allocation);

/* threads.c: what each thread counts by itself. */

struct tally {
    uint64_t allocations, bytes;
    uint64_t sampled_bytes; /* `bytes` at the last sample */
    uint64_t next_sample;   /* `bytes` that bring the next */
};

/* The context may be LOST. */
void count_allocation(uintptr_t block, size_t size, uint32_t context) PRIVATE(count_allocation);

/* These need the lock. */
void start_threads(void) PRIVATE(start_threads);
struct tally sum_tallies(uint32_t context) PRIVATE(sum_tallies);

/* bursts.c */

/* Counts all that the thread does next.  Most of a block's accesses may come soon after its birth.
 */
void count_exactly(void) PRIVATE(count_exactly);

/* watch.c: sampling, and the accesses to watched blocks. */

/* An estimate of the live heap, in which a larger block counts as a small one. */
extern uint64_t small_block_bytes PRIVATE(small_block_bytes);

extern struct watch **buckets PRIVATE(buckets);
extern uintptr_t bucket_mask PRIVATE(bucket_mask);

/* It is empty unless the address may be watched. */
static inline struct watch **bucket_of(uintptr_t address)
{
    uintptr_t index = address >> RAMET_LINE_SHIFT & ACQUIRE(bucket_mask);
    return &LOAD(buckets)[index];
}

void note_allocation(uintptr_t address, size_t size, uint32_t context, struct tally *tally)
    PRIVATE(note_allocation);
void note_unobserved(uintptr_t address) PRIVATE(note_unobserved);

/* These need the lock.  `sample_bytes` is 0 for the default. */
void start_watching(uint64_t sample_bytes) PRIVATE(start_watching);
void sum_findings(void) PRIVATE(sum_findings);
void forget_findings(void) PRIVATE(forget_findings);

/* values.c: samples of values, and counters.  These need the lock. */

#define MAX_SAMPLES 64

struct subject {
    const char *word;
    uint8_t size;
    uint8_t reads;                 /* that lead to it from the value that is passed */
    uint32_t offsets[RAMET_READS]; /* of these, the last first */
    bool is_pointer, is_span;
};

struct sample {
    uint64_t values[RAMET_SUBJECTS]; /* of a pointer, null or the name of its function */
    uint64_t absent;                 /* a bit for each subject; its value is then 0 */
};

/* Its samples are spread evenly over the run. */
struct site {
    const char *function; /* the words of the function that is entered, or null */
    uint32_t stack;       /* of the call */
    const char *within;   /* the words that name a site within the function, or null */
    struct runs *runs;    /* if it is a loop that reads a program */
    uint32_t runs_id;
    bool is_part, is_brief;
    unsigned subject_count, sample_count;
    uint64_t interval; /* the calls that each sample stands for */
    uint64_t random;
    bool is_settled;
    unsigned varying; /* a bit for each subject that did when the site settled */
    unsigned repeats; /* of the last sample, which are added with the next */
    struct subject subjects[RAMET_SUBJECTS];
    struct sample samples[MAX_SAMPLES];
};

struct unit {
    struct unit *next;
    const struct ramet_unit *loaded; /* or null */
    bool is_indexed;
    const char *heat;
    size_t counter_count;
    uint64_t counts[]; /* up to when it was last unloaded */
};

struct values {
    ARRAY(struct site *) sites;
    struct unit *units;
    bool has_new_units;
};

extern struct values values PRIVATE(values);

static inline uint64_t unit_count(const struct unit *unit, size_t counter)
{
    return unit->counts[counter] + (unit->loaded ? LOAD(unit->loaded->cells[counter]) : 0);
}

/* The site's samples without the values that could not justify a clone. */
void censor_samples(const struct site *site, struct sample kept[MAX_SAMPLES])
    PRIVATE(censor_samples);

/* The id of the site, which is added if it is new; LOST if there is no memory. */
uint32_t find_site(const char *place, const char *subjects) PRIVATE(find_site);

/* Room for a sample, after which `*skipped` calls are to be skipped. */
struct sample *next_sample(struct site *site, uint64_t *skipped) PRIVATE(next_sample);

/* The name of a function or of constant data, or null. */
const char *function_at(uint64_t address) PRIVATE(function_at);

bool has_values(void) PRIVATE(has_values);
void forget_values(void) PRIVATE(forget_values);

/* runs.c: the programs that interpreters ran. */

#define MAX_CELLS 256
#define MAX_STEPS 1024 /* of one run */
#define MAX_PROGRAMS 12

/* A value that is seen less often is not written. */
#define FEW_CALLS 4

struct cell {
    uint64_t value; /* of a pointer, null or the name of its function */
    uint32_t offset;
    uint16_t kind, visits;
};

struct program {
    uint64_t runs, steps; /* that it stands for */
    unsigned cell_count;
    struct cell cells[MAX_CELLS];
};

struct runs {
    uint16_t serial;
    uint64_t runs, steps; /* of all programs */
    struct program pending, programs[MAX_PROGRAMS];
    unsigned trace_length;
    struct run_step {
        uintptr_t address, value;
        uint16_t kind;
    } trace[MAX_STEPS]; /* of the pending run */
};

void finish_run(struct site *site) PRIVATE(finish_run);

/* Whether it took enough of the loop's time to be written. */
bool is_common(const struct runs *runs, const struct program *program) PRIVATE(is_common);

/* process.c: start, fork and exit. */

extern pid_t process_id PRIVATE(process_id);
extern bool has_started PRIVATE(has_started);
extern const char *program_word PRIVATE(program_word); /* or null */

void start_profiler(void) PRIVATE(start_profiler);
bool is_instrumented(uintptr_t address) PRIVATE(is_instrumented);

/* output.c.  These need the lock, apart from `warn`. */

void set_directory(const char *path) PRIVATE(set_directory);
void start_child_file(void) PRIVATE(start_child_file);
bool write_profile(void) PRIVATE(write_profile);

/* Prints the strings, up to a null, as one line on standard error. */
void warn(const char *first, ...) PRIVATE(warn) __attribute__((sentinel));

#pragma GCC visibility pop

#endif
