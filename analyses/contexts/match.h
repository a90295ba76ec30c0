/* Matching: builds the context graph from a profile's stacks and a unit's calls. */
#ifndef RAMET_CONTEXTS_MATCH_H
#define RAMET_CONTEXTS_MATCH_H

#include "contexts/contexts.h"
#include "contexts/graph.h"

/* Sets the result's graph and fit, and the outcome of each context that has no path. */
void match_contexts(struct context_result *result, const struct unit *unit);

/* Written profiles may give no counts. */
static inline uint64_t context_bytes(const struct profile_context *context)
{
    return context->counts.bytes ? context->counts.bytes : 1;
}

#endif
