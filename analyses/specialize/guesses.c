/* Finds the values that a load may give, each with what later loads then give.  They come from what
 * the version's callers expect, from a training run, or else from the program's own stores. */
#include "specialize/specializer.h"

/* The instructions of one function that are looked up in a profile. */
#define WATCHED_LIMIT 256

/* Of the samples: what a value must have, and what all values of a later load must have. */
#define LEAST_SHARE 0.03
#define STEADY_SHARE 0.9

/* An instruction that a training run saw the value of. */
struct watched {
    uint32_t instruction;
    struct subject subject;
    const struct observed_site *site; /* that tells how often it had each; may be null */
};

struct guesser {
    struct specializer *specializer;
    const struct solution *solution;
    struct places *places;
    const bool *is_taken;
    struct observed_site entry;
    const struct observed_site *trees;   /* that the version expects, or null */
    const struct sampled_call *expected; /* likewise, if it expects steady values */
    VECTOR(struct watched) watched;      /* in order */
};

struct tally {
    struct value value;
    double share;
};

typedef VECTOR(struct tally) tally_vector;

/* Whether the program reads what the pointer points to, before it can do anything else with it. */
static bool is_read_at_once(const struct ir_function *function, uint32_t pointer)
{
    uint32_t region = ir_at(function, pointer)->region;
    if (!region && function->regions.items[0].outgoing.count == 1)
        region = function->edges.items[function->regions.items[0].outgoing.items[0]].to;
    EACH (id, function->regions.items[region].instructions) {
        const struct ir_instruction *user = ir_at(function, *id);
        if (*id <= pointer || ir_has(user, IS_PURE))
            continue;
        if (user->opcode != OP_LOAD)
            return false;
        int64_t offset;
        if (address_base(function, user->operands[0], &offset) == pointer)
            return true;
    }
    return false;
}

/* An address that equals the guess may yet be the end of the object before it, or the start of the
 * one after.  GCC would mistake the object, so these are guessed only where that cannot matter. */
bool may_guess(const struct solver *solver, uint32_t function, uint32_t instruction,
               struct value value)
{
    if (value.kind == VALUE_FUNCTION)
        return !solver->module->functions.items[value.symbol]->is_discardable;
    if (value.kind != VALUE_GLOBAL)
        return value_is_constant(value);
    const struct contents *data = survey_constant_data(solver->module, &solver->survey, value);
    return data && data->count && value.bits >= 0 &&
           value.bits < data->facts[data->count - 1].range.end &&
           !solver->module->globals.items[value.symbol]->is_duplicated &&
           !solver->module->globals.items[value.symbol]->is_discardable &&
           survey_may_substitute(solver->module, &solver->survey, function, instruction, value) &&
           (value.bits || !(solver->survey.pointer_uses[function][instruction] & ~POINTER_PASSED) ||
            is_read_at_once(solver->module->functions.items[function], instruction));
}

static bool is_open(const struct guesser *guesser, uint32_t id)
{
    return !guesser->is_taken[id] && guesser->solution->values[id].kind != VALUE_PENDING &&
           !value_is_known(guesser->solution->values[id]) &&
           is_testable(guesser->solution->function, id);
}

/* Returns whether it could be added. */
static bool add_value(const struct guesser *guesser, struct guess *guess, uint32_t id,
                      struct value value)
{
    const struct solution *solution = guesser->solution;
    if (!is_open(guesser, id) || value_is_constant(guessed_value(guess, id)) ||
        !may_guess(solution->solver, solution->context->function, id, value))
        return false;
    PUSH(solution->arena, guess->values, {id, value});
    return true;
}

/* Whether the site's copy could hold a later instruction. */
static bool follows(const struct guesser *guesser, uint32_t site, uint32_t scope, uint32_t id)
{
    const struct shape *shape = guesser->solution->shape;
    const struct ir_function *function = guesser->solution->function;
    uint32_t home = ir_at(function, site)->region, region = ir_at(function, id)->region;
    if (id <= site || !is_open(guesser, id) ||
        (scope != NO_ID && !loop_contains(&shape->forest, scope, region)))
        return false;
    uint32_t whole = outermost_within(&shape->forest, scope, home);
    return cfg_dominates(&shape->cfg, home, region) ||
           (whole != NO_ID && loop_contains(&shape->forest, whole, region));
}

/* Stress guesses wrong on purpose. */
static value_vector values_stored_for(const struct guesser *guesser,
                                      const struct ir_instruction *load)
{
    return stored_values(guesser->specializer, load->opcode == OP_LOAD ? load->field : 0,
                         !is_exhaustive(guesser->specializer->costs.model));
}

bool has_guesses(const struct guesser *guesser, uint32_t site)
{
    if (!is_open(guesser, site))
        return false;
    EACH (watched, guesser->watched)
        if (watched->instruction == site)
            return true;
    return values_stored_for(guesser, ir_at(guesser->solution->function, site)).count;
}

/* One guess for each stored value.  It also holds wherever the field is read again, and brings the
 * values that are stored beside it. */
static guess_vector guess_from_stores(const struct guesser *guesser, uint32_t site, uint32_t scope)
{
    const struct ir_function *function = guesser->solution->function;
    const struct ir_instruction *first = ir_at(function, site);
    const struct cost_model *model = guesser->specializer->costs.model;
    guess_vector guesses = {0};
    value_vector values = values_stored_for(guesser, first);
    EACH (stored, values) {
        struct guess guess = {.probability = model->guess_odds / values.count};
        if (!add_value(guesser, &guess, site, fold_wrap(*stored, first->type)))
            continue;
        for (uint32_t id = site + 1; id < function->instructions.count; id++) {
            const struct ir_instruction *load = ir_at(function, id);
            int64_t offset;
            if (load->opcode == OP_LOAD && load->field && follows(guesser, site, scope, id) &&
                is_same_expression(function, address_base(function, first->operands[0], &offset),
                                   address_base(function, load->operands[0], &offset)))
                add_value(guesser, &guess, id,
                          fold_wrap(stored_beside(guesser->specializer, first->field, *stored,
                                                  load->field),
                                    load->type));
        }
        PUSH(guesser->solution->arena, guesses, guess);
    }
    return guesses;
}

static bool is_mentioned(const struct sampled_call *samples, uint32_t count, struct subject subject)
{
    for (uint32_t i = 0; i < count; i++)
        if (value_is_constant(observed_value(&samples[i], subject)))
            return true;
    return false;
}

static void add_entry_samples(struct guesser *guesser, const struct ir_function *function,
                              uint32_t statement)
{
    EACH (site, function->observed)
        if (site->kind == SITE_CALL && site->statement == statement)
            PUSH_ALL(guesser->solution->arena, guesser->entry.samples, site->samples);
}

static void watch(struct guesser *guesser, struct watched watched)
{
    if (guesser->watched.count < WATCHED_LIMIT)
        PUSH(guesser->solution->arena, guesser->watched, watched);
}

static void find_watched(struct guesser *guesser)
{
    const struct solution *solution = guesser->solution;
    const struct ir_function *function = solution->function;
    const struct sampled_call *expected = guesser->expected;
    const struct walker *walker =
        guesser->trees ? walker_of(guesser->specializer, solution->context->function) : NULL;
    VECTOR(struct watched) results = {0};
    for (uint32_t id = 0; id < function->instructions.count; id++)
        EACH (site, function->observed)
            if (site->kind == SITE_RESULT && site->statement == ir_at(function, id)->statement &&
                is_testable(function, id))
                PUSH(solution->arena, results, {id, result_subject(function, id), site});
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        struct subject subject;
        if (solution->values[id].kind == VALUE_PENDING)
            continue;
        for (uint32_t i = 0; walker && i < walker->fetches.count; i++)
            if (walker->fetches.items[i] == id)
                watch(guesser,
                      (struct watched){id,
                                       {SUBJECT_CODE, 0, i, .size = ir_at(function, id)->size},
                                       guesser->trees});
        /* What was seen at the load itself comes before what was seen at calls. */
        EACH (result, results)
            if (is_same_expression(function, result->instruction, id))
                watch(guesser, (struct watched){id, result->subject, result->site});
        if (!find_subject(function, id, &subject) || !sees_entry(guesser->places, id))
            continue;
        if (is_mentioned(guesser->entry.samples.items, guesser->entry.samples.count, subject))
            watch(guesser, (struct watched){id, subject, &guesser->entry});
        else if (subject.kind == SUBJECT_ARGUMENT ||
                 is_mentioned(expected, expected != NULL, subject))
            watch(guesser, (struct watched){id, subject, NULL});
    }
}

struct guesser *guesser_create(struct specializer *specializer, const struct solution *solution,
                               struct places *places, const bool *is_taken)
{
    struct guesser *guesser = NEW(solution->arena, struct guesser);
    *guesser = (struct guesser){specializer, solution, places, .is_taken = is_taken};
    const struct observed_site *expected = expectation_of(specializer, solution->context);
    if (expected && expected->kind == SITE_RUN)
        guesser->trees = expected;
    else if (expected)
        guesser->expected = expected->samples.items;
    add_entry_samples(guesser, solution->function, NO_ID);
    bool is_seen_on_entry = guesser->entry.samples.count;
    EACH (site, solution->solver->survey.callers[solution->context->function]) {
        const struct ir_function *caller = specializer->module->functions.items[site->function];
        if (!is_seen_on_entry)
            add_entry_samples(guesser, caller, ir_at(caller, site->instruction)->statement);
    }
    if (guesser->entry.samples.count || solution->function->observed.count ||
        solution->context->expectation)
        find_watched(guesser);
    return guesser;
}

/* Only the bits that matter, so that samples which differ in others count as one. */
static struct value seen_value(const struct guesser *guesser, const struct sampled_call *sample,
                               const struct watched *watched)
{
    const struct solution *solution = guesser->solution;
    struct value seen = sample ? observed_value(sample, watched->subject) : value_unknown();
    if (seen.kind == VALUE_INTEGER)
        seen.bits &=
            (int64_t)used_bits(solution->function, solution->shape->users, watched->instruction);
    return observed_as(seen, ir_at(solution->function, watched->instruction)->type);
}

static struct value expected_value(const struct guesser *guesser, uint32_t id)
{
    struct value expected = value_unknown();
    EACH (watched, guesser->watched)
        if (watched->instruction == id && !value_is_constant(expected))
            expected = seen_value(guesser, guesser->expected, watched);
    return expected;
}

/* Whether the sample has another value for the instruction than the one it is known to have. */
static bool contradicts(const struct guesser *guesser, const struct sampled_call *sample,
                        const struct watched *watched, struct value known)
{
    const struct solution *solution = guesser->solution;
    struct value seen = seen_value(guesser, sample, watched);
    return value_is_constant(seen) &&
           (seen.kind != known.kind || seen.symbol != known.symbol ||
            ((uint64_t)(seen.bits ^ known.bits) &
             used_bits(solution->function, solution->shape->users, watched->instruction)));
}

struct observed_site fitting_samples(const struct guesser *guesser, const struct guess *guess,
                                     const struct observed_site *site)
{
    const struct solution *solution = guesser->solution;
    struct observed_site fitting = site ? *site : guesser->entry;
    MOVE_VECTOR(solution->arena, fitting.samples);
    EACH (watched, guesser->watched) {
        uint32_t id = watched->instruction, kept = 0;
        struct value known = value_is_constant(solution->values[id]) ? solution->values[id]
                             : value_is_constant(guessed_value(guess, id))
                                 ? guessed_value(guess, id)
                                 : expected_value(guesser, id);
        if (!value_is_constant(known))
            continue;
        EACH (sample, fitting.samples)
            if (!contradicts(guesser, sample, watched, known))
                fitting.samples.items[kept++] = *sample;
        fitting.samples.count = kept;
    }
    return fitting;
}

/* A size of the training input would not come again, but a divisor is seldom one. */
static bool is_lasting(const struct solution *solution, uint32_t id, struct value value)
{
    bool is_divisor = false;
    EACH (each, solution->shape->users[id]) {
        const struct ir_instruction *user = ir_at(solution->function, *each);
        is_divisor |= user->opcode == OP_CONVERT
                          ? is_lasting(solution, *each, value)
                          : (user->opcode == OP_DIVIDE || user->opcode == OP_REMAINDER) &&
                                user->operands[1] == id;
    }
    return is_divisor || !may_be_size(value) ||
           used_bits(solution->function, solution->shape->users, id) != UINT64_MAX;
}

/* The common values of the instruction, where the guess holds; the commonest first. */
static tally_vector count_values(const struct guesser *guesser, const struct guess *guess,
                                 const struct watched *watched)
{
    struct arena *arena = guesser->solution->arena;
    tally_vector tallies = {0};
    struct value expected = expected_value(guesser, watched->instruction);
    if (value_is_constant(expected))
        PUSH(arena, tallies, {expected, 1});
    struct observed_site site = {0};
    if (!tallies.count && watched->site)
        site = fitting_samples(guesser, guess, watched->site);
    double total = tallies.count;
    EACH (sample, site.samples) {
        struct value seen = seen_value(guesser, sample, watched);
        total += sample->weight;
        if (!value_is_constant(seen))
            continue;
        uint32_t at = 0;
        while (at < tallies.count && !value_equal(tallies.items[at].value, seen))
            at++;
        if (at == tallies.count)
            PUSH(arena, tallies, {seen, 0});
        struct tally grown = {seen, tallies.items[at].share + sample->weight};
        for (; at && tallies.items[at - 1].share < grown.share; at--)
            tallies.items[at] = tallies.items[at - 1];
        tallies.items[at] = grown;
    }
    uint32_t kept = 0;
    EACH (tally, tallies)
        if (tally->share >= LEAST_SHARE * total && kept < GUESS_LIMIT &&
            is_lasting(guesser->solution, watched->instruction, tally->value))
            tallies.items[kept++] = (struct tally){tally->value, tally->share / total};
    tallies.count = kept;
    return tallies;
}

/* Gives one of the guesses the value that a later instruction then has.  If it has a few, and keeps
 * the one it has, the guess splits. */
static void extend_guess(const struct guesser *guesser, guess_vector *guesses, uint32_t index,
                         uint32_t scope, const struct watched *watched)
{
    const struct solution *solution = guesser->solution;
    const struct loop_forest *forest = &solution->shape->forest;
    struct guess base = guesses->items[index];
    uint32_t id = watched->instruction;
    tally_vector tallies = count_values(guesser, &base, watched);
    uint32_t whole = outermost_within(forest, scope, ir_at(solution->function, id)->region);
    bool may_split = whole == NO_ID || is_steady_in(guesser->places, whole, id);
    uint32_t count = 0;
    double covered = 0;
    while (covered < STEADY_SHARE && count < tallies.count && (may_split || !count))
        covered += tallies.items[count++].share;
    if (covered < STEADY_SHARE || guesses->count + count - 1 > GUESS_LIMIT)
        return;
    for (uint32_t i = 0; i < count; i++) {
        struct guess guess = base;
        guess.probability *= tallies.items[i].share / covered;
        MOVE_VECTOR(solution->arena, guess.values);
        if (!add_value(guesser, &guess, id, tallies.items[i].value))
            return;
        if (i)
            PUSH(solution->arena, *guesses, guess);
        else
            guesses->items[index] = guess;
    }
}

guess_vector find_guesses(struct guesser *guesser, uint32_t site, uint32_t scope,
                          enum guess_source *source)
{
    guess_vector guesses = {0};
    *source = GUESS_STORED;
    uint32_t done = NO_ID;
    EACH (watched, guesser->watched) {
        uint32_t id = watched->instruction;
        if (id == done || !(id == site || (guesses.count && follows(guesser, site, scope, id))))
            continue;
        done = id;
        for (uint32_t i = 0, count = guesses.count; i < count; i++)
            extend_guess(guesser, &guesses, i, scope, watched);
        tally_vector tallies =
            id == site ? count_values(guesser, NULL, watched) : (tally_vector){0};
        EACH (tally, tallies) {
            struct guess guess = {.probability = tally->share};
            if (add_value(guesser, &guess, site, tally->value))
                PUSH(guesser->solution->arena, guesses, guess);
        }
        if (id == site && guesses.count)
            *source = value_is_constant(expected_value(guesser, id)) ||
                              (watched->site && watched->site == guesser->trees)
                          ? GUESS_EXPECTED
                          : GUESS_SAMPLED;
    }
    return guesses.count ? guesses : guess_from_stores(guesser, site, scope);
}
