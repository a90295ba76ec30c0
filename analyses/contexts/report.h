/* Words for people about contexts.  All that they claim comes from the replay. */
#ifndef RAMET_CONTEXTS_REPORT_H
#define RAMET_CONTEXTS_REPORT_H

#include "contexts/contexts.h"

/* Adds remarks to the plan: on each clone, each hinted allocation and each hint that is missed. */
void report_contexts(struct context_result *result, const struct names *names);

/* Prints the innermost `limit` calls of a profiled context, as "malloc < f:12:5 < main:30:9". */
void print_context_stack(const struct profile *profile, uint32_t context, uint32_t limit,
                         FILE *out);

#endif
