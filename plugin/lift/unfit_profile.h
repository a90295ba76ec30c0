/* The warnings about a profile that does not fit the code. */
#ifndef RAMET_LIFT_UNFIT_PROFILE_H
#define RAMET_LIFT_UNFIT_PROFILE_H

#include "base/gcc.h"

extern "C" {
#include "contexts/verdict.h"
}

/* Takes the arguments of judge_profile. */
void warn_if_unfit(const profile &trained, const unit &code, profile_part part, bool touches_unit,
                   double fit);

/* The same, where the profile names its programs and the unit has the `main` of none. */
void warn_of_other_programs(const unit &code);

#endif
