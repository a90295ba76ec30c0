#include "specialize/feeding.h"

bool is_sensitive_argument(const struct flow *flow, const struct ir_instruction *call,
                           uint32_t operand)
{
    const struct ir_function *callee = callee_of(flow, call);
    const struct function_state *state = callee_state(flow, call);
    if (call->opcode != OP_CALL || !operand)
        return false;
    return state    ? state->feeding & parameter_bit(operand - 1)
           : callee ? callee->is_sensitive
                    : flow->specializer->has_sensitive_pointer && call->type.kind >= IR_FLOAT;
}

static void add_feeding(struct flow *flow, uint32_t id)
{
    uint64_t needs = flow->needs[id];
    if (needs != NEVER)
        add_bits(flow, &flow->state->feeding,
                 needs & ELSEWHERE      ? ELSEWHERE
                 : needs & OR_ELSEWHERE ? (needs ^ OR_ELSEWHERE) | ELSEWHERE
                                        : needs);
}

static void feed(struct flow *flow, uint32_t id)
{
    flow->is_fed[id] = true;
    add_feeding(flow, id);
}

static const struct shape *shape_of(const struct flow *flow)
{
    return solver_shape(&flow->specializer->solver,
                        (uint32_t)(flow->state - flow->specializer->functions));
}

bool is_only_tested(const struct flow *flow, uint32_t id)
{
    EACH (user, shape_of(flow)->users[id]) {
        const struct ir_instruction *test = ir_at(flow->function, *user);
        if (!ir_has(test, IS_COMPARISON) || !(ir_is_null(ir_operand(flow->function, test, 0)) ||
                                              ir_is_null(ir_operand(flow->function, test, 1))))
            return false;
    }
    return true;
}

/* Whether it is an indirect call that may behave otherwise once GCC knows the target, or
 * leave a constant for a sensitive operand to load.  A target in memory is left to the contexts. */
static bool has_sensitive_target(const struct flow *flow, uint32_t id)
{
    const struct specializer *specializer = flow->specializer;
    const struct ir_instruction *call = ir_at(flow->function, id);
    if (call->opcode != OP_CALL || ir_names_callee(flow->function, call) ||
        flow->needs[call->operands[0]] & ELSEWHERE)
        return false;
    for (uint32_t i = 1; i < call->operand_count; i++)
        if ((is_sensitive_argument(flow, call, i) ||
             specializer->open_feeding & parameter_bit(i - 1)) &&
            flow->needs[call->operands[i]] != NEVER)
            return true;
    return flow->state->fed_loads || (specializer->has_vague_pointer && ir_is_integer(call->type) &&
                                      !is_only_tested(flow, id));
}

/* Whether it passes a constant to a target from memory, which an index or a store may reveal. */
static bool may_pick_sensitive_target(const struct flow *flow, const struct ir_instruction *call)
{
    if (call->opcode != OP_CALL || ir_names_callee(flow->function, call))
        return false;
    for (uint32_t i = 1; i < call->operand_count; i++)
        if (is_sensitive_argument(flow, call, i) && may_be_constant(flow, call->operands[i]))
            return true;
    return false;
}

/* Whether GCC may forward a stored number to a sensitive operand: here, in a callee, or in a
 * caller. */
static bool is_on_way_to_load(const struct flow *flow, const struct ir_instruction *store)
{
    if (store->opcode != OP_STORE || !names_fed_place(flow, store))
        return false;
    uint64_t loads = ir_may_be_inlined(flow->function) ? UINT64_MAX : flow->state->fed_loads;
    return fed_kinds_of(flow, store) & loads & ~POINTER_KIND;
}

static void summarize_instruction(struct flow *flow, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(flow->function, id);
    struct function_state *callee = callee_state(flow, instruction);
    if (instruction->is_sensitive)
        add_feeding(flow, id);
    /* There is no telling what such code takes its constants from. */
    if (instruction->is_sensitive && instruction->opcode == OP_OPAQUE)
        add_bits(flow, &flow->state->feeding, ELSEWHERE | PARAMETERS);
    if (has_sensitive_target(flow, id))
        feed(flow, instruction->operands[0]);
    if (may_pick_sensitive_target(flow, instruction))
        flow->is_fed[instruction->operands[0]] = true;
    if (is_on_way_to_load(flow, instruction))
        flow->is_fed[instruction->operands[1]] = true;
    if (callee)
        add_bits(flow, &flow->state->feeding, callee->feeding & ELSEWHERE);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        uint32_t operand = instruction->operands[i];
        if (instruction->opcode == OP_RETURN) {
            uint64_t needs = either_need(flow->state->result_needs, flow->needs[operand]);
            flow->has_changed |= needs != flow->state->result_needs;
            flow->state->result_needs = needs;
            flow->is_fed[operand] |= flow->state->is_result_fed;
        }
        if (!is_sensitive_argument(flow, instruction, i))
            continue;
        feed(flow, operand);
        if (callee && !(flow->needs[operand] & ~OR_ELSEWHERE) &&
            !value_is_constant(value_at(flow, operand)) &&
            ir_at(flow->function, operand)->type.kind != IR_POINTER)
            add_bits(flow, &callee->given, parameter_bit(i - 1));
    }
}

/* A walk from the fed values back to where they come from. */
struct walk {
    struct flow *flow;
    struct arena *arena;
    id_vector pending;
    bool *is_seen;       /* of each value */
    bool *is_merge_seen; /* of each region */
    uint32_t
        *climber; /* of each region: the merge from which it was last reached, if not the entry */
};

static void visit(struct walk *walk, uint32_t id)
{
    if (!walk->is_seen[id])
        PUSH(walk->arena, walk->pending, id);
    walk->is_seen[id] = true;
}

/* The tests that choose among the ways into a merge lie between it and its dominator.  For a loop's
 * header they are those of the loop. */
static void feed_deciding_tests(struct walk *walk, uint32_t merge)
{
    const struct ir_function *function = walk->flow->function;
    const uint32_t *dominator = shape_of(walk->flow)->cfg.dominator;
    id_vector merges = {0};
    PUSH(walk->arena, merges, merge);
    while (merges.count) {
        uint32_t below = POP(merges), top = dominator[below];
        if (walk->is_merge_seen[below])
            continue;
        walk->is_merge_seen[below] = true;
        EACH (edge, function->regions.items[below].incoming)
            for (uint32_t region = function->edges.items[*edge].from;
                 region != NO_ID && walk->climber[region] != below;
                 region = region == top ? NO_ID : dominator[region]) {
                walk->climber[region] = below;
                const struct ir_instruction *last = ir_terminator(function, region);
                if (last && last->operand_count &&
                    function->regions.items[region].outgoing.count > 1) {
                    walk->flow->is_fed[last->operands[0]] = true;
                    visit(walk, last->operands[0]);
                }
                if (region != top && !walk->is_merge_seen[region])
                    PUSH(walk->arena, merges, region);
            }
    }
}

/* A clone's result may turn constant in the caller that it is inlined into, and so may a test that
 * picks one of several constants. */
static void find_fed_results(struct flow *flow, struct arena *arena)
{
    struct walk walk = {flow, arena,
                        .is_seen = NEW_ARRAY(arena, bool, flow->function->instructions.count),
                        .is_merge_seen = NEW_ARRAY(arena, bool, flow->function->regions.count),
                        .climber = NEW_ARRAY(arena, uint32_t, flow->function->regions.count)};
    for (uint32_t id = 0; id < flow->function->instructions.count; id++)
        if (flow->is_fed[id] || ir_at(flow->function, id)->is_sensitive)
            visit(&walk, id);
    while (walk.pending.count) {
        uint32_t id = POP(walk.pending);
        const struct ir_instruction *source = ir_at(flow->function, id);
        struct function_state *callee = callee_state(flow, source);
        if (callee && !callee->is_result_fed &&
            (flow->needs[id] != NEVER || may_return_literal(callee_of(flow, source))))
            callee->is_result_fed = flow->has_changed = true;
        if (flow->needs[id] == NEVER || (source->opcode == OP_LOAD && flow->needs[id] & ELSEWHERE))
            continue;
        for (uint32_t i = 0; i < source->operand_count; i++)
            visit(&walk, source->operands[i]);
        if (source->opcode == OP_PHI && may_be_constant(flow, id))
            feed_deciding_tests(&walk, source->region);
    }
}

/* GCC may inline a function into a caller, and that into its own. */
static void find_outer_loads(struct specializer *specializer)
{
    const id_vector *order = &specializer->costs.bottom_up;
    for (uint32_t i = order->count; i-- > 0;) {
        struct function_state *state = &specializer->functions[order->items[i]];
        EACH (site, specializer->solver.survey.callers[order->items[i]]) {
            const struct ir_function *caller = specializer->module->functions.items[site->function];
            const struct function_state *outer = &specializer->functions[site->function];
            state->outer_loads |=
                outer->fed_loads | (ir_may_be_inlined(caller) ? outer->outer_loads : 0) |
                (caller->is_absorbed || is_sure_to_be_inlined(caller) ? specializer->fed_loads : 0);
        }
    }
}

void find_sensitive_parameters(struct specializer *specializer)
{
    const id_vector *order = &specializer->costs.bottom_up;
    EACH (function, *order)
        specializer->functions[*function].result_needs = NEVER;
    /* Fed parameters pass up the call graph and fed results down, so the sweeps take turns. */
    for (bool goes_on = true, is_upward = true; goes_on; is_upward = !is_upward) {
        goes_on = false;
        for (uint32_t i = 0; i < order->count; i++) {
            struct arena *scratch = arena_create();
            struct flow flow = find_needs(specializer, scratch,
                                          order->items[is_upward ? i : order->count - 1 - i], NULL);
            for (uint32_t id = 0; id < flow.function->instructions.count; id++)
                summarize_instruction(&flow, id);
            find_fed_results(&flow, scratch);
            summarize_memory(&flow, scratch);
            if (flow.function->is_open)
                add_bits(&flow, &specializer->open_feeding, flow.state->feeding & PARAMETERS);
            goes_on |= flow.has_changed;
            arena_destroy(scratch);
        }
    }
    find_outer_loads(specializer);
}
