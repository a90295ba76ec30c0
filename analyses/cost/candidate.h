/* What the cost model chooses among.  A candidate is what a function would be in one context, and
 * the root is the one that stands for its original.  The steps:
 *
 *   estimate.c   weighs what a context's constants save, with loops.c for its loops
 *   guesses.c    weighs a copy of some code for a guessed value
 *   judge.c      adds what its callees gain
 *   frequency.c  says how often each function runs
 *   select.c     spends the budget, best first */
#ifndef RAMET_COST_CANDIDATE_H
#define RAMET_COST_CANDIDATE_H

#include "cost/instructions.h"
#include "cost/model.h"
#include "solver/solver.h"
#include "values/places.h"

/* A live call, or one of the ways into which guards split it. */
struct link {
    uint32_t instruction; /* NO_ID if the function passes its own call on */
    double frequency;     /* for each run of the caller */
    double probability;   /* of this way, among those of its call */
    struct context *context;
    struct candidate *callee;      /* null if it was not evaluated */
    const struct context *unsplit; /* what holds without guards; null if the link has none */
    bool is_observed;              /* its guards are for arguments that a training run saw */
    struct value thunk; /* through which an indirect call gets to the callee, if it is a function */
    id_vector withheld; /* parameters given an address that must not become a constant in them */
};

typedef VECTOR(struct link) link_vector;

/* Of a comparison and its branch; also their size. */
#define TEST_TIME 2

/* The code that one guess needs a copy of. */
struct guess_copy {
    struct guess guess;
    uint32_t *lengths; /* of each region: how many of its instructions lead to a gain; NO_ID if all
                          do, and what follows */
    link_vector links; /* of the calls whose callees expect more in this copy */
    id_vector callbacks; /* that it makes direct, and that GCC is to inline */
    float *shares;       /* of each region: its runs in the copy, over those in the original */
};

/* Guesses that begin at the same instruction. */
struct speculation {
    VECTOR(struct guess_copy) copies;
    uint32_t site;
    uint32_t scope;         /* the loop in which each trip guesses anew, or NO_ID */
    bool is_for_first_trip; /* of the scope, whose header has the site: later trips are generic */
    bool restarts; /* its tests come before any effect, so a mismatch can call the original */
    id_vector long_loops; /* within that: their first trip is peeled, and takes over their tests */
};

/* A change within a version that is decided on its own: a speculation, an interpreter's loop
 * unfolded into pieces, or else a copy of a loop. */
struct change {
    uint32_t statement;
    const struct speculation *speculation;
    enum loop_action action; /* of a loop's copy; unrolling is no change of its own */
    route_vector routes;     /* of a dynamic_cast */
    piece_vector pieces;
    uint32_t operations; /* the trips that those stand for */
    double saving, size; /* for each run of the version */
    bool stores_kept;    /* a promoted loop may store what it computes from kept values alone */
    bool reveals_more;   /* to another round */
    bool is_accepted;
    enum reason refusal;
    const struct library_edit *expansion; /* if not null, it is this instead */
};

static inline bool is_loop_copy(const struct change *change)
{
    return change->action != LOOP_UNROLL;
}

static inline bool copies_pieces(const struct change *change)
{
    return change->speculation || change->pieces.count;
}

struct candidate {
    struct context *context;
    bool is_root, is_finished;
    struct candidate *replacement; /* with a shorter key and much the same saving */
    enum reason obstacle;          /* to its own edits, from the specializer */
    bool needs_own_key;            /* likewise: no clone for fewer constants may stand in for it */
    struct edits *edits;           /* likewise */

    link_vector links;
    VECTOR(struct change) changes;
    VECTOR(struct loop_edit) loops;

    /* Savings are against the root, and a root's against plain GCC, less the margin. */
    double time, own_saving; /* of one run of its own code */
    double unseen_calls;     /* in one run, of functions outside the unit */
    double whole_time;       /* with its callees, as far as that is not long */
    double saving;           /* of one call from outside, with callees and recursion */
    double size, rolled_size;
    bool recurs;       /* its calls lead back to it */
    bool has_loops;    /* once it is unrolled */
    bool reveals_more; /* unrolling brings out constants for another round */

    bool is_accepted; /* for a root: its own edits are */
    enum reason refusal;
    double frequency; /* calls from outside, over the whole run */
};

typedef VECTOR(struct candidate *) candidate_vector;

/* An instruction as it is in the root. */
struct baseline {
    float time;
    float saving, guarded_saving; /* of a call's callee, and the best behind observed values */
};

struct function_costs {
    struct candidate *root;
    struct baseline *baseline;
    float *loop_baseline; /* what unrolling saves in the root, each time that a loop is entered */
    double frequency;     /* runs of all its versions */
    double scale;         /* measured runs over those that its callers' weights suggest */
    double flow_scale;    /* likewise, with the calls that a recursion makes itself */
    double entering;      /* calls that go to the original */
    double staying;       /* those of them that it does not pass on */
    bool is_recursive;    /* it heads a cycle of the call graph */
    bool is_live;         /* the original is still called */
    bool may_die;         /* so far, nothing has shown that it is */
    double credit;        /* what is left of its size, to pay for clones if it dies */
    candidate_vector accepted;
};

struct costs {
    struct arena *arena;
    const struct cost_model *model;
    struct solver *solver;
    struct function_costs *functions;
    id_vector bottom_up;          /* the functions with bodies, callees first */
    candidate_vector candidates;  /* by context id; may be null */
    bool has_profile, is_program; /* the latter defines main */
};

/* The weighing of one solution, in its arena. */
struct estimate {
    double *frequency, *size; /* of each region */
    double *saving;           /* at each instruction, times its frequency */
    double *loop_saving;      /* from unrolling each loop; 0 if it stays */
    bool has_folds;           /* a load or call gives a constant */
};

void costs_begin(struct arena *arena, const struct cost_model *model, struct solver *solver,
                 struct costs *costs);

/* What GCC knows without us. */
const struct value *literal_values(struct arena *arena, const struct ir_function *function);

/* Solves the candidate's context, and fills in all that concerns its own code. */
const struct solution *estimate_candidate(struct costs *costs, struct candidate *candidate,
                                          struct arena *scratch, struct estimate *estimate);
void choose_loops(struct costs *costs, const struct solution *solution, struct candidate *candidate,
                  struct estimate *estimate);

/* The nearest dominator that is in no loop which the region is outside of. */
uint32_t enclosing_dominator(const struct shape *shape, uint32_t region);

/* An instruction by whose statement the plan can name the loop, or NO_ID. */
uint32_t loop_anchor(const struct solution *solution, uint32_t loop);

/* With `is_promoted`, as if no store could change what the loop loads from a steady address. */
bool is_vectorizable(const struct solution *solution, uint32_t loop, bool is_promoted,
                     int64_t *strides);

/* The time that keeping such values saves in one run, and the size of its tests; or 0 for both.
 * `stays` marks the loops that are not unrolled. */
struct cost weigh_promotion(const struct solution *solution, const struct estimate *estimate,
                            const bool *stays, uint32_t loop, bool *stores_kept);

/* Its size, and its time in one run of the version. */
struct cost loop_cost(const struct solution *solution, const struct estimate *estimate,
                      uint32_t loop);

/* What a phi is advanced by, on one of the ways to it; otherwise NO_ID. */
uint32_t counter_increment(const struct ir_function *function, uint32_t phi);

/* One guess, solved. */
struct guess_gains {
    const struct costs *costs;
    const struct solution *plain, *guessed;
    const double *plain_frequency, *frequency; /* of each region */
    const double *loop_saving;
    struct places *places;
    link_vector links; /* as in its copy; those that gain nothing are taken out */
    double *gains;     /* at each instruction, times its frequency */
    bool reveals_more; /* it counts on loops or callees that the next round specializes */
    double time;       /* of one run */
    double size;       /* of the whole version, if the guess were sure */
    bool decides;      /* a branch, a callee or a loop's length, which the test then predicts in its
                          place */
    struct guess guess; /* without the values that nothing gains from */
};

struct guess_estimate {
    double saving, size; /* for each run of the version, if the guess is right */
    struct guess_copy copy;
    id_vector long_loops;
};

/* Compares the solutions and candidates without and with a guess. */
void find_guess_gains(struct guess_gains *found, const struct candidate *without,
                      const struct candidate *with);

/* The size is 0 if nothing gains within that loop. */
struct guess_estimate weigh_guess(const struct guess_gains *found, uint32_t scope);

bool is_unrolled(const struct solution *solution, const double *loop_saving, uint32_t region);

/* Whether a loop has so many trips that one more, or a slow one, does not matter. */
bool is_long_loop(const struct costs *costs, const struct solution *solution,
                  const double *frequency, uint32_t loop);

/* Completes the savings, once the candidate has its links. */
void judge_candidate(struct costs *costs, struct candidate *candidate);

/* Whether a candidate that also relies on a guess is better than the one without, if there is one.
 */
bool is_worth_guess(const struct costs *costs, const struct candidate *with,
                    const struct candidate *without);

/* The candidate that is worth calling for a link, accepted or not; otherwise null. */
struct candidate *link_target(const struct costs *costs, const struct link *link);

/* Of one call, if it goes to a clone.  The link may be null. */
double callee_saving(const struct costs *costs, const struct link *link);

/* What the link gains over the same call in the root. */
double link_gain(const struct costs *costs, const struct candidate *caller,
                 const struct link *link);

void find_frequencies(struct costs *costs);

/* Calls over the whole run. */
double link_calls(const struct costs *costs, const struct candidate *caller,
                  const struct link *link);

/* Sends the measured calls through these versions, and sets the frequency of each. */
void distribute_calls(struct costs *costs, const candidate_vector *versions);

/* Of an accepted clone, as GCC is to take it. */
double share_of_calls(const struct costs *costs, const struct candidate *clone);

/* Over how many copies the accepted versions spread the runs of a block, by the time it takes. */
double find_dilution(const struct costs *costs);

/* `budget` is what earlier passes and rounds have left.  Returns the instructions that it adds. */
double select_candidates(struct costs *costs, double budget, double spent_before);

/* The accepted clone that the link goes to; otherwise null. */
struct candidate *link_destination(const struct costs *costs, const struct link *link);

enum inlining choose_inlining(const struct costs *costs, const struct candidate *clone);

static inline const struct ir_function *body_of(const struct costs *costs,
                                                const struct candidate *candidate)
{
    return costs->solver->module->functions.items[candidate->context->function];
}

static inline struct function_costs *costs_of(const struct costs *costs,
                                              const struct candidate *candidate)
{
    return &costs->functions[candidate->context->function];
}

/* RAMET_SPECIALIZE asks for what stress asks for. */
static inline const struct cost_model *model_of(const struct costs *costs,
                                                const struct candidate *candidate)
{
    return body_of(costs, candidate)->is_requested ? &stress_model : costs->model;
}

static inline double activations(const struct costs *costs, const struct candidate *candidate)
{
    return candidate->recurs && !candidate->is_root ? costs->model->recursion_calls : 1;
}

/* The link of a call that has no guards; null if the callee is unknown. */
static inline const struct link *find_link(const struct candidate *caller, uint32_t instruction)
{
    EACH (link, caller->links)
        if (link->instruction == instruction && !link->unsplit)
            return link;
    return NULL;
}

/* Whether a call may go to a clone for this context, which then expects nothing else of it. */
static inline bool is_served_by(const struct context *call, const struct context *clone)
{
    return context_implies(call, clone) &&
           (!clone->expectation || clone->expectation == call->expectation);
}

static inline struct candidate *final_candidate(struct candidate *candidate)
{
    while (candidate && candidate->replacement)
        candidate = candidate->replacement;
    return candidate;
}

#endif
