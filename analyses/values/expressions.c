/* What the shape of an expression suggests about its value.  None of this is proof: it only chooses
 * what is worth a test. */
#include "values/values.h"

/* The steps that are followed from an instruction. */
#define DEPTH_LIMIT 8

static bool are_same(const struct ir_function *function, uint32_t a, uint32_t b, uint32_t depth)
{
    const struct ir_instruction *first = ir_at(function, a), *second = ir_at(function, b);
    if (a == b || first->opcode != second->opcode || first->type.kind != second->type.kind ||
        first->type.bits != second->type.bits || first->operand_count != second->operand_count)
        return a == b;
    if (first->opcode == OP_CONSTANT)
        return value_is_constant(first->constant) && value_equal(first->constant, second->constant);
    bool is_same = depth && first->opcode != OP_COMPUTE && ir_has(first, IS_COMPUTED | IS_LOOKUP);
    for (uint32_t i = 0; is_same && i < first->operand_count; i++)
        is_same = are_same(function, first->operands[i], second->operands[i], depth - 1);
    return is_same;
}

bool is_same_expression(const struct ir_function *function, uint32_t a, uint32_t b)
{
    return are_same(function, a, b, DEPTH_LIMIT);
}

static bool stays_same(const struct ir_function *function, const struct loop_forest *forest,
                       uint32_t loop, uint32_t id, uint32_t depth)
{
    const struct ir_instruction *instruction = ir_at(function, id);
    if (instruction->region == NO_ID || !loop_contains(forest, loop, instruction->region))
        return true;
    bool is_same = depth && ir_has(instruction, IS_COMPUTED | IS_LOOKUP);
    for (uint32_t i = 0; is_same && i < instruction->operand_count; i++)
        is_same = stays_same(function, forest, loop, instruction->operands[i], depth - 1);
    return is_same;
}

bool is_invariant(const struct ir_function *function, const struct loop_forest *forest,
                  uint32_t loop, uint32_t id)
{
    return stays_same(function, forest, loop, id, DEPTH_LIMIT);
}

uint32_t outermost_within(const struct loop_forest *forest, uint32_t scope, uint32_t region)
{
    uint32_t found = NO_ID, loop = forest->innermost[region];
    for (; loop != scope && loop != NO_ID; loop = forest->loops.items[loop].parent)
        found = loop;
    return loop == scope ? found : NO_ID;
}

static uint64_t bits_used_of(const struct ir_function *function, const id_vector *users,
                             uint32_t id, uint32_t depth)
{
    struct scalar_type type = ir_at(function, id)->type;
    if (!ir_is_integer(type) || !depth)
        return UINT64_MAX;
    uint64_t all = UINT64_MAX >> (64 - type.bits), used = 0;
    EACH (each, users[id]) {
        const struct ir_instruction *user = ir_at(function, *each);
        const struct ir_instruction *last = ir_operand(function, user, user->operand_count - 1);
        bool has_literal = last->opcode == OP_CONSTANT && last->constant.kind == VALUE_INTEGER;
        uint64_t literal = has_literal ? (uint64_t)last->constant.bits : 0, wanted;
        if (user->opcode == OP_AND && has_literal)
            wanted = literal & all;
        else if (user->opcode == OP_SHIFT_RIGHT && has_literal && literal < type.bits) {
            uint64_t shifted = bits_used_of(function, users, *each, depth - 1);
            /* The top bits of the result are copies of the sign. */
            wanted = shifted << literal | (shifted > all >> literal ? all ^ all >> 1 : 0);
        } else if (user->opcode == OP_CONVERT)
            wanted = bits_used_of(function, users, *each, depth - 1);
        else
            return all;
        used |= wanted > all ? wanted | (all ^ all >> 1) : wanted;
    }
    return used & all;
}

uint64_t used_bits(const struct ir_function *function, const id_vector *users, uint32_t id)
{
    struct scalar_type type = ir_at(function, id)->type;
    uint64_t used = bits_used_of(function, users, id, DEPTH_LIMIT / 2);
    return ir_is_integer(type) && used == UINT64_MAX >> (64 - type.bits) ? UINT64_MAX : used;
}

static uint32_t ways_decided(const struct ir_function *function, const id_vector *users,
                             uint32_t id, uint32_t depth)
{
    uint32_t ways = 0;
    EACH (each, users[id]) {
        const struct ir_instruction *user = ir_at(function, *each);
        if (ways > UINT16_MAX)
            break;
        if (user->opcode == OP_BRANCH || user->opcode == OP_SWITCH)
            ways += function->regions.items[user->region].outgoing.count - 1;
        else if (user->opcode == OP_CALL && user->operands[0] == id)
            ways += DISPATCH_WAYS;
        bool is_decided = depth && ir_has(user, IS_COMPUTED | IS_LOOKUP);
        for (uint32_t i = 0; is_decided && i < user->operand_count; i++)
            is_decided =
                user->operands[i] == id || ir_operand(function, user, i)->opcode == OP_CONSTANT;
        ways += is_decided ? ways_decided(function, users, *each, depth - 1) : 0;
    }
    return ways;
}

uint32_t count_ways(const struct ir_function *function, const id_vector *users, uint32_t id)
{
    return ways_decided(function, users, id, DEPTH_LIMIT);
}

uint32_t address_base(const struct ir_function *function, uint32_t address, int64_t *offset)
{
    *offset = 0;
    for (uint32_t depth = 0; depth < DEPTH_LIMIT && ir_at(function, address)->opcode == OP_OFFSET;
         depth++) {
        const struct ir_instruction *distance = ir_operand(function, ir_at(function, address), 1);
        if (distance->opcode != OP_CONSTANT || distance->constant.kind != VALUE_INTEGER ||
            (uint64_t)distance->constant.bits > INT32_MAX)
            break;
        *offset += distance->constant.bits;
        address = ir_at(function, address)->operands[0];
    }
    return address;
}
