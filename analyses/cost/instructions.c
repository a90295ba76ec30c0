#include "cost/instructions.h"

#include "cost/model.h"
#include "library/expansion.h"

/* GCC turns copies and comparisons of up to this many bytes into plain moves. */
#define EXPANDED_BYTES 128

static const struct cost nothing = {0, 0};

static bool is_power_of_two(struct value value)
{
    return value.kind == VALUE_INTEGER && value.bits > 0 && !(value.bits & (value.bits - 1));
}

static bool is_integer(struct value value, int64_t bits)
{
    return value_equal(value, value_integer(bits));
}

static struct cost arithmetic_cost(enum ir_opcode opcode, struct value a, struct value b)
{
    switch (opcode) {
    case OP_MULTIPLY:
        if (is_integer(a, 1) || is_integer(b, 1))
            return nothing;
        if (is_power_of_two(a) || is_power_of_two(b))
            return (struct cost){0.5, 0.5};
        return (struct cost){1, value_is_known(a) || value_is_known(b) ? 1.5 : 2};
    case OP_DIVIDE:
    case OP_REMAINDER:
        if (is_power_of_two(b))
            return (struct cost){1, 1};
        return value_is_known(b) ? (struct cost){3, 4} : (struct cost){2, 16};
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        if (is_integer(b, 0))
            return nothing;
        return (struct cost){1, value_is_known(b) ? 1 : 2};
    case OP_ADD:
    case OP_OR:
    case OP_XOR:
        return is_integer(a, 0) || is_integer(b, 0) ? nothing : (struct cost){1, 1};
    default:
        return (struct cost){1, 1};
    }
}

static struct cost block_cost(struct value size, bool is_implicit)
{
    if (!value_is_known(size))
        return (struct cost){4, 20};
    if (size.kind == VALUE_INTEGER && (size.bits < 0 || size.bits > EXPANDED_BYTES))
        return is_implicit ? nothing : (struct cost){4, 20};
    double moves = 2 + (double)size.bits / 16;
    return is_implicit ? nothing : (struct cost){moves, moves};
}

double plain_size(const struct ir_function *function)
{
    double size = 0;
    EACH (instruction, function->instructions)
        size += !ir_has(instruction, IS_FREE) && !instruction->is_implicit;
    return size;
}

/* Two in three of the IR's instructions are constants, addresses and conversions. */
bool is_sure_to_be_inlined(const struct ir_function *function)
{
    return function->regions.count &&
           function->instructions.count <= 3 * default_model.inlined_size;
}

static struct cost call_cost(const struct ir_module *module, const struct ir_function *function,
                             const struct ir_instruction *call, struct value callee)
{
    struct cost cost = {call->operand_count + 1, call->operand_count + 4};
    if (ir_names_callee(function, call))
        return cost;
    if (callee.kind != VALUE_FUNCTION) {
        cost.time += 8;
        return cost;
    }
    if (is_sure_to_be_inlined(module->functions.items[callee.symbol]))
        cost.time = 0;
    return cost;
}

struct cost instruction_cost(const struct ir_module *module, const struct ir_function *function,
                             uint32_t id, const struct value *values)
{
    const struct ir_instruction *instruction = ir_at(function, id);
    const uint32_t *operands = instruction->operands;
    if (instruction->opcode == OP_CALL) {
        struct cost cost = call_cost(module, function, instruction, values[operands[0]]);
        cost.time += unrealized_saving(module, function, id, values);
        return cost;
    }
    if (ir_has(instruction, IS_FREE) || value_is_known(values[id]))
        return nothing;

    switch (instruction->opcode) {
    case OP_SCAN:
    case OP_MOVE:
    case OP_FILL:
        return block_cost(values[operands[2]], instruction->is_implicit);
    case OP_OFFSET:
    case OP_ELEMENT:
        return value_is_known(values[operands[1]]) ? nothing : (struct cost){0.5, 0.5};
    case OP_COMPUTE:
        return (struct cost){1, 2};
    case OP_SELECT:
        return value_is_known(values[operands[0]]) ? nothing : (struct cost){1, 1};
    case OP_BRANCH:
        return value_is_known(values[operands[0]]) ? nothing : (struct cost){1, 1.5};
    case OP_SWITCH:
        return value_is_known(values[operands[0]])
                   ? nothing
                   : (struct cost){2 + instruction->operand_count / 2.0, 6};
    case OP_LOAD:
    case OP_STORE:
        return instruction->is_implicit ? nothing : (struct cost){1, 1.5};
    case OP_LENGTH:
    case OP_ALLOCATE:
    case OP_RELEASE:
        return instruction->is_implicit ? nothing : (struct cost){3, 30};
    case OP_OPAQUE:
    case OP_RETURN:
        return instruction->is_implicit ? nothing : (struct cost){2, 2};
    default:
        return arithmetic_cost(instruction->opcode, values[operands[0]], values[operands[1]]);
    }
}
