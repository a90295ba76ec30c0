/* What one run of a compiler driver is asked to do. */
#ifndef RAMET_TOOLS_OPTIMIZE_INVOCATION_H
#define RAMET_TOOLS_OPTIMIZE_INVOCATION_H

#include "optimize/files.h"

struct invocation {
    string_vector words;   /* with response files read in */
    string_vector sources; /* in C or C++ */
    string_vector outputs;
    const char *level; /* the last -O option, or null */
    bool links;

    /* It makes no ordinary code for this machine: it preprocesses, asks a question, links partly,
     * or builds for 32 bits or without a C library. */
    bool is_special;
};

struct invocation invocation_parse(struct arena *arena, int argc, char **argv);

/* Whether a word matches this shell pattern. */
bool invocation_has(const struct invocation *invocation, const char *pattern);

/* Whether a build system is only trying out the compiler.  Its conclusions must be the same in
 * every build, and must outlast `ramet optimize`. */
bool invocation_is_probe(struct arena *arena, const struct invocation *invocation);

#endif
