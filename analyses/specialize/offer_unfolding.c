/* Weighs an unfolded interpreter, by sending one run's flow through its pieces. */
#include "specialize/unfolder.h"

#include <math.h>

/* Of one function, the loops that are tried. */
#define LOOP_LIMIT 16

/* Sets each piece's runs for one entry of the loop.  Returns whether the program has loops. */
static bool find_flows(const struct unfolder *unfolder, double *flows)
{
    const piece_vector *pieces = &unfolder->graph.pieces;
    double *pending = NEW_ARRAY(unfolder->graph.arena, double, pieces->count);
    pending[0] = 1;
    bool is_left = true;
    for (uint32_t round = 0; is_left && round < unfolder->specializer->costs.model->loop_trips;
         round++) {
        is_left = false;
        for (uint32_t i = 0; i < pieces->count; i++) {
            double flow = pending[i];
            pending[i] = 0;
            flows[i] += flow;
            for (uint32_t way = 0; flow && way < pieces->items[i].successors.count; way++) {
                uint32_t next = pieces->items[i].successors.items[way];
                pending[next] += flow * unfolder->costs.items[i].probabilities.items[way];
                is_left |= next <= i;
            }
        }
    }
    return is_left;
}

/* Of each region, whether it is this one or may run after it. */
static const bool *regions_from(struct arena *arena, const struct ir_function *function,
                                uint32_t first)
{
    bool *is_reached = NEW_ARRAY(arena, bool, function->regions.count);
    id_vector pending = {0};
    PUSH(arena, pending, first);
    is_reached[first] = true;
    while (pending.count) {
        const struct ir_region *region = &function->regions.items[POP(pending)];
        EACH (edge, region->outgoing) {
            uint32_t next = function->edges.items[*edge].to;
            if (!is_reached[next])
                PUSH(arena, pending, next);
            is_reached[next] = true;
        }
    }
    return is_reached;
}

static bool is_sensitive_user(const struct specializer *specializer,
                              const struct ir_instruction *user, struct value callee)
{
    return user->is_sensitive ||
           (callee.kind == VALUE_FUNCTION &&
            callee.symbol < specializer->solver.survey.function_count &&
            (specializer->module->functions.items[callee.symbol]->is_sensitive ||
             specializer->functions[callee.symbol].feeding));
}

/* Whether the caller, from this call on, loads numbers for a sensitive operation. */
static bool loads_operands_after(const struct specializer *specializer, struct arena *arena,
                                 struct instruction_place site, uint32_t callee)
{
    const struct ir_function *caller = specializer->module->functions.items[site.function];
    if (!specializer->functions[site.function].fed_loads)
        return false;
    const bool *is_later = regions_from(arena, caller, ir_at(caller, site.instruction)->region);
    EACH (user, caller->instructions) {
        struct value called = user->opcode == OP_CALL && ir_names_callee(caller, user)
                                  ? ir_operand(caller, user, 0)->constant
                                  : value_unknown();
        if (user->region != NO_ID && is_later[user->region] &&
            !(called.kind == VALUE_FUNCTION && called.symbol == callee) &&
            is_sensitive_user(specializer, user, called))
            return true;
    }
    return false;
}

/* An unfolded program may come down to a few stores of constants, which GCC then sees in every
 * caller that it is inlined into. */
static bool feeds_callers(const struct unfolder *unfolder)
{
    struct specializer *specializer = unfolder->specializer;
    id_vector inlined = {0};
    if (specializer->fed_loads)
        PUSH(unfolder->graph.arena, inlined, unfolder->solution->context->function);
    for (uint32_t i = 0; i < inlined.count; i++) {
        uint32_t callee = inlined.items[i];
        EACH (site, specializer->solver.survey.callers[callee]) {
            const struct ir_function *caller = specializer->module->functions.items[site->function];
            if (loads_operands_after(specializer, unfolder->graph.arena, *site, callee))
                return true;
            if (ir_may_be_inlined(caller))
                id_set_add(unfolder->graph.arena, &inlined, site->function);
        }
    }
    return false;
}

/* Outside the loop nothing is hidden, so nothing that runs after it may be sensitive. */
static bool feeds_sensitive_code(const struct unfolder *unfolder)
{
    const struct solution *solution = unfolder->solution;
    const struct specializer *specializer = unfolder->specializer;
    const struct shape *shape = solution->shape;
    uint32_t loop = unfolder->interpreter.loop;
    const bool *is_later = regions_from(unfolder->graph.arena, solution->function,
                                        shape->forest.loops.items[loop].header);
    bool feeds = specializer->functions[solution->context->function].is_result_fed;
    EACH (user, solution->function->instructions) {
        if (user->region == NO_ID || !solution->is_live_region[user->region] ||
            loop_contains(&shape->forest, loop, user->region) || !is_later[user->region])
            continue;
        feeds |= is_sensitive_user(specializer, user,
                                   user->opcode == OP_CALL ? solution->values[user->operands[0]]
                                                           : value_unknown());
    }
    return feeds || feeds_callers(unfolder);
}

/* Gives the copies their shares, and the rest to the generic loop. */
static void set_shares(struct unfolder *unfolder, const double *runs, double missed)
{
    const struct solution *solution = unfolder->solution;
    const struct ir_function *function = solution->function;
    struct piece_graph *graph = &unfolder->graph;
    uint32_t weighed = graph->pieces.count;
    for (uint32_t region = 0; region < function->regions.count; region++)
        if (loop_contains(&solution->shape->forest, unfolder->interpreter.loop, region))
            for (struct piece_place place = {region, .known = value_unknown()};;
                 place.index = graph_cut(graph, place) + 1) {
                graph_piece(graph, place);
                if (graph_cut(graph, place) == NO_ID)
                    break;
            }
    for (uint32_t i = 0; i < graph->pieces.count; i++) {
        struct piece *piece = &graph->pieces.items[i];
        double weight = function->regions.items[piece->region].weight;
        if (i < weighed && piece->is_copy)
            piece->share = weight > 0 ? runs[i] / weight : 1;
        else
            piece->share =
                loop_contains(&solution->shape->forest, unfolder->interpreter.loop, piece->region)
                    ? fmax(missed, GENERIC_SHARE)
                    : 1;
    }
}

static struct change weigh_unfolding(struct unfolder *unfolder, const struct estimate *estimate)
{
    const struct solution *solution = unfolder->solution;
    const struct cost_model *model = unfolder->specializer->costs.model;
    uint32_t header = solution->shape->forest.loops.items[unfolder->interpreter.loop].header;
    uint32_t count = unfolder->graph.pieces.count;
    double *runs = NEW_ARRAY(unfolder->graph.arena, double, count), trips = 0, missed = 0;
    bool has_loops = find_flows(unfolder, runs);
    for (uint32_t i = 1; i < count; i++) {
        const struct piece *piece = &unfolder->graph.pieces.items[i];
        trips += piece->is_copy && piece->region == header && piece->after == NO_ID ? runs[i] : 0;
        missed += piece->is_copy ? 0 : runs[i];
    }
    /* Nothing tells how often a program's own loops repeat, but the count of all trips. */
    double entries = estimate->frequency[enclosing_dominator(solution->shape, header)];
    double scale = has_loops && trips > 0
                       ? fmax(entries, fmax(1 - missed, 0) * estimate->frequency[header] / trips)
                       : entries;
    struct change change = {ir_at(solution->function, unfolder->interpreter.dispatch)->statement,
                            .operations = unfolder->operations, .size = 1 + unfolder->size,
                            .reveals_more = true};
    for (uint32_t i = 0; i < count; i++) {
        runs[i] *= scale;
        change.saving += runs[i] * ((1 - model->margin) * unfolder->costs.items[i].plain_time -
                                    unfolder->costs.items[i].time);
    }
    set_shares(unfolder, runs, fmin(missed, 1));
    return change;
}

/* The clone's key must keep the constants that the program is found by. */
static void credit_constants(const struct unfolder *unfolder, struct candidate *candidate,
                             struct estimate *estimate, double saving)
{
    for (uint32_t id = 0; id < unfolder->solution->function->instructions.count; id++)
        estimate->saving[id] += unfolder->interpreter.is_counter[id] ? saving : 0;
    candidate->own_saving += saving;
    candidate->edits->needs_program = true;
}

static bool offer_unfolding(struct unfolder *unfolder, struct candidate *candidate,
                            struct estimate *estimate)
{
    struct specializer *specializer = unfolder->specializer;
    if (!unfold(unfolder))
        return false;
    struct change change = weigh_unfolding(unfolder, estimate);
    if (change.saving <= 0 && !is_exhaustive(specializer->costs.model))
        return false;
    hide_in_generic_loop(unfolder);
    if (unfolder->is_sensitive || feeds_sensitive_code(unfolder)) {
        PUSH(specializer->arena, candidate->edits->sensitive_interpreters, change.statement);
        return false;
    }
    change.pieces = pieces_keep(specializer->arena, unfolder->graph.pieces);
    PUSH(specializer->arena, candidate->changes, change);
    if (!candidate->is_root && !unfolder->runs)
        credit_constants(unfolder, candidate, estimate, fmax(change.saving, 0));
    return true;
}

void unfold_interpreter(struct specializer *specializer, const struct solution *solution,
                        struct candidate *candidate, struct estimate *estimate)
{
    const struct ir_function *function = solution->function;
    const struct loop_forest *forest = &solution->shape->forest;
    if (function->has_pieces || !may_copy_pieces(candidate, function))
        return;
    bool is_offered = false;
    for (uint32_t loop = forest->loops.count, tried = 0;
         loop-- > 0 && !is_offered && tried < LOOP_LIMIT &&
         has_guess_steps(specializer, candidate->context->function);) {
        struct unfolder unfolder = {.specializer = specializer, .solution = solution};
        if (is_unrolled(solution, estimate->loop_saving, forest->loops.items[loop].header) ||
            !find_interpreter(solution, loop, &unfolder.interpreter))
            continue;
        tried++;
        /* A constant program needs no tests. */
        const struct observed_site *runs = observed_runs(function, unfolder.interpreter.dispatch);
        for (uint32_t attempt = 0; !is_offered && attempt < (runs ? 2 : 1); attempt++) {
            struct unfolder own = unfolder;
            own.frames = frames_begin(arena_create());
            own.runs = attempt ? runs : NULL;
            is_offered = offer_unfolding(&own, candidate, estimate);
            arena_destroy(own.frames.arena);
        }
    }
}
