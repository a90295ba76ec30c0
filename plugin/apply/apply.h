/* The one writer: carries out a clone plan on GIMPLE. */
#ifndef RAMET_APPLY_APPLY_H
#define RAMET_APPLY_APPLY_H

#include "base/program.h"

/* Honours limit=N and dump=plan, makes the changes, and gives the plan's remarks.  `pass_name` is
 * the part after "ramet-".  Returns the pass's TODO flags. */
unsigned apply_plan(program &symbols, plan &changes, const char *pass_name);

#endif
