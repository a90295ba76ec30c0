/* Weighs one guess: what it saves, and the code that must be copied to get there.  That is all that
 * lies between the guessed load and its gains, within one trip of some loop around them. */
#include "cost/candidate.h"

#include <math.h>

double callee_saving(const struct costs *costs, const struct link *link)
{
    const struct candidate *target = link ? link_target(costs, link) : NULL;
    return target ? fmax(target->saving, 0) : 0;
}

static bool is_guessed(const struct guess *guess, uint32_t id)
{
    return value_is_constant(guessed_value(guess, id));
}

bool is_unrolled(const struct solution *solution, const double *loop_saving, uint32_t region)
{
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t loop = region == NO_ID ? NO_ID : forest->innermost[region];
    while (loop != NO_ID && !loop_saving[loop])
        loop = forest->loops.items[loop].parent;
    return loop != NO_ID;
}

/* GCC inlines only small functions.  In a hot loop a larger one pays too, as it then shares its
 * arguments' memory with the rest of the loop. */
static bool is_inlined_callback(const struct guess_gains *found, uint32_t id)
{
    const struct costs *costs = found->costs;
    const struct call *call = found->guessed->calls[id];
    if (!costs->has_profile || !call || !call->context || found->plain->calls[id]->context)
        return false;
    const struct ir_function *callee = costs->solver->module->functions.items[call->callee];
    return !callee->obstacle && !callee->is_unique && !callee->has_large_frame &&
           !costs->solver->survey.callers[call->callee].count &&
           call->callee != found->plain->context->function &&
           found->plain->shape->forest.innermost[ir_at(found->plain->function, id)->region] !=
               NO_ID &&
           plain_size(callee) <= costs->model->unrolled_size;
}

/* Keeps the values that some gain is computed from. */
static void trim_guess(struct guess_gains *found, const struct candidate *with)
{
    const struct guess *whole = with->context->guess;
    const struct solution *solution = found->guessed;
    const struct ir_function *function = solution->function;
    bool *is_needed = NEW_ARRAY(solution->arena, bool, function->instructions.count);
    id_vector pending = {0};
    for (uint32_t id = 0; id < function->instructions.count; id++)
        if (found->gains[id] > 0 ||
            is_unrolled(solution, found->loop_saving, ir_at(function, id)->region))
            PUSH(solution->arena, pending, id);
    while (pending.count) {
        uint32_t next = POP(pending);
        const struct ir_instruction *user = ir_at(function, next);
        /* A call that is only made direct needs no argument. */
        bool is_direct_only = solution->calls[next] && !user->routine &&
                              !value_is_known(solution->values[next]) &&
                              callee_saving(found->costs, find_link(with, next)) <= TEST_TIME;
        for (uint32_t i = 0; i < (is_direct_only ? 1 : user->operand_count); i++) {
            uint32_t id = user->operands[i];
            bool is_computed =
                ir_has(ir_at(function, id), IS_PURE) || value_is_known(solution->values[id]);
            if (!is_needed[id] && is_computed && !is_guessed(whole, id))
                PUSH(solution->arena, pending, id);
            is_needed[id] = true;
        }
    }
    found->guess = (struct guess){.probability = whole->probability};
    EACH (known, whole->values)
        if (is_needed[known->position] || known == whole->values.items || found->links.count)
            PUSH(solution->arena, found->guess.values, *known);
    found->guess.values.count *= is_needed[whole->values.items[0].position] || found->links.count;
}

/* Whether the next round may ask for a vector copy that it could not without the guess. */
static bool frees_vectorizer(const struct guess_gains *found)
{
    const struct ir_function *function = found->plain->function;
    int64_t *strides = NEW_ARRAY(found->guessed->arena, int64_t, function->instructions.count);
    for (uint32_t loop = 0; loop < found->plain->shape->forest.loops.count; loop++)
        if (function->is_vectorized && function->is_seldom_vectorized &&
            is_vectorizable(found->guessed, loop, false, strides) &&
            !is_vectorizable(found->plain, loop, false, strides))
            return true;
    return false;
}

void find_guess_gains(struct guess_gains *found, const struct candidate *without,
                      const struct candidate *with)
{
    const struct solution *plain = found->plain, *guessed = found->guessed;
    const struct ir_module *module = found->costs->solver->module;
    const struct ir_function *function = plain->function;
    found->gains = NEW_ARRAY(guessed->arena, double, function->instructions.count);
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        uint32_t region = ir_at(function, id)->region;
        if (region == NO_ID || !guessed->is_live_region[region] ||
            is_guessed(with->context->guess, id))
            continue;
        double saved = instruction_cost(module, function, id, plain->values).time -
                       instruction_cost(module, function, id, guessed->values).time;
        double below = !guessed->calls[id]
                           ? 0
                           : callee_saving(found->costs, find_link(with, id)) -
                                 callee_saving(found->costs, find_link(without, id));
        found->reveals_more |= below > 0 || (saved > 0 && ir_at(function, id)->routine);
        saved += is_inlined_callback(found, id) ? found->costs->model->call_time : 0;
        found->decides |=
            saved > 0 && (guessed->calls[id] || ir_has(ir_at(function, id), IS_TERMINATOR));
        found->gains[id] = found->frequency[region] * fmax(saved + below, 0);
    }
    uint32_t kept = 0;
    EACH (link, found->links) {
        link->frequency = found->frequency[ir_at(function, link->instruction)->region];
        double gain =
            link->frequency * (callee_saving(found->costs, link) -
                               callee_saving(found->costs, find_link(without, link->instruction)));
        if (gain > 0)
            found->links.items[kept++] = *link;
        found->gains[link->instruction] += fmax(gain, 0);
    }
    found->links.count = kept;
    for (uint32_t loop = 0; loop < plain->shape->forest.loops.count; loop++) {
        const struct unrolling *before = &plain->unrollings[loop],
                               *after = &guessed->unrollings[loop];
        uint32_t anchor = loop_anchor(guessed, loop);
        if (anchor != NO_ID && found->loop_saving[loop] > 0 &&
            (before->trips != after->trips || before->decisions < after->decisions)) {
            found->gains[anchor] += found->loop_saving[loop];
            found->reveals_more = found->decides = true;
        }
    }
    found->reveals_more |= frees_vectorizer(found);
    found->time = with->time;
    found->size = with->size;
    trim_guess(found, with);
}

bool is_long_loop(const struct costs *costs, const struct solution *solution,
                  const double *frequency, uint32_t loop)
{
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t header = forest->loops.items[loop].header;
    return frequency[header] >=
           costs->model->vector_trips / 2 * frequency[enclosing_dominator(solution->shape, header)];
}

struct weighing {
    const struct guess_gains *found;
    const struct solution *solution;
    uint32_t site, scope;
    struct guess_estimate result;
};

/* Whether a copy goes on along the edge. */
static bool is_followed(const struct weighing *weighing, uint32_t id)
{
    const struct loop_forest *forest = &weighing->solution->shape->forest;
    const struct ir_edge *edge = &weighing->solution->function->edges.items[id];
    return weighing->solution->is_live_edge[id] && !edge->is_exceptional &&
           (weighing->scope == NO_ID || (loop_contains(forest, weighing->scope, edge->to) &&
                                         edge->to != forest->loops.items[weighing->scope].header));
}

/* The regions that follow the site's. */
static const bool *find_later(const struct weighing *weighing)
{
    const struct ir_function *function = weighing->solution->function;
    bool *is_later = NEW_ARRAY(weighing->solution->arena, bool, function->regions.count);
    id_vector pending = {0};
    PUSH(weighing->solution->arena, pending, ir_at(function, weighing->site)->region);
    while (pending.count) {
        const struct ir_region *region = &function->regions.items[POP(pending)];
        EACH (edge, region->outgoing) {
            uint32_t to = function->edges.items[*edge].to;
            if (is_followed(weighing, *edge) && !is_later[to]) {
                is_later[to] = true;
                PUSH(weighing->solution->arena, pending, to);
            }
        }
    }
    return is_later;
}

/* An unrolled loop gains only as a whole. */
static double gain_at(const struct weighing *weighing, uint32_t id)
{
    const struct guess_gains *found = weighing->found;
    bool is_of_scope = weighing->scope != NO_ID && found->loop_saving[weighing->scope] > 0 &&
                       id == loop_anchor(weighing->solution, weighing->scope);
    return is_of_scope ? fmax(found->gains[id] - found->loop_saving[weighing->scope], 0)
                       : found->gains[id];
}

static void find_lengths(struct weighing *weighing, const bool *is_later)
{
    const struct ir_function *function = weighing->solution->function;
    uint32_t *lengths = weighing->result.copy.lengths;
    uint32_t home = ir_at(function, weighing->site)->region;
    id_vector pending = {0};
    for (uint32_t region = 0; region < function->regions.count; region++) {
        const id_vector *instructions = &function->regions.items[region].instructions;
        for (uint32_t i = 0; i < instructions->count; i++)
            if ((is_later[region] || (region == home && instructions->items[i] > weighing->site)) &&
                gain_at(weighing, instructions->items[i]) > 0)
                lengths[region] = i + 1;
        if (lengths[region] && is_later[region])
            PUSH(weighing->solution->arena, pending, region);
    }
    while (pending.count) {
        const struct ir_region *region = &function->regions.items[POP(pending)];
        EACH (edge, region->incoming) {
            uint32_t from = function->edges.items[*edge].from;
            if (!is_followed(weighing, *edge) || !(is_later[from] || from == home))
                continue;
            if (!lengths[from] && is_later[from])
                PUSH(weighing->solution->arena, pending, from);
            lengths[from] = NO_ID;
        }
    }
}

/* The outermost long loop around a test, within the scope; otherwise NO_ID.  Without a profile it
 * is not worth a second copy. */
static uint32_t long_loop_around(const struct weighing *weighing, uint32_t region)
{
    const struct guess_gains *found = weighing->found;
    const struct loop_forest *forest = &weighing->solution->shape->forest;
    uint32_t chosen = NO_ID;
    for (uint32_t loop = forest->innermost[region]; loop != weighing->scope && loop != NO_ID;
         loop = forest->loops.items[loop].parent)
        if (!found->loop_saving[loop] &&
            is_long_loop(found->costs, weighing->solution, found->frequency, loop) &&
            (found->costs->has_profile || is_exhaustive(found->costs->model)))
            chosen = loop;
    return chosen;
}

/* The generic code has the load too.  GCC drops a test that repeats another, and joins those that
 * follow each other.  The exit needs a move for each live field of a local. */
static struct cost test_cost(const struct weighing *weighing, uint32_t id)
{
    const struct guess_gains *found = weighing->found;
    if (id == weighing->site)
        return (struct cost){
            TEST_TIME, TEST_TIME + count_live_locals(found->places,
                                                     ir_at(found->plain->function, id)->region)};
    uint32_t earlier = repeated_load(found->places, id);
    return (struct cost){earlier != NO_ID && is_guessed(&found->guess, earlier) ? 0 : TEST_TIME, 0};
}

/* Adds up the copy's size, and takes its tests and the margin from its saving. */
static void charge_copy(struct weighing *weighing, uint32_t id)
{
    const struct costs *costs = weighing->found->costs;
    const struct solution *solution = weighing->solution;
    const struct call *call = solution->calls[id];
    uint32_t region = ir_at(solution->function, id)->region;
    struct cost cost =
        instruction_cost(costs->solver->module, solution->function, id, solution->values);
    const struct candidate *callee =
        call && call->context ? costs->functions[call->callee].root : NULL;
    EACH (link, weighing->found->links)
        if (link->instruction == id) {
            PUSH(solution->arena, weighing->result.copy.links, *link);
            LAST(weighing->result.copy.links).frequency *= weighing->found->guess.probability;
        }
    if (is_inlined_callback(weighing->found, id))
        PUSH(solution->arena, weighing->result.copy.callbacks, call->callee);
    if (call && call->context && (!cost.time || is_inlined_callback(weighing->found, id)))
        cost.size += plain_size(costs->solver->module->functions.items[call->callee]);
    /* Next to a long call, a small gain is worth its size only where it is known to be hot. */
    if (call && !(costs->has_profile && callee))
        cost.time +=
            callee && callee->is_finished ? callee->whole_time : unseen_call_time(costs->model);
    bool is_tested = is_guessed(&weighing->found->guess, id);
    if (is_tested) {
        PUSH(solution->arena, weighing->result.copy.guess.values,
             {id, guessed_value(&weighing->found->guess, id)});
        if (long_loop_around(weighing, region) != NO_ID)
            id_set_add(solution->arena, &weighing->result.long_loops,
                       long_loop_around(weighing, region));
        cost = test_cost(weighing, id);
    }
    weighing->result.size += cost.size;
    weighing->result.saving += gain_at(weighing, id) - weighing->found->frequency[region] *
                                                           cost.time *
                                                           (is_tested ? 1 : costs->model->margin);
}

struct guess_estimate weigh_guess(const struct guess_gains *found, uint32_t scope)
{
    const struct solution *solution = found->guessed;
    const struct ir_function *function = solution->function;
    uint32_t count = function->regions.count;
    struct weighing weighing = {found,
                                solution,
                                found->guess.values.items[0].position,
                                scope,
                                {.copy = {{.probability = found->guess.probability},
                                          NEW_ARRAY(solution->arena, uint32_t, count),
                                          .shares = NEW_ARRAY(solution->arena, float, count)}}};
    const bool *is_later = find_later(&weighing);
    find_lengths(&weighing, is_later);
    const struct guess_copy *copy = &weighing.result.copy;
    if (!copy->lengths[ir_at(function, weighing.site)->region])
        return weighing.result;
    charge_copy(&weighing, weighing.site);
    for (uint32_t region = 0; region < count; region++) {
        const id_vector *instructions = &function->regions.items[region].instructions;
        for (uint32_t i = 0; i < instructions->count && i < copy->lengths[region]; i++)
            if (is_later[region] ? instructions->items[i] != weighing.site
                                 : instructions->items[i] > weighing.site)
                charge_copy(&weighing, instructions->items[i]);
        if (copy->lengths[region] && found->plain_frequency[region] > 0)
            copy->shares[region] = (float)(copy->guess.probability * found->frequency[region] /
                                           found->plain_frequency[region]);
    }
    weighing.result.size *= weighing.result.long_loops.count ? 2 : 1;
    return weighing.result;
}
