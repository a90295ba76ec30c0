/* Offers a copy of the code behind a load, for each guess at its value.
 *
 * A copy tests the value where the program has computed it, and on a mismatch goes on in the
 * generic code.  So it is right for every input, and the solutions here only weigh it.  The next
 * round finds plain constants in the copies, and specializes their loops and callees. */
#include "ir/variadic.h"
#include "specialize/specializer.h"

#include <sys/param.h>

struct speculator {
    struct specializer *specializer;
    const struct solution *solution;
    struct candidate *candidate;
    const struct estimate *estimate;
    bool *is_taken; /* of each instruction: an earlier offer tests it */
    struct places *places;
    struct guesser *guesser;
    double time; /* of one run; the guesses may tell how short its loops are */
};

/* The innermost loop whose trips must each guess anew, or NO_ID.  Those within it load the same in
 * each trip.  A copy is entered during a first trip, so only a long loop can hold others. */
static uint32_t widest_scope(const struct speculator *speculator, uint32_t site)
{
    const struct solution *solution = speculator->solution;
    const struct costs *costs = &speculator->specializer->costs;
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t own = forest->innermost[ir_at(solution->function, site)->region], scope = own;
    for (uint32_t loop = own; loop != NO_ID && is_steady_in(speculator->places, loop, site);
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
    const struct solution *solution = solve_guess(specializer, &guessed, scratch, &estimate);
    int64_t steps = specializer->solver.steps_left;
    bool is_allowed = !guessed.obstacle && !guessed.needs_own_key;
    /* At one of the solver's limits, a guess may know less than the version itself. */
    for (uint32_t id = 0; id < solution->function->instructions.count; id++)
        is_allowed &= !solution->calls[id] || speculator->solution->calls[id];
    link_vector links = is_allowed ? expect_in_copy(specializer, speculator->guesser,
                                                    speculator->solution, solution)
                                   : (link_vector){0};
    spend_guess_steps(specializer, context.function, steps - specializer->solver.steps_left);
    specializer->solver.steps_left = steps;
    struct guess_gains found = {&specializer->costs,
                                speculator->solution,
                                solution,
                                speculator->estimate->frequency,
                                estimate.frequency,
                                estimate.loop_saving,
                                .places = speculator->places};
    found.links = links;
    if (is_allowed)
        find_guess_gains(&found, speculator->candidate, &guessed);
    return found;
}

/* Guesses may have differed only in values that gain nothing. */
static bool join_equal_copy(struct speculation *speculation, const struct guess_copy *added,
                            uint32_t region_count)
{
    EACH (copy, speculation->copies) {
        bool is_equal = !copy->links.count && !added->links.count &&
                        copy->guess.values.count == added->guess.values.count;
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
    MOVE_VECTOR(arena, weighed.copy.links);
    PUSH(arena, speculation->copies,
         {weighed.copy.guess, arena_copy(arena, weighed.copy.lengths, count * sizeof(uint32_t)),
          weighed.copy.links, weighed.copy.callbacks,
          arena_copy(arena, weighed.copy.shares, count * sizeof(float))});
    EACH (loop, weighed.long_loops)
        id_set_add(arena, &speculation->long_loops, *loop);
}

static bool has_no_effect(const struct ir_instruction *instruction)
{
    return ir_has(instruction, IS_PURE | IS_LOOKUP | IS_TERMINATOR);
}

/* Whether the copy has tested the call's pointer, and the callee only reads and computes.  A site
 * in a loop may also be reached after a trip that tested nothing. */
static bool is_harmless_callback(const struct solution *guessed, const struct guess *tested,
                                 uint32_t id)
{
    const struct call *call = guessed->calls[id];
    uint32_t home = ir_at(guessed->function, tested->values.items[0].position)->region;
    if (!call || !call->context || guessed->shape->forest.innermost[home] != NO_ID ||
        !value_equal(guessed_value(tested, ir_at(guessed->function, id)->operands[0]),
                     value_make(VALUE_FUNCTION, call->callee, 0)))
        return false;
    const struct ir_function *callee = guessed->solver->module->functions.items[call->callee];
    bool is_harmless = !callee->is_untrusted && !callee->is_trapping;
    EACH (instruction, callee->instructions)
        is_harmless &= has_no_effect(instruction);
    return is_harmless;
}

/* Whether nothing but reading and computing can come before the instruction, and little of it. */
static bool precedes_effects(const struct solution *solution, const struct speculation *speculation,
                             const struct guess *tested, uint32_t id)
{
    const struct ir_function *function = solution->function;
    bool *is_seen = NEW_ARRAY(solution->arena, bool, function->regions.count);
    id_vector pending = {0};
    PUSH(solution->arena, pending, ir_at(function, id)->region);
    for (uint32_t end = id; pending.count; end = NO_ID) {
        uint32_t next = POP(pending), loop = solution->shape->forest.innermost[next];
        const struct ir_region *region = &function->regions.items[next];
        /* A restart would run that loop again. */
        if (loop != NO_ID &&
            !loop_contains(&solution->shape->forest, loop, ir_at(function, id)->region))
            return false;
        EACH (earlier, region->instructions) {
            if (!has_no_effect(ir_at(function, *earlier)) &&
                !is_harmless_callback(solution, tested, *earlier))
                return false;
            if (*earlier == end)
                break;
        }
        EACH (edge, region->incoming) {
            uint32_t from = function->edges.items[*edge].from;
            bool ends_trip = speculation->is_for_first_trip &&
                             loop_contains(&solution->shape->forest, speculation->scope, from);
            if (ends_trip && next == ir_at(function, speculation->site)->region)
                continue;
            /* The loop may be entered again, after trips that had effects. */
            if (ends_trip && !loop_contains(&solution->shape->forest, speculation->scope, next))
                return false;
            if (!is_seen[from])
                PUSH(solution->arena, pending, from);
            is_seen[from] = true;
        }
    }
    return true;
}

/* An offer in the making. */
struct offer {
    struct change change;
    struct speculation speculation;
    double frequency; /* of its site */
    double missed,
        likeliest;     /* the share of the runs that have no copy, and that of the likeliest */
    double whole_size; /* of the version, if it had only these copies */
    bool decides;
};

static void weigh_for_offer(struct speculator *speculator, struct offer *offer,
                            const struct guess_gains *found)
{
    const struct costs *costs = &speculator->specializer->costs;
    struct speculation *speculation = &offer->speculation;
    const struct solution *solution = speculator->solution;
    uint32_t own =
        solution->shape->forest.innermost[ir_at(solution->function, speculation->site)->region];
    if (!speculation->copies.count && speculation->scope != own && !costs->has_profile &&
        !is_exhaustive(costs->model) && !suits_whole_copy(found->guessed, speculation->site))
        speculation->scope = own;
    struct guess_estimate weighed = weigh_guess(found, speculation->scope);
    bool restarts = speculation->restarts;
    EACH (known, weighed.copy.guess.values)
        restarts = restarts && precedes_effects(found->guessed, speculation, &weighed.copy.guess,
                                                known->position);
    /* Without a generic copy, a small clone is inlined. */
    if (restarts && found->size <= 2 * costs->model->inlined_size)
        weighed.saving += costs->model->call_time;
    /* Its test is a branch too, so a guess must do more than decide one. */
    double least = found->reveals_more ? 0 : offer->frequency * costs->model->call_time / 3;
    if (!weighed.size || (weighed.saving <= least && !is_exhaustive(costs->model)) ||
        (!costs->has_profile && speculation->copies.count == STORED_GUESS_LIMIT))
        return;
    add_copy(speculator, &offer->change, speculation, weighed);
    speculation->restarts = restarts;
    offer->change.reveals_more |= found->reveals_more;
    offer->missed -= found->guess.probability;
    offer->likeliest = MAX(offer->likeliest, found->guess.probability);
    offer->whole_size += found->size;
    offer->decides |= found->decides;
    speculator->time = MIN(speculator->time, found->time);
}

/* Returns the saving that it offers, if it does; otherwise less than 0. */
static double offer_guesses(struct speculator *speculator, uint32_t site, uint32_t scope,
                            const guess_vector *guesses, bool may_restart)
{
    struct specializer *specializer = speculator->specializer;
    const struct cost_model *model = specializer->costs.model;
    const struct ir_instruction *load = ir_at(speculator->solution->function, site);
    struct offer offer = {{.statement = load->statement},
                          {.site = site, .scope = scope, .restarts = may_restart},
                          speculator->estimate->frequency[load->region],
                          .missed = 1};
    const struct observed_site *expected =
        expectation_of(specializer, speculator->solution->context);
    offer.speculation.is_for_first_trip =
        may_restart && expected->kind == SITE_RUN && scope != NO_ID &&
        speculator->solution->shape->forest.loops.items[scope].header == load->region;
    for (uint32_t i = 0; i < guesses->count; i++) {
        if (!has_guess_steps(specializer, speculator->candidate->context->function)) {
            speculator->candidate->edits->has_run_out = true;
            break;
        }
        struct arena *scratch = arena_create();
        struct guess_gains found = try_guess(speculator, &guesses->items[i], scratch);
        if (found.guess.values.count)
            weigh_for_offer(speculator, &offer, &found);
        arena_destroy(scratch);
    }
    offer.change.saving -=
        offer.missed * offer.frequency * offer.speculation.copies.count * TEST_TIME;
    /* Where the code had no branch on the value, the tests bring mispredictions. */
    if (!offer.decides &&
        offer.speculation.scope == speculator->solution->shape->forest.innermost[load->region])
        offer.change.saving -=
            (1 - MAX(offer.likeliest, offer.missed)) * offer.frequency * model->call_time;
    if (!offer.speculation.copies.count || (offer.change.saving <= 0 && !is_exhaustive(model)))
        return -1;
    /* All of the clone that is left is its copies. */
    if (offer.speculation.restarts) {
        speculator->candidate->size = offer.whole_size;
        offer.change.size = 1;
    }
    offer.change.speculation =
        arena_copy(specializer->arena, &offer.speculation, sizeof offer.speculation);
    PUSH(specializer->arena, speculator->candidate->changes, offer.change);
    EACH (copy, offer.speculation.copies)
        EACH (known, copy->guess.values)
            speculator->is_taken[known->position] = true;
    return MAX(offer.change.saving, 0);
}

/* Without a profile, a clone for an expectation must beat the guesses that its original makes. */
static double saving_of_root(const struct specializer *specializer,
                             const struct candidate *candidate)
{
    const struct costs *costs = &specializer->costs;
    double saving = 0;
    EACH (change, costs_of(costs, candidate)->root->changes)
        saving += change->speculation && !costs->has_profile && !specializer->session->profile &&
                          !is_exhaustive(costs->model)
                      ? MAX(change->saving, 0)
                      : 0;
    return saving;
}

bool may_copy_pieces(const struct candidate *candidate, const struct ir_function *function)
{
    return !function->is_irregular && !function->is_trapping && !function->is_unique &&
           !function->is_for_size && function->calls && !candidate->obstacle &&
           !candidate->edits->needs_program;
}

/* A version has either speculations or an unfolded interpreter.  Returns whether the former stay.
 */
static bool keep_better(struct candidate *candidate)
{
    double lead = 0;
    EACH (change, candidate->changes)
        lead += change->speculation    ? MAX(change->saving, 0)
                : change->pieces.count ? -MAX(change->saving, 1e-9)
                                       : 0;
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
    EACH (site, function->observed)
        if (candidate->obstacle && site->kind != SITE_CALL && site->samples.count &&
            site->samples.items[0].observations.count)
            PUSH(specializer->arena, candidate->edits->idle_loads, site->statement);
    /* A later round would test again what the first has ruled out. */
    if (!may_copy_pieces(candidate, function) || specializer->session->rounds)
        return;
    struct speculator speculator = {specializer,
                                    solution,
                                    candidate,
                                    estimate,
                                    NEW_ARRAY(solution->arena, bool, function->instructions.count),
                                    places_create(solution),
                                    .time = candidate->time};
    speculator.guesser =
        guesser_create(specializer, solution, speculator.places, speculator.is_taken);
    uint32_t tried = 0, offered = 0;
    double expected = -1; /* what guesses of the expectation save, if there are any */
    for (uint32_t id = 0; id < function->instructions.count && offered < SITE_LIMIT &&
                          tried < SITE_LIMIT * (function->calls > 0 ? 4 : 1);
         id++) {
        uint32_t region = ir_at(function, id)->region;
        if (!has_guesses(speculator.guesser, id) || !estimate->frequency[region] ||
            is_unrolled(solution, estimate->loop_saving, region))
            continue;
        enum guess_source source;
        uint32_t scope = widest_scope(&speculator, id);
        guess_vector guesses = find_guesses(speculator.guesser, id, scope, &source);
        tried += guesses.count > 0;
        double saving =
            offer_guesses(&speculator, id, scope, &guesses,
                          source == GUESS_EXPECTED && !offered && !ir_is_variadic(function));
        offered += saving >= 0;
        if (saving < 0 && source != GUESS_STORED)
            PUSH(specializer->arena, candidate->edits->idle_loads, ir_at(function, id)->statement);
        if (saving >= 0 && source == GUESS_EXPECTED)
            expected = MAX(expected, 0) + saving;
    }
    if (keep_better(candidate) && expected >= 0) {
        candidate->own_saving += expected - saving_of_root(specializer, candidate);
        candidate->time = speculator.time;
        candidate->edits->uses_expectation = true;
    }
}
