/* The programs of one build share a profile, and their functions called `main` look like versions
 * of each other.  Only their source files tell an edited program from one that was never run. */
#include "contexts/verdict.h"

#include "contexts/programs.h"
#include "contexts/sources.h"

#include <string.h>

/* With the likeliest `main` of the profile; UNRELATED if it has none. */
static uint32_t best_agreement(const struct profile *profile, const struct unit_function *entry)
{
    uint32_t best = UNRELATED;
    EACH (function, profile->functions) {
        if (strcmp(function->name, entry->name) != 0)
            continue;
        uint32_t agreement = source_agreement(function->source, entry->source);
        best = agreement > best ? agreement : best;
    }
    return best;
}

enum profile_verdict judge_profile(const struct profile *profile, const struct unit *unit,
                                   enum profile_part part, bool touches_unit, double fit)
{
    /* A profile with allocations is judged by them, and any other by its values. */
    if ((part == PART_VALUES) != (!profile->contexts.count && profile->sites.count))
        return VERDICT_FITS;
    /* Most units have nothing to do with a profile, but a whole program or its `main` should. */
    uint32_t entry = unit_main(unit);
    if (!touches_unit && unit->source && entry == NO_ID)
        return VERDICT_FITS;
    if (!profile->contexts.count && !profile->sites.count)
        return VERDICT_EMPTY;
    if (fit >= PROFILE_STALE_SHARE)
        return VERDICT_FITS;

    uint32_t agreement =
        entry == NO_ID ? UNRELATED : best_agreement(profile, &unit->functions.items[entry]);
    if (agreement == UNRELATED)
        return touches_unit ? VERDICT_STALE : VERDICT_UNTRAINED;
    /* A program that ran and allocated nothing is known by its values alone. */
    if (agreement == SAME_FILE || agreement == ANY_FILE)
        return touches_unit || part == PART_VALUES ? VERDICT_STALE : VERDICT_FITS;
    /* A main.c in another directory may be this one in another checkout. */
    return agreement >= SAME_BASE && fit > 0 ? VERDICT_STALE : VERDICT_UNTRAINED;
}
