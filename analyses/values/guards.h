/* From what a training run saw at a call to the few ways that are worth a guard. */
#ifndef RAMET_VALUES_GUARDS_H
#define RAMET_VALUES_GUARDS_H

#include "plan/plan.h"
#include "solver/solver.h"

#define TUPLE_LIMIT 4

/* Whether the instruction is a parameter, a load or the length of a span that training can read. */
bool find_subject(const struct ir_function *function, uint32_t id, struct subject *found);

/* Likewise for `access`, which has a size and an offset from the pointer, and is completed. */
bool find_subject_at(const struct ir_function *function, uint32_t pointer, struct subject *access);

struct value observed_as(struct value value, struct scalar_type type);

/* Whether to keep an observation.  `owner` is what was given with the filter. */
typedef bool observation_filter(const void *owner, const struct observation *seen);

bool suits_guard(const void *owner, const struct observation *seen);

/* The dominant tuples of the kept subjects that hardly vary, heaviest first.  Their weights are
 * shares of the site's calls.  Returns their count. */
uint32_t find_tuples(struct arena *arena, const struct observed_site *site,
                     observation_filter *keeps, const void *owner,
                     struct sampled_call tuples[TUPLE_LIMIT]);

/* The tuple without its large, odd numbers, which are likely to differ for another input. */
struct sampled_call without_sizes(struct arena *arena, const struct sampled_call *tuple);

struct chain_step {
    struct guard guard;
    uint32_t slot;  /* that the step gives a constant to, or NO_ID for a condition */
    bool is_on_way; /* later steps are only safe if this one holds */
};

/* Tests that follow the callee's own path from its entry, so that each reads only what the callee
 * is then sure to read. */
struct guard_chain {
    VECTOR(struct chain_step) steps;
    struct context *context; /* that holds once they have all passed */
};

/* `known` holds for the call anyway.  The context is null if the tuple contradicts it, or adds
 * nothing. */
struct guard_chain make_chain(struct solver *solver, struct context *known,
                              const struct sampled_call *tuple);

/* The guards that establish `key`, which the chain's context implies. */
void chain_guards(struct arena *arena, const struct guard_chain *chain, const struct context *key,
                  struct route *route);

#endif
