/* From what a training run saw at a call to the few tuples that are worth a guess. */
#ifndef RAMET_VALUES_VALUES_H
#define RAMET_VALUES_VALUES_H

#include "ir/evaluate.h"

#define TUPLE_LIMIT 4

/* Whether the instruction is a parameter, a load or the length of a span that training can read. */
bool find_subject(const struct ir_function *function, uint32_t id, struct subject *found);

/* Likewise for `access`, which has a size and an offset from the pointer, and is completed. */
bool find_subject_at(const struct ir_function *function, uint32_t pointer, struct subject *access);

struct value observed_as(struct value value, struct scalar_type type);

/* Whether to keep an observation.  `owner` is what was given with the filter. */
typedef bool observation_filter(const void *owner, const struct observation *seen);

/* The dominant tuples of the kept subjects that hardly vary, heaviest first.  Their weights are
 * shares of the site's calls.  Returns their count. */
uint32_t find_tuples(struct arena *arena, const struct observed_site *site,
                     observation_filter *keeps, const void *owner,
                     struct sampled_call tuples[TUPLE_LIMIT]);

/* The tuple without its large, odd numbers, which are likely to differ for another input. */
struct sampled_call without_sizes(struct arena *arena, const struct sampled_call *tuple);

#endif
