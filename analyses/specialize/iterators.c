/* Finds the loops that step an iterator through constant data, as in
 *
 *     do encode(&field); while (next_field(&field));
 *
 * The counter is in an object that callees move, so no trial can count the trips.  But if the first
 * trip's exit is decided, the others are likely to be.  The loop is then peeled, which is right for
 * any count, and the next round specializes each trip's calls and drops the trips that never run.
 */
#include "specialize/specializer.h"

#include <math.h>

/* Peeled trips.  Training must have seen fewer than that on average. */
#define TRIP_LIMIT 16

/* Of one trip, and the loops of one function that are tried. */
#define SIZE_LIMIT 60
#define LOOP_LIMIT 4

/* The steps that are followed back from an exit's test. */
#define DEPTH_LIMIT 4

/* Whether the loop hands an object that the solver follows to a callee that has a body. */
static bool passes_object(const struct solution *solution, uint32_t loop)
{
    const struct ir_function *function = solution->function;
    EACH (region, solution->shape->forest.loops.items[loop].regions)
        EACH (id, function->regions.items[*region].instructions)
            for (uint32_t i = 1; solution->calls[*id] && solution->calls[*id]->context &&
                                 i < ir_at(function, *id)->operand_count;
                 i++)
                if (value_is_followed(solution->values[ir_at(function, *id)->operands[i]]))
                    return true;
    return false;
}

/* Peeling could make such a call direct, and show its operands to a callee that was not judged. */
static bool calls_through_pointer(const struct solution *solution, uint32_t loop)
{
    const struct ir_function *function = solution->function;
    EACH (region, solution->shape->forest.loops.items[loop].regions)
        EACH (id, function->regions.items[*region].instructions)
            if (ir_at(function, *id)->opcode == OP_CALL &&
                !ir_names_callee(function, ir_at(function, *id)))
                return true;
    return false;
}

/* The copies of two loops in one nest would multiply. */
static bool is_nest_copied(const struct solution *solution, const bool *is_peeled, uint32_t loop)
{
    const struct loop_forest *forest = &solution->shape->forest;
    for (uint32_t other = 0; other < forest->loops.count; other++)
        if ((is_peeled[other] || solution->unrollings[other].trips) &&
            (loop_contains(forest, other, forest->loops.items[loop].header) ||
             (is_peeled[other] && loop_contains(forest, loop, forest->loops.items[other].header))))
            return true;
    return false;
}

static bool is_moved_by_callee(const struct solution *first, uint32_t loop)
{
    EACH (region, first->shape->forest.loops.items[loop].regions)
        EACH (id, first->function->regions.items[*region].instructions) {
            const struct call *call = first->calls[*id];
            for (uint32_t slot = 0;
                 call && call->summary && slot + 1 < ir_at(first->function, *id)->operand_count;
                 slot++)
                if (slot < call->context->slot_count && call->summary->effects[slot].writes.count)
                    return true;
        }
    return false;
}

/* Whether the value is computed from a call's result or from memory, and not just a counter. */
static bool reads_iterator(const struct ir_function *function, uint32_t id, uint32_t depth)
{
    const struct ir_instruction *value = ir_at(function, id);
    if (!ir_has(value, IS_COMPUTED))
        return value->opcode == OP_CALL || value->opcode == OP_LOAD;
    return depth && reads_iterator(function, value->operands[0], depth - 1);
}

/* Whether the first trip knows that it is not the last, though the loop as a whole does not. */
static bool decides_exit(const struct solution *whole, const struct solution *first, uint32_t loop)
{
    const struct ir_function *function = whole->function;
    EACH (region, whole->shape->forest.loops.items[loop].regions) {
        const struct ir_instruction *last = ir_terminator(function, *region);
        if (!last || !first->is_live_region[*region] ||
            !value_is_constant(first->values[last->operands[0]]) ||
            !reads_iterator(function, last->operands[0], DEPTH_LIMIT))
            continue;
        EACH (edge, function->regions.items[*region].outgoing)
            if (whole->is_live_edge[*edge] && !first->is_live_edge[*edge] &&
                !loop_contains(&whole->shape->forest, loop, function->edges.items[*edge].to))
                return true;
    }
    return false;
}

/* What the first trip saves in its callees, and in its own loads and branches. */
static double trip_saving(const struct costs *costs, const struct solution *whole,
                          const struct solution *first, const struct candidate *without,
                          const struct candidate *with, uint32_t loop)
{
    const struct ir_module *module = costs->solver->module;
    double saving = 0;
    EACH (region, whole->shape->forest.loops.items[loop].regions)
        EACH (id, whole->function->regions.items[*region].instructions)
            if (first->is_live_region[*region])
                saving += instruction_cost(module, whole->function, *id, whole->values).time -
                          instruction_cost(module, whole->function, *id, first->values).time +
                          callee_saving(costs, find_link(with, *id)) -
                          callee_saving(costs, find_link(without, *id));
    return saving;
}

/* Of one trip; 0 if the loop does not step through constants. */
static double weigh_first_trip(struct specializer *specializer, const struct solution *solution,
                               const struct candidate *candidate, uint32_t loop)
{
    struct context context = *solution->context;
    context.guess = &(struct guess){.unrepeated = solution->shape->forest.loops.items[loop].header};
    struct candidate once = {&context, .edits = &(struct edits){.version = NO_ID}};
    struct arena *scratch = arena_create();
    struct estimate estimate;
    const struct solution *first = solve_guess(specializer, &once, scratch, &estimate);
    double saving = !once.obstacle && !once.needs_own_key && is_moved_by_callee(first, loop) &&
                            decides_exit(solution, first, loop)
                        ? trip_saving(&specializer->costs, solution, first, candidate, &once, loop)
                        : 0;
    arena_destroy(scratch);
    return saving;
}

void peel_iterators(struct specializer *specializer, const struct solution *solution,
                    struct candidate *candidate, const struct estimate *estimate)
{
    const struct ir_function *function = solution->function;
    const struct loop_forest *forest = &solution->shape->forest;
    const struct cost_model *model = specializer->costs.model;
    uint32_t id = candidate->context->function, tried = 0;
    /* What a later trip shows to a sensitive operand is not known yet. */
    if ((function->calls <= 0 && !is_exhaustive(model)) || !may_copy_pieces(candidate, function) ||
        specializer->functions[id].relies_on_inlining ||
        specializer->functions[id].stores.constants & specializer->fed_loads ||
        specializer->session->rounds + 1 == ROUND_LIMIT)
        return;
    bool *is_peeled = NEW_ARRAY(solution->arena, bool, forest->loops.count);
    for (uint32_t loop = 0; loop < forest->loops.count && tried < LOOP_LIMIT; loop++) {
        uint32_t header = forest->loops.items[loop].header, anchor = loop_anchor(solution, loop);
        if (anchor == NO_ID || !passes_object(solution, loop) || !has_guess_steps(specializer, id))
            continue;
        double size = loop_cost(solution, estimate, loop).size, runs = estimate->frequency[header];
        double entries = estimate->frequency[enclosing_dominator(solution->shape, header)];
        if (solution->unrollings[loop].trips || size > SIZE_LIMIT || !runs ||
            (runs > TRIP_LIMIT * entries && !is_exhaustive(model)))
            continue;
        tried++;
        if (is_nest_copied(solution, is_peeled, loop) || calls_through_pointer(solution, loop))
            continue;
        double saving = weigh_first_trip(specializer, solution, candidate, loop);
        if (saving <= model->call_time)
            continue;
        PUSH(specializer->arena, candidate->loops,
             {ir_at(function, anchor)->statement, LOOP_UNROLL, TRIP_LIMIT});
        is_peeled[loop] = true;
        candidate->own_saving += saving * runs;
        candidate->size += size * ceil(runs / fmax(entries, 1e-9));
        candidate->reveals_more = candidate->edits->needs_program = true;
    }
}
