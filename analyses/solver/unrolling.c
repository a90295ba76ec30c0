/* Counts what unrolling would leave of a loop, one copy of an instruction at a time. */
#include "solver/trial.h"

/* Guesses at what a callee, without loops and with, gains from an argument that comes out of a
 * table. */
#define REVEALED_CALL_SAVING 8
#define REVEALED_LOOP_SAVING 100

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

void trial_charge(struct trial *trial, uint32_t id, double flow)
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
