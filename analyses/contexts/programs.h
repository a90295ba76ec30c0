/* Which programs' runs speak for the code being compiled. */
#ifndef RAMET_CONTEXTS_PROGRAMS_H
#define RAMET_CONTEXTS_PROGRAMS_H

#include "contexts/unit.h"
#include "profile/profile.h"

/* The unit's `main`, or NO_ID. */
uint32_t unit_main(const struct unit *unit);

/* Joins the profiles in `list` that bear on the unit, and destroys the list.  Null if the unit has
 * the `main` of a program that never ran. */
struct profile *choose_programs(struct profile *list, const struct unit *unit);

#endif
