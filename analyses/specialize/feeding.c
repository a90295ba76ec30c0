#include "specialize/feeding.h"

#include "specialize/fed_results.h"

/* A chain of copies shows one more fed place in each sweep.  After this many, all count as fed, and
 * as loaded in every function. */
#define SWEEP_LIMIT 32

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

bool is_helping_argument(const struct flow *flow, const struct ir_instruction *call,
                         uint32_t operand)
{
    const struct function_state *callee = callee_state(flow, call);
    return callee && operand && callee->fed_parameters & parameter_bit(operand - 1) &&
           ir_operand(flow->function, call, operand)->type.kind != IR_POINTER &&
           ir_may_be_inlined(callee_of(flow, call));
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

/* For a value that only helps one to a constant.  Contexts follow that, so it feeds nothing itself.
 */
static void feed_indirectly(struct flow *flow, uint32_t id)
{
    flow->is_fed[id] = true;
    if (!(flow->needs[id] & ELSEWHERE))
        add_bits(flow, &flow->state->fed_parameters, flow->needs[id] & PARAMETERS);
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

/* Whether it may pass a constant to a target from memory, which an index or a store may reveal. */
static bool may_pick_sensitive_target(const struct flow *flow, const struct ir_instruction *call)
{
    if (call->opcode != OP_CALL || ir_names_callee(flow->function, call))
        return false;
    for (uint32_t i = 1; i < call->operand_count; i++)
        if (is_sensitive_argument(flow, call, i) && !(flow->needs[call->operands[i]] & ELSEWHERE))
            return true;
    return false;
}

/* Whether GCC may forward what it writes to a sensitive operand: here or in a callee, or from a
 * place of its own in a caller. */
static bool is_on_way_to_load(const struct flow *flow, const struct ir_instruction *write)
{
    if (write->opcode != OP_STORE && write->opcode != OP_FILL)
        return false;
    const struct function_state *state = flow->state;
    uint64_t kinds = fed_kinds_of(flow, write);
    if (names_fed_place(flow, write))
        return kinds & (state->fed_loads | (ir_may_be_inlined(flow->function) ? ~POINTER_KIND : 0));
    /* A callee that is given only constant data to load finds no store. */
    return kinds & state->fed_loads & ~POINTER_KIND &&
           (state->feeding || state->fed_parameters || state->has_fed_object);
}

static void summarize_argument(struct flow *flow, const struct ir_instruction *call, uint32_t i)
{
    struct function_state *callee = callee_state(flow, call);
    uint32_t id = call->operands[i];
    bool is_sensitive = is_sensitive_argument(flow, call, i);
    if (is_sensitive)
        feed(flow, id);
    if (is_helping_argument(flow, call, i))
        feed_indirectly(flow, id);
    if (!callee || ir_at(flow->function, id)->type.kind == IR_POINTER)
        return;
    if (is_sensitive && value_is_constant(value_at(flow, id)))
        callee->literals |= parameter_bit(i - 1);
    else if (is_sensitive && !(flow->needs[id] & ~OR_ELSEWHERE))
        add_bits(flow, &callee->given, parameter_bit(i - 1));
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
        feed_indirectly(flow, instruction->operands[0]);
    if (is_on_way_to_load(flow, instruction))
        feed_indirectly(flow, instruction->operands[1]);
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
        if (instruction->opcode == OP_CALL && i)
            summarize_argument(flow, instruction, i);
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
    bool goes_on = true;
    for (uint32_t sweep = 0; goes_on; sweep++) {
        goes_on = false;
        specializer->is_every_place_fed = sweep >= SWEEP_LIMIT;
        for (uint32_t i = 0; i < order->count; i++) {
            struct arena *scratch = arena_create();
            struct flow flow = find_needs(specializer, scratch,
                                          order->items[sweep % 2 ? order->count - 1 - i : i], NULL);
            if (specializer->is_every_place_fed)
                add_bits(&flow, &flow.state->fed_loads, specializer->fed_loads);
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
