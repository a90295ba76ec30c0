/* Lays out the copies for a version's speculations, by walking its code once for each state: the
 * guesses of each speculation that may still hold.  A test narrows them, and they are dropped where
 * they have nothing more to gain.
 *
 * GCC optimizes a loop only if it is entered at its header.  So where the state changes within a
 * loop, the rest of that trip is a copy of its own, which goes on at the header for the new state.
 * A long loop's first trip is such a copy too, and GCC then drops the tests that it has made. */
#include "specialize/pieces.h"
#include "specialize/specializer.h"

#include <math.h>

/* In a state, beside a bit for each guess. */
#define PASSING (1U << GUESS_LIMIT)
#define RESTARTING (2 * PASSING)

_Static_assert(SITE_LIMIT <= STATE_WORDS && RESTARTING <= UINT16_MAX,
               "a state must hold all guesses");

/* Speculations that overlap multiply, though each was charged alone.  Past this many times the
 * pieces that they would need alone, new ways lead to the generic code. */
#define OVERLAP_LIMIT 4

struct walk {
    struct piece_graph graph;
    const struct loop_forest *forest;
    const struct specializer *specializer;
    const struct costs *costs;
    uint32_t count, piece_limit;
    const struct speculation *speculations[SITE_LIMIT];
};

static uint16_t all_guesses(const struct speculation *speculation)
{
    return (uint16_t)((1U << speculation->copies.count) - 1);
}

static uint32_t link_place(struct walk *walk, uint32_t from, struct piece_place place)
{
    if (walk->graph.pieces.count >= walk->piece_limit && !graph_has(&walk->graph, place))
        memset(place.state, 0, sizeof place.state);
    return graph_link(&walk->graph, from, place);
}

static uint16_t still_gaining(const struct speculation *speculation, uint16_t state,
                              uint32_t region, uint32_t index)
{
    for (uint32_t i = 0; i < speculation->copies.count; i++)
        if (speculation->copies.items[i].lengths[region] <= index)
            state &= (uint16_t) ~(1U << i);
    return state;
}

/* The outermost one around the region; otherwise NO_ID. */
static uint32_t long_loop(const struct walk *walk, const struct speculation *speculation,
                          uint32_t region)
{
    uint32_t found = NO_ID;
    EACH (loop, speculation->long_loops)
        if (loop_contains(walk->forest, *loop, region) && (found == NO_ID || *loop > found))
            found = *loop;
    return found;
}

/* The loop whose trip a passing copy finishes; NO_ID if there is none. */
static uint32_t passed_loop(const struct walk *walk, const struct speculation *speculation,
                            uint32_t region)
{
    uint32_t loop = long_loop(walk, speculation, region);
    return loop != NO_ID || !walk->costs->has_profile
               ? loop
               : outermost_within(walk->forest, speculation->scope, region);
}

static uint16_t along_edge(const struct walk *walk, const struct speculation *speculation,
                           uint16_t state, const struct ir_edge *edge)
{
    const struct loop_forest *forest = walk->forest;
    if (speculation->scope != NO_ID && edge->to == forest->loops.items[speculation->scope].header)
        return speculation->is_for_first_trip &&
                       !loop_contains(forest, speculation->scope, edge->from)
                   ? all_guesses(speculation)
                   : 0;
    uint32_t passed = passed_loop(walk, speculation, edge->from);
    if (passed == NO_ID || edge->to == forest->loops.items[passed].header ||
        !loop_contains(forest, passed, edge->to))
        state &= (uint16_t)~PASSING;

    uint32_t whole = outermost_within(forest, speculation->scope,
                                      ir_at(walk->graph.function, speculation->site)->region);
    if (whole != NO_ID && edge->to == forest->loops.items[whole].header &&
        !loop_contains(forest, whole, edge->from))
        state = all_guesses(speculation);
    state = still_gaining(speculation, state, edge->to, 0);
    uint32_t entered = long_loop(walk, speculation, edge->to);
    return state && entered != NO_ID && !loop_contains(forest, entered, edge->from)
               ? state | PASSING
               : state;
}

/* The guesses among `state` that give the instruction this value, which may be unknown. */
static uint16_t giving(const struct speculation *speculation, uint16_t state, uint32_t id,
                       struct value value)
{
    for (uint32_t i = 0; i < speculation->copies.count; i++)
        if (!value_equal(guessed_value(&speculation->copies.items[i].guess, id), value))
            state &= (uint16_t) ~(1U << i);
    return state;
}

static void link_outcome(struct walk *walk, uint32_t piece, struct piece_place next, uint32_t which,
                         uint32_t id)
{
    const struct speculation *speculation = walk->speculations[which];
    uint16_t before = next.state[which], after = giving(speculation, before, id, next.known);
    uint32_t loop = after & ~PASSING ? long_loop(walk, speculation, next.region)
                                     : passed_loop(walk, speculation, next.region);
    next.state[which] =
        still_gaining(speculation, after != before && loop != NO_ID ? after | PASSING : after,
                      next.region, next.index);
    if (speculation->restarts && !(after & ~PASSING))
        next.state[which] = RESTARTING;
    uint32_t target = link_place(walk, piece, next);
    walk->graph.pieces.items[target].restarts |=
        walk->graph.places.items[target].state[which] == RESTARTING;
}

static void link_after_cut(struct walk *walk, uint32_t piece, uint32_t cut)
{
    struct piece_place next = walk->graph.places.items[piece];
    uint32_t id = walk->graph.function->regions.items[next.region].instructions.items[cut],
             tested = NO_ID;
    next.index = cut + 1;
    next.known = value_unknown();
    for (uint32_t i = 0; i < walk->count; i++) {
        const struct speculation *speculation = walk->speculations[i];
        if (id == speculation->site && !speculation->is_for_first_trip &&
            walk->forest->innermost[next.region] == speculation->scope)
            next.state[i] = all_guesses(speculation);
        if (giving(speculation, next.state[i], id, value_unknown()) != next.state[i])
            tested = i;
        else
            next.state[i] = still_gaining(speculation, next.state[i], next.region, next.index);
    }
    if (tested == NO_ID) {
        link_place(walk, piece, next);
        return;
    }
    for (uint32_t i = 0; i < walk->speculations[tested]->copies.count; i++) {
        next.known = guessed_value(&walk->speculations[tested]->copies.items[i].guess, id);
        if (next.state[tested] & 1U << i && value_is_constant(next.known))
            link_outcome(walk, piece, next, tested, id);
    }
    next.known = value_unknown();
    link_outcome(walk, piece, next, tested, id);
}

static void link_successors(struct walk *walk, uint32_t piece)
{
    const struct ir_function *function = walk->graph.function;
    struct piece_place place = walk->graph.places.items[piece];
    if (graph_cut(&walk->graph, place) != NO_ID) {
        link_after_cut(walk, piece, graph_cut(&walk->graph, place));
        return;
    }
    EACH (id, function->regions.items[place.region].outgoing) {
        const struct ir_edge *edge = &function->edges.items[*id];
        struct piece_place next = {edge->to, .known = value_unknown()};
        for (uint32_t i = 0; i < walk->count && !edge->is_exceptional; i++)
            next.state[i] = along_edge(walk, walk->speculations[i], place.state[i], edge);
        link_place(walk, piece, next);
    }
}

static double share_of(const struct walk *walk, struct piece_place place)
{
    double share = 1;
    for (uint32_t which = 0; which < walk->count; which++) {
        const struct speculation *speculation = walk->speculations[which];
        uint16_t state = place.state[which];
        uint32_t home = ir_at(walk->graph.function, speculation->site)->region;
        /* Up to its site, a speculation that begins there is still the generic code. */
        if (!state && place.region == home && walk->forest->innermost[home] == speculation->scope &&
            (!place.index ||
             walk->graph.function->regions.items[home].instructions.items[place.index - 1] <
                 speculation->site))
            continue;
        double held = 0, copied = 0;
        for (uint32_t i = 0; i < speculation->copies.count; i++) {
            const struct guess_copy *copy = &speculation->copies.items[i];
            held += state & 1U << i ? copy->shares[place.region] : 0;
            copied += copy->lengths[place.region] > place.index ? copy->shares[place.region] : 0;
        }
        share *= (state & ~PASSING ? held : fmax(1 - copied, GENERIC_SHARE)) /
                 (state & PASSING ? walk->costs->model->vector_trips : 1);
    }
    return share;
}

/* Where one guess is left, its calls go to the clones that expect what it implies. */
static void renumber_calls(struct walk *walk, uint32_t index)
{
    struct piece_place place = walk->graph.places.items[index];
    struct piece *piece = &walk->graph.pieces.items[index];
    uint32_t number = FIRST_NEW_STATEMENT;
    for (uint32_t which = 0; which < walk->count; which++)
        for (uint32_t i = 0; i < walk->speculations[which]->copies.count; i++)
            EACH (link, walk->speculations[which]->copies.items[i].links) {
                const struct ir_instruction *call = ir_at(walk->graph.function, link->instruction);
                if ((place.state[which] & ~PASSING) == 1U << i && call->region == place.region &&
                    copy_destination(walk->specializer, link))
                    PUSH(walk->graph.arena, piece->calls, {call->statement, number});
                number++;
            }
}

/* A copy may end after a statement that stays one statement, and is not the region's last. */
static void cut_after_gains(struct walk *walk, const struct ir_region *region, uint32_t length)
{
    const struct ir_function *function = walk->graph.function;
    for (uint32_t i = length; i && i < region->instructions.count; i++) {
        const struct ir_instruction *last = ir_at(function, region->instructions.items[i - 1]);
        if (last->statement != NO_ID && last->opcode != OP_CALL && !last->is_implicit &&
            last->statement != ir_at(function, region->instructions.items[i])->statement) {
            walk->graph.is_cut[region->instructions.items[i - 1]] = true;
            return;
        }
    }
}

piece_vector copy_for_guesses(struct specializer *specializer, const struct candidate *candidate)
{
    struct walk walk = {.specializer = specializer, .costs = &specializer->costs};
    EACH (change, candidate->changes)
        if (change->is_accepted && change->speculation)
            walk.speculations[walk.count++] = change->speculation;
    if (!walk.count)
        return (piece_vector){0};
    const struct shape *shape = solver_shape(&specializer->solver, candidate->context->function);
    const struct ir_function *function = shape->cfg.function;
    walk.graph = graph_begin(arena_create(), shape);
    walk.forest = &shape->forest;
    walk.piece_limit = function->regions.count;
    for (uint32_t i = 0; i < walk.count; i++)
        EACH (copy, walk.speculations[i]->copies) {
            EACH (known, copy->guess.values)
                walk.graph.is_cut[known->position] = true;
            walk.piece_limit += OVERLAP_LIMIT * 2 * copy->guess.values.count;
            for (uint32_t region = 0; region < function->regions.count; region++) {
                cut_after_gains(&walk, &function->regions.items[region], copy->lengths[region]);
                walk.piece_limit += copy->lengths[region] ? OVERLAP_LIMIT * 2 : 0;
            }
        }
    graph_piece(&walk.graph, (struct piece_place){.known = value_unknown()});
    for (uint32_t piece = 0; piece < walk.graph.pieces.count; piece++) {
        if (walk.graph.pieces.items[piece].restarts) {
            walk.graph.pieces.items[piece].share = GENERIC_SHARE;
            continue;
        }
        link_successors(&walk, piece);
        renumber_calls(&walk, piece);
        walk.graph.pieces.items[piece].share = share_of(&walk, walk.graph.places.items[piece]);
    }
    piece_vector pieces = pieces_keep(specializer->plan->arena, walk.graph.pieces);
    arena_destroy(walk.graph.arena);
    return pieces;
}
