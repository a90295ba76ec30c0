#include "specialize/needs.h"

static uint64_t needs_of_call(const struct flow *flow, const struct ir_instruction *call)
{
    /* Of the functions without a body, GCC evaluates those that work on floats. */
    const struct function_state *callee = callee_state(flow, call);
    bool is_math =
        call->operand_count > 1 &&
        (call->type.kind >= IR_FLOAT || ir_operand(flow->function, call, 1)->type.kind >= IR_FLOAT);
    uint64_t used = callee ? callee->result_needs : is_math ? PARAMETERS : NEVER;
    uint64_t needs = used == NEVER ? NEVER : used & (ELSEWHERE | OR_ELSEWHERE);
    for (uint32_t i = 1; i < call->operand_count; i++)
        needs |= used & parameter_bit(i - 1) ? flow->needs[call->operands[i]] : 0;
    /* A callback may return a constant, whatever it is given. */
    uint64_t target = flow->needs[call->operands[0]];
    if (!flow->solution && !ir_names_callee(flow->function, call) && !(target & ELSEWHERE))
        return target | (needs == NEVER ? 0 : needs & PARAMETERS);
    return needs;
}

/* GCC may treat each way into a merge apart, as it does with or without us for a literal.  But the
 * first trip of a loop comes apart when we unroll it. */
static uint64_t needs_of_phi(const struct flow *flow, uint32_t id)
{
    const struct ir_instruction *phi = ir_at(flow->function, id);
    const id_vector *edges = &flow->function->regions.items[phi->region].incoming;
    uint64_t all = NEVER, computed = NEVER;
    bool has_computed = false, is_loop = false;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        if (flow->solution && !flow->solution->is_live_edge[edges->items[i]])
            continue;
        is_loop |= flow->function->edges.items[edges->items[i]].from >= phi->region;
        all = either_need(all, flow->needs[phi->operands[i]]);
        if (ir_operand(flow->function, phi, i)->opcode != OP_CONSTANT) {
            computed = either_need(computed, flow->needs[phi->operands[i]]);
            has_computed = true;
        }
    }
    return has_computed && !is_loop ? computed : all;
}

/* For a load that the solver does not know.  It would, if that were a constant integer field. */
static bool is_beyond_facts(const struct flow *flow, const struct ir_instruction *load)
{
    struct value place = value_at(flow, load->operands[0]);
    if (load->type.kind == IR_POINTER)
        return value_at(flow, (uint32_t)(load - flow->function->instructions.items)).kind !=
               VALUE_INTERIOR;
    return ir_is_integer(load->type) && is_exact(place);
}

/* GCC cannot tell what is in an interpreter's stack or registers while it must dispatch on opcodes.
 * Where unfolding ends that, it hides the operands itself. */
static bool is_interpreter_data(const struct flow *flow, uint32_t id)
{
    const struct solution *solution = flow->solution;
    const struct ir_instruction *load = ir_at(flow->function, id);
    uint32_t loop = solution && load->opcode == OP_LOAD
                        ? solution->shape->forest.innermost[load->region]
                        : NO_ID;
    if (loop == NO_ID || solution->context->guess || solution->unrollings[loop].trips)
        return false;
    struct value place = value_at(flow, load->operands[0]);
    if (!value_is_followed(place) || is_exact(place))
        return false;
    uint32_t above = solution->shape->cfg.dominator[load->region];
    for (; above != NO_ID && loop_contains(&solution->shape->forest, loop, above);
         above = solution->shape->cfg.dominator[above]) {
        const struct ir_instruction *last = ir_terminator(flow->function, above);
        if (last && last->opcode == OP_SWITCH && !value_is_known(value_at(flow, last->operands[0])))
            return true;
    }
    return false;
}

static uint64_t needs_of(const struct flow *flow, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(flow->function, id);
    const struct solver *solver = &flow->specializer->solver;
    struct value value = value_at(flow, id);
    if (is_dead(flow, instruction))
        return NEVER;
    if (value.kind == VALUE_GLOBAL)
        return survey_constant_data(solver->module, &solver->survey, value) ? 0 : ELSEWHERE;
    if (value_is_known(value) || value_is_portable(value) || instruction->opcode == OP_ALLOCATE)
        return 0;
    if (is_interpreter_data(flow, id))
        return NEVER;
    if (instruction->opcode == OP_CALL)
        return needs_of_call(flow, instruction);
    if (instruction->opcode == OP_PARAMETER) {
        const struct contents *facts =
            value_is_followed(value) ? flow->solution->context->bindings[value.object].contents
                                     : NULL;
        return facts && facts->count ? HAS_FACTS
                                     : parameter_bit(instruction->count) & ~flow->state->given;
    }
    if (instruction->opcode == OP_OPAQUE && instruction->is_sensitive)
        return 0;
    /* The results of an opaque statement follow it. */
    if (instruction->opcode == OP_OPAQUE && instruction->type.kind != IR_VOID)
        return id && instruction->is_implicit ? flow->needs[id - 1] : NEVER;
    if (instruction->opcode == OP_OPAQUE && instruction->access != ACCESS_NONE)
        return NEVER;
    if (instruction->opcode == OP_PHI)
        return needs_of_phi(flow, id);
    if (instruction->opcode == OP_SELECT)
        return either_need(flow->needs[instruction->operands[1]],
                           flow->needs[instruction->operands[2]]);
    uint64_t needs = 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        needs |= flow->needs[instruction->operands[i]];
    return instruction->opcode == OP_LOAD && needs & ~OR_ELSEWHERE && needs != NEVER &&
                   is_beyond_facts(flow, instruction)
               ? ELSEWHERE
               : needs;
}

struct flow find_needs(struct specializer *specializer, struct arena *arena, uint32_t function,
                       const struct solution *solution)
{
    const struct ir_function *body = specializer->module->functions.items[function];
    uint32_t count = body->instructions.count;
    struct flow flow = {specializer,
                        body,
                        &specializer->functions[function],
                        solution,
                        NEW_ARRAY(arena, uint64_t, count),
                        NEW_ARRAY(arena, bool, count),
                        false};
    for (uint32_t id = 0; id < count; id++)
        flow.needs[id] = NEVER;
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (uint32_t id = 0; id < count; id++) {
            uint64_t needs = either_need(flow.needs[id], needs_of(&flow, id));
            goes_on |= needs != flow.needs[id];
            flow.needs[id] = needs;
        }
    }
    return flow;
}
