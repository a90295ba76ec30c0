/* Finds where a profile's values and heat belong in the code being compiled. */
#ifndef RAMET_CONTEXTS_MATCH_SITES_H
#define RAMET_CONTEXTS_MATCH_SITES_H

#include "contexts/unit.h"
#include "profile/profile.h"

/* The site's own `is_part` is still to be compared with what is entered. */
struct site_match {
    const struct profile_site *site;
    uint32_t function;
    uint32_t statement; /* NO_ID for the entry */
};

struct site_matches {
    VECTOR(struct site_match) matches; /* by rising function */
    /* Of the sampled calls in functions that still exist, the share whose site does too. */
    double fit;
    bool touches_unit; /* it has a function of the profile */
};

struct site_matches match_sites(struct arena *arena, const struct profile *profile,
                                const struct unit *unit);

#endif
