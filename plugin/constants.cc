#include "constants.h"

#include "real.h"

tree float_bits_type(tree type)
{
    if (!SCALAR_FLOAT_TYPE_P(type))
        return NULL_TREE;
    const real_format *format = REAL_MODE_FORMAT(TYPE_MODE(type));
    if (format == &ieee_single_format)
        return build_nonstandard_integer_type(32, true);
    return format == &ieee_double_format ? build_nonstandard_integer_type(64, true) : NULL_TREE;
}

static value address_value(program &symbols, tree address)
{
    poly_int64 offset;
    HOST_WIDE_INT bytes;
    tree base = get_addr_base_and_unit_offset(TREE_OPERAND(address, 0), &offset);
    if (!base || !offset.is_constant(&bytes) ||
        !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base))))
        return value_unknown();
    if (TREE_CODE(base) == STRING_CST)
        return value_make(VALUE_GLOBAL, symbols.global_id(base), bytes);
    if (TREE_CODE(base) == CONST_DECL && TREE_STATIC(base)) /* Fortran's literal arguments */
        return value_make(VALUE_GLOBAL, symbols.global_id(base), bytes);

    bool is_function = TREE_CODE(base) == FUNCTION_DECL;
    if (!is_function && !(VAR_P(base) && is_global_var(base)))
        return value_unknown();
    symtab_node *node = symtab_node::get(base);
    if (!node || node->comdat_local_p() || !decl_address_ip_invariant_p(base))
        return value_unknown();
    if (is_function)
        return bytes || DECL_STATIC_CHAIN(base)
                   ? value_unknown()
                   : value_make(VALUE_FUNCTION, symbols.function_id(base), 0);
    if (DECL_THREAD_LOCAL_P(base) || DECL_HARD_REGISTER(base) || DECL_HAS_VALUE_EXPR_P(base))
        return value_unknown();
    return value_make(VALUE_GLOBAL, symbols.global_id(base), bytes);
}

value value_of(program &symbols, tree constant)
{
    tree type = TREE_TYPE(constant);
    switch (TREE_CODE(constant)) {
    case INTEGER_CST:
        if (TYPE_PRECISION(type) > 64)
            return value_unknown();
        return value_integer(TYPE_UNSIGNED(type) ? wi::to_wide(constant).to_uhwi()
                                                 : wi::to_wide(constant).to_shwi());
    case REAL_CST:
        /* Merely copying a signaling NaN changes it on some targets. */
        if (tree bits_type = float_bits_type(type))
            if (!REAL_VALUE_ISSIGNALING_NAN(TREE_REAL_CST(constant)))
                if (tree bits = fold_unary(VIEW_CONVERT_EXPR, bits_type, constant))
                    return value_make(VALUE_FLOAT, 0, TREE_INT_CST_LOW(bits));
        return value_unknown();
    case ADDR_EXPR:
        return address_value(symbols, constant);
    default:
        return value_unknown();
    }
}

static tree address_of(tree object, int64_t offset)
{
    if (DECL_P(object))
        TREE_ADDRESSABLE(object) = true;
    tree address = build_fold_addr_expr(object);
    if (!offset)
        return address;
    return build1(ADDR_EXPR, ptr_type_node,
                  build2(MEM_REF, char_type_node, address, build_int_cst(ptr_type_node, offset)));
}

tree constant_of(const program &symbols, value known, tree type)
{
    if (known.kind == VALUE_INTEGER && (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)))
        return build_int_cst(type, known.bits);
    if (known.kind == VALUE_FLOAT && float_bits_type(type))
        return fold_unary(VIEW_CONVERT_EXPR, type,
                          build_int_cst(float_bits_type(type), known.bits));
    if (known.kind == VALUE_FUNCTION && POINTER_TYPE_P(type))
        return address_of(symbols.function(known.symbol)->decl, 0);
    if (known.kind == VALUE_GLOBAL && POINTER_TYPE_P(type))
        return address_of(symbols.global(known.symbol), known.bits);
    return NULL_TREE;
}
