/* What the files of this folder share. */
#ifndef RAMET_PROFILE_INTERNAL_H
#define RAMET_PROFILE_INTERNAL_H

#include "profile/profile.h"

/* The counts of a context, as the file names them. */
#define PROFILE_COUNTS(X) X(allocations) X(bytes) X(accesses) X(lifetime) X(recycled) X(unobserved)

static inline uint64_t saturating_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

uint64_t profile_weighted(uint64_t count, double weight);

/* Adds a site of another profile, which has this place in `into`. */
void profile_merge_site(struct profile *into, struct profile_place place,
                        const struct profile_site *from, double weight);

/* Makes room for what a file of this size is likely to hold. */
void profile_expect(struct profile *profile, uint32_t file_size);

/* The reader's forms of profile_add_*, for names that are in the profile's arena already. */
const char *profile_intern_name(struct profile *profile, const char *name, size_t length);
uint32_t profile_intern_function(struct profile *profile, struct profile_function function);
uint32_t profile_intern_frame(struct profile *profile, const struct profile_frame *frame);
void profile_intern_context(struct profile *profile, const struct profile_context *context);

/* Starts to fetch what adding this stack will look at. */
void profile_prefetch_stack(const struct profile *profile, uint32_t caller, uint32_t frame);

/* Extends `caller` by `count` frames, and replaces each frame by the id of its stack. */
void profile_intern_stacks(struct profile *profile, uint32_t caller, uint32_t *frames,
                           uint32_t count);

#endif
