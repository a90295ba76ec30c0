/* Whether a profile deserves a warning in a unit, and which. */
#ifndef RAMET_CONTEXTS_VERDICT_H
#define RAMET_CONTEXTS_VERDICT_H

#include "contexts/unit.h"
#include "profile/profile.h"

enum profile_verdict {
    VERDICT_FITS,      /* or it has nothing to do with the unit, which is no program's root */
    VERDICT_EMPTY,     /* it records nothing at all */
    VERDICT_STALE,     /* it is of this code, which has changed since */
    VERDICT_UNTRAINED, /* it is of other programs */
};

enum profile_part { PART_ALLOCATIONS, PART_VALUES };

/* `touches_unit` and `fit` are what matching that part found. */
enum profile_verdict judge_profile(const struct profile *profile, const struct unit *unit,
                                   enum profile_part part, bool touches_unit, double fit);

#endif
