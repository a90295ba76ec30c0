/* Runs a loop iteration by iteration on the constants of a solution.  If the loop must end within a
 * few trips, this tells what unrolling would leave of it, and what its values are afterwards.
 *
 * The solution holds in every iteration, so it stands in for all that is not evaluated here: calls
 * and inner loops that do not end. */
#include "ir/fold.h"
#include "solver/transfer.h"

#include <string.h>
#include <sys/param.h>

#define TRIP_LIMIT 64
#define STEP_LIMIT 20000
#define NESTING_LIMIT 4

/* Guesses at what a callee, without loops and with, gains from an argument that comes out of a
 * table. */
#define REVEALED_CALL_SAVING 8
#define REVEALED_LOOP_SAVING 100

struct trial {
    struct solution *solution;
    struct solution iteration; /* the same, but with the values and contents of this iteration */
    struct value *values;      /* those of `iteration` */
    double *flow; /* how likely each edge is to be taken in this iteration; negative if it cannot */
    struct unrolling *result;
    uint32_t steps;
};

/* What is gathered over the iterations of one loop. */
struct loop_run {
    uint32_t loop;
    id_vector leaving; /* the values that are used after it */
    struct value *exit_values;
    id_vector leaving_nodes; /* likewise for definitions in memory */
    const struct contents **exit_contents;
    id_vector exits;
    double *exit_flow;
    bool has_decided_exit;
    uint64_t distance, stride; /* between the operands of its exit test, and how that last shrank */
    bool is_long;
};

static bool run_loop(struct trial *trial, uint32_t loop, uint32_t depth);

static const struct loop_shape *loop_at(const struct trial *trial, uint32_t loop)
{
    return &trial->solution->shape->forest.loops.items[loop];
}

static const struct ir_region *region_at(const struct trial *trial, uint32_t region)
{
    return &trial->solution->function->regions.items[region];
}

static bool is_inside(const struct trial *trial, uint32_t loop, uint32_t region)
{
    return loop_contains(&trial->solution->shape->forest, loop, region);
}

static const struct ir_edge *edge_at(const struct trial *trial, uint32_t edge)
{
    return &trial->solution->function->edges.items[edge];
}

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

static struct value evaluate(const struct trial *trial, uint32_t id)
{
    const struct solution *solution = trial->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    struct value value = value_make(VALUE_PENDING, 0, 0);
    if (instruction->opcode == OP_PHI) {
        const id_vector *incoming = &region_at(trial, instruction->region)->incoming;
        for (uint32_t i = 0; i < incoming->count; i++)
            if (trial->flow[incoming->items[i]] >= 0)
                value = value_meet(value, operand_value(trial, instruction, i));
    } else if (is_foldable(instruction->opcode)) {
        struct value operands[3];
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            operands[i] = operand_value(trial, instruction, i);
        value =
            fold_instruction(solution->solver->module, solution->function, instruction, operands);
    } else if (instruction->opcode == OP_LOAD || instruction->opcode == OP_LENGTH) {
        value = transfer_read(&trial->iteration, id);
    }
    bool is_place = is_exact(value) && solution->shape->objects.tags[id] != NO_ID;
    return value_is_constant(value) || is_place ? value : solution->values[id];
}

static void merge_memory(struct trial *trial, uint32_t region)
{
    const id_vector *incoming = &region_at(trial, region)->incoming;
    EACH (phi, trial->solution->shape->objects.ssa.phis[region]) {
        const uint32_t *operands = solution_node(trial->solution, *phi)->operands;
        const struct contents *met = NULL;
        for (uint32_t i = 0; i < incoming->count; i++)
            if (trial->flow[incoming->items[i]] >= 0)
                met = contents_meet(trial->solution->arena, met,
                                    contents_for(&trial->iteration, operands[i], region));
        trial->iteration.contents[*phi] = met;
        trial->steps++;
    }
}

/* The definitions of calls, and so their refinements, are never touched. */
static void write_memory(struct trial *trial, uint32_t id)
{
    const struct objects *objects = &trial->solution->shape->objects;
    if (ir_at(trial->solution->function, id)->opcode == OP_CALL)
        return;
    uint32_t end = objects_end_node(objects, id);
    for (uint32_t node = objects->first_node[id]; node < end; node++)
        if (solution_node(trial->solution, node)->kind != NODE_USE)
            trial->iteration.contents[node] = transfer_write(&trial->iteration, node);
}

static id_vector loop_nodes(const struct trial *trial, uint32_t loop)
{
    const struct memory_ssa *ssa = &trial->solution->shape->objects.ssa;
    id_vector nodes = {0};
    EACH (region, loop_at(trial, loop)->regions) {
        EACH (phi, ssa->phis[*region])
            PUSH(trial->solution->arena, nodes, *phi);
        EACH (access, ssa->accesses[*region])
            if (ssa_at(ssa, *access)->kind != NODE_USE)
                PUSH(trial->solution->arena, nodes, *access);
    }
    return nodes;
}

/* Goes back to what holds in every iteration. */
static void forget_iterations(struct trial *trial, uint32_t loop)
{
    EACH (region, loop_at(trial, loop)->regions)
        EACH (id, region_at(trial, *region)->instructions)
            trial->values[*id] = trial->solution->values[*id];
    id_vector nodes = loop_nodes(trial, loop);
    EACH (node, nodes)
        trial->iteration.contents[*node] = trial->solution->contents[*node];
}

/* Whether this copy of the instruction gives the solver something that the loop hid from it. */
static bool reveals_constant(const struct trial *trial, uint32_t id)
{
    const struct solution *solution = trial->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    if (instruction->opcode == OP_LOAD)
        return is_exact(trial->values[instruction->operands[0]]) &&
               value_is_constant(trial->values[id]) && !value_is_constant(solution->values[id]);
    if (instruction->opcode != OP_CALL)
        return false;
    const struct call *call = solution->calls[id];
    for (uint32_t i = 0; i < (call->context ? instruction->operand_count : 1); i++) {
        uint32_t operand = instruction->operands[i];
        /* The counter itself is passed to all kinds of functions that gain nothing from it. */
        if (value_is_constant(trial->values[operand]) &&
            !value_is_constant(solution->values[operand]) &&
            (trial->values[operand].kind != VALUE_INTEGER ||
             ir_at(solution->function, operand)->opcode == OP_LOAD))
            return true;
    }
    return false;
}

static double revealed_saving(const struct solution *solution, uint32_t id)
{
    const struct call *call = solution->calls[id];
    if (!call)
        return 0;
    bool has_loop =
        call->context && solver_shape(solution->solver, call->callee)->forest.loops.count;
    return has_loop ? REVEALED_LOOP_SAVING : REVEALED_CALL_SAVING;
}

static void charge(struct trial *trial, uint32_t id, double flow)
{
    const struct solution *solution = trial->solution;
    const struct ir_module *module = solution->solver->module;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    struct unrolling *result = trial->result;
    struct cost cost = instruction_cost(module, solution->function, id, trial->values);
    result->unrolled.size += cost.size;
    result->unrolled.time += flow * cost.time;
    result->rolled_time +=
        flow * instruction_cost(module, solution->function, id, solution->values).time;
    if (reveals_constant(trial, id)) {
        result->revelations++;
        result->rolled_time += flow * revealed_saving(solution, id);
    }
    if (instruction->opcode == OP_LOAD && !value_is_constant(solution->values[id]))
        ++*(value_is_constant(trial->values[id]) ? &result->folded_loads : &result->loads);
    result->stores += instruction->opcode == OP_STORE;
    /* A callback that was resolved will be inlined, and a call that never returns is an error. */
    if (instruction->opcode == OP_CALL && cost.time > 0 &&
        region_at(trial, instruction->region)->outgoing.count)
        result->is_leaf = false;
    trial->steps++;
}

/* Spares running the first 64 trips of a loop that is plainly counting to a thousand. */
static void extrapolate(const struct trial *trial, struct loop_run *run,
                        const struct ir_instruction *exit)
{
    const struct ir_instruction *test = ir_operand(trial->solution->function, exit, 0);
    if (run->exits.count != 1 || !ir_is_comparison(test->opcode))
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
        run->has_decided_exit |= may_exit;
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
                total > 0 ? flow * region_at(trial, edge_at(trial, *edge)->to)->weight / total
                          : flow;
}

/* Counts an inner loop as it stands, for a typical number of trips. */
static void keep_loop(struct trial *trial, uint32_t loop, double flow)
{
    const struct solution *solution = trial->solution;
    trial->result->is_leaf = false;
    forget_iterations(trial, loop);
    EACH (region, loop_at(trial, loop)->regions) {
        if (solution->is_live_region[*region])
            EACH (id, region_at(trial, *region)->instructions)
                charge(trial, *id, flow * 8);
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
    uint32_t phi_count = 0;
    for (; phi_count < header->count && ir_at(function, header->items[phi_count])->opcode == OP_PHI;
         phi_count++)
        phi_values[phi_count] = evaluate(trial, header->items[phi_count]);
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
                trial->values[*id] = evaluate(trial, *id);
            write_memory(trial, *id);
            charge(trial, *id, flow);
        }
        leave_region(trial, run, *region, flow);
    }
}

static bool is_used_outside(const struct trial *trial, uint32_t loop, uint32_t id)
{
    EACH (user, trial->solution->shape->users[id])
        if (!is_inside(trial, loop, ir_at(trial->solution->function, *user)->region))
            return true;
    return false;
}

static bool reaches_outside(const struct trial *trial, uint32_t loop, uint32_t node)
{
    EACH (user, solution_node(trial->solution, node)->users)
        if (!is_inside(trial, loop, solution_node(trial->solution, *user)->region))
            return true;
    return false;
}

static struct loop_run begin_run(struct trial *trial, uint32_t loop)
{
    struct arena *arena = trial->solution->arena;
    struct loop_run run = {.loop = loop};
    EACH (region, loop_at(trial, loop)->regions) {
        EACH (id, region_at(trial, *region)->instructions)
            if (is_used_outside(trial, loop, *id))
                PUSH(arena, run.leaving, *id);
        EACH (edge, region_at(trial, *region)->outgoing) {
            trial->flow[*edge] = -1;
            if (!is_inside(trial, loop, edge_at(trial, *edge)->to))
                PUSH(arena, run.exits, *edge);
        }
    }
    id_vector nodes = loop_nodes(trial, loop);
    EACH (node, nodes)
        if (reaches_outside(trial, loop, *node))
            PUSH(arena, run.leaving_nodes, *node);
    run.exit_contents = NEW_ARRAY(arena, const struct contents *, run.leaving_nodes.count);
    run.exit_values = NEW_ARRAY(arena, struct value, run.leaving.count);
    run.exit_flow = NEW_ARRAY(arena, double, run.exits.count);
    for (uint32_t i = 0; i < run.exits.count; i++)
        run.exit_flow[i] = -1;
    return run;
}

static void gather_exits(const struct trial *trial, struct loop_run *run)
{
    bool may_exit = false;
    for (uint32_t i = 0; i < run->exits.count; i++) {
        double flow = trial->flow[run->exits.items[i]];
        may_exit |= flow >= 0;
        run->exit_flow[i] = add_flow(run->exit_flow[i], flow);
    }
    for (uint32_t i = 0; may_exit && i < run->leaving.count; i++)
        run->exit_values[i] = value_meet(run->exit_values[i], trial->values[run->leaving.items[i]]);
    for (uint32_t i = 0; may_exit && i < run->leaving_nodes.count; i++)
        run->exit_contents[i] =
            contents_meet(trial->solution->arena, run->exit_contents[i],
                          trial->iteration.contents[run->leaving_nodes.items[i]]);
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
            (trips && !run.has_decided_exit))
            return false;
        start_iteration(trial, loop, phi_values);
        run_body(trial, &run, flow, depth);
        gather_exits(trial, &run);
    }
    for (uint32_t i = 0; i < run.leaving.count; i++)
        trial->values[run.leaving.items[i]] = run.exit_values[i];
    for (uint32_t i = 0; i < run.leaving_nodes.count; i++)
        if (run.exit_contents[i])
            trial->iteration.contents[run.leaving_nodes.items[i]] = run.exit_contents[i];
    for (uint32_t i = 0; i < run.exits.count; i++)
        trial->flow[run.exits.items[i]] = run.exit_flow[i];
    record_trips(trial, loop, trips, depth);
    return true;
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
    return false;
}

static void allow_exit_values(struct solution *solution)
{
    if (solution->exit_values)
        return;
    struct arena *arena = solution->arena;
    solution->exit_values =
        NEW_ARRAY(arena, struct exit_value, solution->function->instructions.count);
    solution->exit_contents =
        NEW_ARRAY(arena, struct exit_value, solution->shape->objects.ssa.nodes.count);
    solution->is_dead_exit = NEW_ARRAY(arena, bool, solution->function->edges.count);
}

static bool keep_exit_values(struct trial *trial, uint32_t loop)
{
    struct solution *solution = trial->solution;
    bool is_news = false;
    EACH (region, loop_at(trial, loop)->regions)
        EACH (id, region_at(trial, *region)->instructions)
            if (value_is_constant(trial->values[*id]) &&
                !value_is_constant(solution->values[*id]) &&
                !(solution->exit_values && value_is_constant(solution->exit_values[*id].value)) &&
                is_used_outside(trial, loop, *id)) {
                allow_exit_values(solution);
                solution->exit_values[*id] = (struct exit_value){loop, trial->values[*id], NULL};
                is_news = true;
            }
    id_vector nodes = loop_nodes(trial, loop);
    EACH (node, nodes) {
        const struct contents *always = solution->contents[*node],
                              *after = trial->iteration.contents[*node];
        if (always && !always->is_escaped && after && after->count > always->count &&
            !(solution->exit_contents && solution->exit_contents[*node].contents) &&
            reaches_outside(trial, loop, *node)) {
            allow_exit_values(solution);
            solution->exit_contents[*node] = (struct exit_value){loop, value_unknown(), after};
            is_news = true;
        }
    }
    if (is_news)
        EACH (region, loop_at(trial, loop)->regions)
            EACH (edge, region_at(trial, *region)->outgoing)
                solution->is_dead_exit[*edge] |=
                    !is_inside(trial, loop, edge_at(trial, *edge)->to) && trial->flow[*edge] < 0;
    return is_news;
}

bool run_loops(struct solution *solution, bool wants_exit_values)
{
    const struct ir_function *function = solution->function;
    uint32_t loop_count = solution->shape->forest.loops.count;
    solution->unrollings = NEW_ARRAY(solution->arena, struct unrolling, loop_count);
    struct trial trial = {.solution = solution};
    bool is_news = false;
    for (uint32_t loop = 0; loop < loop_count && !function->is_irregular; loop++) {
        if (!starts_from_constant(solution, loop))
            continue;
        if (!trial.values) {
            trial.values = arena_copy(solution->arena, solution->values,
                                      function->instructions.count * sizeof *trial.values);
            trial.iteration = *solution;
            trial.iteration.values = trial.values;
            trial.iteration.contents = arena_copy(solution->arena, solution->contents,
                                                  solution->shape->objects.ssa.nodes.count *
                                                      sizeof(const struct contents *));
            trial.flow = NEW_ARRAY(solution->arena, double, function->edges.count);
            /* No run visits an edge from unreachable code. */
            for (uint32_t edge = 0; edge < function->edges.count; edge++)
                trial.flow[edge] = -1;
        }
        trial.result = &solution->unrollings[loop];
        trial.result->is_leaf = true;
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
