#include "ir/evaluate.h"

#include <float.h>
#include <stdlib.h>

static int64_t extend(uint64_t bits, unsigned width, bool is_signed)
{
    uint64_t top = (uint64_t)1 << (width - 1);
    bits &= top | (top - 1);
    return (int64_t)(is_signed ? (bits ^ top) - top : bits);
}

struct value fold_wrap(struct value value, struct scalar_type type)
{
    if (value.kind != VALUE_INTEGER)
        return value;
    if (!ir_is_integer(type) && type.kind != IR_POINTER)
        return value_unknown();
    return value_integer(extend((uint64_t)value.bits, type.bits, type.kind == IR_SIGNED));
}

struct value fold_reinterpret(struct value stored, struct scalar_type type)
{
    if (type.kind == IR_FLOAT && value_equal(stored, value_integer(0)))
        return value_make(VALUE_FLOAT, 0, 0);
    if (stored.kind == VALUE_FLOAT)
        return type.kind == IR_FLOAT ? stored : value_unknown();
    if (stored.kind != VALUE_INTEGER)
        return type.kind == IR_POINTER ? stored : value_unknown();
    /* The bits above a type such as bool are not ours to drop. */
    return type.bits < 64 && (uint64_t)stored.bits >> type.bits ? value_unknown()
                                                                : fold_wrap(stored, type);
}

static bool is_less(int64_t a, int64_t b, struct scalar_type type)
{
    return type.kind == IR_SIGNED ? a < b : (uint64_t)a < (uint64_t)b;
}

static struct value fold_division(enum ir_opcode opcode, int64_t a, int64_t b,
                                  struct scalar_type type)
{
    if (!b)
        return value_unknown();
    if (type.kind != IR_SIGNED)
        return value_integer(
            (int64_t)(opcode == OP_DIVIDE ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b));
    if (b == -1 && a == extend((uint64_t)1 << (type.bits - 1), type.bits, true))
        return value_unknown();
    return value_integer(opcode == OP_DIVIDE ? a / b : a % b);
}

static struct value fold_integers(enum ir_opcode opcode, int64_t a, int64_t b,
                                  struct scalar_type type)
{
    uint64_t left = (uint64_t)a, right = (uint64_t)b;
    switch (opcode) {
    case OP_ADD:
        return value_integer((int64_t)(left + right));
    case OP_SUBTRACT:
        return value_integer((int64_t)(left - right));
    case OP_MULTIPLY:
        return value_integer((int64_t)(left * right));
    case OP_DIVIDE:
    case OP_REMAINDER:
        return fold_division(opcode, a, b, type);
    case OP_AND:
        return value_integer(a & b);
    case OP_OR:
        return value_integer(a | b);
    case OP_XOR:
        return value_integer(a ^ b);
    case OP_SHIFT_LEFT:
        return right < type.bits ? value_integer((int64_t)(left << right)) : value_unknown();
    case OP_SHIFT_RIGHT:
        if (right >= type.bits)
            return value_unknown();
        return value_integer(type.kind == IR_SIGNED ? a >> right : (int64_t)(left >> right));
    case OP_MINIMUM:
        return value_integer(is_less(a, b, type) ? a : b);
    case OP_MAXIMUM:
        return value_integer(is_less(a, b, type) ? b : a);
    default:
        return value_unknown();
    }
}

static struct value fold_arithmetic(enum ir_opcode opcode, struct value a, struct value b,
                                    struct scalar_type type)
{
    if (!ir_is_integer(type))
        return value_unknown();
    if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER)
        return fold_wrap(fold_integers(opcode, a.bits, b.bits, type), type);

    struct value absorbing = fold_wrap(value_integer(opcode == OP_OR ? -1 : 0), type);
    bool absorbs = opcode == OP_MULTIPLY || opcode == OP_AND || opcode == OP_OR;
    return absorbs && (value_equal(a, absorbing) || value_equal(b, absorbing)) ? absorbing
                                                                               : value_unknown();
}

static bool is_nonnull(const struct ir_module *module, struct value address)
{
    if (address.kind == VALUE_FUNCTION)
        return module->functions.items[address.symbol]->is_nonnull;
    return address.kind == VALUE_GLOBAL && address.bits >= 0 &&
           module->globals.items[address.symbol]->is_nonnull;
}

/* Different symbols may yet share an address: the linker merges and aliases them. */
static bool have_one_base(const struct ir_module *module, struct value a, struct value b)
{
    return a.kind == b.kind && a.symbol == b.symbol &&
           (a.kind == VALUE_FUNCTION ||
            (a.kind == VALUE_GLOBAL && !module->globals.items[a.symbol]->is_duplicated));
}

/* Only for NaNs and subnormals may a target's mode decide whether two floats are equal. */
static struct value as_comparable(struct value number, struct scalar_type type)
{
    uint64_t sign = (uint64_t)1 << (type.bits - 1), magnitude = (uint64_t)number.bits & (sign - 1);
    uint64_t least_normal = (uint64_t)1 << (type.bits == 32 ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1);
    if (number.kind != VALUE_FLOAT || (magnitude && magnitude < least_normal) ||
        magnitude > sign - least_normal)
        return value_unknown();
    return value_integer(magnitude ? number.bits : 0);
}

static struct value fold_comparison(const struct ir_module *module,
                                    const struct ir_instruction *test, struct value a,
                                    struct value b, struct scalar_type type)
{
    enum ir_opcode opcode = test->opcode;
    if (type.kind == IR_FLOAT) {
        a = ir_has(test, IS_EQUALITY) ? as_comparable(a, type) : value_unknown();
        b = as_comparable(b, type);
    }
    struct value null = value_integer(0);
    if (have_one_base(module, a, b))
        type.kind = IR_SIGNED;
    else if (ir_has(test, IS_EQUALITY) && ((value_equal(a, null) && is_nonnull(module, b)) ||
                                           (value_equal(b, null) && is_nonnull(module, a))))
        return value_integer(opcode == OP_UNEQUAL);
    else if (a.kind != VALUE_INTEGER || b.kind != VALUE_INTEGER)
        return value_unknown();

    if (ir_has(test, IS_EQUALITY))
        return value_integer((a.bits == b.bits) == (opcode == OP_EQUAL));
    return value_integer(opcode == OP_LESS ? is_less(a.bits, b.bits, type)
                                           : !is_less(b.bits, a.bits, type));
}

static struct value fold_offset(struct value base, uint64_t bytes, struct scalar_type pointer)
{
    if (base.kind == VALUE_INTEGER)
        return fold_wrap(value_integer((int64_t)((uint64_t)base.bits + bytes)), pointer);
    int64_t distance = extend(bytes, pointer.bits, true);
    if ((base.kind != VALUE_GLOBAL && base.kind != VALUE_INTERIOR) || distance <= -OFFSET_LIMIT ||
        distance >= OFFSET_LIMIT || llabs(base.bits + distance) >= OFFSET_LIMIT / 2)
        return value_unknown();
    base.bits += distance;
    return base;
}

static struct value fold_element(const struct ir_instruction *element, struct value base,
                                 struct value index)
{
    if (index.kind == VALUE_INTEGER)
        return fold_offset(base, (uint64_t)index.bits * element->size, element->type);
    if (base.kind != VALUE_INTERIOR || !element->count)
        return value_unknown();
    uint64_t spread = base.symbol + (uint64_t)(element->count - 1) * element->size;
    base.symbol = spread < UINT32_MAX ? (uint32_t)spread : UINT32_MAX;
    return base;
}

static struct value fold_conversion(struct value value, struct scalar_type from,
                                    struct scalar_type to)
{
    if (from.kind == to.kind && from.bits == to.bits)
        return value;
    /* Targets differ in how they widen a pointer. */
    bool involves_pointer = from.kind == IR_POINTER || to.kind == IR_POINTER;
    if (value.kind != VALUE_INTEGER || (involves_pointer && to.bits > from.bits && value.bits))
        return value_unknown();
    return fold_wrap(value, to);
}

static struct value fold_instruction(const struct evaluator *evaluator,
                                     const struct ir_instruction *instruction,
                                     const struct value *operands)
{
    const struct ir_module *module = evaluator->module;
    const struct ir_function *function = evaluator->function;
    struct value a = operands[0];
    struct scalar_type operand_type = ir_operand(function, instruction, 0)->type;
    if (instruction->opcode == OP_CONVERT)
        return fold_conversion(a, operand_type, instruction->type);

    struct value b = operands[1];
    if (ir_has(instruction, IS_COMPARISON))
        return fold_wrap(fold_comparison(module, instruction, a, b, operand_type),
                         instruction->type);
    switch (instruction->opcode) {
    case OP_SELECT:
        return value_meet(b, operands[2]);
    case OP_OFFSET:
        return b.kind == VALUE_INTEGER ? fold_offset(a, (uint64_t)b.bits, instruction->type)
                                       : value_unknown();
    case OP_ELEMENT:
        return fold_element(instruction, a, b);
    case OP_DISTANCE:
        return have_one_base(module, a, b)
                   ? fold_wrap(value_integer(a.bits - b.bits), instruction->type)
                   : value_unknown();
    default:
        return fold_arithmetic(instruction->opcode, a, b, instruction->type);
    }
}

static struct value meet_operands(struct evaluator *evaluator, const struct ir_instruction *phi)
{
    const id_vector *incoming = &evaluator->function->regions.items[phi->region].incoming;
    struct value met = value_make(VALUE_PENDING, 0, 0);
    for (uint32_t i = 0; i < incoming->count && met.kind != VALUE_UNKNOWN; i++)
        if (evaluator->takes_edge(evaluator, incoming->items[i]))
            met = value_meet(met, evaluator->operand(evaluator, phi, i));
    return met;
}

struct value evaluate(struct evaluator *evaluator, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(evaluator->function, id);
    if (instruction->opcode == OP_PHI && evaluator->takes_edge)
        return meet_operands(evaluator, instruction);
    if (ir_has(instruction, IS_LOOKUP) && evaluator->lookup)
        return evaluator->lookup(evaluator, id);
    if (!ir_has(instruction, IS_COMPUTED))
        return value_unknown();

    struct value operands[3] = {0}, result = value_unknown();
    bool is_known = instruction->type.kind != IR_POINTER, is_pending = false;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        struct value operand = operands[i % 3] = evaluator->operand(evaluator, instruction, i);
        is_known &= value_is_known(operand);
        is_pending |= operand.kind == VALUE_PENDING;
    }
    if (instruction->opcode == OP_SELECT && operands[0].kind == VALUE_INTEGER)
        return operands[operands[0].bits ? 1 : 2];
    if (is_pending)
        return value_make(VALUE_PENDING, 0, 0);
    if (instruction->opcode != OP_COMPUTE)
        result = fold_instruction(evaluator, instruction, operands);
    return result.kind == VALUE_UNKNOWN && is_known ? value_make(VALUE_KNOWN, id, 0) : result;
}

uint32_t fold_choice(const struct ir_function *function, const struct ir_instruction *terminator,
                     int64_t selector)
{
    if (terminator->opcode == OP_BRANCH)
        return selector ? 0 : 1;
    struct scalar_type type = ir_operand(function, terminator, 0)->type;
    for (uint32_t i = 1; i < terminator->operand_count; i += 2)
        if (!is_less(selector, ir_operand(function, terminator, i)->constant.bits, type) &&
            !is_less(ir_operand(function, terminator, i + 1)->constant.bits, selector, type))
            return (i + 1) / 2;
    return 0;
}
