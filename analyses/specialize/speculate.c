/* Offers a copy of the code behind a load, for each guess at its value.
 *
 * A copy tests the value where the program has computed it, and on a mismatch goes on in the
 * generic code.  So it is right for every input, and the solutions here only weigh it.  The next
 * round finds plain constants in the copies, and specializes their loops and callees. */
#include "specialize/specializer.h"

#include <sys/param.h>

struct speculator {
    struct specializer *specializer;
    const struct solution *solution;
    struct candidate *candidate;
    const struct estimate *estimate;
    bool *is_taken; /* of each instruction: an earlier offer tests it */
    double time;    /* of one run; the guesses may tell how short its loops are */
};

/* The innermost loop whose trips must each guess anew, or NO_ID.  Those within it load the same in
 * each trip.  A copy is entered during a first trip, so only a long loop can hold others. */
static uint32_t widest_scope(const struct speculator *speculator, uint32_t site)
{
    const struct solution *solution = speculator->solution;
    const struct costs *costs = &speculator->specializer->costs;
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t own = forest->innermost[ir_at(solution->function, site)->region], scope = own;
    for (uint32_t loop = own; loop != NO_ID && is_invariant(solution->function, forest, loop, site);
         loop = forest->loops.items[loop].parent)
        if (loop == own || ((costs->has_profile || is_exhaustive(costs->model)) &&
                            is_long_loop(costs, solution, speculator->estimate->frequency, loop)))
            scope = forest->loops.items[loop].parent;
    return scope;
}

/* Without a profile, a loop is copied whole only if it can then be counted, or GCC can move the
 * test out of it. */
static bool suits_whole_copy(const struct solution *guessed, uint32_t site)
{
    const struct ir_function *function = guessed->function;
    const struct loop_forest *forest = &guessed->shape->forest;
    uint32_t home = ir_at(function, site)->region, loop = forest->innermost[home];
    EACH (edge, function->regions.items[forest->loops.items[loop].header].incoming) {
        uint32_t from = function->edges.items[*edge].from;
        if (loop_contains(forest, loop, from) && !cfg_dominates(&guessed->shape->cfg, home, from))
            return false;
    }
    EACH (region, forest->loops.items[loop].regions)
        EACH (id, function->regions.items[*region].instructions)
            if (guessed->calls[*id] && guessed->calls[*id]->callee == NO_ID &&
                !guessed->unrollings[loop].trips)
                return false;
    return forest->loops.items[loop].regions.count;
}

/* Solves the version under a guess.  The guess has no values if it is of no use. */
static struct guess_gains try_guess(struct speculator *speculator, const struct guess *guess,
                                    struct arena *scratch)
{
    struct specializer *specializer = speculator->specializer;
    struct context context = *speculator->solution->context;
    context.guess = guess;
    struct candidate guessed = {&context, .edits = &(struct edits){.version = NO_ID}};
    struct estimate estimate;
    int64_t steps = specializer->solver.steps_left, allowed = specializer->guess_steps;
    const struct solution *solution = solve_candidate(specializer, &guessed, scratch, &estimate);
    specializer->guess_steps =
        MIN(specializer->guess_steps, allowed - (steps - specializer->solver.steps_left));
    specializer->solver.steps_left = steps;
    struct guess_gains found = {&specializer->costs,
                                speculator->solution,
                                solution,
                                speculator->estimate->frequency,
                                estimate.frequency,
                                .loop_saving = estimate.loop_saving};
    if (!guessed.obstacle && !guessed.needs_own_key)
        find_guess_gains(&found, speculator->candidate, &guessed);
    return found;
}

/* Guesses may have differed only in values that gain nothing. */
static bool join_equal_copy(struct speculation *speculation, const struct guess_copy *added,
                            uint32_t region_count)
{
    EACH (copy, speculation->copies) {
        bool is_equal = copy->guess.values.count == added->guess.values.count;
        EACH (known, added->guess.values)
            is_equal &= value_equal(guessed_value(&copy->guess, known->position), known->value);
        if (!is_equal)
            continue;
        copy->guess.probability += added->guess.probability;
        for (uint32_t region = 0; region < region_count; region++)
            copy->shares[region] += added->shares[region];
        return true;
    }
    return false;
}

static void add_copy(const struct speculator *speculator, struct change *change,
                     struct speculation *speculation, struct guess_estimate weighed)
{
    struct arena *arena = speculator->specializer->arena;
    uint32_t count = speculator->solution->function->regions.count;
    change->saving += weighed.copy.guess.probability * weighed.saving;
    if (join_equal_copy(speculation, &weighed.copy, count))
        return;
    change->size += weighed.size;
    MOVE_VECTOR(arena, weighed.copy.guess.values);
    MOVE_VECTOR(arena, weighed.copy.callbacks);
    PUSH(arena, speculation->copies,
         {weighed.copy.guess, arena_copy(arena, weighed.copy.lengths, count * sizeof(uint32_t)),
          weighed.copy.callbacks, arena_copy(arena, weighed.copy.shares, count * sizeof(float))});
    EACH (loop, weighed.long_loops)
        id_set_add(arena, &speculation->long_loops, *loop);
}

/* Returns the saving that it offers, if it does; otherwise less than 0. */
static double offer_guesses(struct speculator *speculator, uint32_t site, uint32_t scope,
                            const guess_vector *guesses)
{
    struct specializer *specializer = speculator->specializer;
    const struct cost_model *model = specializer->costs.model;
    const struct ir_instruction *load = ir_at(speculator->solution->function, site);
    uint32_t own = speculator->solution->shape->forest.innermost[load->region];
    double frequency = speculator->estimate->frequency[load->region], missed = 1, likeliest = 0;
    bool decides = false;
    struct speculation speculation = {.site = site, .scope = scope};
    struct change change = {.statement = load->statement};
    for (uint32_t i = 0; i < guesses->count && specializer->guess_steps > 0; i++) {
        struct arena *scratch = arena_create();
        struct guess_gains found = try_guess(speculator, &guesses->items[i], scratch);
        if (found.guess.values.count && !speculation.copies.count)
            speculation.scope = scope == own || specializer->costs.has_profile ||
                                        is_exhaustive(model) ||
                                        suits_whole_copy(found.guessed, site)
                                    ? scope
                                    : own;
        struct guess_estimate weighed = found.guess.values.count
                                            ? weigh_guess(&found, speculation.scope)
                                            : (struct guess_estimate){0};
        /* Its test is a branch too, so a guess must do more than decide one. */
        double least = found.reveals_more ? 0 : frequency * model->call_time / 3;
        if (weighed.size && (weighed.saving > least || is_exhaustive(model)) &&
            (specializer->costs.has_profile || speculation.copies.count < STORED_GUESS_LIMIT)) {
            add_copy(speculator, &change, &speculation, weighed);
            change.reveals_more |= found.reveals_more;
            speculator->time = MIN(speculator->time, found.time);
            missed -= found.guess.probability;
            likeliest = MAX(likeliest, found.guess.probability);
            decides |= found.decides;
        }
        arena_destroy(scratch);
    }
    change.saving -= missed * frequency * speculation.copies.count * TEST_TIME;
    /* Where the code had no branch on the value, the tests bring mispredictions. */
    if (!decides && speculation.scope == own)
        change.saving -= (1 - MAX(likeliest, missed)) * frequency * model->call_time;
    if (!speculation.copies.count || (change.saving <= 0 && !is_exhaustive(model)))
        return -1;
    change.speculation = arena_copy(specializer->arena, &speculation, sizeof speculation);
    PUSH(specializer->arena, speculator->candidate->changes, change);
    EACH (copy, speculation.copies)
        EACH (known, copy->guess.values)
            speculator->is_taken[known->position] = true;
    return MAX(change.saving, 0);
}

bool may_copy_pieces(const struct candidate *candidate, const struct ir_function *function)
{
    return !function->is_irregular && !function->is_trapping && !function->is_unique &&
           !function->is_for_size && function->calls && !candidate->obstacle &&
 !candidate->edits->needs_program;
}

/* A version has either speculations or an unfolded interpreter.  Returns whether the former stay. */
static bool keep_better(struct candidate *candidate)
{
    double lead = 0;
    EACH (change, candidate->changes)
        lead += change->speculation ? MAX(change->saving, 0) : change->pieces.count ? -MAX(change->saving, 1e-9) : 0;
    uint32_t kept = 0;
    EACH (change, candidate->changes)
        if (lead >= 0 ? !change->pieces.count : !change->speculation)
            candidate->changes.items[kept++] = *change;
    candidate->changes.count = kept;
    return lead >= 0;
}

void speculate(struct specializer *specializer, const struct solution *solution,
               struct candidate *candidate, const struct estimate *estimate)
{
    const struct ir_function *function = solution->function;
    /* A later round would test again what the first has ruled out. */
    if (!may_copy_pieces(candidate, function) || specializer->session->rounds)
        return;
    struct speculator speculator = {specializer,
                                    solution,
                                    candidate,
                                    estimate,
                                    NEW_ARRAY(solution->arena, bool, function->instructions.count),
                                    candidate->time};
    struct guesser *guesser = guesser_create(specializer, solution, speculator.is_taken);
    uint32_t tried = 0, offered = 0;
    double expected = -1; /* what guesses of the expectation save, if there are any */
    for (uint32_t id = 0; id < function->instructions.count && offered < SITE_LIMIT &&
                          tried < SITE_LIMIT * (function->calls > 0 ? 4 : 1);
         id++) {
        uint32_t region = ir_at(function, id)->region;
        if (!is_testable(function, id) || !estimate->frequency[region] ||
            is_unrolled(solution, estimate->loop_saving, region))
            continue;
        enum guess_source source;
        uint32_t scope = widest_scope(&speculator, id);
        guess_vector guesses = find_guesses(guesser, id, scope, &source);
        tried += guesses.count > 0;
        double saving = offer_guesses(&speculator, id, scope, &guesses);
        offered += saving >= 0;
        if (saving < 0 && source != GUESS_STORED)
            PUSH(specializer->arena, candidate->edits->idle_loads, ir_at(function, id)->statement);
        if (saving >= 0 && source == GUESS_EXPECTED)
            expected = MAX(expected, 0) + saving;
    }
    if (keep_better(candidate) && expected >= 0) {
        candidate->own_saving += expected;
        candidate->time = speculator.time;
        candidate->edits->uses_expectation = true;
    }
}
