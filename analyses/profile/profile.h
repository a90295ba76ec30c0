/* A training profile in memory.  docs/profile-format.md describes the file.
 *
 * Equal functions, frames, stacks and contexts share one id.  Equal sources share one pointer, and
 * so do equal allocators.  Ids follow the order of first sight.
 *
 * The profiler folds recursion: a call that would put a frame on the stack once too often goes back
 * to that frame's innermost occurrence instead.  So when a call leaves the tree of stacks, and its
 * frame is already on the stack, its allocations were counted under that occurrence. */
#ifndef RAMET_PROFILE_PROFILE_H
#define RAMET_PROFILE_PROFILE_H

#include "profile/sites.h"
#include "support/memory.h"

#include <stdbool.h>
#include <stdio.h>

#define PROFILE_VERSION 2

/* A profile gets a warning if less than this share of it still fits the code. */
#define PROFILE_STALE_SHARE 0.8

/* The profiler puts one frame on a stack at most this often. */
#define PROFILE_RECURSION_LEVELS 3

/* The values are the hints that allocators receive. */
enum temperature {
    TEMPERATURE_UNKNOWN = 0,
    TEMPERATURE_COLD = 1,
    TEMPERATURE_NEITHER = 128,
    TEMPERATURE_HOT = 254,
};

struct profile_function {
    const char *name; /* the linkage name */
    /* The file of its definition as the compiler spelled it, or "".  It tells static functions of
     * one name apart, but another build may spell it differently. */
    const char *source;
    uint32_t line; /* of its definition, for people; 0 if unknown */
};

/* One call in the source of one function.  Inlined calls are frames like any other. */
struct profile_frame {
    uint32_t function;
    int32_t line_offset; /* from the function's line */
    uint32_t column;
    uint32_t ordinal;     /* among the function's calls that agree in all else */
    const char *callee;   /* the linkage name, or null for a call through a pointer */
    uint32_t fingerprint; /* of its line's text, or 0; it takes no part in the frame's identity */
};

/* A node in the tree of stacks, whose roots are outermost calls.  A caller has a lower id than its
 * callees.  The function of a callee's frame is where the caller's call really went, unless code
 * that was not instrumented lies between them. */
struct profile_stack {
    uint32_t caller; /* a stack, or NO_ID */
    uint32_t frame;
};

/* All zero in a context that only states its temperature. */
struct profile_counts {
    uint64_t allocations;
    uint64_t bytes;
    uint64_t accesses;
    uint64_t lifetime;   /* the mean, in ticks of the logical clock */
    uint64_t recycled;   /* bytes freed about as fast as the context allocated them */
    uint64_t unobserved; /* watched blocks that went to code that was not instrumented */
};

struct profile_context {
    uint32_t stack;        /* its innermost frame is the call of the allocator */
    uint8_t stated;        /* the temperature that the file gave, if any */
    uint8_t temperature;   /* set by profile_classify; never unknown after it */
    const char *allocator; /* the linkage name of the function that was really called */
    struct profile_counts counts;
};

/* The runs of one program.  The vectors grow only through the functions below. */
struct profile {
    struct arena *arena;
    const char *program;  /* the source file of its `main`, or "" if that is unknown */
    struct profile *next; /* that of another program; only reading, writing and destroying see it */
    VECTOR(struct profile_function) functions;
    VECTOR(struct profile_frame) frames;
    VECTOR(struct profile_stack) stacks;
    VECTOR(struct profile_context) contexts;
    VECTOR(struct profile_site *) sites;
    struct profile_index *index;
    struct htab *site_table, *sample_table;
};

struct profile *profile_create(void);
void profile_destroy(struct profile *profile);

/* Each of these finds its item or adds it.  Names are copied. */
const char *profile_add_name(struct profile *profile, const char *name);
uint32_t profile_add_function(struct profile *profile, struct profile_function function);
uint32_t profile_add_frame(struct profile *profile, struct profile_frame frame);
uint32_t profile_add_stack(struct profile *profile, uint32_t caller, uint32_t frame);

/* Adds the counts to those of an equal context.  Stated temperatures that differ give "neither". */
void profile_add_context(struct profile *profile, struct profile_context context);

/* Adds all of `from`, as if it had been run `weight` times. */
void profile_merge(struct profile *into, const struct profile *from, double weight);

/* Adds each profile in the list `from` to its program's in `*list`, and destroys `from`. */
void profile_absorb(struct profile **list, struct profile *from, double weight);

/* Makes one classified profile of a list, and destroys the list. */
struct profile *profile_join(struct profile *list);

/* Gives every context a temperature: the stated one, or one from the distribution of the counts. */
void profile_classify(struct profile *profile);

/* The function of the C++ library inside which the context allocates, or null. */
const char *profile_library_callee(const struct profile *profile,
                                   const struct profile_context *context);

/* That function is a member of std::basic_string. */
bool profile_is_string_member(const char *callee);

/* Hears of one file that cannot be used, as "FILE:LINE: cause" or "FILE: cause". */
typedef void profile_complaint(void *listener, const char *message);

/* Parses one file, which messages call `name`.  Returns null after a complaint. */
struct profile *profile_read(FILE *in, const char *name, profile_complaint *complain,
                             void *listener);

/* Reads a file, or merges a directory's files in the order of their names, into a list by program.
 * A bad file gets a complaint and is left out.  Returns null, after a complaint, if no file was
 * good. */
struct profile *profile_load(const char *path, profile_complaint *complain, void *listener);

void profile_write(const struct profile *profile, FILE *out);

/* `text` as one word of a profile file. */
char *profile_escape(struct arena *arena, const char *text);

const char *temperature_name(enum temperature temperature);

#endif
