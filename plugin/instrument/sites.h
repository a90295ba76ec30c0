/* The sites at which values are sampled.  Until the code is optimized, each is one call that only
 * reads memory, and so hardly changes what GCC and Ramet make of the function. */
#ifndef RAMET_INSTRUMENT_SITES_H
#define RAMET_INSTRUMENT_SITES_H

#include "instrument/bursts.h"

/* `arguments` are those of __ramet_sample, but the values may be any scalars. */
gcall *mark_site(tree countdown, bool is_brief, const std::vector<tree> &arguments);

bool is_site(const gcall *call);

/* Replaces the mark by code that samples, or adds that to `in_bursts` if the site is brief. */
void expand_site(gcall *mark, std::vector<probe> &in_bursts);

#endif
