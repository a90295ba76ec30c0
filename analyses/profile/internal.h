/* What the files of this folder share. */
#ifndef RAMET_PROFILE_INTERNAL_H
#define RAMET_PROFILE_INTERNAL_H

#include "profile/profile.h"

/* The counts of a context, as the file names them. */
#define PROFILE_COUNTS(X) X(allocations) X(bytes) X(accesses) X(lifetime) X(recycled) X(unobserved)

/* The reader's forms of profile_add_*, for names that are interned already. */
const char *profile_intern_name(struct profile *profile, const char *name, size_t length);
uint32_t profile_intern_function(struct profile *profile, struct profile_function function);
uint32_t profile_intern_frame(struct profile *profile, struct profile_frame frame);
void profile_intern_context(struct profile *profile, const struct profile_context *context);

/* Extends `caller` by `count` frames, and replaces each frame by the id of its stack. */
void profile_intern_stacks(struct profile *profile, uint32_t caller, uint32_t *frames,
                           uint32_t count);

#endif
