/* The programs of one build share a profile, and their functions called `main` look like versions
 * of each other.  Only their source files tell an edited program from one that was never run. */
#include "contexts/verdict.h"

#include "contexts/sources.h"

#include <string.h>

static const struct unit_function *find_main(const struct unit *unit)
{
    EACH (function, unit->functions)
        if (function->is_readable && !strcmp(function->name, "main"))
            return function;
    return NULL;
}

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
    const struct unit_function *entry = find_main(unit);
    if (!touches_unit && unit->source && !entry)
        return VERDICT_FITS;
    if (!profile->contexts.count && !profile->sites.count)
        return VERDICT_EMPTY;
    if (fit >= PROFILE_STALE_SHARE)
        return VERDICT_FITS;

    uint32_t agreement = entry ? best_agreement(profile, entry) : UNRELATED;
    if (agreement == UNRELATED)
        return touches_unit ? VERDICT_STALE : VERDICT_UNTRAINED;
    /* A program that ran and allocated nothing is known by its values alone. */
    if (agreement == SAME_FILE || agreement == ANY_FILE)
        return touches_unit || part == PART_VALUES ? VERDICT_STALE : VERDICT_FITS;
    /* A main.c in another directory may be this one in another checkout. */
    return agreement >= SAME_BASE && fit > 0 ? VERDICT_STALE : VERDICT_UNTRAINED;
}
