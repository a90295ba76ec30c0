/* Condenses a solution into what its callers need, in terms of slots only, so that recursive
 * activations are never confused. */
#include "solver/transfer.h"

uint32_t solution_slot_object(const struct solution *solution, uint32_t slot)
{
    const id_vector *parameters = &solution->function->parameters;
    return slot < parameters->count ? solution->shape->objects.tags[parameters->items[slot]]
                                    : slot - parameters->count;
}

static void add_effect(const struct solution *solution, uint32_t node, struct effect *effect)
{
    struct arena *arena = solution->solver->arena;
    const struct memory_node *access = solution_node(solution, node);
    const struct contents *after = solution->contents[node];
    if (after && after->is_escaped) {
        effect->capture = contents_keep(arena, after);
        return;
    }
    const struct ir_instruction *instruction = ir_at(solution->function, access->instruction);
    if (instruction->opcode == OP_RETURN && instruction->operand_count)
        effect->is_returned |= solution_tag(solution, instruction, 0) == access->object;

    struct footprint footprint = solution_footprint(solution, node);
    EACH (range, footprint.reads)
        range_set_add(arena, &effect->reads, *range);
    EACH (range, footprint.writes)
        range_set_add(arena, &effect->writes, *range);
}

/* Paths that never return count too: the caller may catch an exception, or be long-jumped to. */
static struct effect *find_effects(const struct solution *solution)
{
    const struct context *context = solution->context;
    const struct memory_ssa *ssa = &solution->shape->objects.ssa;
    struct effect *effects = NEW_ARRAY(solution->solver->arena, struct effect, context->slot_count);
    uint32_t *slot_of = arena_absent_ids(solution->arena, ssa->object_count);
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        uint32_t object = solution_slot_object(solution, slot);
        if (object == NO_ID || solution->contents[object]->is_escaped)
            effects[slot].capture = &contents_escaped;
        else
            slot_of[object] = slot;
    }
    for (uint32_t node = ssa->object_count; node < ssa->nodes.count; node++) {
        const struct memory_node *access = ssa_at(ssa, node);
        uint32_t slot = slot_of[access->object];
        if (slot != NO_ID && !effects[slot].capture && access->kind != NODE_PHI &&
            solution->is_live_region[access->region])
            add_effect(solution, node, &effects[slot]);
    }
    return effects;
}

/* An object at a return that was reached by the `way`-th incoming edge, or by any if NO_ID. */
static const struct contents *contents_at_return(const struct solution *solution, uint32_t exit,
                                                 uint32_t way, uint32_t object)
{
    uint32_t node = objects_access(&solution->shape->objects, exit, object);
    if (node == NO_ID)
        return NULL;
    const struct memory_node *definition =
        solution_node(solution, solution_node(solution, node)->reaching);
    const struct contents *contents = contents_before(solution, node);
    if (contents && !contents->is_escaped && way != NO_ID && definition->kind == NODE_PHI &&
        definition->region == solution_node(solution, node)->region)
        contents = contents_for(solution, definition->operands[way], definition->region);
    return contents && !contents->is_escaped ? contents : NULL;
}

static const struct contents *meet_known(struct arena *arena, const struct contents *a,
                                         const struct contents *b)
{
    return a && b ? contents_meet(arena, a, b) : NULL;
}

static void add_outcome(const struct solution *solution, struct summary *summary,
                        struct outcome added)
{
    uint32_t i = 0;
    while (i < summary->outcome_count && !(value_equal(summary->outcomes[i].result, added.result) &&
                                           !summary->outcomes[i].fresh == !added.fresh))
        i++;
    if (i == summary->outcome_count && i < OUTCOME_LIMIT) {
        summary->outcomes[summary->outcome_count++] = added;
        return;
    }
    struct outcome *merged = &summary->outcomes[i < OUTCOME_LIMIT ? i : OUTCOME_LIMIT - 1];
    merged->result = value_meet(merged->result, added.result);
    merged->fresh = meet_known(solution->arena, merged->fresh, added.fresh);
    for (uint32_t slot = 0; slot < solution->context->slot_count; slot++)
        merged->contents[slot] =
            meet_known(solution->arena, merged->contents[slot], added.contents[slot]);
}

static uint32_t returned_fresh_object(const struct solution *solution,
                                      const struct ir_instruction *exit)
{
    uint32_t object = exit->operand_count ? solution_tag(solution, exit, 0) : NO_ID;
    return object != NO_ID && solution->shape->objects.all.items[object].kind == OBJECT_FRESH
               ? object
               : NO_ID;
}

static void add_return(const struct solution *solution, struct summary *summary, uint32_t exit,
                       uint32_t way, struct value result)
{
    const struct ir_instruction *instruction = ir_at(solution->function, exit);
    struct outcome outcome = {.result = value_is_constant(result) ? result : value_unknown(),
                              .contents = NEW_ARRAY(solution->arena, const struct contents *,
                                                    solution->context->slot_count)};
    for (uint32_t slot = 0; slot < solution->context->slot_count; slot++)
        if (summary->effects[slot].writes.count)
            outcome.contents[slot] =
                contents_at_return(solution, exit, way, solution_slot_object(solution, slot));

    uint32_t returned = returned_fresh_object(solution, instruction);
    if (returned != NO_ID && is_exact(result) && result.bits == 0)
        outcome.fresh = contents_at_return(solution, exit, way, returned);
    add_outcome(solution, summary, outcome);
}

/* Whether the edge is only taken after the pointer was found to be null. */
static bool follows_null_test(const struct ir_function *function, uint32_t edge, uint32_t pointer)
{
    uint32_t from = function->edges.items[edge].from;
    const struct ir_instruction *last = ir_terminator(function, from);
    for (; !last && function->regions.items[from].incoming.count == 1 &&
           from != ir_at(function, pointer)->region;
         last = ir_terminator(function, from)) {
        edge = function->regions.items[from].incoming.items[0];
        from = function->edges.items[edge].from;
    }
    if (!last || last->opcode != OP_BRANCH)
        return false;
    const struct ir_instruction *test = ir_operand(function, last, 0);
    bool holds = function->regions.items[from].outgoing.items[0] == edge;
    return test->opcode == (holds ? OP_EQUAL : OP_UNEQUAL) && test->operands[0] == pointer &&
           test->region == from && ir_is_null(ir_operand(function, test, 1));
}

/* A returned phi is taken apart, so that a failed init does not spoil what a successful one set. */
static void add_returns(const struct solution *solution, struct summary *summary, uint32_t exit)
{
    const struct ir_instruction *instruction = ir_at(solution->function, exit);
    if (!instruction->operand_count) {
        add_return(solution, summary, exit, NO_ID, value_unknown());
        return;
    }
    const struct ir_instruction *result = ir_operand(solution->function, instruction, 0);
    bool is_merged = result->opcode == OP_PHI && result->region == instruction->region;
    /* Since GCC 13, `if (!p) return NULL;` becomes `return p`. */
    bool may_have_failed = result->region != instruction->region &&
                           returned_fresh_object(solution, instruction) != NO_ID;
    if (!is_merged && !may_have_failed) {
        add_return(solution, summary, exit, NO_ID, solution_operand(solution, instruction, 0));
        return;
    }
    const id_vector *incoming = &solution->function->regions.items[instruction->region].incoming;
    for (uint32_t way = 0; way < incoming->count; way++)
        if (solution->is_live_edge[incoming->items[way]])
            add_return(solution, summary, exit, way,
                       is_merged ? solution_operand(solution, result, way)
                       : follows_null_test(solution->function, incoming->items[way],
                                           instruction->operands[0])
                           ? value_integer(0)
                           : solution_operand(solution, instruction, 0));
}

/* Moves the outcomes out of the solution's arena.  Returns whether they hold any constant. */
static bool keep_outcomes(const struct solution *solution, struct summary *summary)
{
    struct arena *arena = solution->solver->arena;
    uint32_t slot_count = solution->context->slot_count;
    bool has_constants = false;
    for (uint32_t i = 0; i < summary->outcome_count; i++) {
        struct outcome *outcome = &summary->outcomes[i];
        outcome->fresh = contents_keep(arena, outcome->fresh);
        outcome->contents =
            arena_copy(arena, outcome->contents, slot_count * sizeof(const struct contents *));
        has_constants |=
            value_is_constant(outcome->result) || (outcome->fresh && outcome->fresh->count);
        for (uint32_t slot = 0; slot < slot_count; slot++) {
            outcome->contents[slot] = contents_keep(arena, outcome->contents[slot]);
            has_constants |= outcome->contents[slot] && outcome->contents[slot]->count;
        }
    }
    return has_constants;
}

bool solution_borrows(const struct solution *solution)
{
    id_vector *lenders = &solution->solver->lenders[solution->context->function];
    bool borrows = false;
    for (uint32_t id = 0; id < solution->function->instructions.count; id++) {
        const struct call *call = solution->calls[id];
        if (call && call->summary && call->summary->is_borrowed) {
            borrows = true;
            id_set_add(solution->solver->arena, lenders, call->callee);
        }
    }
    return borrows;
}

struct summary summarize_solution(const struct solution *solution)
{
    const struct ir_function *function = solution->function;
    struct summary summary = {.effects = find_effects(solution)};

    /* Another compiler may resolve unspecified behaviour otherwise, so the values that come from a
     * replaceable body hold only if the call is sent to a clone.  Constructors are worth that. */
    bool is_borrowed = solution_borrows(solution) || function->is_replaceable;
    if (function->is_replaceable && (!function->is_constructor || function->obstacle ||
                                     function->is_for_size || !solution->solver->may_borrow))
        return summary;

    EACH (region, solution->shape->cfg.order) {
        const struct ir_instruction *last = ir_terminator(function, *region);
        if (solution->is_live_region[*region] && last && last->opcode == OP_RETURN)
            add_returns(solution, &summary, LAST(function->regions.items[*region].instructions));
    }
    summary.is_borrowed = keep_outcomes(solution, &summary) && is_borrowed;
    return summary;
}
