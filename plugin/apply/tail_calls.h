/* GCC may replace the result of a `musttail` call by a constant, and then reject the call.  It
 * allows for the constants that it finds alone, but not for those that come with our clones. */
#ifndef RAMET_APPLY_TAIL_CALLS_H
#define RAMET_APPLY_TAIL_CALLS_H

#include "base/gcc.h"

/* A `musttail` call: nothing may follow it but the return of its own result. */
bool must_be_last(const gimple *statement);

/* Has each such call's result returned again, just before GCC checks that. */
void register_tail_call_repair(const char *plugin_name);

#endif
