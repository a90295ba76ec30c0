#include "apply/library_calls.h"

#include "apply/edit.h"
#include "library/recognize.h"

static tree compile(expansion_compiler &compiler, const gcall *call, const expansion_source &source)
{
    tree function = compiler.compile(call, source);
    for (cgraph_node *added : compiler.take_new_functions())
        body_edit(added).simplify();
    return function;
}

static bool is_comparator(tree function)
{
    tree type = TREE_TYPE(function), parameter = TYPE_ARG_TYPES(type);
    while (parameter && POINTER_TYPE_P(TREE_VALUE(parameter)))
        parameter = TREE_CHAIN(parameter);
    return parameter && VOID_TYPE_P(TREE_VALUE(parameter)) &&
           types_compatible_p(TREE_TYPE(type), integer_type_node);
}

void expand_library_call(expansion_compiler &compiler, const program &symbols, gcall *call,
                         const library_edit &wanted)
{
    tree callback = wanted.callback == NO_ID ? NULL_TREE : symbols.function(wanted.callback)->decl;
    if (!is_written_for(call, wanted.code) || (callback && !is_comparator(callback)))
        return;
    /* GCC allows a function declared inline to be several times as large. */
    if (callback && !DECL_UNINLINABLE(callback) && !cgraph_node::get(callback)->callers)
        DECL_DECLARED_INLINE_P(callback) = DECL_NO_INLINE_WARNING_P(callback) = true;
    tree function =
        compile(compiler, call, {wanted.code, callback, wanted.odds, wanted.is_inlined, false});
    gimple_call_set_fndecl(call, function);
    gimple_call_set_fntype(call, TREE_TYPE(function));
    /* GCC knew what a built-in function touches without recording it here. */
    gimple_call_reset_alias_info(call);
    update_stmt(call);
}

tree insert_gauge(expansion_compiler &compiler, gcall *call, const char *code)
{
    auto_vec<tree> arguments;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        arguments.safe_push(unshare_expr(gimple_call_arg(call, i)));
    gcall *gauge = gimple_build_call_vec(
        compile(compiler, call, {code, NULL_TREE, 0.5, true, true}), arguments);
    gimple_call_set_lhs(gauge, make_ssa_name(integer_type_node));
    gimple_stmt_iterator position = gsi_for_stmt(call);
    gsi_insert_before(&position, gauge, GSI_SAME_STMT);
    return gimple_call_lhs(gauge);
}
