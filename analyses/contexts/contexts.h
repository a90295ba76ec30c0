/* Call-site context disambiguation: from a heap profile and a unit to a clone plan in which each
 * profiled context reaches its allocation with its own hint.
 *
 *     match -> trim -> assign within the budget -> write the plan -> replay it -> report */
#ifndef RAMET_CONTEXTS_CONTEXTS_H
#define RAMET_CONTEXTS_CONTEXTS_H

#include "contexts/unit.h"
#include "cost/session.h"
#include "plan/plan.h"
#include "profile/profile.h"

enum context_outcome {
    OUTCOME_ELSEWHERE,      /* its allocation is not in this unit */
    OUTCOME_DELIVERED,      /* it gets its own hint; a neutral context may get none instead */
    OUTCOME_STALE,          /* a call that it needs is no longer in the source */
    OUTCOME_NO_HINTED_FORM, /* its allocator must not be replaced */
    OUTCOME_NEEDS_LTO,      /* what sets it apart lies outside this unit */
    OUTCOME_OBSTACLE,       /* what sets it apart lies beyond a function that cannot be cloned */
    OUTCOME_INSEPARABLE,    /* no call that can be redirected sets it apart */
    OUTCOME_OVER_BUDGET,    /* or past the limit on changes */
};

/* What replaying one context through the final plan showed. */
struct context_delivery {
    uint8_t hint; /* what the allocator receives; 0 for none */
    uint8_t outcome;
};

struct context_result {
    struct arena *arena;
    struct plan plan;
    struct context_delivery *deliveries; /* by the profile's context */
    bool touches_unit;                   /* some context passes through one of its functions */
    double fit; /* the share of those contexts' bytes whose calls were all found */
    /* The invariant that the verifier found broken, or null.  The plan is empty then. */
    const char *failure;
    const struct profile *profile;
    struct context_graph *graph;
};

/* The result refers to the session's profile and the unit.  With `names`, the plan gets remarks. */
struct context_result *contexts_plan(struct session *session, const struct unit *unit,
                                     const struct names *names);
void context_result_destroy(struct context_result *result);

const char *context_outcome_name(enum context_outcome outcome);

enum context_stage { STAGE_MATCHED, STAGE_TRIMMED, STAGE_CLONED, STAGE_COUNT };

const char *context_stage_name(enum context_stage stage);

/* Prints the graph at one stage, as text or for Graphviz.  Unless `allocator` is null, it shows
 * only the contexts whose allocation is written in, or inlined into, the function of that name. */
void contexts_print(const struct context_result *result, enum context_stage stage,
                    const char *allocator, const struct names *names, bool as_dot, FILE *out);

#endif
