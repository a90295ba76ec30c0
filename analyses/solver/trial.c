/* Runs a loop iteration by iteration on the constants of a solution.  If the loop must end within a
 * few trips, this tells what unrolling would leave of it, and what its values are afterwards.
 *
 * The solution holds in every iteration, so it stands in for all that is not evaluated here: calls
 * and inner loops that do not end. */
#include "solver/trial.h"

#include "solver/variadic.h"

#include <math.h>
#include <sys/param.h>

#define TRIP_LIMIT 64
#define STEP_LIMIT 20000
#define NESTING_LIMIT 4

/* Unweighted branches multiply the flow, and one that is no longer a number would end the loop. */
#define FLOW_LIMIT 1e12

/* What is gathered over the iterations of one loop. */
struct loop_run {
    uint32_t loop;
    struct leaving leaving;
    struct value *exit_values; /* these three are in the order of `leaving` */
    const struct memory **exit_memory;
    double *exit_flow;
    const struct ir_instruction *decided_exit; /* the latest exit test that the constants decided */
    bool has_rival_exits;                      /* they have decided another too */
    uint64_t distance, stride; /* between the operands of its exit test, and how that last shrank */
    bool is_long;
    bool nears_literal; /* this trip read a variadic argument, and a later one may end the loop */
};

static bool run_loop(struct trial *trial, uint32_t loop, uint32_t depth);

static double add_flow(double a, double b)
{
    return a < 0 ? b : b < 0 ? a : a + b;
}

static double flow_into(const struct trial *trial, uint32_t region)
{
    double flow = -1;
    EACH (edge, region_at(trial, region)->incoming)
        flow = add_flow(flow, trial->flow[*edge]);
    return flow;
}

static struct value operand_value(const struct trial *trial, const struct ir_instruction *user,
                                  uint32_t index)
{
    struct value solved = solution_operand(trial->solution, user, index);
    return value_is_constant(solved) ? solved : trial->values[user->operands[index]];
}

static struct value operand_of(struct evaluator *trial, const struct ir_instruction *user,
                               uint32_t index)
{
    return operand_value((struct trial *)trial, user, index);
}

static struct value look_up(struct evaluator *trial, uint32_t id)
{
    return transfer_read(&((struct trial *)trial)->iteration, id);
}

static bool has_flow(struct evaluator *trial, uint32_t edge)
{
    return ((struct trial *)trial)->flow[edge] >= 0;
}

static struct value value_in_trip(struct trial *trial, uint32_t id)
{
    const struct solution *solution = trial->solution;
    struct value value = settle_pointer(solution, id, evaluate(&trial->evaluator, id));
    bool is_place = is_exact(value) || value.kind == VALUE_RELATIVE;
    return value_is_known(value) || is_place ? value : solution->values[id];
}

static void count_copy(struct trial *trial, uint32_t id, double flow)
{
    trial->steps++;
    if (trial->solution->weigh_copy)
        trial->solution->weigh_copy(trial->solution, trial->values, id, flow, trial->result);
}

/* A trial knows more than the solution only about objects that are private in both. */
static const struct memory *within_solution(const struct trial *trial, const struct memory *tried,
                                            const struct memory *always)
{
    if (tried == always || !tried || !always)
        return always;
    struct update update = {trial->solution, tried, .statement = NO_ID};
    for (uint32_t object = 0; object < MAX(tried->count, always->count); object++) {
        if (!memory_is_private(always, object))
            update_set(&update, object, memory_contents(always, object));
        else if (memory_contents(tried, object) && !memory_is_private(tried, object))
            return always;
    }
    return update.memory;
}

static void merge_memory(struct trial *trial, uint32_t region)
{
    struct update update = {trial->solution, .statement = NO_ID};
    EACH (edge, region_at(trial, region)->incoming)
        if (trial->flow[*edge] >= 0)
            update_meet(&update, trial->iteration.edge_memory[*edge]);
    trial->iteration.entry_memory[region] =
        within_solution(trial, update.memory, trial->solution->entry_memory[region]);
}

/* A call leaves what it does in every iteration, in the objects that it may change. */
static const struct memory *skip_call(const struct trial *trial, uint32_t id,
                                      const struct memory *before)
{
    const struct solution *solution = trial->solution;
    const struct call *call = solution->calls[id];
    const struct memory *after = solution->memory[id];
    struct update update = {solution, before, .statement = NO_ID};
    for (uint32_t object = 0; object < after->count; object++)
        if (!contents_equal(memory_contents(memory_before(solution, id), object),
                            after->objects[object]) ||
            solution->objects->items[object].origin == id)
            return after;
    for (uint32_t slot = 0; call->summary && slot < call->context->slot_count; slot++) {
        const struct effect *effect = &call->summary->effects[slot];
        uint32_t object = call->placements[slot].object;
        if (effect->writes.count || effect->strays.count || effect->holes.count)
            update_set(&update, object, memory_contents(after, object));
    }
    return update.memory;
}

static void write_memory(struct trial *trial, uint32_t id)
{
    const struct solution *solution = trial->solution;
    if (!solution->memory[id])
        return;
    const struct memory *before = memory_before(&trial->iteration, id);
    const struct memory *after = solution->calls[id]
                                     ? skip_call(trial, id, before)
                                     : transfer_step(&trial->iteration, id, before, NULL);
    trial->iteration.memory[id] = within_solution(trial, after, solution->memory[id]);
}

static void leave_memory(struct trial *trial, uint32_t region)
{
    const struct solution *solution = trial->solution;
    EACH (edge, region_at(trial, region)->outgoing)
        trial->iteration.edge_memory[*edge] =
            edge_at(trial, *edge)->is_exceptional
                ? solution->edge_memory[*edge]
                : within_solution(trial, memory_leaving(&trial->iteration, region),
                                  solution->edge_memory[*edge]);
}

/* Goes back to what holds in every iteration. */
static void forget_iterations(struct trial *trial, uint32_t loop)
{
    const struct solution *solution = trial->solution;
    EACH (region, loop_at(trial, loop)->regions) {
        EACH (id, region_at(trial, *region)->instructions)
            trial->values[*id] = solution->values[*id];
        EACH (edge, region_at(trial, *region)->outgoing)
            trial->iteration.edge_memory[*edge] = solution->edge_memory[*edge];
    }
}

/* Spares running the first 64 trips of a loop that is plainly counting to a thousand. */
static void extrapolate(const struct trial *trial, struct loop_run *run,
                        const struct ir_instruction *exit)
{
    const struct ir_instruction *test = ir_operand(trial->solution->function, exit, 0);
    run->has_rival_exits |= run->decided_exit && run->decided_exit != exit;
    run->decided_exit = exit;
    if (run->has_rival_exits || !ir_has(test, IS_COMPARISON))
        return;
    uint64_t difference =
        (uint64_t)operand_value(trial, test, 0).bits - (uint64_t)operand_value(trial, test, 1).bits;
    uint64_t distance = MIN(difference, -difference), stride = run->distance - distance;
    run->is_long = stride && stride == run->stride && distance < run->distance &&
                   distance / stride > TRIP_LIMIT;
    run->distance = distance;
    run->stride = stride;
}

static void leave_region(struct trial *trial, struct loop_run *run, uint32_t region, double flow)
{
    const struct solution *solution = trial->solution;
    const id_vector *outgoing = &region_at(trial, region)->outgoing;
    const struct ir_instruction *last = ir_terminator(solution->function, region);
    if (last && operand_value(trial, last, 0).kind == VALUE_INTEGER) {
        uint32_t taken =
            outgoing
                ->items[fold_choice(solution->function, last, operand_value(trial, last, 0).bits)];
        trial->flow[taken] = solution->is_live_edge[taken] ? flow : -1;
        if (value_is_constant(solution_operand(solution, last, 0)))
            return;
        bool may_exit = false;
        EACH (edge, *outgoing)
            may_exit |= !is_inside(trial, run->loop, edge_at(trial, *edge)->to);

        if (may_exit)
            extrapolate(trial, run, last);
        trial->result->decisions += !may_exit || outgoing->count > 2;
        return;
    }
    double total = 0;
    EACH (edge, *outgoing)
        if (solution->is_live_edge[*edge])
            total += region_at(trial, edge_at(trial, *edge)->to)->weight;
    EACH (edge, *outgoing)
        if (solution->is_live_edge[*edge])
            trial->flow[*edge] =
                fmin(total > 0 ? flow * region_at(trial, edge_at(trial, *edge)->to)->weight / total
                               : flow,
                     FLOW_LIMIT);
}

/* Counts an inner loop as it stands, for a typical number of trips. */
static void keep_loop(struct trial *trial, uint32_t loop, double flow)
{
    const struct solution *solution = trial->solution;
    trial->result->is_nested = true;
    forget_iterations(trial, loop);
    EACH (region, loop_at(trial, loop)->regions) {
        if (solution->is_live_region[*region])
            EACH (id, region_at(trial, *region)->instructions)
                count_copy(trial, *id, flow * 8);
        EACH (edge, region_at(trial, *region)->outgoing)
            trial->flow[*edge] = solution->is_live_edge[*edge] ? flow : -1;
    }
}

static void run_inner_loop(struct trial *trial, uint32_t loop, double flow, uint32_t depth)
{
    struct unrolling before = *trial->result;
    if (depth < NESTING_LIMIT && run_loop(trial, loop, depth + 1))
        return;
    *trial->result = before;
    keep_loop(trial, loop, flow);
}

/* Gives the header's phis their values all at once, and forgets the rest of the last iteration. */
static void start_iteration(struct trial *trial, uint32_t loop, struct value *phi_values)
{
    const struct ir_function *function = trial->solution->function;
    const id_vector *header = &region_at(trial, loop_at(trial, loop)->header)->instructions;
    uint32_t phi_count = ir_phi_count(function, loop_at(trial, loop)->header);
    for (uint32_t i = 0; i < phi_count; i++)
        phi_values[i] = value_in_trip(trial, header->items[i]);
    merge_memory(trial, loop_at(trial, loop)->header);

    EACH (edge, region_at(trial, loop_at(trial, loop)->header)->incoming)
        trial->flow[*edge] = -1;
    EACH (region, loop_at(trial, loop)->regions) {
        EACH (edge, region_at(trial, *region)->outgoing)
            trial->flow[*edge] = -1;
        EACH (id, region_at(trial, *region)->instructions)
            trial->values[*id] = value_make(VALUE_PENDING, 0, 0);
        trial->result->copied += region_at(trial, *region)->instructions.count;
        trial->steps += 1 + region_at(trial, *region)->instructions.count / 8;
    }
    for (uint32_t i = 0; i < phi_count; i++)
        trial->values[header->items[i]] = phi_values[i];
}

static void run_body(struct trial *trial, struct loop_run *run, double header_flow, uint32_t depth)
{
    const struct loop_forest *forest = &trial->solution->shape->forest;
    const struct loop_shape *loop = loop_at(trial, run->loop);
    EACH (region, loop->regions) {
        uint32_t innermost = forest->innermost[*region];
        bool starts_inner = loop_at(trial, innermost)->header == *region &&
                            loop_at(trial, innermost)->parent == run->loop;
        if (innermost != run->loop && !starts_inner)
            continue;
        double flow = *region == loop->header ? header_flow : flow_into(trial, *region);
        if (flow < 0)
            continue;
        if (starts_inner) {
            run_inner_loop(trial, innermost, flow, depth);
            continue;
        }
        if (*region != loop->header)
            merge_memory(trial, *region);
        EACH (id, region_at(trial, *region)->instructions) {
            if (trial->values[*id].kind == VALUE_PENDING)
                trial->values[*id] = value_in_trip(trial, *id);
            run->nears_literal |= precedes_literal(trial->solution, *id, trial->values[*id]);
            write_memory(trial, *id);
            count_copy(trial, *id, flow);
        }
        leave_region(trial, run, *region, flow);
        leave_memory(trial, *region);
    }
}

static struct loop_run begin_run(struct trial *trial, uint32_t loop)
{
    struct arena *arena = trial->solution->arena;
    struct loop_run run = {.loop = loop, .leaving = find_leaving(trial, loop)};
    EACH (region, loop_at(trial, loop)->regions)
        EACH (edge, region_at(trial, *region)->outgoing)
            trial->flow[*edge] = -1;
    run.exit_memory = NEW_ARRAY(arena, const struct memory *, run.leaving.edges.count);
    run.exit_values = NEW_ARRAY(arena, struct value, run.leaving.values.count);
    run.exit_flow = NEW_ARRAY(arena, double, run.leaving.edges.count);
    for (uint32_t i = 0; i < run.leaving.edges.count; i++)
        run.exit_flow[i] = -1;
    return run;
}

static void gather_exits(const struct trial *trial, struct loop_run *run)
{
    bool may_exit = false;
    for (uint32_t i = 0; i < run->leaving.edges.count; i++) {
        double flow = trial->flow[run->leaving.edges.items[i]];
        may_exit |= flow >= 0;
        run->exit_flow[i] = add_flow(run->exit_flow[i], flow);
        struct update update = {trial->solution, run->exit_memory[i], .statement = NO_ID};
        if (flow >= 0)
            update_meet(&update, trial->iteration.edge_memory[run->leaving.edges.items[i]]);
        run->exit_memory[i] = update.memory;
    }
    for (uint32_t i = 0; may_exit && i < run->leaving.values.count; i++)
        run->exit_values[i] =
            value_meet(run->exit_values[i], trial->values[run->leaving.values.items[i]]);
}

static void record_trips(struct trial *trial, uint32_t loop, uint32_t trips, uint32_t depth)
{
    if (!depth) {
        trial->result->trips = trips;
        return;
    }
    PUSH(trial->solution->arena, trial->result->inner, {loop, trips});
}

/* On success, the values and the flow of the exits are those after the loop. */
static bool run_loop(struct trial *trial, uint32_t loop, uint32_t depth)
{
    uint32_t header = loop_at(trial, loop)->header;
    struct loop_run run = begin_run(trial, loop);
    struct value *phi_values = NEW_ARRAY(trial->solution->arena, struct value,
                                         region_at(trial, header)->instructions.count);
    uint32_t trips = 0;
    for (double flow; (flow = flow_into(trial, header)) >= 0; trips++) {
        if (trips > TRIP_LIMIT || run.is_long || trial->steps > STEP_LIMIT ||
            (trips && !run.decided_exit && !run.nears_literal))
            return false;
        run.nears_literal = false;
        start_iteration(trial, loop, phi_values);
        run_body(trial, &run, flow, depth);
        gather_exits(trial, &run);
    }
    for (uint32_t i = 0; i < run.leaving.values.count; i++) {
        uint32_t id = run.leaving.values.items[i];
        bool is_better = value_is_known(run.exit_values[i]) || is_exact(run.exit_values[i]);
        trial->values[id] = is_better ? run.exit_values[i] : trial->solution->values[id];
    }
    for (uint32_t i = 0; i < run.leaving.edges.count; i++) {
        uint32_t edge = run.leaving.edges.items[i];
        trial->flow[edge] = run.exit_flow[i];
        trial->iteration.edge_memory[edge] =
            within_solution(trial, run.exit_memory[i], trial->solution->edge_memory[edge]);
    }
    record_trips(trial, loop, trips, depth);
    return true;
}

/* Whether the loop compares two pointers, which may turn out to have one base. */
static bool has_pointer_bound(const struct solution *solution, const struct loop_shape *loop)
{
    EACH (region, loop->regions) {
        const struct ir_instruction *last = ir_terminator(solution->function, *region);
        const struct ir_instruction *test =
            last && last->operand_count ? ir_operand(solution->function, last, 0) : NULL;
        if (test && ir_has(test, IS_COMPARISON) &&
            ir_operand(solution->function, test, 0)->type.kind == IR_POINTER &&
            !ir_is_null(ir_operand(solution->function, test, 1)))
            return true;
    }
    return false;
}

/* Most loops are ruled out at a glance: nothing that varies in them starts as a constant. */
static bool starts_from_constant(const struct solution *solution, uint32_t loop)
{
    const struct loop_shape *shape = &solution->shape->forest.loops.items[loop];
    if (!shape->regions.count || !solution->is_live_region[shape->header])
        return false;
    EACH (id, solution->function->regions.items[shape->header].instructions) {
        const struct ir_instruction *phi = ir_at(solution->function, *id);
        for (uint32_t i = 0; phi->opcode == OP_PHI && i < phi->operand_count; i++)
            if (!value_is_constant(solution->values[*id]) &&
                value_is_constant(solution_operand(solution, phi, i)))
                return true;
    }
    return has_pointer_bound(solution, shape) || reads_flat_list(solution, shape);
}

static bool never_repeats(const struct solution *solution, uint32_t loop)
{
    const struct ir_function *function = solution->function;
    uint32_t header = solution->shape->forest.loops.items[loop].header;
    EACH (edge, function->regions.items[header].incoming)
        if (solution->is_live_edge[*edge] &&
            loop_contains(&solution->shape->forest, loop, function->edges.items[*edge].from))
            return false;
    return solution->is_live_region[header];
}

bool run_loops(struct solution *solution, bool wants_exit_values)
{
    const struct ir_function *function = solution->function;
    uint32_t loop_count = solution->shape->forest.loops.count;
    solution->unrollings = NEW_ARRAY(solution->arena, struct unrolling, loop_count);
    struct trial trial = {{solution->solver->module, function, operand_of, look_up, has_flow},
                          .solution = solution};
    bool is_news = false;
    for (uint32_t loop = 0; loop < loop_count && !function->is_irregular; loop++) {
        solution->unrollings[loop].trips = never_repeats(solution, loop);
        if (solution->unrollings[loop].trips || !starts_from_constant(solution, loop))
            continue;
        if (!trial.values) {
            trial.values = arena_copy(solution->arena, solution->values,
                                      function->instructions.count * sizeof *trial.values);
            trial.iteration = *solution;
            trial.iteration.values = trial.values;
            trial.iteration.memory =
                NEW_ARRAY(solution->arena, const struct memory *, function->instructions.count);
            trial.iteration.entry_memory =
                NEW_ARRAY(solution->arena, const struct memory *, function->regions.count);
            trial.iteration.edge_memory =
                arena_copy(solution->arena, solution->edge_memory,
                           function->edges.count * sizeof(const struct memory *));
            trial.flow = NEW_ARRAY(solution->arena, double, function->edges.count);
            /* No run visits an edge from unreachable code. */
            for (uint32_t edge = 0; edge < function->edges.count; edge++)
                trial.flow[edge] = -1;
        }
        trial.result = &solution->unrollings[loop];
        trial.steps = 0;
        double share = 1;
        EACH (edge, region_at(&trial, loop_at(&trial, loop)->header)->incoming) {
            bool enters = solution->is_live_edge[*edge] &&
                          !is_inside(&trial, loop, edge_at(&trial, *edge)->from);
            trial.flow[*edge] = enters ? share : -1;
            share = enters ? 0 : share;
        }
        if (run_loop(&trial, loop, 0) && wants_exit_values)
            is_news |= keep_exit_values(&trial, loop);
        solution->solver->steps_left -= trial.steps / 4;
        forget_iterations(&trial, loop);
    }
    return is_news;
}
