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

bool is_only_tested(const struct flow *flow, uint32_t id)
{
    uint32_t function = (uint32_t)(flow->state - flow->specializer->functions);
    EACH (user, solver_shape(&flow->specializer->solver, function)->users[id]) {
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

/* A clone's result may turn constant in the caller that it is inlined into. */
static void find_fed_results(struct flow *flow, struct arena *arena)
{
    id_vector pending = {0};
    for (uint32_t id = 0; id < flow->function->instructions.count; id++)
        if (flow->is_fed[id] || ir_at(flow->function, id)->is_sensitive)
            PUSH(arena, pending, id);
    while (pending.count) {
        uint32_t id = POP(pending);
        const struct ir_instruction *source = ir_at(flow->function, id);
        struct function_state *callee = callee_state(flow, source);
        if (callee && !callee->is_result_fed &&
            (flow->needs[id] != NEVER || may_return_literal(callee_of(flow, source))))
            callee->is_result_fed = flow->has_changed = true;
        if (flow->needs[id] == NEVER || (source->opcode == OP_LOAD && flow->needs[id] & ELSEWHERE))
            continue;
        for (uint32_t i = 0; i < source->operand_count; i++)
            if (!flow->is_fed[source->operands[i]]) {
                flow->is_fed[source->operands[i]] = true;
                PUSH(arena, pending, source->operands[i]);
            }
    }
}

void find_sensitive_parameters(struct specializer *specializer)
{
    EACH (function, specializer->costs.bottom_up)
        specializer->functions[*function].result_needs = NEVER;
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        EACH (function, specializer->costs.bottom_up) {
            struct arena *scratch = arena_create();
            struct flow flow = find_needs(specializer, scratch, *function, NULL);
            for (uint32_t id = 0; id < flow.function->instructions.count; id++)
                summarize_instruction(&flow, id);
            summarize_memory(&flow, scratch);
            find_fed_results(&flow, scratch);
            if (flow.function->is_open)
                add_bits(&flow, &specializer->open_feeding, flow.state->feeding & PARAMETERS);
            goes_on |= flow.has_changed;
            arena_destroy(scratch);
        }
    }
}
