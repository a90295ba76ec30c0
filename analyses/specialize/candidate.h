/* The specializer's own data.  A candidate is what a function would be in one context.  The steps:
 *
 *   heat.c        orders the functions, and guesses how often each runs
 *   candidates.c  solves each context that a call leads to, using
 *     estimate.c    to weigh what its constants buy,
 *     streams.c     to find loops for the vectorizer,
 *     callbacks.c   to guess where unknown calls go,
 *     judge.c       to add what its callees gain,
 *     paths.c       to split calls whose constants depend on the path,
 *     key.c         to drop the constants that buy nothing
 *   select.c      spends the growth budget, best first
 *   emit.c        writes the plan, and explain.c its remarks */
#ifndef RAMET_SPECIALIZE_CANDIDATE_H
#define RAMET_SPECIALIZE_CANDIDATE_H

#include "solver/solver.h"
#include "specialize/specialize.h"
#include "support/table.h"
#include "values/guards.h"

/* A live call, or one of the ways into which it is split. */
struct link {
    uint32_t instruction; /* NO_ID if the function passes its own call on */
    double frequency;     /* for each call of the caller */
    double optimism;      /* of its region */
    struct context *context;
    struct candidate *callee; /* null if it was not evaluated */
    bool is_split;            /* the constants that the call lacks must be tested for */
    const struct context *unsplit;
    const struct probe *probe; /* the tests for observed values; otherwise null */
    id_vector withheld; /* parameters given an address that must not become a constant in them */
    double probability; /* of this way, among those of its call */
};

/* A loop that would gain from a vector copy. */
struct stream {
    uint32_t statement;
    double hope, size;
    bool is_accepted;
};

/* GCC inlines a function of up to this size wherever it is hot. */
#define INLINED_SIZE 20

#define TARGET_LIMIT 2

/* A call through a pointer that is likely to hold one of a few functions. */
struct callback {
    uint32_t statement;
    uint32_t targets[TARGET_LIMIT], target_count;
    double hope;
    bool is_accepted;
};

struct candidate {
    struct context *context;
    bool is_root, is_finished;
    struct candidate *replacement; /* with a shorter key and much the same benefit */
    bool is_useful;                /* the benefit is a fair share of the time */
    bool is_in_cycle;              /* it calls a candidate that led to it */
    bool gains_locally;            /* it is useful even without its callees */

    /* Estimates for one call.  Gains are against the root, and a root's against no analysis. */
    double benefit, local_time, local_benefit;
    /* The benefits if guessed loops are long.  They decide whether a clone repays its size, but not
     * what its key holds: there they would drown all that is outside the loops. */
    double hope, local_hope;
    double whole_time; /* with its callees, up to a limit */
    double size, rolled_size;
    bool reveals_more; /* unrolling brings out constants for another round */
    bool has_loops;    /* once it is unrolled */

    VECTOR(struct constant_edit) folds;
    VECTOR(struct unroll_edit) unrolls;
    VECTOR(struct stream) streams;
    VECTOR(struct callback) callbacks;
    VECTOR(struct link) links;
    VECTOR(struct check_edit) checks;
    bool reaches_observer; /* with a constant that its root does not give it */
    bool proves_assertion; /* its constants remove a call that may fail the build */
    bool is_kept;          /* a root whose own code stays as it is */
    bool borrows;          /* it relies on the body of a replaceable constructor */
    bool is_fragile;       /* its frozen facts would seldom last */
    id_vector exclusive;   /* the private parameters that GCC gains from knowing about */

    bool is_accepted;
    const char *refusal; /* why a useful one was not */
    double heat;         /* calls over the whole run */
    uint32_t visit;      /* the last walk that saw it */
    uint32_t version;    /* in the plan, or NO_ID */
};

typedef VECTOR(struct candidate *) candidate_vector;

struct function_state {
    struct candidate *root;
    float *root_time;       /* of each instruction */
    float *root_benefit;    /* of each call's callee */
    float *guarded_benefit; /* likewise, of the best that a guard on observed values leads to */
    bool *is_observed;      /* of each call: the root gets a constant to an observer there */
    bool is_exposed;        /* our constants may get to the original */
    uint32_t evaluated;     /* candidates so far */
    double heat;
    double activations;   /* measured, for each call from outside; or 0 */
    double call_scale;    /* measured calls over the guessed calls of its callers */
    double generic_share; /* of the calls, what guards will leave to the original */
    bool is_live;         /* the original is still called */
    bool is_in_cycle;     /* as one of its candidates is */
    candidate_vector accepted;
    struct candidate *plain_copy; /* a clone for no constants, if others rely on this very body */
    id_vector misses;             /* among the plan's remarks */
};

struct specializer {
    struct arena *arena;
    const struct ir_module *module;
    const struct specialize_options *options;
    struct specialize_progress *progress;
    struct plan *plan;
    struct solver solver;
    struct function_state *functions;
    id_vector bottom_up; /* the functions with bodies, callees first */
    bool has_profile;    /* heat is measured */
    bool has_observer_pointer;
    bool is_program;             /* the module defines main */
    candidate_vector candidates; /* by context id; may be null */
    context_stack stack;         /* the contexts being evaluated */
    htab_t fields;               /* what is stored in each */
    uint32_t visit;
};

/* The weighing of one solution, in its arena. */
struct estimate {
    double *frequency; /* of each region */
    double *optimism;  /* how many times that it will be if the guessed loops around it are long */
    double *saving;    /* at each instruction, times its frequency */
    double *loop_saving; /* from unrolling each loop; 0 if it stays */
};

/* Evaluates the candidates, and decides nothing yet. */
void specializer_begin(struct specializer *specializer, const struct ir_module *module,
                       const struct specialize_options *options, bool may_borrow);
void specializer_end(struct specializer *specializer);

void find_heat(struct specializer *specializer);
void weigh_calls(struct specializer *specializer);
void find_candidates(struct specializer *specializer);

/* Fills in all that is local to the candidate: size, time, folds and unrolls. */
struct estimate estimate_candidate(struct specializer *specializer, const struct solution *solution,
                                   struct candidate *candidate);

/* A statement by which the plan can name the loop, or NO_ID. */
uint32_t loop_anchor(const struct solution *solution, uint32_t loop);

/* A loop with fewer trips is better unrolled than vectorized. */
#define VECTOR_TRIPS 16

void find_streams(struct specializer *specializer, const struct solution *solution,
                  struct candidate *candidate, const struct estimate *estimate,
                  const double *region_size);

void index_fields(struct specializer *specializer);
void find_callbacks(struct specializer *specializer, const struct solution *solution,
                    struct candidate *candidate, const struct estimate *estimate);

/* What its guards and inlined targets add; 0 if they would not be inlined. */
double callback_size(const struct specializer *specializer, const struct callback *callback);

/* visibility.c.  The candidate must have its links. */
void find_observers(struct specializer *specializer, const struct solution *solution,
                    struct candidate *candidate);
bool yields_constants(const struct solution *solution, uint32_t call);
id_vector observers_to_conceal(const struct specializer *specializer, uint32_t function);
bool has_observer_pointer(const struct ir_module *module);

/* Gives each constructor that the chosen versions rely on a plain copy.  Returns their size. */
double copy_constructors(struct specializer *specializer);

/* Completes the benefits, once the candidate has its links. */
void judge_candidate(struct specializer *specializer, struct candidate *candidate);

#define WAY_LIMIT 8

/* The contexts that a call has on different paths, if there are few.  Returns their count. */
uint32_t split_call(const struct solution *solution, uint32_t instruction,
                    struct context *ways[WAY_LIMIT]);

/* The candidate's context without what only gains less than `threshold` depend on. */
struct context *trim_key(const struct specializer *specializer, const struct solution *solution,
                         const struct estimate *estimate, const struct candidate *candidate,
                         double threshold);

/* The candidate that is worth calling for a link, accepted or not; otherwise null. */
struct candidate *link_target(const struct specializer *specializer, const struct link *link);

/* What the link gains over the same call in the root. */
double link_gain(const struct specializer *specializer, const struct candidate *caller,
                 const struct link *link);

/* Returns false if the budget does not cover the constructors that the choice relies on. */
bool select_candidates(struct specializer *specializer);

/* The accepted clone that the link goes to; otherwise null. */
struct candidate *link_destination(const struct specializer *specializer, const struct link *link);

void emit_plan(struct specializer *specializer);

/* The constants of a context, by their names in the source. */
const char *describe_key(const struct specializer *specializer, const struct context *context);
void explain_version(struct specializer *specializer, const struct candidate *candidate);
void explain_misses(struct specializer *specializer, const struct candidate *candidate);

static inline const struct ir_function *candidate_function(const struct specializer *specializer,
                                                           const struct candidate *candidate)
{
    return specializer->module->functions.items[candidate->context->function];
}

static inline uint32_t link_statement(const struct ir_function *caller, const struct link *link)
{
    return link->instruction == NO_ID ? NO_ID : ir_at(caller, link->instruction)->statement;
}

static inline struct candidate *final_candidate(struct candidate *candidate)
{
    while (candidate && candidate->replacement)
        candidate = candidate->replacement;
    return candidate;
}

#endif
