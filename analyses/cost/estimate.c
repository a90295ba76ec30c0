/* What a context's constants save in the code that stays live.  Code that they make dead saves size
 * but no time, since those calls never ran it anyway. */
#include "cost/candidate.h"

#include <math.h>

/* GCC guesses fewer trips than this only for a loop with early exits. */
#define COUNTED_LOOP_TRIPS 4

/* The prologue, padding and unwind entry. */
#define FUNCTION_OVERHEAD 10

#define FREQUENCY_LIMIT 1e12

static uint32_t only_live_predecessor(const struct solution *solution, uint32_t region)
{
    const struct ir_function *function = solution->function;
    uint32_t from = NO_ID;
    EACH (edge, function->regions.items[region].incoming)
        if (solution->is_live_edge[*edge]) {
            if (from != NO_ID)
                return NO_ID;
            from = function->edges.items[*edge].from;
        }
    return from;
}

static bool has_one_live_exit(const struct solution *solution, uint32_t region)
{
    uint32_t live = 0;
    EACH (edge, solution->function->regions.items[region].outgoing)
        live += solution->is_live_edge[*edge];
    return live == 1;
}

uint32_t enclosing_dominator(const struct shape *shape, uint32_t region)
{
    const struct loop_forest *forest = &shape->forest;
    uint32_t above = shape->cfg.dominator[region];
    while (forest->innermost[above] != NO_ID &&
           !loop_contains(forest, forest->innermost[above], region))
        above = shape->cfg.dominator[forest->loops.items[forest->innermost[above]].header];
    return above;
}

uint32_t counter_increment(const struct ir_function *function, uint32_t phi)
{
    for (uint32_t way = 0; way < ir_at(function, phi)->operand_count; way++) {
        const struct ir_instruction *next = ir_operand(function, ir_at(function, phi), way);
        if ((next->opcode == OP_ADD || next->opcode == OP_SUBTRACT || next->opcode == OP_OFFSET) &&
            next->operands[0] == phi)
            return next->operands[1];
    }
    return NO_ID;
}

/* Loops that follow links or halve a range are short, or else bound by memory. */
static bool has_counter(const struct ir_function *function, uint32_t header)
{
    for (uint32_t i = 0, count = ir_phi_count(function, header); i < count; i++)
        if (counter_increment(function, function->regions.items[header].instructions.items[i]) !=
            NO_ID)
            return true;
    return false;
}

/* The weights are the original's.  Here a decided branch passes on all of its own, and a loop whose
 * trips are known runs that often. */
static double region_frequency(const struct costs *costs, const struct solution *solution,
                               const double *frequency, uint32_t region)
{
    const struct ir_function *function = solution->function;
    const struct ir_region *regions = function->regions.items;
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t from = only_live_predecessor(solution, region), loop = forest->innermost[region];
    if (from != NO_ID && has_one_live_exit(solution, from) && forest->innermost[from] == loop)
        return frequency[from];

    uint32_t above = enclosing_dominator(solution->shape, region);
    double times = regions[above].weight > 0 ? regions[region].weight / regions[above].weight : 0;
    if (is_loop_header(forest, region)) {
        /* Our own profile counts only the outermost loops. */
        bool is_measured = function->is_profiled ||
                           (function->calls >= 0 && forest->loops.items[loop].parent == NO_ID);
        if (solution->unrollings[loop].trips)
            times = solution->unrollings[loop].trips;
        else if (!is_measured && times >= COUNTED_LOOP_TRIPS && has_counter(function, region))
            times = fmax(times, costs->model->loop_trips);
    }
    return fmin(frequency[above] * times, FREQUENCY_LIMIT);
}

const struct value *literal_values(struct arena *arena, const struct ir_function *function)
{
    struct value *values = NEW_ARRAY(arena, struct value, function->instructions.count);
    for (uint32_t id = 0; id < function->instructions.count; id++)
        values[id] = ir_at(function, id)->opcode == OP_CONSTANT ? ir_at(function, id)->constant
                                                                : value_unknown();
    return values;
}

const struct solution *estimate_candidate(struct costs *costs, struct candidate *candidate,
                                          struct arena *scratch, struct estimate *estimate)
{
    const struct ir_module *module = costs->solver->module;
    const struct solution *solution =
        solver_solve(costs->solver, candidate->context, weigh_copy, scratch);
    const struct ir_function *function = solution->function;
    struct function_costs *state = costs_of(costs, candidate);
    *estimate =
        (struct estimate){NEW_ARRAY(scratch, double, function->regions.count),
                          NEW_ARRAY(scratch, double, function->regions.count),
                          NEW_ARRAY(scratch, double, function->instructions.count),
                          NEW_ARRAY(scratch, double, solution->shape->forest.loops.count), false};
    const struct value *literals = candidate->is_root ? literal_values(scratch, function) : NULL;
    if (candidate->is_root) {
        state->root = candidate;
        state->loop_baseline = NEW_ARRAY(costs->arena, float, solution->shape->forest.loops.count);
        state->baseline = NEW_ARRAY(costs->arena, struct baseline, function->instructions.count);
    }
    candidate->size = FUNCTION_OVERHEAD;
    EACH (region, solution->shape->cfg.order) {
        if (!solution->is_live_region[*region])
            continue;
        double frequency = estimate->frequency[*region] =
            *region ? region_frequency(costs, solution, estimate->frequency, *region) : 1;
        EACH (id, function->regions.items[*region].instructions) {
            struct cost cost = instruction_cost(module, function, *id, solution->values);
            double before = state->baseline[*id].time;
            if (literals) {
                before = instruction_cost(module, function, *id, literals).time;
                state->baseline[*id].time = (float)cost.time;
            }
            estimate->saving[*id] = frequency * fmax(before - (float)cost.time, 0);
            estimate->size[*region] += cost.size;
            estimate->has_folds |=
                value_is_constant(solution->values[*id]) && !ir_has(ir_at(function, *id), IS_PURE);
            candidate->time += frequency * cost.time;
            candidate->own_saving += estimate->saving[*id];
            if (solution->calls[*id] && !solution->calls[*id]->context &&
                ir_names_callee(function, ir_at(function, *id)))
                candidate->unseen_calls += frequency;
        }
        candidate->size += estimate->size[*region];
    }
    candidate->rolled_size = candidate->size;
    choose_loops(costs, solution, candidate, estimate);
    return solution;
}
