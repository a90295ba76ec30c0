/* The worklist of one solution.  Values and contents only ever descend: each result is met with
 * the one before, so even a limit that makes a callee's summary jump about cannot stop it ending.
 *
 * Work is taken in reverse post-order, and calls last.  By then a loop counter has usually turned
 * unknown, which saves summarizing the callee for the first iteration alone. */
#include "solver/transfer.h"

/* An item is a memory node that has no instruction of its own, or node_count + an instruction. */
struct worklist {
    struct evaluator evaluator;
    struct solution *solution;
    uint32_t node_count;
    VECTOR(uint64_t) heap; /* the priority above the item */
    bool *is_queued;
};

static void enqueue(struct worklist *work, uint32_t item, uint32_t region, bool is_call)
{
    if (work->is_queued[item] || !work->solution->is_live_region[region])
        return;
    work->is_queued[item] = true;
    uint64_t key = (uint64_t)is_call << 63 |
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
    enqueue(work, work->node_count + id, instruction->region, instruction->opcode == OP_CALL);
}

static void enqueue_node(struct worklist *work, uint32_t id)
{
    const struct memory_node *node = solution_node(work->solution, id);
    if (node->kind == NODE_PHI || node->kind == NODE_REFINE)
        enqueue(work, id, node->region, false);
    else
        enqueue_instruction(work, node->instruction);
}

static void lower_value(struct worklist *work, uint32_t id, struct value value)
{
    struct solution *solution = work->solution;
    if (value.kind == VALUE_INTERIOR && solution->shape->objects.tags[id] == NO_ID)
        value = value_unknown();
    value = value_meet(solution->values[id], value);
    if (value_equal(value, solution->values[id]))
        return;
    solution->values[id] = value;
    EACH (user, solution->shape->users[id])
        enqueue_instruction(work, *user);
}

static void lower_contents(struct worklist *work, uint32_t id, const struct contents *contents)
{
    struct solution *solution = work->solution;
    contents = contents_meet(solution->arena, solution->contents[id], contents);
    bool has_changed = !contents_equal(contents, solution->contents[id]);
    solution->contents[id] = contents;
    /* A refinement also depends on the summary, which may change while these contents do not. */
    EACH (user, solution_node(solution, id)->users)
        if (has_changed || solution_node(solution, *user)->kind == NODE_REFINE)
            enqueue_node(work, *user);
}

static void enqueue_phis(struct worklist *work, uint32_t region)
{
    const struct solution *solution = work->solution;
    EACH (phi, solution->shape->objects.ssa.phis[region])
        enqueue_node(work, *phi);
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
    solution->is_live_edge[edge] = true;
    uint32_t region = solution->function->edges.items[edge].to;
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
        EACH (node, solution->shape->objects.ssa.accesses[id])
            enqueue_node(work, *node);
        EACH (instruction, region->instructions)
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

static struct value compute_result(struct worklist *work, uint32_t id)
{
    struct solution *solution = work->solution;
    if (value_is_constant(guessed_value(solution->context->guess, id)))
        return guessed_value(solution->context->guess, id);
    switch (ir_at(solution->function, id)->opcode) {
    case OP_PARAMETER:
        return solution->values[id];
    case OP_LOCAL:
    case OP_ALLOCATE:
        return value_make(VALUE_INTERIOR, 0, 0);
    case OP_CALL:
        solution->calls[id] = resolve_call(solution, id);
        return call_result(solution, id);
    default:
        return evaluate(&work->evaluator, id);
    }
}

static void evaluate_instruction(struct worklist *work, uint32_t id)
{
    struct solution *solution = work->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    const struct objects *objects = &solution->shape->objects;
    uint32_t first = objects->first_node[id], end = objects_end_node(objects, id);
    if (instruction->opcode != OP_PHI && has_pending_operand(solution, instruction))
        return;
    for (uint32_t node = first; node < end; node++)
        if (!contents_before(solution, node) && instruction->opcode != OP_PHI)
            return;

    if (instruction->opcode == OP_BRANCH || instruction->opcode == OP_SWITCH)
        evaluate_choice(work, instruction);
    else
        lower_value(work, id, compute_result(work, id));
    for (uint32_t node = first; node < end; node++)
        if (solution_node(solution, node)->kind != NODE_USE && contents_before(solution, node))
            lower_contents(work, node, transfer_write(solution, node));
}

static void evaluate_node(struct worklist *work, uint32_t id)
{
    const struct solution *solution = work->solution;
    const struct memory_node *node = solution_node(solution, id);
    if (node->kind == NODE_REFINE) {
        if (contents_before(solution, id))
            lower_contents(work, id, transfer_refinement(solution, id));
        return;
    }
    const id_vector *incoming = &solution->function->regions.items[node->region].incoming;
    const struct contents *met = NULL;
    for (uint32_t i = 0; i < incoming->count; i++)
        if (solution->is_live_edge[incoming->items[i]])
            met = contents_meet(solution->arena, met,
                                contents_for(solution, node->operands[i], node->region));
    if (!contents_equal(contents_meet(solution->arena, solution->contents[id], met),
                        solution->contents[id]))
        lower_contents(work, id, met);
}

/* Gives the parameters, constants and objects what the context says of them. */
static void bind_context(struct solution *solution)
{
    const struct ir_function *function = solution->function;
    const struct objects *objects = &solution->shape->objects;
    for (uint32_t object = 0; object < objects->all.count; object++)
        solution->contents[object] =
            function->is_irregular || objects->all.items[object].kind <= OBJECT_PARAMETER
                ? &contents_escaped
                : &contents_unknown;

    for (uint32_t slot = 0; slot < solution->context->slot_count; slot++) {
        struct binding binding = solution->context->bindings[slot];
        uint32_t object = solution_slot_object(solution, slot);
        if (binding.contents && object != NO_ID && !function->is_irregular) {
            solution->contents[object] = binding.contents;
            binding.value = value_make(VALUE_INTERIOR, 0, 0);
        }
        if (slot < function->parameters.count)
            solution->values[function->parameters.items[slot]] = binding.value;
    }

    for (uint32_t id = 0; id < function->instructions.count; id++) {
        if (ir_at(function, id)->opcode != OP_CONSTANT)
            continue;
        struct value constant = ir_at(function, id)->constant;
        bool is_private =
            objects->tags[id] != NO_ID && !solution->contents[objects->tags[id]]->is_escaped;
        solution->values[id] = is_private ? value_make(VALUE_INTERIOR, 0, constant.bits) : constant;
    }
}

void propagate(struct solution *solution)
{
    struct arena *arena = solution->arena;
    const struct ir_function *function = solution->function;
    uint32_t node_count = solution->shape->objects.ssa.nodes.count;
    solution->values = NEW_ARRAY(arena, struct value, function->instructions.count);
    solution->calls = NEW_ARRAY(arena, struct call *, function->instructions.count);
    solution->contents = NEW_ARRAY(arena, const struct contents *, node_count);
    solution->is_live_region = NEW_ARRAY(arena, bool, function->regions.count);
    solution->is_live_edge = NEW_ARRAY(arena, bool, function->edges.count);
    bind_context(solution);

    struct worklist work = {
        .evaluator = {solution->solver->module, function, operand_of, look_up, is_live_edge},
        .solution = solution,
        .node_count = node_count,
        .is_queued = NEW_ARRAY(arena, bool, (size_t)node_count + function->instructions.count)};
    solution->is_live_region[0] = true;
    enter_region(&work, 0);
    solution->solver->steps_left -= function->instructions.count / 4;
    while (work.heap.count) {
        uint32_t item = dequeue(&work);
        solution->solver->steps_left--;
        if (item < node_count)
            evaluate_node(&work, item);
        else
            evaluate_instruction(&work, item - node_count);
    }
}
