/* The worklist of one solution.  Values only ever descend, and so does memory where a cycle is
 * entered: each result is met with the one before, so even a limit that makes a callee's summary
 * jump about cannot stop it ending.
 *
 * Work is taken in reverse post-order, with calls and merges of memory last.  By then a loop
 * counter has usually turned unknown, which saves summarizing the callee for the first iteration
 * alone. */
#include "solver/transfer.h"

/* An item is the entry of a region, or region_count + an instruction. */
struct worklist {
    struct evaluator evaluator;
    struct solution *solution;
    uint32_t region_count;
    VECTOR(uint64_t) heap; /* the priority above the item */
    bool *is_queued;
};

static void enqueue(struct worklist *work, uint32_t item, uint32_t region, bool is_late)
{
    if (work->is_queued[item] || !work->solution->is_live_region[region])
        return;
    work->is_queued[item] = true;
    uint64_t key = (uint64_t)is_late << 63 |
                   (uint64_t)work->solution->shape->cfg.position[region] << 32 | item;
    PUSH(work->solution->arena, work->heap, key);
    uint64_t *keys = work->heap.items;
    uint32_t at = work->heap.count - 1;
    for (; at && keys[(at - 1) / 2] > key; at = (at - 1) / 2)
        keys[at] = keys[(at - 1) / 2];
    keys[at] = key;
}

static uint32_t dequeue(struct worklist *work)
{
    uint64_t *keys = work->heap.items;
    uint32_t item = (uint32_t)keys[0], at = 0;
    uint64_t last = POP(work->heap);
    for (uint32_t child; (child = 2 * at + 1) < work->heap.count; at = child) {
        child += child + 1 < work->heap.count && keys[child + 1] < keys[child];
        if (last < keys[child])
            break;
        keys[at] = keys[child];
    }
    keys[at] = last;
    work->is_queued[item] = false;
    return item;
}

static void enqueue_instruction(struct worklist *work, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(work->solution->function, id);
    enqueue(work, work->region_count + id, instruction->region, instruction->opcode == OP_CALL);
}

static void enqueue_entry(struct worklist *work, uint32_t region)
{
    enqueue(work, region, region,
            work->solution->function->regions.items[region].incoming.count > 1);
}

/* What only moves a pointer need not descend, and must not lose sight of its object. */
static void lower_value(struct worklist *work, uint32_t id, struct value value)
{
    struct solution *solution = work->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    bool is_step = solution->shape->steps[id].is_step;
    if (is_step || !instruction->operand_count || !ir_carries_pointer(instruction, 0))
        value =
            value_meet(solution->values[id], is_step ? settle_pointer(solution, id, value) : value);
    if (value.kind == VALUE_BITS &&
        !(solution->solver->survey.pointer_uses[solution->context->function][id] & BITS_TESTED))
        value = value_unknown();
    if (value_equal(value, solution->values[id]))
        return;
    solution->values[id] = value;
    EACH (user, solution->shape->users[id])
        enqueue_instruction(work, *user);
}

static void leave_region(struct worklist *work, uint32_t region)
{
    struct solution *solution = work->solution;
    if (!memory_leaving(solution, region))
        return;
    EACH (edge, solution->function->regions.items[region].outgoing) {
        const struct memory *memory =
            solution->is_live_edge[*edge] ? transfer_edge(solution, *edge) : NULL;
        if (memory_equal(memory, solution->edge_memory[*edge]))
            continue;
        solution->edge_memory[*edge] = memory;
        enqueue_entry(work, solution->function->edges.items[*edge].to);
    }
}

/* For a state that has changed, and the step that comes after it. */
static void pass_on(struct worklist *work, uint32_t region, uint32_t next)
{
    if (next == NO_ID)
        leave_region(work, region);
    else
        enqueue_instruction(work, next);
}

static void enqueue_phis(struct worklist *work, uint32_t region)
{
    const struct solution *solution = work->solution;
    EACH (id, solution->function->regions.items[region].instructions) {
        if (ir_at(solution->function, *id)->opcode != OP_PHI)
            break;
        enqueue_instruction(work, *id);
    }
}

/* Returns the region that this makes live, or NO_ID. */
static uint32_t take_edge(struct worklist *work, uint32_t edge)
{
    struct solution *solution = work->solution;
    if (solution->is_live_edge[edge] || (solution->is_dead_exit && solution->is_dead_exit[edge]))
        return NO_ID;
    uint32_t region = solution->function->edges.items[edge].to;
    const struct guess *guess = solution->context->guess;
    if (guess && guess->unrepeated == region &&
        cfg_dominates(&solution->shape->cfg, region, solution->function->edges.items[edge].from))
        return NO_ID;
    solution->is_live_edge[edge] = true;
    bool is_new = !solution->is_live_region[region];
    solution->is_live_region[region] = true;
    enqueue_phis(work, region);
    return is_new ? region : NO_ID;
}

/* Queues a newly live region, and all that follows it unconditionally. */
static void enter_region(struct worklist *work, uint32_t first)
{
    const struct solution *solution = work->solution;
    id_vector later = {0};
    for (uint32_t id = first; id != NO_ID; id = later.count ? POP(later) : NO_ID) {
        const struct ir_region *region = &solution->function->regions.items[id];
        EACH (instruction, region->instructions)
            if (ir_has(ir_at(solution->function, *instruction), IS_PURE) ||
                !solution->shape->steps[*instruction].is_step)
                enqueue_instruction(work, *instruction);
        if (ir_terminator(solution->function, id))
            continue;
        EACH (edge, region->outgoing) {
            uint32_t entered = take_edge(work, *edge);
            if (entered != NO_ID)
                PUSH(solution->arena, later, entered);
        }
    }
}

static void evaluate_choice(struct worklist *work, const struct ir_instruction *terminator)
{
    const struct ir_function *function = work->solution->function;
    const id_vector *outgoing = &function->regions.items[terminator->region].outgoing;
    struct value selector = solution_operand(work->solution, terminator, 0);
    uint32_t first = 0, end = outgoing->count;
    if (selector.kind == VALUE_INTEGER) {
        first = fold_choice(function, terminator, selector.bits);
        end = first + 1;
    }
    for (uint32_t i = first; i < end; i++)
        enter_region(work, take_edge(work, outgoing->items[i]));
    leave_region(work, terminator->region);
}

static struct value operand_of(struct evaluator *work, const struct ir_instruction *user,
                               uint32_t index)
{
    return solution_operand(((struct worklist *)work)->solution, user, index);
}

static struct value look_up(struct evaluator *work, uint32_t id)
{
    return transfer_read(((struct worklist *)work)->solution, id);
}

static bool is_live_edge(struct evaluator *work, uint32_t edge)
{
    return ((struct worklist *)work)->solution->is_live_edge[edge];
}

static bool has_pending_operand(const struct solution *solution,
                                const struct ir_instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (solution->values[instruction->operands[i]].kind == VALUE_PENDING)
            return true;
    return false;
}

static struct value address_of(const struct solution *solution, enum object_kind kind, uint32_t id)
{
    uint32_t object = find_object(solution, (struct object){kind, id, 0}, true);
    if (object == NO_ID)
        return value_unknown();
    return value_pointer(object, 0, is_temporary(solution, object) ? NEVER_NULL : NULL_IF_ABSENT);
}

/* A static that is being built is like a local.  An earlier attempt may have thrown. */
static struct value built_address(struct update *update, uint32_t mention)
{
    const struct solution *solution = update->solution;
    const struct ir_module *module = solution->solver->module;
    uint32_t global = ir_named_global(ir_at(solution->function, mention));
    struct value address = address_of(solution, OBJECT_LOCAL, mention);
    if (value_is_followed(address))
        update_set(update, address.object,
                   module->globals.items[global]->guard == NO_ID
                       ? initial_contents(solution->arena, module, global)
                       : &contents_unknown);
    return address;
}

static struct value constant_in(struct update *update, uint32_t id)
{
    const struct solution *solution = update->solution;
    const struct context *context = solution->context;
    struct value constant = ir_at(solution->function, id)->constant;
    if (constant.kind != VALUE_GLOBAL)
        return constant;
    struct value address =
        context->built_as && context->built_as[id] != NO_ID
            ? built_address(update, context->built_as[id])
        : solution->solver->survey.pointer_uses[context->function][id] & POINTER_FROZEN
            ? frozen_address(solution->solver, constant.symbol)
            : static_address(solution, constant.symbol);
    return address.kind == VALUE_INTERIOR ? fold_offset(address, constant.bits) : constant;
}

static struct value compute_result(struct worklist *work, uint32_t id)
{
    struct solution *solution = work->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    if (value_is_constant(guessed_value(solution->context->guess, id)))
        return guessed_value(solution->context->guess, id);
    switch (instruction->opcode) {
    case OP_PARAMETER:
    case OP_LOCAL:
    case OP_RESULT:
        return solution->values[id];
    case OP_ALLOCATE:
        return address_of(solution, OBJECT_FRESH, id);
    case OP_CALL:
        return call_result(solution, id);
    default:
        return evaluate(&work->evaluator, id);
    }
}

/* The edges of a branch depend on more than the value of its test: see edges.c. */
static void enqueue_users(struct worklist *work, uint32_t id, unsigned properties)
{
    EACH (user, work->solution->shape->users[id])
        if (ir_has(ir_at(work->solution->function, *user), properties))
            enqueue_instruction(work, *user);
}

static void evaluate_instruction(struct worklist *work, uint32_t id)
{
    struct solution *solution = work->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    const struct step *step = &solution->shape->steps[id];
    const struct memory *before = step->is_step ? memory_before(solution, id) : NULL;
    if ((instruction->opcode != OP_PHI && has_pending_operand(solution, instruction)) ||
        (step->is_step && !before && !ir_has(instruction, IS_PURE)))
        return;
    if (instruction->opcode == OP_BRANCH || instruction->opcode == OP_SWITCH) {
        evaluate_choice(work, instruction);
        return;
    }
    bool is_call = instruction->opcode == OP_CALL;
    if (is_call)
        solution->calls[id] = resolve_call(solution, id);
    lower_value(work, id, compute_result(work, id));
    if (is_call || ir_has(instruction, IS_COMPARISON))
        enqueue_users(work, id, is_call ? IS_COMPARISON : IS_TERMINATOR);
    if (!before)
        return;

    const struct memory *after = transfer_step(solution, id, before, &solution->journal);
    bool has_changed = !memory_equal(after, solution->memory[id]);
    if (has_changed)
        solution->memory[id] = after;
    if (has_changed || instruction->opcode == OP_DESTINATION)
        pass_on(work, instruction->region, step->next);
    if (is_call && ir_unwinding_call(solution->function, instruction->region) == id)
        leave_region(work, instruction->region);
}

static void evaluate_entry(struct worklist *work, uint32_t region)
{
    struct solution *solution = work->solution;
    const struct ir_function *function = solution->function;
    const uint32_t *position = solution->shape->cfg.position;
    struct update update = {solution, .journal = &solution->journal, .statement = NO_ID};
    EACH (id, function->regions.items[region].instructions)
        if ((update.statement = ir_at(function, *id)->statement) != NO_ID)
            break;
    EACH (edge, function->regions.items[region].incoming)
        if (position[function->edges.items[*edge].from] >= position[region])
            update.memory = solution->entry_memory[region];
    EACH (edge, function->regions.items[region].incoming)
        update_meet(&update, solution->edge_memory[*edge]);
    if (memory_equal(update.memory, solution->entry_memory[region]))
        return;
    solution->entry_memory[region] = update.memory;
    pass_on(work, region, solution->shape->first_step[region]);
}

/* Gives the origins of values, and the objects, what the context says of them. */
static void bind_context(struct solution *solution)
{
    static const struct memory nothing;
    const struct ir_function *function = solution->function;
    const struct context *context = solution->context;
    struct update update = {solution, &nothing, NULL, &solution->journal, NO_ID};
    for (uint32_t slot = 0; slot < context->slot_count; slot++)
        update_set(&update, slot, context->bindings[slot].contents);
    for (uint32_t slot = 0; function->is_irregular && slot < context->slot_count; slot++)
        update_capture(&update, slot, &contents_escaped);
    update_share(&update, function->is_irregular ? 1U << ACCESS_ANY : 0);

    uint32_t result_slot = solver_fixed_slots(solution->solver, context->function) - 1;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        const struct ir_instruction *origin = ir_at(function, id);
        struct value *value = &solution->values[id];
        if (origin->opcode == OP_CONSTANT) {
            *value = constant_in(&update, id);
        } else if (origin->opcode == OP_LOCAL) {
            *value = address_of(solution, OBJECT_LOCAL, id);
            if (value_is_followed(*value))
                update_set(&update, value->object, &contents_blank);
        } else if (ir_has(origin, IS_ORIGIN)) {
            *value =
                context->bindings[origin->opcode == OP_RESULT ? result_slot : origin->count].value;
            if (function->is_irregular && value_is_followed(*value))
                *value = value_unknown();
        }
    }
    solution->entry_memory[0] = update.memory;
}

void propagate(struct solution *solution)
{
    struct arena *arena = solution->arena;
    const struct ir_function *function = solution->function;
    uint32_t count = function->instructions.count, region_count = function->regions.count;
    solution->values = NEW_ARRAY(arena, struct value, count);
    solution->calls = NEW_ARRAY(arena, struct call *, count);
    solution->memory = NEW_ARRAY(arena, const struct memory *, count);
    solution->entry_memory = NEW_ARRAY(arena, const struct memory *, region_count);
    solution->edge_memory = NEW_ARRAY(arena, const struct memory *, function->edges.count);
    solution->journal = (struct journal){0};
    solution->is_live_region = NEW_ARRAY(arena, bool, region_count);
    solution->is_live_edge = NEW_ARRAY(arena, bool, function->edges.count);
    bind_context(solution);

    struct worklist work = {
        .evaluator = {solution->solver->module, function, operand_of, look_up, is_live_edge},
        .solution = solution,
        .region_count = region_count,
        .is_queued = NEW_ARRAY(arena, bool, (size_t)region_count + count)};
    solution->is_live_region[0] = true;
    enter_region(&work, 0);
    pass_on(&work, 0, solution->shape->first_step[0]);
    solution->solver->steps_left -= count / 4;
    while (work.heap.count) {
        uint32_t item = dequeue(&work);
        solution->solver->steps_left--;
        if (item < region_count)
            evaluate_entry(&work, item);
        else
            evaluate_instruction(&work, item - region_count);
    }
}
