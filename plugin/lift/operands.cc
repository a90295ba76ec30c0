/* Lifts values, and spells out the address arithmetic that GIMPLE leaves inside references. */
#include "base/constants.h"
#include "lift/body.h"
#include "lift/confined.h"
#include "lift/references.h"

uint32_t body_lifter::emit(ir_opcode opcode, scalar_type type, const operand_list &operands,
                           uint32_t size)
{
    uint32_t id =
        ir_add_instruction(module, target, region, opcode, type, operands.data(), operands.size());
    ir_at(target, id)->statement = statement;
    ir_at(target, id)->size = size;
    if (ir_has(ir_at(target, id), READS_MEMORY | WRITES_MEMORY) || opcode == OP_DESTINATION)
        ir_at(target, id)->type_size = type_size;
    return id;
}

uint32_t body_lifter::emit_implicit(ir_opcode opcode, scalar_type type,
                                    const operand_list &operands, uint32_t size)
{
    uint32_t id = emit(opcode, type, operands, size);
    ir_at(target, id)->is_implicit = true;
    return id;
}

uint32_t body_lifter::constant(scalar_type type, value known)
{
    known = type.kind == IR_OTHER ? value_unknown() : known;
    /* The survey tells apart what is done with each mention of a global. */
    if (known.kind == VALUE_GLOBAL)
        return ir_add_constant(module, target, type, known);
    auto [entry, is_new] =
        constants.try_emplace({known.bits, known.symbol, int(known.kind), type.kind, type.bits});
    if (is_new)
        entry->second = ir_add_constant(module, target, type, known);
    return entry->second;
}

uint32_t body_lifter::size_of(tree type)
{
    int64_t size = int_size_in_bytes(type);
    return size < 0 ? unknown(size_type) : constant(size_type, value_integer(size));
}

void body_lifter::define(tree name, uint32_t id)
{
    if (name && TREE_CODE(name) == SSA_NAME)
        values[SSA_NAME_VERSION(name)] = id;
}

void body_lifter::name_after(tree variable, uint32_t id)
{
    if (DECL_NAME(variable))
        ir_at(target, id)->name =
            lifted.unique_name(value_names, IDENTIFIER_POINTER(DECL_NAME(variable)));
}

uint32_t body_lifter::operand(tree expression)
{
    scalar_type type = lift_type(TREE_TYPE(expression));
    if (TREE_CODE(expression) == SSA_NAME) {
        /* An uninitialized value is unknown: it must not merge into a constant. */
        uint32_t id = values[SSA_NAME_VERSION(expression)];
        return id == NO_ID ? unknown(type) : id;
    }
    if (TREE_CODE(expression) != ADDR_EXPR)
        return constant(type, value_of(lifted.symbols, expression));
    if (auto [member, size] = confining_member(expression, current);
        member && type.kind == IR_POINTER)
        return emit_implicit(OP_EXPOSE, pointer_type, {address(member, false)}, size);
    uint32_t pointer = address(TREE_OPERAND(expression, 0), false);
    return type.kind == IR_POINTER ? pointer : emit(OP_COMPUTE, type, {pointer});
}

/* `bytes` may be null, or not a constant, for a distance that we cannot tell. */
uint32_t body_lifter::offset_by(uint32_t pointer, tree bytes)
{
    if (!bytes || TREE_CODE(bytes) != INTEGER_CST)
        return emit(OP_OFFSET, pointer_type, {pointer, unknown(size_type)});
    int64_t distance = int_cst_value(bytes);
    if (!distance)
        return pointer;
    const ir_instruction *base = ir_at(target, pointer);
    if (base->opcode == OP_CONSTANT && base->constant.kind == VALUE_GLOBAL &&
        absu_hwi(distance) < UINT32_MAX)
        return constant(pointer_type, value_make(VALUE_GLOBAL, base->constant.symbol,
                                                 base->constant.bits + distance));
    return emit(OP_OFFSET, pointer_type,
                {pointer, constant({IR_SIGNED, 64}, value_integer(distance))});
}

uint32_t body_lifter::add_local()
{
    return ir_add_instruction(module, target, 0, OP_LOCAL, pointer_type, nullptr, 0);
}

uint32_t body_lifter::variable_address(tree variable)
{
    if (uint32_t *known = addresses.get(variable))
        return *known;
    bool is_local = TREE_CODE(variable) == PARM_DECL || TREE_CODE(variable) == RESULT_DECL ||
                    (VAR_P(variable) && !is_global_var(variable) && !DECL_HARD_REGISTER(variable));
    if (!is_local)
        return constant(pointer_type, symbol_address(lifted.symbols, variable));

    uint32_t id = add_local();
    name_after(variable, id);
    addresses.put(variable, id);
    return id;
}

static bool is_last_member(tree field)
{
    for (field = DECL_CHAIN(field); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL)
            return false;
    return true;
}

/* How many elements an index is sure to stay within, or 0 if it may even be negative.  As GCC does,
 * we trust the declared bound of an access, except for an array that may be a flexible tail. */
static uint32_t trusted_elements(tree reference, bool is_accessed)
{
    tree array = TREE_OPERAND(reference, 0);
    bool is_member = TREE_CODE(array) == COMPONENT_REF;
    if (!is_member && !DECL_P(array))
        return 0;
    bool is_bounded = is_member ? is_accessed && !is_last_member(TREE_OPERAND(array, 1)) &&
                                      TREE_CODE(TREE_TYPE(TREE_OPERAND(array, 0))) == RECORD_TYPE
                                : is_accessed || TREE_READONLY(array);
    int64_t whole = int_size_in_bytes(TREE_TYPE(array)),
            each = int_size_in_bytes(TREE_TYPE(reference));
    return is_bounded && whole > 0 && each > 0 ? MIN(whole / each, int64_t(UINT32_MAX))
                                               : UINT32_MAX;
}

uint32_t body_lifter::element_address(tree reference, uint32_t array, bool is_accessed)
{
    tree index = TREE_OPERAND(reference, 1), low = array_ref_low_bound(reference);
    tree size = array_ref_element_size(reference);
    if (!tree_fits_shwi_p(low) || !tree_fits_uhwi_p(size) || tree_to_uhwi(size) > UINT32_MAX)
        return offset_by(array, NULL_TREE);
    if (TREE_CODE(index) == INTEGER_CST) {
        tree steps =
            size_binop(MINUS_EXPR, fold_convert(sizetype, index), fold_convert(sizetype, low));
        return offset_by(array, size_binop(MULT_EXPR, steps, fold_convert(sizetype, size)));
    }
    uint32_t position = operand(index);
    if (!integer_zerop(low))
        position = emit(OP_SUBTRACT, {IR_SIGNED, 64},
                        {emit_implicit(OP_CONVERT, {IR_SIGNED, 64}, {position}),
                         constant({IR_SIGNED, 64}, value_integer(tree_to_shwi(low)))});
    uint32_t id = emit(OP_ELEMENT, pointer_type, {array, position}, tree_to_uhwi(size));
    ir_at(target, id)->count = trusted_elements(reference, is_accessed);
    return id;
}

/* A reference to bits gives the address of the byte that they start in. */
uint32_t body_lifter::address(tree reference, bool is_accessed)
{
    if (TREE_CODE(reference) == MEM_REF || TREE_CODE(reference) == TARGET_MEM_REF) {
        tree base = TREE_OPERAND(reference, 0);
        tree whole = TREE_TYPE(TREE_TYPE(TREE_OPERAND(reference, 1)));
        if (is_accessed &&
            (AGGREGATE_TYPE_P(whole) || VECTOR_TYPE_P(whole) || TREE_CODE(whole) == COMPLEX_TYPE))
            type_size = std::clamp<int64_t>(int_size_in_bytes(whole), type_size, UINT32_MAX);
        return offset_by(operand(base),
                         TREE_CODE(reference) == MEM_REF ? TREE_OPERAND(reference, 1) : NULL_TREE);
    }
    if (TREE_CODE(reference) == WITH_SIZE_EXPR)
        return address(TREE_OPERAND(reference, 0), is_accessed);
    if (!handled_component_p(reference))
        return DECL_P(reference) || TREE_CODE(reference) == STRING_CST ? variable_address(reference)
                                                                       : unknown(pointer_type);

    uint32_t whole = address(TREE_OPERAND(reference, 0), is_accessed);
    switch (TREE_CODE(reference)) {
    case COMPONENT_REF:
        return offset_by(whole, TREE_OPERAND(reference, 2)
                                    ? NULL_TREE
                                    : byte_position(TREE_OPERAND(reference, 1)));
    case ARRAY_REF:
        return element_address(reference, whole, is_accessed);
    case BIT_FIELD_REF: {
        tree bits = TREE_OPERAND(reference, 2);
        return offset_by(whole, tree_fits_uhwi_p(bits)
                                    ? size_int(tree_to_uhwi(bits) / BITS_PER_UNIT)
                                    : NULL_TREE);
    }
    case IMAGPART_EXPR:
        return offset_by(whole, TYPE_SIZE_UNIT(TREE_TYPE(reference)));
    case REALPART_EXPR:
    case VIEW_CONVERT_EXPR:
        return whole;
    default:
        return offset_by(whole, NULL_TREE);
    }
}

uint32_t body_lifter::copy_of(tree aggregate)
{
    uint32_t size = size_of(TREE_TYPE(aggregate));
    uint32_t source = address(aggregate, true);
    uint32_t copy = emit_implicit(OP_ALLOCATE, pointer_type, {size});
    emit_implicit(OP_MOVE, no_type, {copy, source, size});
    return copy;
}
