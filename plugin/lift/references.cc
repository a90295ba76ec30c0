#include "lift/references.h"

#include "alias.h"
#include "attr-fnspec.h"

bool is_in_memory(tree expression)
{
    tree base = get_base_address(expression);
    return base && TREE_CODE(base) != SSA_NAME && TREE_CODE(base) != ADDR_EXPR &&
           (DECL_P(base) || REFERENCE_CLASS_P(base) || TREE_CODE(base) == STRING_CST);
}

int64_t bit_field_bytes(tree reference)
{
    tree bits = NULL_TREE;
    int64_t skipped = BITS_PER_UNIT - 1;
    if (TREE_CODE(reference) == BIT_FIELD_REF) {
        bits = TREE_OPERAND(reference, 1);
    } else if (TREE_CODE(reference) == COMPONENT_REF &&
               DECL_BIT_FIELD_TYPE(TREE_OPERAND(reference, 1))) {
        bits = DECL_SIZE(TREE_OPERAND(reference, 1));
        skipped = tree_to_shwi(DECL_FIELD_BIT_OFFSET(TREE_OPERAND(reference, 1))) % BITS_PER_UNIT;
    }
    if (!bits)
        return 0;
    return tree_fits_shwi_p(bits) ? CEIL(skipped + tree_to_shwi(bits), BITS_PER_UNIT) : INT32_MAX;
}

int first_bit_of(tree reference)
{
    int64_t bytes = bit_field_bytes(reference);
    if (!bytes || BYTES_BIG_ENDIAN || WORDS_BIG_ENDIAN || !INTEGRAL_TYPE_P(TREE_TYPE(reference)))
        return -1;
    tree part = TREE_OPERAND(reference, 1);
    bool is_member = TREE_CODE(reference) == COMPONENT_REF;
    tree size = is_member ? DECL_SIZE(part) : part;
    tree position = is_member ? DECL_FIELD_BIT_OFFSET(part) : TREE_OPERAND(reference, 2);
    if (!tree_fits_uhwi_p(size) || !tree_fits_uhwi_p(position) ||
        tree_to_uhwi(size) != TYPE_PRECISION(TREE_TYPE(reference)))
        return -1;
    unsigned first = tree_to_uhwi(position) % BITS_PER_UNIT;
    return first + tree_to_uhwi(size) <= 64 ? int(first) : -1;
}

bool is_plain(tree reference)
{
    if (reverse_storage_order_for_component_p(reference))
        return false;
    tree part = reference;
    for (; handled_component_p(part); part = TREE_OPERAND(part, 0))
        if ((part != reference && bit_field_bytes(part)) || storage_order_barrier_p(part) ||
            (TREE_CODE(part) == BIT_FIELD_REF && REF_REVERSE_STORAGE_ORDER(part)))
            return false;
    return !(TREE_CODE(part) == MEM_REF && REF_REVERSE_STORAGE_ORDER(part)) &&
           TREE_CODE(part) != WITH_SIZE_EXPR &&
           (!bit_field_bytes(reference) || is_scalar(TREE_TYPE(reference)));
}

bool is_returned_in_memory(tree type)
{
    return RECORD_OR_UNION_TYPE_P(type) && COMPLETE_TYPE_P(type) &&
           aggregate_value_p(type, NULL_TREE);
}

access_class class_of(tree reference)
{
    tree type = TREE_TYPE(reference);
    if (!flag_strict_aliasing || !is_scalar(type) || bit_field_bytes(reference) ||
        !get_alias_set(reference) || get_alias_set(reference) != get_alias_set(type))
        return ACCESS_ANY;
    scalar_type scalar = lift_type(type);
    if (scalar.kind == IR_POINTER)
        return ACCESS_POINTER;
    if (scalar.kind == IR_FLOAT)
        return scalar.bits == 32 ? ACCESS_F32 : ACCESS_F64;
    return scalar.bits == 16   ? ACCESS_I16
           : scalar.bits == 32 ? ACCESS_I32
           : scalar.bits == 64 ? ACCESS_I64
                               : ACCESS_ANY;
}

access_class written_by(gimple *statement)
{
    tree result = gimple_get_lhs(statement);
    if (gimple_has_volatile_ops(statement) || (result && TREE_CODE(result) != SSA_NAME))
        return ACCESS_ANY;
    gcall *call = dyn_cast<gcall *>(statement);
    if (!call)
        return is_gimple_assign(statement) ? ACCESS_NONE : ACCESS_ANY;
    int flags = gimple_call_flags(call);
    if ((flags & (ECF_CONST | ECF_PURE)) && !(flags & ECF_LOOPING_CONST_OR_PURE) &&
        (flags & ECF_NOTHROW))
        return ACCESS_NONE;
    attr_fnspec effects = gimple_call_fnspec(call);
    bool sets_only_errno = gimple_call_builtin_p(call, BUILT_IN_NORMAL) && effects.known_p() &&
                           !effects.global_memory_written_p() && !effects.global_memory_read_p();
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        sets_only_errno &= SCALAR_FLOAT_TYPE_P(TREE_TYPE(gimple_call_arg(call, i)));
    return sets_only_errno && TYPE_PRECISION(integer_type_node) == 32 ? ACCESS_I32 : ACCESS_ANY;
}
