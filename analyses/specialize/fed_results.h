/* The ways through calls and merges to a sensitive operand of feeding.h.  A clone's result may turn
 * constant in the caller that it is inlined into, and so may a test that picks a constant. */
#ifndef RAMET_SPECIALIZE_FED_RESULTS_H
#define RAMET_SPECIALIZE_FED_RESULTS_H

#include "specialize/needs.h"

/* Marks the callees whose results the fed values come from, and feeds the tests on the way. */
void find_fed_results(struct flow *flow, struct arena *arena);

#endif
