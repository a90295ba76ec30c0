#ifndef RAMET_PROFILE_WRAPPERS_H
#define RAMET_PROFILE_WRAPPERS_H

#include "profile/profile.h"

/* Ends each context at its outermost call of a wrapper, which becomes its allocator.  Contexts keep
 * their ids and temperatures, so several may then look alike; nothing may be added afterwards. */
void profile_cut(struct profile *profile, bool (*is_wrapper)(const char *name));

#endif
