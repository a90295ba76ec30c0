/* What instrumented code and libramet-profile agree on.  The plugin includes this too.
 * SPDX-License-Identifier: MIT
 *
 * Calls.  Each machine stack, of a thread or of a fiber, has a shadow stack.  Around a call that
 * may lead to an allocation, code does
 *
 *     slot = __ramet_top;
 *     if ((slot->window - (uint32_t)stack_pointer) & RAMET_OUTSIDE_WINDOW)
 *         slot = __ramet_enter(slot, stack_pointer, callers_stack_pointer) ?: __ramet_spare + 1;
 *     __ramet_top = slot + 1;
 *     slot->text = text;
 *     slot->check = ramet_site_check(text);
 *     call;
 *     __ramet_top = slot;
 *
 * A slot serves only frames in one window of addresses, so the one test finds a switch of stacks,
 * however it was made.  An odd window never fits, and marks the end of the slots.
 *
 * A function that an exception or longjmp can land in keeps its slot from its entry, which repairs
 * the stack.  The text has two lines for each frame of the call, outermost first: the words of its
 * `function` record, and those of its `call` record after the number.  A tail call may leave its
 * slot for a caller to free; RAMET_LEAVES_SLOT then ends the text, if the callee is named.
 *
 * Accesses.  Code tests the byte of __ramet_filter for an address, and calls a hook unless it is 0.
 * Most functions have a fast copy without most of these tests, and choose a copy at checkpoints:
 *
 *     weight = 1;
 *     if (__ramet_has_gaps) {
 *         if (--__ramet_gap >= 0)
 *             go on in the copy;
 *         weight = __ramet_weight;
 *         if (__ramet_gap <= -RAMET_BURST_TICKS)
 *             __ramet_end_burst();
 *     }
 *
 * Up to the next checkpoint, each access then counts `weight` times.
 *
 * Values.  A unit has 64-bit cells: counters of calls and iterations, and a countdown for each
 * watched site.  Threads may lose each other's updates.  At a site, code does
 *
 *     if (--countdown < 0)
 *         countdown = __ramet_sample(place, subjects, (uint64_t)first, ...);
 *
 * `place` is the text of a call, or for an entry the one line of its function.  `subjects` starts
 * with RAMET_BRIEF if the site is, and then RAMET_ENTERS_PART or '-'.  A line for each subject
 * follows: the reads that lead to it from what is passed as a digit, RAMET_POINTER or '-', its size
 * as a digit, and its word in a `values` record.  Each read is at the next of the word's last
 * offsets.  A brief site is not in the fast copy, and counts `weight` calls off.
 *
 * At a site within a function, the first line is RAMET_WITHIN and the words that name the site.  A
 * loop that reads a program does
 *
 *     token = 0;
 *     if (--countdown < 0) {
 *         both = __ramet_begin_run(place, subjects);
 *         countdown = both >> 32;
 *         token = (uint32_t)both;
 *     }
 *
 * and then, for each value that it reads there,
 *
 *     if (token)
 *         token = __ramet_step(token, address, value, size + RAMET_STEP_POINTER * is_pointer);
 *
 * Code refers to the functions weakly, and the unit with `main` has weak copies of the variables,
 * so a program that is linked without this library still runs.  The functions may be called before
 * the profiler has started, as from an ifunc resolver, and must then leave libc and TLS alone.
 */
#ifndef RAMET_PROFILER_ABI_H
#define RAMET_PROFILER_ABI_H

#include <stdint.h>

#define RAMET_LINE_SHIFT 6
#define RAMET_FILTER_SIZE (1 << 18)

/* An access counts once for each this many bytes. */
#define RAMET_ACCESS_BYTES 8

#define RAMET_BURST_TICKS 64
#define RAMET_LARGEST_WEIGHT 32

#define RAMET_WINDOW_BYTES 8192U
#define RAMET_OUTSIDE_WINDOW (~(RAMET_WINDOW_BYTES - 2))
#define RAMET_NO_WINDOW 1U

struct ramet_slot {
    const char *text;
    uint32_t check;
    uint32_t window; /* the low bits of its highest address */
};

/* In a slot's check: the callee is compiled into the C++ library, and its allocations count. */
#define RAMET_ENTERS_LIBRARY (1U << 30)

/* A slot that is never read, between two that end a search. */
#define RAMET_SPARE_SLOTS 3

#define RAMET_LEAVES_SLOT '\1'

#define RAMET_SUBJECTS 12
#define RAMET_READS 4
#define RAMET_ENTERS_PART 's'
#define RAMET_BRIEF 'b'
#define RAMET_POINTER 'p'
#define RAMET_WITHIN '@'
#define RAMET_STEP_POINTER 16
#define RAMET_COUNTER_MARK '\1'

/* Tells sites apart when one library is loaded where another was. */
static inline uint32_t ramet_site_check(const char *text)
{
    uint32_t hash = 0;
    for (; *text; text++)
        hash = hash * 1000003 + (unsigned char)*text;
    return hash >> 2;
}

/* The allocators: a label, the linkage name, and a letter for each argument: s a factor of the
 * size, a the alignment, b the old block, o where the block is stored, t a string to copy, l a
 * limit on it, n std::nothrow. Operator new is mangled by the type of size_t, given as `z`. */
#define RAMET_C_ALLOCATORS(X)                                                                      \
    X(MALLOC, "malloc", "s")                                                                       \
    X(CALLOC, "calloc", "ss")                                                                      \
    X(REALLOC, "realloc", "bs")                                                                    \
    X(REALLOCARRAY, "reallocarray", "bss")                                                         \
    X(ALIGNED_ALLOC, "aligned_alloc", "as")                                                        \
    X(MEMALIGN, "memalign", "as")                                                                  \
    X(POSIX_MEMALIGN, "posix_memalign", "oas")                                                     \
    X(STRDUP, "strdup", "t")                                                                       \
    X(STRNDUP, "strndup", "tl")

#define RAMET_OPERATORS(X, z)                                                                      \
    X(NEW_##z, "_Znw" #z, "s")                                                                     \
    X(NEW_ARRAY_##z, "_Zna" #z, "s")                                                               \
    X(NOTHROW_NEW_##z, "_Znw" #z "RKSt9nothrow_t", "sn")                                           \
    X(NOTHROW_NEW_ARRAY_##z, "_Zna" #z "RKSt9nothrow_t", "sn")                                     \
    X(ALIGNED_NEW_##z, "_Znw" #z "St11align_val_t", "sa")                                          \
    X(ALIGNED_NEW_ARRAY_##z, "_Zna" #z "St11align_val_t", "sa")                                    \
    X(ALIGNED_NOTHROW_NEW_##z, "_Znw" #z "St11align_val_tRKSt9nothrow_t", "san")                   \
    X(ALIGNED_NOTHROW_NEW_ARRAY_##z, "_Zna" #z "St11align_val_tRKSt9nothrow_t", "san")

#define RAMET_ALLOCATORS(X) RAMET_C_ALLOCATORS(X) RAMET_OPERATORS(X, m) RAMET_OPERATORS(X, j)
#define RAMET_ALLOCATOR_ARGUMENTS 3

#ifndef __cplusplus
#pragma GCC visibility push(default)

extern __thread struct ramet_slot *__ramet_top __attribute__((tls_model("initial-exec")));
extern __thread int __ramet_gap __attribute__((tls_model("initial-exec")));
extern __thread unsigned __ramet_weight __attribute__((tls_model("initial-exec")));
extern _Bool __ramet_has_gaps; /* not before there is thread-local storage */
extern unsigned char __ramet_filter[RAMET_FILTER_SIZE];
extern struct ramet_slot __ramet_spare[RAMET_SPARE_SLOTS];

/* A unit's constructor and destructor call these. */
void __ramet_load(const char *directory);
void __ramet_unload(const char *directory);

/* The source file of `main`, as a word of the profile. */
void __ramet_name_program(const char *word);

/* The filter as the unit with `main` sees it.  A version script may have made that a copy. */
void __ramet_share_filter(unsigned char *filter);

struct ramet_unit {
    uint64_t *cells; /* the counters come first */
    uintptr_t cell_count, counter_count;
    const char *heat; /* its records, with a RAMET_COUNTER_MARK for each counter in turn */
    uintptr_t function_count;
    struct ramet_function {
        uintptr_t address;
        const char *name;
    } functions[]; /* those whose address is taken, and constant data */
};

void __ramet_add_unit(const struct ramet_unit *loaded);
void __ramet_remove_unit(const struct ramet_unit *loaded);

/* Returns how many calls to skip. */
int64_t __ramet_sample(const char *place, const char *subjects, ...);

/* Stands for a site until code is optimized.  It stays if that is inlined into code that is not. */
void __ramet_watch(void);

int64_t __ramet_begin_run(const char *place, const char *subjects);
int64_t __ramet_step(uintptr_t token, uintptr_t address, uintptr_t value, uintptr_t kind);

struct ramet_slot *__ramet_enter(struct ramet_slot *top, uintptr_t frame, uintptr_t caller);

/* After a call of the allocator at this place in RAMET_ALLOCATORS, or through a pointer. */
void __ramet_allocated(struct ramet_slot *slot, uintptr_t allocator, uintptr_t result,
                       uintptr_t first, uintptr_t second, uintptr_t third);
void __ramet_called(struct ramet_slot *slot, uintptr_t target, uintptr_t result, uintptr_t first,
                    uintptr_t second, uintptr_t third);

/* Before a tail call through a pointer, which only an allocator is worth giving up for. */
uintptr_t __ramet_is_allocator(uintptr_t target);

void __ramet_end_burst(void);

/* These need no test of the filter.  `marker` is null unless the callee is instrumented. */
void __ramet_pass_object(uintptr_t start, uintptr_t size, uintptr_t marker);
void __ramet_release(uintptr_t block);
void __ramet_range(uintptr_t start, uintptr_t size, uintptr_t weight);

/* These come after one. */
void __ramet_access(uintptr_t address, uintptr_t count);
void __ramet_string(uintptr_t address, uintptr_t weight);
void __ramet_pass(uintptr_t address, uintptr_t marker);
void __ramet_pass_indirect(uintptr_t address, uintptr_t target);

/* Before a call that ends the program without running its destructors. */
void __ramet_leave(void);

int ramet_profile_write(void);

#pragma GCC visibility pop
#endif

#endif
