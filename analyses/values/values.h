/* From what a training run saw at a call to the few tuples that are worth a guess. */
#ifndef RAMET_VALUES_VALUES_H
#define RAMET_VALUES_VALUES_H

#include "ir/cfg.h"
#include "ir/evaluate.h"

#define TUPLE_LIMIT 4

/* Whether the instruction is a parameter, a load or the length of a span that training can read. */
bool find_subject(const struct ir_function *function, uint32_t id, struct subject *found);

/* Whether the instruction gives its statement's result, which a test or a sample can then follow.
 */
bool is_testable(const struct ir_function *function, uint32_t id);

struct subject result_subject(const struct ir_function *function, uint32_t id);

/* As find_subject, for `access`, which has a size and an offset from the pointer, and is completed.
 */
bool find_subject_at(const struct ir_function *function, uint32_t pointer, struct subject *access);

/* The subject that a callee would have for `outer`, through this argument.  Returns false if none.
 */
bool pass_subject(const struct ir_function *caller, const struct ir_instruction *call,
                  uint32_t argument, struct subject outer, struct subject *inner);

/* Whether the two would be equal if memory stayed as it is. */
bool is_same_expression(const struct ir_function *function, uint32_t a, uint32_t b);

/* Likewise, whether each trip of the loop computes the same. */
bool is_invariant(const struct ir_function *function, const struct loop_forest *forest,
                  uint32_t loop, uint32_t id);

/* The outermost loop around the region that lies within `scope`, a loop or NO_ID; or NO_ID. */
uint32_t outermost_within(const struct loop_forest *forest, uint32_t scope, uint32_t region);

/* The bits of an integer that its users can tell, as those of a word of flags. */
uint64_t used_bits(const struct ir_function *function, const id_vector *users, uint32_t id);

/* An opcode or a tag decides at least this many branches.  A call through it counts as as many. */
#define DISPATCH_WAYS 3

/* The branches and cases that a value decides, also through tables. */
uint32_t count_ways(const struct ir_function *function, const id_vector *users, uint32_t id);

/* Splits an address into a pointer, which is returned, and a constant offset. */
uint32_t address_base(const struct ir_function *function, uint32_t address, int64_t *offset);

/* A large, odd number, which is likely to differ for another input. */
bool may_be_size(struct value value);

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
