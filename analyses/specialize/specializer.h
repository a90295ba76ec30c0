/* The specializer finds the candidates and what each may do, and the cost model chooses among them.
 *
 *   candidates.c  solves each context that a call leads to, using
 *     edits.c       for what may be changed in it,
 *     visibility.c  for what must not be, with needs.c and feeding.c,
 *     inlining.c    for what GCC must still inline,
 *     speculate.c   to guess at loads, with guesses.c and stored_values.c,
 *     casts.c       to answer a dynamic_cast for likely types,
 *     expect.c      for what a call's own samples suggest, or else makers.c,
 *     unfold.c      to evaluate an interpreter's loop on its program,
 *     iterators.c   to peel a loop whose counter is in an iterator,
 *     paths.c       to split calls whose constants depend on the path,
 *     key.c         to drop the constants that buy nothing
 *   emit.c        writes the plan, with copies.c for speculations, and explain.c its remarks,
 *                 with describe.c */
#ifndef RAMET_SPECIALIZE_SPECIALIZER_H
#define RAMET_SPECIALIZE_SPECIALIZER_H

#include "cost/candidate.h"
#include "specialize/specialize.h"
#include "support/pairs.h"
#include "support/quote.h"
#include "support/table.h"
#include "values/values.h"
#include "values/walkers.h"

#define ROUND_LIMIT 3

/* A set of kinds has a bit for each width of integer and of float, and one for pointers. */
#define BYTE_KIND (UINT64_C(1) << 1)
#define FLOAT_KINDS (UINT64_MAX << 32)
#define POINTER_KIND (UINT64_C(1) << 31)

/* The kinds that a function or its callees write. */
struct stores {
    uint64_t constants; /* that may turn constant, where a sensitive operand may load them */
    uint64_t literals;  /* those of them that are constant whatever the function is given */
    uint64_t copies;    /* as they move a whole object, which may hold constants */
    uint64_t sources;   /* literals in any place, which another store might pass on */
};

/* What a candidate's constants allow. */
struct edits {
    bool has_guessed_way; /* how often some call leads here was not counted */
    VECTOR(struct constant_edit) folds;
    VECTOR(struct scratch_edit) scratch;
    id_vector word_moves, flat_lists;
    id_vector idle_loads;             /* whose steady values would save too little */
    id_vector sensitive_interpreters; /* the loads of their opcodes */
    id_vector exclusive;              /* the private parameters that GCC gains from knowing about */
    struct stores stores;  /* as in function_state, with the callees that its context adds */
    uint64_t fed_loads;    /* likewise */
    bool shows_constant;   /* to a sensitive operand, perhaps */
    bool stays_apart;      /* inlined, it would show a literal or enlarge a frame */
    bool proves_assertion; /* its constants remove a call that may fail the build */
    bool uses_expectation; /* it guesses what its callers expect */
    bool has_run_out;      /* of steps for its guesses */
    bool needs_program;    /* its constants are what its interpreter runs */
    bool borrows;          /* it relies on the body of a replaceable constructor */
    uint32_t version;      /* in the plan, or NO_ID */
};

struct function_state {
    /* feeding.c has a bit for each parameter */
    uint64_t feeding;        /* those that get to a sensitive operand */
    uint64_t literals;       /* those of them that some call gives a literal */
    uint64_t fed_parameters; /* those that may only help one to a constant, as through memory */
    uint64_t given;          /* those of them that may be constants which no context holds */
    uint64_t result_needs;   /* those that must be constant before the result can be */
    struct stores stores;
    uint64_t fed_loads; /* the kinds of number that it or a callee loads for a sensitive operand */
    uint64_t outer_loads; /* ... or the code that GCC may inline it into */
    bool is_result_fed;   /* a caller hands the result to a sensitive operand */
    bool has_fed_routine; /* the result of a library call in it gets to one */
    bool has_fed_object;  /* such an operand may be loaded from one of its locals or blocks */
    bool is_fragile;      /* it is left alone in every context */
    bool relies_on_inlining, holds_fragile_code; /* it does, or a callee that GCC may inline */
    bool holds_check;      /* it or a callee that GCC may inline is dependent */
    bool holds_assertion;  /* ... or asserting */
    bool may_fail_link;    /* ... or calls what may be an assertion of the link */
    bool is_checked;       /* it holds a check, or may supply one */
    bool needs_address;    /* it may rely on an address that a clone would be denied */
    bool must_keep_calls;  /* what GCC inlines into it cannot bear a copy */
    bool is_shared;        /* GCC must not inline its versions for having few callers */
    bool is_copied;        /* others rely on this very body, so all calls go to a private copy */
    uint32_t copy;         /* its version in the plan */
    uint32_t evaluated;    /* candidates so far */
    int64_t guess_steps;   /* set aside for it */
    struct walker *walker; /* null until it is asked for */
    id_vector callbacks;   /* small functions that it was seen to call through a pointer */
    id_vector misses;      /* among the plan's remarks */
};

typedef VECTOR(struct value) value_vector;

struct specializer {
    struct arena *arena;
    const struct ir_module *module;
    struct session *session;
    struct plan *plan;
    struct solver solver;
    struct costs costs;
    struct function_state *functions;
    bool has_sensitive_pointer; /* an indirect call may lead to a sensitive function */
    bool has_vague_pointer;     /* ... or to a vague one */
    uint64_t open_feeding; /* ... or to one in which these parameters get to a sensitive operand */
    uint64_t fed_loads;    /* of all functions */
    struct pair_map fed_places; /* the fields and globals that they are loaded from */
    bool is_every_place_fed;    /* as far as is known */
    uint64_t unnamed_loads;     /* the kinds that are loaded from other places */
    int64_t guess_steps;        /* the solver's allowance for guesses, apart from its own */
    context_stack stack;        /* the contexts being evaluated */
    VECTOR(struct observed_site) expectations; /* by their numbers, from 1 */
    value_vector *addresses;                   /* null until stored_addresses is asked */
    htab_t fields;                             /* what is stored in each */
};

/* Evaluates the candidates, and decides nothing yet. */
void specializer_begin(struct specializer *specializer, const struct ir_module *module,
                       struct session *session, bool may_borrow);
void specializer_end(struct specializer *specializer);

void allot_guess_steps(struct specializer *specializer);
bool has_guess_steps(const struct specializer *specializer, uint32_t function);
void spend_guess_steps(struct specializer *specializer, uint32_t function, int64_t steps);

/* As solve_candidate, on those steps, for a context that has a guess. */
const struct solution *solve_guess(struct specializer *specializer, struct candidate *guessed,
                                   struct arena *scratch, struct estimate *estimate);

void find_candidates(struct specializer *specializer);

/* Estimates the candidate, and finds its edits and links. */
const struct solution *solve_candidate(struct specializer *specializer, struct candidate *candidate,
                                       struct arena *scratch, struct estimate *estimate);

void find_edits(struct specializer *specializer, const struct solution *solution,
                struct candidate *candidate);

void find_variadic_edits(struct specializer *specializer, const struct solution *solution,
                         struct candidate *candidate);

void index_fields(struct specializer *specializer);

/* The copies of the code behind one load: for observed values, and for stored ones. */
#define GUESS_LIMIT 8
#define STORED_GUESS_LIMIT 4

/* The loads of one version that are weighed. */
#define SITE_LIMIT 8

/* A few of them; or with `must_be_whole`, none if there are more, or some of unknown origin. */
value_vector stored_values(struct specializer *specializer, uint32_t field, bool must_be_whole);

/* The constant array of structs that the instruction picks or steps to an entry of; or NO_ID. */
uint32_t indexed_table(const struct ir_module *module, const struct ir_function *function,
                       const struct ir_instruction *pointer);

/* The values that are stored in the field or the global that is loaded. */
site_vector stored_in_place(struct specializer *specializer, const struct ir_function *function,
                            const struct ir_instruction *load);

/* The callbacks that are likely to be in the object which a call passes. */
struct sampled_call guess_from_makers(struct specializer *specializer,
                                      const struct solution *solution,
                                      const struct ir_instruction *call, uint32_t argument);

/* The addresses of globals that are stored anywhere, as those of vtables are; in order. */
const value_vector *stored_addresses(struct specializer *specializer);

void offer_casts(struct specializer *specializer, const struct solution *solution,
                 struct candidate *candidate, const struct estimate *estimate);

/* The vtable pointer of a dynamic_cast's object. */
struct subject cast_subject(const struct ir_instruction *call);

/* What `other_field` is set to wherever `field` is set to this value; otherwise unknown. */
struct value stored_beside(struct specializer *specializer, uint32_t field, struct value value,
                           uint32_t other_field);

/* Whether the instruction's result may be replaced by this constant, behind a test. */
bool may_guess(const struct solver *solver, uint32_t function, uint32_t instruction,
               struct value value);

typedef VECTOR(struct guess) guess_vector;

struct guesser;

/* `is_taken` marks the instructions that are not to be guessed. */
struct guesser *guesser_create(struct specializer *specializer, const struct solution *solution,
                               struct places *places, const bool *is_taken);

/* Whether find_guesses may be asked about the instruction. */
bool has_guesses(const struct guesser *guesser, uint32_t site);

enum guess_source { GUESS_STORED, GUESS_SAMPLED, GUESS_EXPECTED };

/* Each has values from the site on, as far as the end of a trip of the loop `scope`. */
guess_vector find_guesses(struct guesser *guesser, uint32_t site, uint32_t scope,
                          enum guess_source *source);

/* Those of the samples that fit the version and the guess.  With null, they are of its entry. */
struct observed_site fitting_samples(const struct guesser *guesser, const struct guess *guess,
                                     const struct observed_site *site);

/* Null if that would pass a limit. */
struct candidate *find_candidate(struct specializer *specializer, struct context *context);

const struct walker *walker_of(struct specializer *specializer, uint32_t function);

/* The calls whose callees could expect more in the copy for a guess, with what they would go to. */
link_vector expect_in_copy(struct specializer *specializer, const struct guesser *guesser,
                           const struct solution *plain, const struct solution *guessed);

/* The number for what a call's samples and its caller expect of the callee's memory; or 0. */
uint32_t call_expectation(struct specializer *specializer, const struct solution *solution,
                          uint32_t call);

/* One sample of steady values, or the trees that a walker may be given; or null. */
static inline const struct observed_site *expectation_of(const struct specializer *specializer,
                                                         const struct context *context)
{
    return context->expectation ? &specializer->expectations.items[context->expectation - 1] : NULL;
}

/* The clone for a link of a copy, or null.  Such calls are numbered from FIRST_NEW_STATEMENT, in
 * the order of the accepted speculations, their copies and their links. */
static inline struct candidate *copy_destination(const struct specializer *specializer,
                                                 const struct link *link)
{
    struct candidate *callee = link_destination(&specializer->costs, link);
    return callee && callee->context->expectation &&
                   !specializer->functions[link->context->function].is_copied
               ? callee
               : NULL;
}

/* The pieces for a candidate's accepted speculations, in the plan's arena. */
piece_vector copy_for_guesses(struct specializer *specializer, const struct candidate *candidate);

bool may_copy_pieces(const struct candidate *candidate, const struct ir_function *function);

/* Adds to the changes of a candidate that has its obstacle, and to its savings. */
void unfold_interpreter(struct specializer *specializer, const struct solution *solution,
                        struct candidate *candidate, struct estimate *estimate);

/* Likewise, to its loops. */
void peel_iterators(struct specializer *specializer, const struct solution *solution,
                    struct candidate *candidate, const struct estimate *estimate);

/* Adds to the changes of a candidate that has its links. */
void speculate(struct specializer *specializer, const struct solution *solution,
               struct candidate *candidate, const struct estimate *estimate);

/* These two come before any candidate, in this order.  The second is repeated after them, to pass
 * on what their links have shown. */
void find_sensitive_parameters(struct specializer *specializer);
void find_reliance_on_inlining(struct specializer *specializer);
void note_reliance_of_link(struct specializer *specializer, uint32_t caller,
                           const struct link *link);

/* The candidate must have its links. */
void find_sensitive_calls(struct specializer *specializer, const struct solution *solution,
                          struct candidate *candidate);

/* Once all candidates are evaluated. */
void spare_fragile_functions(struct specializer *specializer);

/* After that.  With the options of -O3, GCC would unroll the loops of a fragile function that it
 * has inlined, and so find the constants that we kept from it. */
void find_fragile_inlining(struct specializer *specializer);
bool may_optimize_harder(const struct specializer *specializer, const struct candidate *candidate);

/* Where a check relies on a function being small enough to inline, its versions must stay so. */
void keep_checks_small(struct specializer *specializer);

void find_checks(struct specializer *specializer);

bool is_inlined_once(const struct specializer *specializer, uint32_t id);

/* Its frame is large, and GCC keeps it out of its callers. */
bool has_frame_apart(const struct ir_function *function);

/* It holds an assertion, and has too many calls to be inlined.  As the unit builds, GCC may be
 * finding all of them but one dead. */
bool awaits_dead_calls(const struct specializer *specializer, uint32_t id);

/* Its check may want a clone inlined, where its frame wants the clone apart. */
bool is_frame_in_way_of_check(const struct specializer *specializer, uint32_t function);

/* Completes a plan that has all its versions. */
void keep_inlining(struct specializer *specializer);

#define WAY_LIMIT 8

/* The contexts that a call has on different paths, if there are few.  Returns their count. */
uint32_t split_call(const struct solution *solution, uint32_t instruction,
                    struct context *ways[WAY_LIMIT], double shares[WAY_LIMIT]);

/* The candidate's context without what only gains less than `threshold` depend on. */
struct context *trim_key(const struct costs *costs, const struct solution *solution,
                         const struct estimate *estimate, const struct candidate *candidate,
                         double threshold);

/* Marks the constructors that the chosen versions rely on, and returns their size. */
double copy_constructors(struct specializer *specializer);

/* Returns whether another round would find more. */
bool emit_plan(struct specializer *specializer);

/* The index of the candidate's version in the plan, which is added if it has none. */
uint32_t version_of(struct specializer *specializer, struct candidate *candidate);

const char *function_name(const struct specializer *specializer, uint32_t function);
void describe_value(const struct specializer *specializer, struct value value, int64_t size,
                    FILE *out);
const char *keep_text(const struct specializer *specializer, struct label *text, FILE *out);

/* Returns the remark, for its estimates; null if the function has too many. */
struct remark *add_miss(struct specializer *specializer, uint32_t function, uint32_t statement,
                        uint32_t subject, double calls, const char *what, enum reason reason);
void explain_escapes(struct specializer *specializer, const struct solution *solution, uint32_t id,
                     double calls);

/* The constants of a context, by their names in the source. */
const char *describe_key(const struct specializer *specializer, const struct context *context);

/* Likewise, with what it expects. */
const char *describe_context(const struct specializer *specializer, const struct context *context);
void explain_version(struct specializer *specializer, const struct candidate *candidate);
void explain_times(struct specializer *specializer);
void explain_misses(struct specializer *specializer, const struct candidate *candidate);

/* The programs or trees that training saw at the load of an opcode or a tag; or null. */
static inline const struct observed_site *observed_runs(const struct ir_function *function,
                                                        uint32_t dispatch)
{
    EACH (site, function->observed)
        if (site->kind == SITE_RUN && site->statement == ir_at(function, dispatch)->statement)
            return site;
    return NULL;
}

static inline bool is_indirect(const struct ir_function *caller, const struct link *link)
{
    return link->instruction != NO_ID && !ir_names_callee(caller, ir_at(caller, link->instruction));
}

static inline uint32_t link_statement(const struct ir_function *caller, const struct link *link)
{
    return link->instruction == NO_ID ? NO_ID : ir_at(caller, link->instruction)->statement;
}

#endif
