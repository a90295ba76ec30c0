#include "lift/unfit_profile.h"

#include "base/options.h"
#include "base/warnings.h"

void warn_if_unfit(const profile &trained, const unit &code, profile_part part, bool touches_unit,
                   double fit)
{
    const char *path = options.profile_use, *place = code.source ? code.source : "the program";
    bool is_heap = part == PART_ALLOCATIONS;
    const char *measure = is_heap ? "bytes" : "calls";
    int percent = int(fit * 100);
    own_warnings scope;
    switch (judge_profile(&trained, &code, part, touches_unit, fit)) {
    case VERDICT_FITS:
        break;
    case VERDICT_EMPTY:
        warning_at(UNKNOWN_LOCATION, OPT_Wmissing_profile,
                   "ramet: the profile %qs records no allocation and no value", path);
        break;
    case VERDICT_STALE:
        warning_at(UNKNOWN_LOCATION, OPT_Wmissing_profile,
                   "ramet: the profile %qs is stale: only %d%% of the profiled %s match %s; "
                   "train again",
                   path, percent, measure, place);
        break;
    case VERDICT_UNTRAINED:
        warning_at(UNKNOWN_LOCATION, OPT_Wmissing_profile,
                   "ramet: the profile %qs is of other programs: only %d%% of the profiled %s "
                   "match %s; training did not run this one%s",
                   path, percent, measure, place, is_heap ? ", or it allocated nothing" : "");
        break;
    }
}

void warn_of_other_programs(const unit &code)
{
    own_warnings scope;
    warning_at(UNKNOWN_LOCATION, OPT_Wmissing_profile,
               "ramet: the profile %qs is of other programs: only 0%% of the profiled bytes and "
               "calls match %s; training did not run this one",
               options.profile_use, code.source ? code.source : "the program");
}
