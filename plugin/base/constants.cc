#include "base/constants.h"

#include "base/variadic.h"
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

value symbol_address(program &symbols, tree symbol)
{
    if (!ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(symbol))))
        return value_unknown();
    /* Fortran passes literal arguments as addresses of static constants. */
    if (TREE_CODE(symbol) == STRING_CST || (TREE_CODE(symbol) == CONST_DECL && TREE_STATIC(symbol)))
        return value_make(VALUE_GLOBAL, symbols.global_id(symbol), 0);

    bool is_function = TREE_CODE(symbol) == FUNCTION_DECL;
    symtab_node *node = is_function || (VAR_P(symbol) && is_global_var(symbol))
                            ? symtab_node::get(symbol)
                            : nullptr;
    if (!node || node->comdat_local_p() || !is_linkable(node))
        return value_unknown();
    if (is_function)
        return DECL_STATIC_CHAIN(symbol) || forbids_direct_calls(cgraph_node::get(symbol))
                   ? value_unknown()
                   : value_make(VALUE_FUNCTION, symbols.function_id(symbol), 0);
    if (DECL_THREAD_LOCAL_P(symbol) || DECL_HARD_REGISTER(symbol) || DECL_HAS_VALUE_EXPR_P(symbol))
        return value_unknown();
    return value_make(VALUE_GLOBAL, symbols.global_id(symbol), 0);
}

static value address_value(program &symbols, tree address)
{
    poly_int64 offset;
    HOST_WIDE_INT bytes;
    tree base = get_addr_base_and_unit_offset(TREE_OPERAND(address, 0), &offset);
    if (!base || !offset.is_constant(&bytes) || absu_hwi(bytes) > UINT32_MAX)
        return value_unknown();
    value known = symbol_address(symbols, base);
    if (known.kind == VALUE_GLOBAL)
        known.bits = bytes;
    return known.kind == VALUE_FUNCTION && bytes ? value_unknown() : known;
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
    if (known.kind == VALUE_GLOBAL && POINTER_TYPE_P(type) &&
        !is_argument_table(symbols.global(known.symbol)))
        return address_of(symbols.global(known.symbol), known.bits);
    return NULL_TREE;
}

int started_function(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
    if (!node || node->definition || gimple_call_num_args(call) < 4)
        return -1;
    const char *name = node->asm_name();
    if (!strcmp(name, "pthread_create"))
        return 2;
    /* With task reductions, the library itself looks into the argument. */
    bool is_team = !strcmp(name, "GOMP_parallel") || !strcmp(name, "GOMP_parallel_sections") ||
                   startswith(name, "GOMP_parallel_loop_");
    return is_team && fndecl_built_in_p(callee) ? 0 : -1;
}
