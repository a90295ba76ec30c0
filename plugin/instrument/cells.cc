#include "instrument/cells.h"

#include "lift/lift.h"
#include "memmodel.h"

tree define_array(const char *name, tree element, size_t count,
                  vec<constructor_elt, va_gc> *contents)
{
    tree type = build_array_type_nelts(element, MAX(count, 1));
    tree array = build_decl(BUILTINS_LOCATION, VAR_DECL, create_tmp_var_name(name), type);
    SET_DECL_ASSEMBLER_NAME(array, DECL_NAME(array));
    TREE_STATIC(array) = TREE_ADDRESSABLE(array) = TREE_USED(array) = 1;
    DECL_ARTIFICIAL(array) = DECL_IGNORED_P(array) = DECL_NONALIASED(array) = 1;
    if (contents) {
        DECL_INITIAL(array) = build_constructor(type, contents);
        TREE_STATIC(DECL_INITIAL(array)) = TREE_CONSTANT(DECL_INITIAL(array)) = 1;
    }
    varpool_node::add(array);
    return array;
}

tree cell_type()
{
    return long_long_integer_type_node;
}

tree call_hook(gimple_seq *code, const char *name, const std::vector<tree> &arguments, size_t named)
{
    std::vector<tree> types;
    auto_vec<tree> passed;
    for (tree argument : arguments) {
        types.push_back(POINTER_TYPE_P(TREE_TYPE(argument)) ? const_ptr_type_node
                                                            : TREE_TYPE(argument));
        passed.safe_push(argument);
    }
    tree hook = declare_hook(
        name, named < arguments.size()
                  ? build_varargs_function_type_array(cell_type(), int(named), types.data())
                  : build_function_type_array(cell_type(), int(named), types.data()));
    DECL_PURE_P(hook) = 1;
    gcall *call = gimple_build_call_vec(hook, passed);
    gimple_call_set_lhs(call, make_ssa_name(cell_type()));
    gimple_seq_add_stmt(code, call);
    return gimple_call_lhs(call);
}

void insert_on(edge taken, const std::function<void(gimple *)> &insert)
{
    gimple *anchor = gimple_build_nop();
    gimple_stmt_iterator position = gsi_start_bb(split_edge(taken));
    gsi_insert_after(&position, anchor, GSI_NEW_STMT);
    insert(anchor);
    position = gsi_for_stmt(anchor);
    gsi_remove(&position, true);
}

void insert_behind(gimple *statement, const std::function<void(gimple *)> &insert)
{
    if (!stmt_ends_bb_p(statement))
        insert_on(split_block(gimple_bb(statement), statement), insert);
}

tree load(gimple_seq *code, tree place)
{
    tree result = make_ssa_name(TREE_TYPE(place));
    gimple_seq_add_stmt(code, gimple_build_assign(result, place));
    return result;
}

bool is_plain_scalar(tree value)
{
    return value && is_scalar(TREE_TYPE(value)) && is_gimple_val(value) &&
           lift_type(TREE_TYPE(value)).kind != IR_OTHER;
}

tree unit_cells::at(size_t index)
{
    if (!array)
        array = define_array("__ramet_cells", cell_type(), count);
    return build4(ARRAY_REF, cell_type(), array, size_int(index), NULL_TREE, NULL_TREE);
}

/* Relaxed atomics would keep GCC from optimizing around them, so only the sanitizer gets them.
 */
static gcall *access_atomically(built_in_function access, tree cell, tree value = NULL_TREE)
{
    tree function = builtin_decl_explicit(access), address = build_fold_addr_expr(cell);
    tree order = build_int_cst(integer_type_node, MEMMODEL_RELAXED);
    return value ? gimple_build_call(function, 3, address, value, order)
                 : gimple_build_call(function, 2, address, order);
}

tree read_cell(gimple_seq *code, tree cell)
{
    cell = unshare_expr(cell);
    if (!(flag_sanitize & SANITIZE_THREAD))
        return load(code, cell);
    gcall *call = access_atomically(BUILT_IN_ATOMIC_LOAD_8, cell);
    gimple_call_set_lhs(call, make_ssa_name(long_long_unsigned_type_node));
    gimple_seq_add_stmt(code, call);
    return gimple_convert(code, cell_type(), gimple_call_lhs(call));
}

void write_cell(gimple_seq *code, tree cell, tree value)
{
    cell = unshare_expr(cell);
    if (flag_sanitize & SANITIZE_THREAD) {
        value = gimple_convert(code, long_long_unsigned_type_node, value);
        gimple_seq_add_stmt(code, access_atomically(BUILT_IN_ATOMIC_STORE_8, cell, value));
    } else {
        gimple_seq_add_stmt(code, gimple_build_assign(cell, value));
    }
}

tree change_cell(gimple_seq *code, tree cell, tree_code operation, tree amount)
{
    amount = gimple_convert(code, cell_type(), amount);
    tree changed = gimple_build(code, operation, cell_type(), read_cell(code, cell), amount);
    write_cell(code, cell, changed);
    return changed;
}

void insert_countdown(gimple *statement, tree countdown, tree calls, gimple_seq rare, tree skipped)
{
    gimple_seq code = nullptr;
    write_cell(&rare, countdown, skipped);
    tree left = change_cell(&code, countdown, MINUS_EXPR, calls);
    insert_unlikely(statement, code, left, LT_EXPR, rare);
}
