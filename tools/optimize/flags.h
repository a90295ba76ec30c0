/* What each stage adds to a compiler's command line. */
#ifndef RAMET_TOOLS_OPTIMIZE_FLAGS_H
#define RAMET_TOOLS_OPTIMIZE_FLAGS_H

#include "optimize/invocation.h"
#include "optimize/recipe.h"

/* One step of a build. */
struct step {
    struct arena *arena;
    struct recipe recipe;
    struct invocation invocation;
    const char *compiler; /* its file */
    string_vector words;  /* as they were given */
    const char *module;   /* of pkg-config, for this compiler */
};

/* Finds the step's module.  Returns why there is none, or null. */
const char *flags_find_module(struct step *step);

/* The whole command line for the step. */
string_vector flags_for(const struct step *step, bool links_mimalloc);

#endif
