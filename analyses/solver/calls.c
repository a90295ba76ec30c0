/* Carries constants and private objects into a callee, and its summary back out. */
#include "solver/transfer.h"

#define ALL_OUTCOMES ((1U << OUTCOME_LIMIT) - 1)

void add_placed_ranges(struct arena *arena, range_set *set, const range_set *ranges,
                       struct value pointer)
{
    EACH (range, *ranges)
        range_set_add(arena, set, range_at(pointer, *range));
}

static struct binding bind_object(const struct solution *solution, uint32_t id, struct call *call,
                                  uint32_t slot)
{
    struct binding binding = {value_unknown(), NULL};
    uint32_t node = objects_access(&solution->shape->objects, id, call->objects[slot]);
    const struct contents *before =
        node == NO_ID ? &contents_escaped : contents_before(solution, node);
    if (before->is_escaped || solution_node(solution, node)->captures) {
        call->objects[slot] = NO_ID;
        return binding;
    }
    binding.contents = &contents_unknown;
    if (is_exact(call->pointers[slot]))
        binding.contents =
            contents_move(solution->arena, &contents_unknown, (struct range){0, OFFSET_LIMIT / 2},
                          before, -call->pointers[slot].bits);
    return binding;
}

struct binding bind_constant(const struct solver *solver, uint32_t callee, uint32_t slot,
                             struct value argument)
{
    const struct ir_function *function = solver->module->functions.items[callee];
    uint32_t parameter = function->parameters.items[slot];
    bool is_usable =
        value_is_constant(argument) &&
        survey_may_substitute(solver->module, &solver->survey, callee, parameter, argument);
    return (struct binding){
        is_usable ? fold_wrap(argument, ir_at(function, parameter)->type) : value_unknown(), NULL};
}

/* Finds what each slot points into.  Statics are handed only to a callee that is named: one that is
 * called through a pointer does no more than load from them. */
static void find_slots(const struct solution *solution, const struct ir_instruction *instruction,
                       struct call *call)
{
    uint32_t parameter_count = instruction->operand_count - 1;
    const id_vector *statics = &solution->solver->survey.statics[call->callee];
    call->objects = arena_absent_ids(solution->arena, parameter_count + statics->count);
    call->pointers = NEW_ARRAY(solution->arena, struct value, parameter_count + statics->count);
    for (uint32_t slot = 0; slot < parameter_count; slot++) {
        call->pointers[slot] = solution_operand(solution, instruction, slot + 1);
        if (!value_is_constant(call->pointers[slot]))
            call->objects[slot] = solution_tag(solution, instruction, slot + 1);
    }
    bool is_named = ir_names_callee(solution->function, instruction);
    for (uint32_t i = 0; i < statics->count; i++) {
        call->pointers[parameter_count + i] = value_make(VALUE_INTERIOR, 0, 0);
        if (is_named)
            call->objects[parameter_count + i] =
                object_of_static(&solution->shape->objects, statics->items[i]);
    }
}

static bool slots_conflict(const struct solution *solution, const struct call *call,
                           uint32_t writer, uint32_t other)
{
    const struct effect *effects = call->summary->effects;
    range_set written = {0}, touched = {0};
    add_placed_ranges(solution->arena, &written, &effects[writer].writes, call->pointers[writer]);
    add_placed_ranges(solution->arena, &touched, &effects[other].reads, call->pointers[other]);
    add_placed_ranges(solution->arena, &touched, &effects[other].writes, call->pointers[other]);
    return effects[writer].capture || range_sets_overlap(&written, &touched);
}

/* The callee was solved as if each slot had an object of its own.  That is harmless unless it
 * writes through one slot what it touches through another: the first such access would happen
 * while all assumptions still held, so the summary has it.  Returns such an object, or NO_ID. */
static uint32_t find_conflict(const struct solution *solution, const struct call *call)
{
    uint32_t slot_count = call->context->slot_count;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (call->objects[slot] == NO_ID)
            continue;
        if (!call->summary)
            return call->objects[slot];
        for (uint32_t other = 0; other < slot_count; other++)
            if (other != slot && call->objects[other] == call->objects[slot] &&
                slots_conflict(solution, call, slot, other))
                return call->objects[slot];
    }
    return NO_ID;
}

/* Sets the call's context from its slots, and its summary if anything depends on that. */
static void enter_callee(struct solution *solution, uint32_t id, struct call *call)
{
    struct solver *solver = solution->solver;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    uint32_t parameter_count = instruction->operand_count - 1;
    uint32_t slot_count = parameter_count + solver->survey.statics[call->callee].count;
    struct binding *bindings = NEW_ARRAY(solution->arena, struct binding, slot_count);
    bool *is_literal = NEW_ARRAY(solution->arena, bool, slot_count);
    bool needs_summary = instruction->type.kind != IR_VOID;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        bindings[slot] = bind_object(solution, id, call, slot);
        needs_summary |= bindings[slot].contents != NULL;
        if (slot < parameter_count && !bindings[slot].contents) {
            bindings[slot] = bind_constant(solver, call->callee, slot, call->pointers[slot]);
            is_literal[slot] =
                ir_operand(solution->function, instruction, slot + 1)->opcode == OP_CONSTANT;
        }
    }
    solver_generalize(solution->arena, &solver->stack, call->callee, bindings, is_literal);
    call->context = context_intern(&solver->contexts, call->callee, bindings, slot_count);
    call->summary = needs_summary ? solver_summarize(solver, call->context) : NULL;
}

struct call *resolve_call(struct solution *solution, uint32_t instruction)
{
    const struct ir_instruction *site = ir_at(solution->function, instruction);
    struct call *call = NEW(solution->arena, struct call);
    struct value target = solution_operand(solution, site, 0);
    call->callee = NO_ID;
    if (target.kind != VALUE_FUNCTION ||
        !ir_call_enters(solution->solver->module, solution->function, site, target.symbol))
        return call;

    call->callee = target.symbol;
    find_slots(solution, site, call);
    for (;;) {
        enter_callee(solution, instruction, call);
        uint32_t shared = find_conflict(solution, call);
        if (shared == NO_ID)
            return call;
        for (uint32_t slot = 0; slot < call->context->slot_count; slot++)
            if (call->objects[slot] == shared)
                call->objects[slot] = NO_ID;
    }
}

/* Whether the result is a new private object or null, whichever way the callee returns. */
static bool returns_fresh(const struct summary *summary)
{
    bool is_fresh = false;
    for (uint32_t i = 0; summary && i < summary->outcome_count; i++) {
        const struct outcome *outcome = &summary->outcomes[i];
        if (!outcome->fresh && !value_equal(outcome->result, value_integer(0)))
            return false;
        is_fresh |= outcome->fresh != NULL;
    }
    return is_fresh;
}

struct value call_result(const struct solution *solution, uint32_t instruction)
{
    const struct summary *summary = solution->calls[instruction]->summary;
    if (returns_fresh(summary))
        return value_make(VALUE_INTERIOR, 0, 0);
    if (!summary || !summary->outcome_count)
        return value_unknown();
    struct value result = summary->outcomes[0].result;
    for (uint32_t i = 1; i < summary->outcome_count; i++)
        result = value_meet(result, summary->outcomes[i].result);
    return fold_wrap(result, ir_at(solution->function, instruction)->type);
}

/* The object once the callee has made its writes; with an outcome, what they left is known. */
static const struct contents *apply_writes(const struct solution *solution, uint32_t node,
                                           const struct outcome *outcome)
{
    const struct memory_node *access = solution_node(solution, node);
    const struct call *call = solution->calls[access->instruction];
    if (access->kind == NODE_WHOLE)
        return outcome ? outcome->fresh : &contents_unknown;
    const struct contents *contents = contents_before(solution, node);
    for (uint32_t slot = 0; slot < call->context->slot_count; slot++) {
        if (call->objects[slot] != access->object)
            continue;
        struct value pointer = call->pointers[slot];
        bool is_known = outcome && outcome->contents[slot] && is_exact(pointer);
        EACH (range, call->summary->effects[slot].writes)
            contents = contents_move(solution->arena, contents, range_at(pointer, *range),
                                     is_known ? outcome->contents[slot] : &contents_unknown,
                                     is_known ? pointer.bits : 0);
    }
    return contents;
}

/* Null unless the call lets the object escape. */
static const struct contents *find_escape(const struct solution *solution, uint32_t node)
{
    const struct memory_node *access = solution_node(solution, node);
    const struct ir_instruction *site = ir_at(solution->function, access->instruction);
    const struct call *call = solution->calls[access->instruction];
    if (access->kind == NODE_WHOLE)
        return returns_fresh(call->summary) ? NULL : &contents_escaped;

    const struct contents *before = contents_before(solution, node);
    bool is_followed = false, is_returned = false;
    for (uint32_t slot = 0; call->summary && slot < call->context->slot_count; slot++) {
        if (call->objects[slot] != access->object)
            continue;
        if (call->summary->effects[slot].capture)
            return call->summary->effects[slot].capture;
        is_followed = true;
        is_returned |= call->summary->effects[slot].is_returned && site->type.kind != IR_VOID;
    }
    return is_followed && !is_returned
               ? NULL
               : contents_escape(solution->arena, before, solution->context->function,
                                 site->statement);
}

/* After a return by one of a set of outcomes.  The empty set stands for any way of leaving. */
static const struct contents *after_call(const struct solution *solution, uint32_t node,
                                         unsigned outcomes)
{
    const struct contents *escape = find_escape(solution, node);
    if (escape)
        return escape;
    const struct summary *summary =
        solution->calls[solution_node(solution, node)->instruction]->summary;
    const struct contents *met = NULL;
    for (uint32_t i = 0; i < summary->outcome_count; i++)
        if (outcomes & 1U << i)
            met = contents_meet(solution->arena, met,
                                apply_writes(solution, node, &summary->outcomes[i]));
    return met ? met : apply_writes(solution, node, NULL);
}

const struct contents *transfer_call(const struct solution *solution, uint32_t node)
{
    const struct memory_node *access = solution_node(solution, node);
    bool may_unwind = ir_unwinding_call(solution->function, access->region) == access->instruction;
    return after_call(solution, node, may_unwind ? 0 : ALL_OUTCOMES);
}

/* The test of a call's result, for one of its outcomes. */
struct outcome_test {
    struct evaluator evaluator;
    struct value result;
};

static struct value tested_operand(struct evaluator *test, const struct ir_instruction *user,
                                   uint32_t index)
{
    const struct ir_instruction *operand = ir_operand(test->function, user, index);
    return operand->opcode == OP_CONSTANT
               ? operand->constant
               : fold_wrap(((struct outcome_test *)test)->result, operand->type);
}

/* The outcomes whose results can lead to the refinement's region. */
static unsigned possible_outcomes(const struct solution *solution,
                                  const struct memory_node *refinement)
{
    const struct ir_function *function = solution->function;
    uint32_t edge = function->regions.items[refinement->region].incoming.items[0];
    uint32_t from = function->edges.items[edge].from;
    if (!result_test(function, from))
        return ALL_OUTCOMES;

    bool is_true_edge = function->regions.items[from].outgoing.items[0] == edge;
    const struct summary *summary = solution->calls[refinement->instruction]->summary;
    unsigned possible = 0;
    for (uint32_t i = 0; i < summary->outcome_count; i++) {
        struct outcome_test trial = {
            {solution->solver->module, function, .operand = tested_operand},
            summary->outcomes[i].result};
        struct value verdict =
            evaluate(&trial.evaluator, ir_terminator(function, from)->operands[0]);
        if (verdict.kind != VALUE_INTEGER || (verdict.bits != 0) == is_true_edge)
            possible |= 1U << i;
    }
    return possible;
}

const struct contents *transfer_refinement(const struct solution *solution, uint32_t node)
{
    const struct memory_node *refinement = solution_node(solution, node);
    const struct contents *before = contents_before(solution, node);
    uint32_t definition = refinement->reaching;
    while (solution_node(solution, definition)->kind == NODE_REFINE &&
           solution_node(solution, definition)->instruction == refinement->instruction)
        definition = solution_node(solution, definition)->reaching;
    if (before->is_escaped ||
        solution_node(solution, definition)->instruction != refinement->instruction ||
        !solution->calls[refinement->instruction]->summary)
        return before;
    return after_call(solution, definition, possible_outcomes(solution, refinement));
}
