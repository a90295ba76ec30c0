#include "ir/evaluate.h"

#include <float.h>
#include <stdlib.h>
#include <sys/param.h>

/* The steps back from an index to what bounds it. */
#define BOUND_DEPTH_LIMIT 4

static int64_t extend(uint64_t bits, unsigned width, bool is_signed)
{
    uint64_t top = (uint64_t)1 << (width - 1);
    bits &= top | (top - 1);
    return (int64_t)(is_signed ? (bits ^ top) - top : bits);
}

/* The low bits that a value of this width has. */
static uint32_t width_mask(unsigned width)
{
    return width < 32 ? (1U << width) - 1 : UINT32_MAX;
}

struct value fold_wrap(struct value value, struct scalar_type type)
{
    if (value.kind == VALUE_BITS) {
        uint32_t mask = ir_is_integer(type) ? value.symbol & width_mask(type.bits) : 0;
        if (type.bits > 32 || !mask || mask != width_mask(type.bits))
            return value_bits(mask, value.bits);
        value = value_integer(value.bits);
    }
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
    if (stored.kind == VALUE_BITS)
        return type.bits % 8 ? value_unknown() : fold_wrap(stored, type);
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

static struct value shift_bits(enum ir_opcode opcode, struct value a, int64_t distance,
                               struct scalar_type type)
{
    if (distance < 0 || distance >= 32 || distance >= type.bits)
        return value_unknown();
    uint32_t all = width_mask(type.bits), mask = value_mask(a) & all, ones = a.bits & mask;
    if (opcode != OP_SHIFT_RIGHT)
        return value_bits(mask << distance | width_mask((unsigned)distance), ones << distance);
    bool fills_zeros = type.kind == IR_UNSIGNED && type.bits <= 32;
    return value_bits(mask >> distance | (fills_zeros ? ~(all >> distance) : 0), ones >> distance);
}

/* For operands of which one at least is not wholly known. */
static struct value fold_bits(enum ir_opcode opcode, struct value a, struct value b,
                              struct scalar_type type)
{
    uint32_t left = value_mask(a), right = value_mask(b);
    uint32_t ones = (left & a.bits) | (right & b.bits),
             zeros = (left & ~a.bits) | (right & ~b.bits);
    bool is_integer = b.kind == VALUE_INTEGER;
    switch (opcode) {
    case OP_AND:
        if (is_integer && !((uint64_t)b.bits & ~(uint64_t)left))
            return value_integer(a.bits & b.bits);
        return value_bits((left & right) | zeros, ~zeros);
    case OP_OR:
        return value_bits((left & right) | ones, ones);
    case OP_XOR:
        return value_bits(left & right, a.bits ^ b.bits);
    case OP_MULTIPLY:
        return is_integer && b.bits > 0 && !(b.bits & (b.bits - 1))
                   ? shift_bits(opcode, a, __builtin_ctzll((uint64_t)b.bits), type)
                   : value_unknown();
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return is_integer ? shift_bits(opcode, a, b.bits, type) : value_unknown();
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
    if (absorbs && (value_equal(a, absorbing) || value_equal(b, absorbing)))
        return absorbing;
    bool swaps = absorbs && a.kind == VALUE_INTEGER;
    return fold_wrap(fold_bits(opcode, swaps ? b : a, swaps ? a : b, type), type);
}

static bool is_nonnull(const struct ir_module *module, struct value address)
{
    if (address.kind == VALUE_INTERIOR)
        return address.nullness == NEVER_NULL;
    if (address.kind == VALUE_FUNCTION)
        return module->functions.items[address.symbol]->is_nonnull;
    return address.kind == VALUE_GLOBAL && address.bits >= 0 &&
           module->globals.items[address.symbol]->is_nonnull;
}

/* Different symbols may yet share an address: the linker merges and aliases them. */
static bool have_one_base(const struct ir_module *module, struct value a, struct value b)
{
    if (is_exact(a) && is_exact(b))
        return a.object == b.object && a.nullness != MAY_BE_NULL && b.nullness != MAY_BE_NULL;
    return a.kind == b.kind && a.symbol == b.symbol &&
           (a.kind == VALUE_FUNCTION || a.kind == VALUE_RELATIVE ||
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
    bool differ = value_mask(a) & value_mask(b) & (a.bits ^ b.bits);
    if (have_one_base(module, a, b))
        type.kind = IR_SIGNED;
    else if (ir_has(test, IS_EQUALITY) &&
             (differ || (value_equal(a, null) && is_nonnull(module, b)) ||
              (value_equal(b, null) && is_nonnull(module, a))))
        return value_integer(opcode == OP_UNEQUAL);
    else if (a.kind != VALUE_INTEGER || b.kind != VALUE_INTEGER)
        return value_unknown();

    if (ir_has(test, IS_EQUALITY))
        return value_integer((a.bits == b.bits) == (opcode == OP_EQUAL));
    return value_integer(opcode == OP_LESS ? is_less(a.bits, b.bits, type)
                                           : !is_less(b.bits, a.bits, type));
}

/* For a step of unknown length.  A pointer into an object stays within it. */
static struct value spread(struct value base, uint64_t most)
{
    if (base.kind != VALUE_INTERIOR)
        return value_unknown();
    if (most >= OFFSET_LIMIT)
        return value_anywhere(base);
    base.symbol = most < UINT32_MAX - base.symbol ? base.symbol + (uint32_t)most : UINT32_MAX;
    return base;
}

struct value fold_offset(struct value base, int64_t distance)
{
    if ((base.kind != VALUE_GLOBAL && base.kind != VALUE_INTERIOR && base.kind != VALUE_RELATIVE) ||
        distance <= -OFFSET_LIMIT / 2 || distance >= OFFSET_LIMIT / 2 ||
        llabs(base.bits + distance) >= OFFSET_LIMIT / 4)
        return spread(base, OFFSET_LIMIT);
    base.bits += distance;
    return base;
}

static struct value step_by(struct value base, uint64_t bytes, struct scalar_type pointer)
{
    if (base.kind == VALUE_INTEGER)
        return fold_wrap(value_integer((int64_t)((uint64_t)base.bits + bytes)), pointer);
    return fold_offset(base, extend(bytes, pointer.bits, true));
}

/* A bound on an unsigned integer that holds in every context, or else OFFSET_LIMIT. */
static uint64_t largest(const struct ir_function *function, uint32_t id, unsigned depth)
{
    const struct ir_instruction *number = ir_at(function, id);
    uint64_t all = number->type.kind == IR_UNSIGNED && number->type.bits <= 32
                       ? width_mask(number->type.bits)
                       : OFFSET_LIMIT;
    if (!depth || number->type.kind != IR_UNSIGNED || !ir_has(number, IS_COMPUTED) ||
        number->opcode == OP_COMPUTE)
        return all;
    if (number->opcode == OP_CONVERT)
        return MIN(largest(function, number->operands[0], depth - 1), all);
    const struct ir_instruction *second = ir_operand(function, number, 1);
    if (second->opcode != OP_CONSTANT || second->constant.kind != VALUE_INTEGER ||
        (uint64_t)second->constant.bits > UINT16_MAX)
        return all;
    uint64_t literal = (uint64_t)second->constant.bits;
    if (number->opcode == OP_AND || number->opcode == OP_REMAINDER)
        return MIN(literal - (number->opcode == OP_REMAINDER), all);
    return number->opcode == OP_MULTIPLY
               ? MIN(largest(function, number->operands[0], depth - 1) * literal, all)
               : all;
}

/* Half of a pointer's range is steps backwards. */
static struct value fold_step(const struct ir_function *function, const struct ir_instruction *step,
                              struct value base, struct value index)
{
    uint64_t size = step->opcode == OP_ELEMENT ? step->size : 1;
    if (index.kind == VALUE_INTEGER)
        return step_by(base, (uint64_t)index.bits * size, step->type);
    if (base.kind != VALUE_INTERIOR)
        return value_unknown();
    if (step->opcode == OP_ELEMENT && step->count)
        return spread(base, MIN((step->count - 1) * size, UINT32_MAX));
    uint64_t most = largest(function, step->operands[1], BOUND_DEPTH_LIMIT);
    bool is_forward =
        most < OFFSET_LIMIT && size <= UINT16_MAX && !(most * size >> (step->type.bits - 1));
    return spread(base, is_forward ? MIN(most * size, UINT32_MAX) : OFFSET_LIMIT);
}

static struct value fold_conversion(const struct ir_module *module, struct value value,
                                    struct scalar_type from, struct scalar_type to)
{
    if (from.kind == to.kind && from.bits == to.bits)
        return value;
    /* That is how a pointer to a member function tells that it is not virtual. */
    if (value.kind == VALUE_FUNCTION && module->functions.items[value.symbol]->is_even)
        return fold_wrap(value_bits(1, 0), to);
    if (value.kind != VALUE_INTEGER && ir_is_integer(from)) {
        uint32_t mask = value_mask(value) & width_mask(from.bits);
        return fold_wrap(value_bits(from.kind == IR_UNSIGNED ? mask | ~width_mask(from.bits) : mask,
                                    value.bits & mask),
                         to);
    }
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
        return fold_conversion(module, a, operand_type, instruction->type);

    struct value b = operands[1];
    if (ir_has(instruction, IS_COMPARISON))
        return fold_wrap(fold_comparison(module, instruction, a, b, operand_type),
                         instruction->type);
    switch (instruction->opcode) {
    case OP_SELECT:
        return value_meet(b, operands[2]);
    case OP_OFFSET:
    case OP_ELEMENT:
        return fold_step(function, instruction, a, b);
    case OP_DISTANCE:
        return have_one_base(module, a, b)
                   ? fold_wrap(value_integer(a.bits - b.bits), instruction->type)
                   : value_unknown();
    default:
        return fold_arithmetic(instruction->opcode, a, b, instruction->type);
    }
}

struct value fold_base(const struct ir_function *function, uint32_t id, struct value value)
{
    const struct ir_instruction *origin = ir_at(function, id);
    return value.kind == VALUE_UNKNOWN && origin->type.kind == IR_POINTER &&
                   origin->opcode != OP_CONSTANT
               ? value_make(VALUE_RELATIVE, id, 0)
               : value;
}

static struct value based_operand(struct evaluator *evaluator, const struct ir_instruction *user,
                                  uint32_t index)
{
    return fold_base(evaluator->function, user->operands[index],
                     evaluator->operand(evaluator, user, index));
}

/* Only a phi above a base can keep an earlier result of it alive while it runs again. */
static struct value meet_operands(struct evaluator *evaluator, const struct ir_instruction *phi)
{
    const id_vector *incoming = &evaluator->function->regions.items[phi->region].incoming;
    struct value met = value_make(VALUE_PENDING, 0, 0);
    for (uint32_t i = 0; i < incoming->count && met.kind != VALUE_UNKNOWN; i++)
        if (evaluator->takes_edge(evaluator, incoming->items[i]))
            met = value_meet(met, based_operand(evaluator, phi, i));
    return met.kind == VALUE_RELATIVE &&
                   ir_at(evaluator->function, met.symbol)->region >= phi->region
               ? value_unknown()
               : met;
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
        struct value operand = operands[i % 3] = based_operand(evaluator, instruction, i);
        is_known &= value_is_known(operand);
        is_pending |= operand.kind == VALUE_PENDING;
    }
    if (instruction->opcode == OP_SELECT && operands[0].kind == VALUE_INTEGER)
        return operands[operands[0].bits ? 1 : 2];
    if (is_pending)
        return value_make(VALUE_PENDING, 0, 0);
    if (instruction->opcode != OP_COMPUTE)
        result = fold_instruction(evaluator, instruction, operands);
    is_known &= result.kind != VALUE_BITS || operands[0].kind != VALUE_FUNCTION;
    return !value_is_constant(result) && is_known ? value_make(VALUE_KNOWN, id, 0) : result;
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
