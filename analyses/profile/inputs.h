/* The files behind the path of a profile. */
#ifndef RAMET_PROFILE_INPUTS_H
#define RAMET_PROFILE_INPUTS_H

#include "support/memory.h"

#include <stdbool.h>

struct profile_inputs {
    struct arena *arena;
    bool is_directory;
    int error;                  /* the errno of a directory that could not be listed, or 0 */
    VECTOR(const char *) files; /* in the order of their names; they may not be readable */
};

struct profile_inputs profile_find_inputs(struct arena *arena, const char *path);

/* A hash of the files' contents, in hexadecimal. */
const char *profile_inputs_digest(const struct profile_inputs *inputs);

#endif
