/* What the files of libramet-profile share.  SPDX-License-Identifier: MIT
 *
 * The profiler never allocates for the program and never calls malloc itself.  It knows the context
 * of every allocation, and watches a sample of the blocks for accesses.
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

/* The id of a stack or context that could not be recorded. */
#define LOST UINT32_MAX

/* memory.c.  All but `lock` need the lock, and give null or false when memory runs out. */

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

/* Fails in a signal handler that interrupted the holder. */
bool lock(void) PRIVATE(lock);
void unlock(void) PRIVATE(unlock);

/* Zeroed, aligned to its size if that is a power of two up to a page, and never freed. */
void *take_memory(size_t size) PRIVATE(take_memory);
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
    uint32_t depth : 31;
    uint32_t is_recursive : 1;
};

/* What watched blocks showed, scaled to all the blocks that they stand for. */
struct findings {
    double accesses, blocks, ticks, recycled;
    uint64_t unobserved;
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
uint32_t tree_context(uint32_t stack, uint32_t allocator, const char *name) PRIVATE(tree_context);

/* threads.c: shadow stacks and what each thread counts by itself. */

struct tally {
    uint64_t allocations, bytes;
    uint64_t sampled_bytes; /* `bytes` at the last sample */
    uint64_t next_sample;   /* `bytes` that bring the next */
};

/* The context of the allocation at `slot` and this thread's tally for it, or null. */
struct tally *find_tally(struct ramet_slot *slot, uint32_t allocator, const char *name,
                         uint32_t *context) PRIVATE(find_tally);

/* These need the lock. */
void start_threads(void) PRIVATE(start_threads);
struct tally sum_tallies(uint32_t context) PRIVATE(sum_tallies);

/* watch.c: sampling, and the accesses to watched blocks. */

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
    bool is_in_memory, is_pointer;
};

struct sample {
    uint64_t values[RAMET_SUBJECTS]; /* of a pointer, null or the name of its function */
    uint64_t absent;                 /* a bit for each subject; its value is then 0 */
};

/* Its samples are spread evenly over the run. */
struct site {
    const char *function; /* the words of the function that is entered, or null */
    uint32_t stack;       /* of the call */
    bool is_part;
    unsigned subject_count, sample_count;
    uint64_t interval; /* the calls that each sample stands for */
    uint64_t random;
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

bool has_values(void) PRIVATE(has_values);
void forget_values(void) PRIVATE(forget_values);

/* process.c: start, fork and exit. */

extern pid_t process_id PRIVATE(process_id);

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
