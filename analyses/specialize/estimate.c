/* The cost model: what a context's constants save in the code that stays live.  Code that they make
 * dead saves size but no time, since those calls never ran it anyway. */
#include "solver/hazards.h"
#include "specialize/candidate.h"

#include <math.h>

/* A loop is unrolled if it gets this much faster, and stays within these bounds. */
#define UNROLL_GAIN 0.15
#define UNROLLED_SIZE_LIMIT 500
#define COPIED_INSTRUCTION_LIMIT 20000

/* Vectorizing the loop around more unrolled stores than this is all shuffles, though GCC's costs
 * often say otherwise.  The copies themselves are still vectorized. */
#define INTERLEAVING_LIMIT 8

/* A clone that gives up this often in a call is not made. */
#define FRAGILE_FREQUENCY 0.5

/* GCC guesses some nine trips for any loop without early exits; those that matter make more,
 * and most of all those that call nothing. */
#define OPEN_LOOP_TRIPS 4
#define OPEN_LOOP_FACTOR 3
#define LEAF_LOOP_FACTOR 8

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

/* The nearest dominator that is in no loop which the region is outside of. */
static uint32_t enclosing_dominator(const struct shape *shape, uint32_t region)
{
    const struct loop_forest *forest = &shape->forest;
    uint32_t above = shape->cfg.dominator[region];
    while (forest->innermost[above] != NO_ID &&
           !loop_contains(forest, forest->innermost[above], region))
        above = shape->cfg.dominator[forest->loops.items[forest->innermost[above]].header];
    return above;
}

static bool calls_by_name(const struct solution *solution, uint32_t loop)
{
    const struct ir_function *function = solution->function;
    const id_vector *regions = &solution->shape->forest.loops.items[loop].regions;
    EACH (region, *regions)
        EACH (id, function->regions.items[*region].instructions)
            if (solution->calls[*id] && ir_names_callee(function, ir_at(function, *id)))
                return true;
    return !regions->count;
}

/* The weights were guessed for the original.  Here a decided branch passes on all of its own, and a
 * loop whose trips are known runs that often. */
static double region_frequency(const struct solution *solution, const double *frequency,
                               uint32_t region)
{
    const struct ir_region *regions = solution->function->regions.items;
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t from = only_live_predecessor(solution, region);
    if (from != NO_ID && has_one_live_exit(solution, from) &&
        forest->innermost[from] == forest->innermost[region])
        return frequency[from];

    uint32_t above = enclosing_dominator(solution->shape, region);
    if (is_loop_header(forest, region) && solution->unrollings[forest->innermost[region]].trips)
        return frequency[above] * solution->unrollings[forest->innermost[region]].trips;
    if (regions[above].weight <= 0)
        return 0;
    return fmin(frequency[above] * regions[region].weight / regions[above].weight, FREQUENCY_LIMIT);
}

static double region_optimism(const struct solution *solution, const struct estimate *estimate,
                              uint32_t region)
{
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t above = enclosing_dominator(solution->shape, region), loop = forest->innermost[region];
    if (!is_loop_header(forest, region) || solution->function->calls >= 0 ||
        solution->unrollings[loop].trips ||
        estimate->frequency[region] < OPEN_LOOP_TRIPS * estimate->frequency[above])
        return estimate->optimism[above];
    return fmin(estimate->optimism[above] *
                    (calls_by_name(solution, loop) ? OPEN_LOOP_FACTOR : LEAF_LOOP_FACTOR),
                FREQUENCY_LIMIT);
}

/* What GCC knows without us: the literals. */
static const struct value *literal_values(const struct solution *solution)
{
    const struct ir_function *function = solution->function;
    struct value *values = NEW_ARRAY(solution->arena, struct value, function->instructions.count);
    for (uint32_t id = 0; id < function->instructions.count; id++)
        values[id] = ir_at(function, id)->opcode == OP_CONSTANT ? ir_at(function, id)->constant
                                                                : value_unknown();
    return values;
}

static void add_fold(struct specializer *specializer, const struct solution *solution,
                     struct candidate *candidate, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    bool is_beyond_gcc = instruction->opcode == OP_LOAD || instruction->opcode == OP_LENGTH ||
                         instruction->opcode == OP_CALL;
    if (is_beyond_gcc && instruction->statement != NO_ID &&
        value_is_constant(solution->values[id]) &&
        survey_may_substitute(specializer->module, &specializer->solver.survey,
                              candidate->context->function, id, solution->values[id]))
        PUSH(specializer->arena, candidate->folds, {instruction->statement, solution->values[id]});
}

/* Returns the size of each region. */
static double *weigh_instructions(struct specializer *specializer, const struct solution *solution,
                                  struct candidate *candidate, struct estimate *estimate)
{
    const struct ir_function *function = solution->function;
    struct function_state *state = &specializer->functions[candidate->context->function];
    const struct value *literals = candidate->is_root ? literal_values(solution) : NULL;
    double *region_size = NEW_ARRAY(solution->arena, double, function->regions.count);
    EACH (region, solution->shape->cfg.order) {
        if (!solution->is_live_region[*region])
            continue;
        double frequency = estimate->frequency[*region] =
            *region ? region_frequency(solution, estimate->frequency, *region) : 1;
        estimate->optimism[*region] = *region ? region_optimism(solution, estimate, *region) : 1;
        EACH (id, function->regions.items[*region].instructions) {
            struct cost cost =
                instruction_cost(specializer->module, function, *id, solution->values);
            double before = state->root_time[*id];
            if (literals) {
                before = instruction_cost(specializer->module, function, *id, literals).time;
                state->root_time[*id] = (float)cost.time;
            }
            estimate->saving[*id] = frequency * fmax(before - (float)cost.time, 0);
            candidate->local_time += frequency * cost.time;
            candidate->local_benefit += estimate->saving[*id];
            candidate->local_hope += estimate->saving[*id] * estimate->optimism[*region];
            region_size[*region] += cost.size;
            add_fold(specializer, solution, candidate, *id);
        }
        candidate->size += region_size[*region];
    }
    return region_size;
}

uint32_t loop_anchor(const struct solution *solution, uint32_t loop)
{
    const struct loop_forest *forest = &solution->shape->forest;
    EACH (region, forest->loops.items[loop].regions) {
        const struct ir_instruction *last = ir_terminator(solution->function, *region);
        if (forest->innermost[*region] == loop && last && solution->is_live_region[*region] &&
            !value_is_constant(solution->values[last->operands[0]]))
            return last->statement;
    }
    return NO_ID;
}

static bool is_worth_unrolling(const struct unrolling *unrolling, bool is_stress)
{
    if (unrolling->trips < 2 || unrolling->unrolled.size > UNROLLED_SIZE_LIMIT ||
        unrolling->copied > COPIED_INSTRUCTION_LIMIT)
        return false;
    /* Around a call or a loop, only dispatch that disappears is worth the copies. */
    return is_stress || ((unrolling->is_leaf || unrolling->decisions || unrolling->revelations) &&
                         unrolling->unrolled.time <= unrolling->rolled_time * (1 - UNROLL_GAIN));
}

/* A long, plain loop over memory gains more from GCC's loop vectorizer, now that it can be counted.
 */
static bool suits_vectorizer(const struct unrolling *unrolling, uint32_t trips)
{
    return trips >= VECTOR_TRIPS && unrolling->loads && !unrolling->folded_loads &&
           !unrolling->decisions && !unrolling->revelations && !unrolling->inner.count &&
           unrolling->is_leaf;
}

static void add_unroll(struct specializer *specializer, const struct solution *solution,
                       struct candidate *candidate, uint32_t loop, uint32_t *trips)
{
    uint32_t anchor = loop_anchor(solution, loop);
    if (anchor != NO_ID)
        PUSH(specializer->arena, candidate->unrolls,
             {anchor, trips[loop],
              solution->unrollings[loop].stores && trips[loop] > INTERLEAVING_LIMIT});
}

static void choose_unrolls(struct specializer *specializer, const struct solution *solution,
                           struct candidate *candidate, struct estimate *estimate,
                           const double *region_size)
{
    const struct loop_forest *forest = &solution->shape->forest;
    uint32_t *trips = NEW_ARRAY(solution->arena, uint32_t, forest->loops.count);
    bool *is_covered = NEW_ARRAY(solution->arena, bool, forest->loops.count);
    for (uint32_t id = forest->loops.count; id-- > 0;) {
        const struct loop_shape *loop = &forest->loops.items[id];
        const struct unrolling *unrolling = &solution->unrollings[id];
        is_covered[id] = loop->parent != NO_ID && is_covered[loop->parent];
        /* A plain loop that GCC could already count in the original is its own business. */
        bool is_ours = !candidate->is_root || candidate->folds.count || unrolling->decisions ||
                       unrolling->revelations;
        if (!is_covered[id] && is_ours &&
            is_worth_unrolling(unrolling, specializer->options->stress)) {
            is_covered[id] = true;
            trips[id] = unrolling->trips;
            EACH (inner, unrolling->inner)
                if (inner->trips > trips[inner->loop])
                    trips[inner->loop] = inner->trips;
            estimate->loop_saving[id] = estimate->frequency[loop->header] / unrolling->trips *
                                        fmax(unrolling->rolled_time - unrolling->unrolled.time, 0);
            candidate->size += unrolling->unrolled.size;
            candidate->reveals_more |= unrolling->revelations > 0;
            EACH (region, loop->regions)
                candidate->size -= region_size[*region];
        }
        if (trips[id] && !suits_vectorizer(unrolling, trips[id]))
            add_unroll(specializer, solution, candidate, id, trips);
        else
            candidate->has_loops |= solution->is_live_region[loop->header] && unrolling->trips != 1;
    }
}

/* That a pointer has no alias lets GCC keep values in registers across the stores of a loop, and
 * vectorize without testing for overlap. */
static void find_exclusive(struct specializer *specializer, const struct solution *solution,
                           struct candidate *candidate)
{
    const struct ir_function *function = solution->function;
    const struct shape *shape = solution->shape;
    bool stores_in_loop = false;
    EACH (instruction, function->instructions)
        stores_in_loop |= instruction->opcode == OP_STORE &&
                          solution->is_live_region[instruction->region] &&
                          shape->forest.innermost[instruction->region] != NO_ID;
    if (!stores_in_loop && !specializer->options->stress)
        return;

    const struct memory_ssa *ssa = &shape->objects.ssa;
    bool *is_accessed = NEW_ARRAY(solution->arena, bool, ssa->object_count);
    bool *is_escaped = NEW_ARRAY(solution->arena, bool, ssa->object_count);
    for (uint32_t id = 0; id < ssa->nodes.count; id++) {
        const struct memory_node *node = ssa_at(ssa, id);
        is_escaped[node->object] |= solution->contents[id] && (solution->contents[id]->is_escaped ||
                                                               solution->contents[id]->is_frozen);
        if (node->instruction == NO_ID || !solution->is_live_region[node->region])
            continue;
        is_accessed[node->object] |=
            ir_is_access(ir_at(function, node->instruction)) &&
            !value_is_constant(solution->values[node->instruction]) &&
            (shape->forest.innermost[node->region] != NO_ID || specializer->options->stress);
    }
    for (uint32_t slot = 0; slot < function->parameters.count; slot++) {
        uint32_t object = solution_slot_object(solution, slot);
        if (object != NO_ID && is_accessed[object] && !is_escaped[object])
            PUSH(specializer->arena, candidate->exclusive, slot);
    }
}

static void add_fields(struct specializer *specializer, const struct context *context,
                       uint32_t slot, struct check_edit *check)
{
    const struct contents *frozen = context->bindings[slot].contents;
    uint32_t global = solver_slot_global(&specializer->solver, context->function, slot);
    for (uint32_t i = 0; i < frozen->count; i++)
        PUSH(specializer->arena, check->fields,
             global == NO_ID ? guard_fact(GUARD_FIELD, slot, frozen->facts[i])
                             : guard_fact(GUARD_GLOBAL, global, frozen->facts[i]));
}

/* What can only be reached by way of the generic copy. */
static double unreached_saving(const struct solution *solution, const struct estimate *estimate,
                               const hazard_vector *hazards)
{
    const struct ir_function *function = solution->function;
    bool *gives_up = NEW_ARRAY(solution->arena, bool, function->instructions.count);
    bool *ends_generic = NEW_ARRAY(solution->arena, bool, function->regions.count);
    EACH (hazard, *hazards)
        gives_up[hazard->instruction] |= hazard->kind == CHECK_GIVE_UP;
    double saving = 0;
    EACH (region, solution->shape->cfg.order) {
        bool is_generic = *region && ends_generic[solution->shape->cfg.dominator[*region]];
        EACH (id, function->regions.items[*region].instructions) {
            saving += is_generic ? estimate->saving[*id] : 0;
            is_generic |= gives_up[*id];
        }
        ends_generic[*region] = is_generic;
    }
    return saving;
}

static void add_checks(struct specializer *specializer, const struct solution *solution,
                       struct candidate *candidate, const struct estimate *estimate)
{
    const struct ir_function *function = solution->function;
    hazard_vector hazards = find_hazards(solution);
    double giving_up = 0;
    EACH (hazard, hazards) {
        const struct ir_instruction *instruction = ir_at(function, hazard->instruction);
        struct check_edit check = {.statement = instruction->statement, .kind = hazard->kind};
        for (uint64_t slots = hazard->kind == CHECK_GIVE_UP ? 0 : hazard->slots; slots;
             slots &= slots - 1)
            add_fields(specializer, candidate->context, (uint32_t)__builtin_ctzll(slots), &check);
        if (hazard->kind == CHECK_GIVE_UP)
            giving_up += estimate->frequency[instruction->region];
        else if (!check.fields.count)
            continue;
        PUSH(specializer->arena, candidate->checks, check);
        candidate->local_benefit -= estimate->frequency[instruction->region] *
                                    (hazard->kind == CHECK_RELOAD ? check.fields.count : 1);
    }
    if (!candidate->checks.count)
        return;
    candidate->local_benefit =
        fmax(candidate->local_benefit - unreached_saving(solution, estimate, &hazards), 0);
    candidate->size += specializer->functions[candidate->context->function].root->rolled_size;
    candidate->is_fragile = giving_up >= FRAGILE_FREQUENCY && !specializer->options->stress;
    /* A handler cannot be in two copies of a body. */
    EACH (edge, function->edges)
        candidate->is_fragile |= edge->is_exceptional;
}

struct estimate estimate_candidate(struct specializer *specializer, const struct solution *solution,
                                   struct candidate *candidate)
{
    const struct ir_function *function = solution->function;
    uint32_t loop_count = solution->shape->forest.loops.count;
    struct estimate estimate = {
        .frequency = NEW_ARRAY(solution->arena, double, function->regions.count),
        .optimism = NEW_ARRAY(solution->arena, double, function->regions.count),
        .saving = NEW_ARRAY(solution->arena, double, function->instructions.count),
        .loop_saving = NEW_ARRAY(solution->arena, double, loop_count)};
    const double *region_size = weigh_instructions(specializer, solution, candidate, &estimate);
    candidate->rolled_size = candidate->size;
    find_exclusive(specializer, solution, candidate);

    find_streams(specializer, solution, candidate, &estimate, region_size);
    find_callbacks(specializer, solution, candidate, &estimate);
    choose_unrolls(specializer, solution, candidate, &estimate, region_size);
    for (uint32_t loop = 0; loop < loop_count; loop++) {
        candidate->local_benefit += estimate.loop_saving[loop];
        candidate->local_hope +=
            estimate.loop_saving[loop] *
            estimate.optimism[solution->shape->forest.loops.items[loop].header];
        candidate->local_time = fmax(candidate->local_time - estimate.loop_saving[loop], 1);
    }
    add_checks(specializer, solution, candidate, &estimate);
    return estimate;
}
