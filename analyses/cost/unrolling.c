/* Counts what unrolling would leave of a loop, one copy of an instruction at a time. */
#include "cost/instructions.h"
#include "cost/model.h"

static bool is_new_constant(const struct solution *solution, const struct value *values,
                            uint32_t id)
{
    return value_is_constant(values[id]) && !value_is_constant(solution->values[id]);
}

/* Whether this copy of the instruction gives the solver something that the loop hid from it. */
static bool reveals_constant(const struct solution *solution, const struct value *values,
                             uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    const struct call *call = solution->calls[id];
    if (instruction->opcode == OP_LOAD)
        return is_exact(values[instruction->operands[0]]) && is_new_constant(solution, values, id);
    for (uint32_t i = 0; call && i < (call->context ? instruction->operand_count : 1); i++) {
        uint32_t operand = instruction->operands[i];
        /* The counter itself is passed to all kinds of functions that gain nothing from it. */
        const struct ir_instruction *source = ir_at(solution->function, operand);
        source = source->opcode == OP_CONVERT ? ir_operand(solution->function, source, 0) : source;
        if (is_new_constant(solution, values, operand) &&
            (values[operand].kind != VALUE_INTEGER || source->opcode == OP_LOAD))
            return true;
    }
    return false;
}

void weigh_copy(const struct solution *solution, const struct value *values, uint32_t id,
                double flow, struct unrolling *unrolling)
{
    const struct ir_module *module = solution->solver->module;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    const struct call *call = solution->calls[id];
    struct cost cost = instruction_cost(module, solution->function, id, values);
    double before = instruction_cost(module, solution->function, id, solution->values).time;
    if (reveals_constant(solution, values, id)) {
        unrolling->revelations++;
        /* The next round will tell what the callee gains.  Until then, it is half of a call. */
        bool is_long = call && call->context &&
                       solver_shape(solution->solver, call->callee)->forest.loops.count;
        before +=
            !call ? 0 : (is_long ? default_model.long_call_time : default_model.call_time) / 2;
    }
    unrolling->unrolled_size += cost.size;
    if (call && call->context && solution->solver->inlined_sizes)
        unrolling->unrolled_size += solution->solver->inlined_sizes[call->callee];
    unrolling->unrolled_time += flow * cost.time;
    unrolling->rolled_time += flow * before;
    if (instruction->opcode == OP_LOAD && !value_is_constant(solution->values[id]))
        ++*(value_is_constant(values[id]) ? &unrolling->folded_loads : &unrolling->loads);
    unrolling->stores += instruction->opcode == OP_STORE;
    /* A callback that was resolved will be inlined, and a call that never returns is an error. */
    unrolling->is_nested |= call && cost.time > 0 &&
                            solution->function->regions.items[instruction->region].outgoing.count;
}
