/* Offers the expansions of library/ to the cost model, and has a training run measure them. */
#ifndef RAMET_SPECIALIZE_LIBRARY_CALLS_H
#define RAMET_SPECIALIZE_LIBRARY_CALLS_H

#include "specialize/specializer.h"
#include "specialize/watch.h"

/* Adds to the candidate's changes. */
void offer_expansions(struct specializer *specializer, const struct solution *solution,
                      struct candidate *candidate, const struct estimate *estimate);

/* Sets `is_counted` for each function that has such a call. */
void watch_library_calls(struct arena *arena, const struct specializer *specializer,
                         struct watch_list *list, bool *is_counted);

#endif
