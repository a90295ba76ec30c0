/* Guesses what loads will give, and offers a copy of the code behind them for each guess.
 *
 * A copy tests the value where the program has computed it, and on a mismatch goes on in the
 * generic code.  So it is right for every input, and the solutions here only weigh it.  The next
 * round finds plain constants in the copies, and specializes their loops and callees. */
#include "specialize/specializer.h"

#include <sys/param.h>

/* The loads of one version that are weighed. */
#define SITE_LIMIT 8

/* The arguments and loads of one function that are looked up in a profile. */
#define WATCHED_LIMIT 256

/* The steps through which two addresses are compared. */
#define ADDRESS_DEPTH_LIMIT 6

/* An instruction that a training run may have seen the value of. */
struct watched {
    uint32_t instruction;
    struct subject subject;
};

struct speculator {
    struct specializer *specializer;
    const struct solution *solution;
    struct candidate *candidate;
    bool *is_taken; /* of each instruction: an earlier offer copies it */
    VECTOR(struct watched) watched;
    struct sampled_call tuples[TUPLE_LIMIT];
    uint32_t tuple_count;
};

/* Whether the two would be equal if memory stayed as it is. */
static bool is_same_expression(const struct ir_function *function, uint32_t a, uint32_t b,
                               uint32_t depth)
{
    const struct ir_instruction *first = ir_at(function, a), *second = ir_at(function, b);
    if (a == b || first->opcode != second->opcode || first->type.kind != second->type.kind ||
        first->type.bits != second->type.bits)
        return a == b;
    if (first->opcode == OP_CONSTANT)
        return value_is_constant(first->constant) && value_equal(first->constant, second->constant);
    bool is_same = depth && (first->opcode == OP_LOAD || first->opcode == OP_OFFSET ||
                             first->opcode == OP_CONVERT);
    for (uint32_t i = 0; is_same && i < first->operand_count; i++)
        is_same = is_same_expression(function, first->operands[i], second->operands[i], depth - 1);
    return is_same;
}

/* Likewise, whether each trip of the loop computes the same. */
static bool is_invariant(const struct solution *solution, uint32_t loop, uint32_t id,
                         uint32_t depth)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    if (instruction->region == NO_ID ||
        !loop_contains(&solution->shape->forest, loop, instruction->region))
        return true;
    bool is_same =
        depth && instruction->opcode != OP_PHI && ir_has(instruction, IS_PURE | IS_LOOKUP);
    for (uint32_t i = 0; is_same && i < instruction->operand_count; i++)
        is_same = is_invariant(solution, loop, instruction->operands[i], depth - 1);
    return is_same;
}

/* An address that equals the guess may yet be the end of the object before it, or the start of the
 * one after.  GCC would mistake the object, so these are guessed only where that cannot matter. */
static bool may_guess(const struct speculator *speculator, uint32_t id, struct value value)
{
    const struct solver *solver = &speculator->specializer->solver;
    uint32_t function = speculator->solution->context->function;
    if (value.kind == VALUE_FUNCTION)
        return !solver->module->functions.items[value.symbol]->is_discardable;
    if (value.kind != VALUE_GLOBAL)
        return value_is_constant(value);
    const struct contents *data = survey_constant_data(solver->module, &solver->survey, value);
    return data && data->count && value.bits >= 0 &&
           value.bits < data->facts[data->count - 1].range.end &&
           !solver->module->globals.items[value.symbol]->is_duplicated &&
           !solver->module->globals.items[value.symbol]->is_discardable &&
           survey_may_substitute(solver->module, &solver->survey, function, id, value) &&
           (value.bits || !(solver->survey.pointer_uses[function][id] & ~POINTER_PASSED));
}

static bool is_open_to_guesses(const struct speculator *speculator, uint32_t id)
{
    const struct solution *solution = speculator->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    return (instruction->opcode == OP_LOAD || instruction->opcode == OP_DISTANCE) &&
           !instruction->is_implicit && instruction->statement != NO_ID &&
           solution->values[id].kind == VALUE_UNKNOWN && !speculator->is_taken[id];
}

/* One guess for each stored value, which also holds wherever the field is read again. */
static guess_vector guess_from_stores(const struct speculator *speculator, uint32_t load)
{
    const struct solution *solution = speculator->solution;
    const struct ir_instruction *first = ir_at(solution->function, load);
    guess_vector guesses = {0};
    /* Stress guesses wrong on purpose. */
    value_vector values =
        stored_values(speculator->specializer, first->opcode == OP_LOAD ? first->field : 0,
                      !is_exhaustive(speculator->specializer->costs.model));
    EACH (stored, values) {
        struct value value = fold_wrap(*stored, first->type);
        if (!may_guess(speculator, load, value))
            continue;
        struct guess guess = {.probability =
                                  speculator->specializer->costs.model->guess_odds / values.count};
        PUSH(solution->arena, guess.values, {load, value});
        for (uint32_t id = load + 1; id < solution->function->instructions.count; id++)
            if (is_open_to_guesses(speculator, id) &&
                is_same_expression(solution->function, load, id, ADDRESS_DEPTH_LIMIT) &&
                may_guess(speculator, id, value))
                PUSH(solution->arena, guess.values, {id, value});
        PUSH(solution->arena, guesses, guess);
    }
    return guesses;
}

static struct value seen_value(const struct speculator *speculator,
                               const struct sampled_call *sample, const struct watched *watched)
{
    return observed_as(observed_value(sample, watched->subject),
                       ir_at(speculator->solution->function, watched->instruction)->type);
}

static bool is_read_here(const void *owner, const struct observation *seen)
{
    const struct speculator *speculator = owner;
    EACH (watched, speculator->watched)
        if (subject_equal(watched->subject, seen->subject) &&
            is_open_to_guesses(speculator, watched->instruction))
            return true;
    return false;
}

/* Adds the samples at a statement that the version's own constants do not rule out. */
static void add_samples(const struct speculator *speculator, const struct ir_function *function,
                        uint32_t statement, struct observed_site *all)
{
    EACH (site, function->observed)
        for (uint32_t i = 0; site->statement == statement && i < site->samples.count; i++) {
            bool fits = true;
            EACH (watched, speculator->watched) {
                struct value known = speculator->solution->values[watched->instruction];
                struct value seen = value_is_constant(known)
                                        ? seen_value(speculator, &site->samples.items[i], watched)
                                        : known;
                fits &= !value_is_constant(seen) || value_equal(seen, known);
            }
            if (fits)
                PUSH(speculator->solution->arena, all->samples, site->samples.items[i]);
        }
}

static void find_observed_tuples(struct speculator *speculator)
{
    const struct solution *solution = speculator->solution;
    const struct ir_function *function = solution->function;
    struct subject subject;
    for (uint32_t id = 0;
         id < function->instructions.count && speculator->watched.count < WATCHED_LIMIT; id++)
        if (solution->values[id].kind != VALUE_PENDING && find_subject(function, id, &subject))
            PUSH(solution->arena, speculator->watched, {id, subject});
    struct observed_site all = {0};
    add_samples(speculator, function, NO_ID, &all);
    bool is_seen_on_entry = all.samples.count;
    EACH (site, solution->solver->survey.callers[solution->context->function]) {
        const struct ir_function *caller =
            solution->solver->module->functions.items[site->function];
        if (!is_seen_on_entry)
            add_samples(speculator, caller, ir_at(caller, site->instruction)->statement, &all);
    }
    speculator->tuple_count =
        find_tuples(solution->arena, &all, is_read_here, speculator, speculator->tuples);
    for (uint32_t i = 0; i < speculator->tuple_count; i++)
        speculator->tuples[i] = without_sizes(solution->arena, &speculator->tuples[i]);
}

/* Two tuples that begin alike share a copy, which keeps what they agree on. */
static void add_guess(struct arena *arena, guess_vector *guesses, struct guess added)
{
    EACH (guess, *guesses) {
        if (!value_equal(guess->values.items[0].value, added.values.items[0].value))
            continue;
        uint32_t kept = 0;
        EACH (known, guess->values)
            if (value_equal(known->value, guessed_value(&added, known->position)))
                guess->values.items[kept++] = *known;
        guess->values.count = kept;
        guess->probability += added.probability;
        return;
    }
    PUSH(arena, *guesses, added);
}

/* One guess for each observed tuple, with all of its values from this load on. */
static guess_vector guess_from_profile(const struct speculator *speculator, uint32_t load)
{
    struct arena *arena = speculator->solution->arena;
    guess_vector guesses = {0};
    for (uint32_t i = 0; i < speculator->tuple_count; i++) {
        struct guess guess = {.probability = speculator->tuples[i].weight};
        EACH (watched, speculator->watched) {
            uint32_t id = watched->instruction;
            if (id != load && !guess.values.count)
                continue;
            struct value value = seen_value(speculator, &speculator->tuples[i], watched);
            if (is_open_to_guesses(speculator, id) && may_guess(speculator, id, value))
                PUSH(arena, guess.values, {id, value});
        }
        if (guess.values.count)
            add_guess(arena, &guesses, guess);
    }
    return guesses;
}

/* A loop is copied whole if each trip loads the same, and it can then be counted or GCC can move
 * the test out of it. */
static bool may_copy_loop(const struct speculator *speculator, const struct solution *guessed,
                          uint32_t site)
{
    const struct ir_function *function = guessed->function;
    const struct loop_forest *forest = &guessed->shape->forest;
    uint32_t home = ir_at(function, site)->region, loop = forest->innermost[home];
    if (loop == NO_ID || !is_invariant(guessed, loop, site, ADDRESS_DEPTH_LIMIT))
        return false;
    EACH (edge, function->regions.items[forest->loops.items[loop].header].incoming) {
        uint32_t from = function->edges.items[*edge].from;
        if (loop_contains(forest, loop, from) && !cfg_dominates(&guessed->shape->cfg, home, from))
            return false;
    }
    EACH (region, forest->loops.items[loop].regions)
        EACH (id, function->regions.items[*region].instructions)
            if (speculator->is_taken[*id] ||
                (guessed->calls[*id] && guessed->calls[*id]->callee == NO_ID &&
                 !guessed->unrollings[loop].trips))
                return false;
    return forest->loops.items[loop].regions.count;
}

/* The plan names instructions by their statements. */
static void add_to_plan(struct arena *arena, const struct ir_function *function,
                        const struct guess *guess, const struct guess_estimate *found,
                        guess_vector *speculation)
{
    struct guess named = {.probability = guess->probability};
    EACH (known, guess->values)
        if (known == guess->values.items || found->is_copied[known->position])
            PUSH(arena, named.values, {ir_at(function, known->position)->statement, known->value});
    EACH (id, found->ends)
        PUSH(arena, named.ends, ir_at(function, *id)->statement);
    PUSH(arena, *speculation, named);
}

/* Returns whether any is worth it. */
static bool offer_guesses(struct speculator *speculator, uint32_t site, const guess_vector *guesses,
                          double frequency)
{
    struct specializer *specializer = speculator->specializer;
    const struct ir_function *function = speculator->solution->function;
    struct change change = {.statement = ir_at(function, site)->statement};
    id_vector copied = {0};
    double missed = 1;
    EACH (guess, *guesses) {
        if (change.guesses.count == GUESS_LIMIT || specializer->guess_steps <= 0)
            break;
        struct context context = *speculator->solution->context;
        context.guess = guess;
        struct candidate guessed = {&context, .edits = &(struct edits){.version = NO_ID}};
        struct arena *scratch = arena_create();
        struct estimate estimate;
        int64_t steps = specializer->solver.steps_left, allowed = specializer->guess_steps;
        const struct solution *solution =
            solve_candidate(specializer, &guessed, scratch, &estimate);
        specializer->guess_steps =
            MIN(specializer->guess_steps, allowed - (steps - specializer->solver.steps_left));
        specializer->solver.steps_left = steps;
        struct guess_estimate found =
            weigh_guess(&specializer->costs, speculator->solution, speculator->candidate, solution,
                        &guessed, &estimate, may_copy_loop(speculator, solution, site));
        /* Its test is a branch too, so a guess must do more than decide one. */
        double least = found.reveals_more ? 0 : frequency * specializer->costs.model->call_time / 3;
        if (found.ends.count && !guessed.obstacle && !guessed.needs_own_key &&
            (found.saving > least || is_exhaustive(specializer->costs.model))) {
            add_to_plan(specializer->arena, function, guess, &found, &change.guesses);
            change.saving += guess->probability * found.saving;
            change.size += found.size;
            change.reveals_more |= found.reveals_more;
            missed -= guess->probability;
            for (uint32_t id = 0; id < function->instructions.count; id++)
                if (found.is_copied[id])
                    PUSH(speculator->solution->arena, copied, id);
        }
        arena_destroy(scratch);
    }
    change.saving -= missed * frequency * change.guesses.count * TEST_TIME;
    if (!change.guesses.count || (change.saving <= 0 && !is_exhaustive(specializer->costs.model)))
        return false;
    PUSH(specializer->arena, speculator->candidate->changes, change);
    EACH (id, copied)
        speculator->is_taken[*id] = true;
    return true;
}

static bool is_unrolled(const struct solution *solution, const struct estimate *estimate,
                        uint32_t region)
{
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t loop = forest->innermost[region];
    while (loop != NO_ID && !estimate->loop_saving[loop])
        loop = forest->loops.items[loop].parent;
    return loop != NO_ID;
}

void speculate(struct specializer *specializer, const struct solution *solution,
               struct candidate *candidate, const struct estimate *estimate)
{
    const struct ir_function *function = solution->function;
    /* A later round would test again what the first has ruled out. */
    if (function->is_irregular || function->is_trapping || function->is_unique ||
        function->is_for_size || !function->calls || candidate->obstacle ||
        specializer->session->rounds)
        return;
    struct speculator speculator = {
        specializer, solution, candidate,
        .is_taken = NEW_ARRAY(solution->arena, bool, function->instructions.count)};
    if (specializer->costs.has_profile)
        find_observed_tuples(&speculator);
    uint32_t sites = 0;
    EACH (region, solution->shape->cfg.order) {
        if (!estimate->frequency[*region] || is_unrolled(solution, estimate, *region))
            continue;
        EACH (id, function->regions.items[*region].instructions) {
            if (sites == SITE_LIMIT || !is_open_to_guesses(&speculator, *id))
                continue;
            guess_vector guesses = guess_from_profile(&speculator, *id);
            bool is_steady = guesses.count;
            if (!is_steady)
                guesses = guess_from_stores(&speculator, *id);
            sites += guesses.count > 0;
            if (!offer_guesses(&speculator, *id, &guesses, estimate->frequency[*region]) &&
                is_steady)
                PUSH(specializer->arena, candidate->edits->idle_loads,
                     ir_at(function, *id)->statement);
        }
    }
}
