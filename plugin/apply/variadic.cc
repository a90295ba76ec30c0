#include "apply/variadic.h"

#include "base/variadic.h"

namespace
{

/* Wrappers of ioctl and syscall read more arguments than they may have been given. */
constexpr int64_t SPARE_WORDS = 6;

/* As for GCC's own reads of arguments, it may alias anything. */
tree memory_at(tree type, tree pointer, int64_t offset)
{
    tree any_pointer = build_pointer_type_for_mode(type, ptr_mode, true);
    return fold_build2(MEM_REF, type, unshare_expr(pointer), build_int_cst(any_pointer, offset));
}

tree assign(gimple_seq *code, tree to, tree from)
{
    gimple_seq_add_stmt(code, gimple_build_assign(to, from));
    return to;
}

/* The list that an argument of the call points to. */
tree list_of(gimple_seq *code, const gcall *call, unsigned argument)
{
    return assign(code, make_ssa_name(ptr_type_node),
                  unshare_expr(gimple_call_arg(call, argument)));
}

tree field_of(tree list, list_field field)
{
    tree type = list_field_type(field);
    return build2(MEM_REF, type, list, build_int_cst(build_pointer_type(type), field));
}

void replace(gimple *statement, gimple_seq code)
{
    gimple_seq_set_location(code, gimple_location(statement));
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_insert_seq_before(&at, code, GSI_SAME_STMT);
    unlink_stmt_vdef(statement);
    gsi_remove(&at, true);
    if (tree memory = gimple_vdef(statement); memory && TREE_CODE(memory) == SSA_NAME)
        release_ssa_name(memory);
}

tree fixed_type(tree variadic, const std::vector<listed_argument> &arguments)
{
    tree types = NULL_TREE;
    for (tree named = TYPE_ARG_TYPES(variadic); named; named = TREE_CHAIN(named))
        types = tree_cons(NULL_TREE, TREE_VALUE(named), types);
    for (const listed_argument &argument : arguments)
        types = tree_cons(NULL_TREE, argument.type, types);
    types = chainon(nreverse(types), void_list_node);

    /* Without positions, nonnull would cover the new parameters. */
    tree attributes = copy_list(TYPE_ATTRIBUTES(variadic));
    for (const char *name : {"nonnull", "format", "sentinel"})
        attributes = remove_attribute(name, attributes);
    tree result = TREE_TYPE(variadic);
    return build_type_attribute_variant(
        TREE_CODE(variadic) == METHOD_TYPE
            ? build_method_type_directly(TREE_TYPE(TREE_VALUE(types)), result, TREE_CHAIN(types))
            : build_function_type(result, types),
        attributes);
}

void add_parameter(tree function, tree type)
{
    tree parameter = build_decl(DECL_SOURCE_LOCATION(function), PARM_DECL, NULL_TREE, type);
    DECL_ARG_TYPE(parameter) = type;
    DECL_CONTEXT(parameter) = function;
    DECL_ARTIFICIAL(parameter) = DECL_IGNORED_P(parameter) = TREE_USED(parameter) = true;
    DECL_ARGUMENTS(function) = chainon(DECL_ARGUMENTS(function), parameter);
}

/* Returns the array that holds the new parameters while the function runs. */
tree take_arguments(const std::vector<listed_argument> &arguments)
{
    int64_t size = 0;
    for (const listed_argument &argument : arguments)
        size += flat_size(argument.type);
    tree array = create_tmp_var(
        build_array_type_nelts(uint64_type_node, size / LIST_WORD + SPARE_WORDS), "arguments");
    TREE_ADDRESSABLE(array) = true;

    gimple_seq code = nullptr;
    tree start = build_fold_addr_expr(array);
    int64_t offset = 0;
    tree parameter = DECL_ARGUMENTS(cfun->decl);
    parameter = chain_index(list_length(parameter) - int(arguments.size()), parameter);
    for (auto [type, literal] : arguments) {
        tree passed =
            is_gimple_reg(parameter) ? get_or_create_ssa_default_def(cfun, parameter) : parameter;
        parameter = DECL_CHAIN(parameter);
        /* An address is left to the plan's folds, which mind what it is compared with. */
        assign(&code, memory_at(type, start, offset),
               literal && TREE_CODE(literal) == INTEGER_CST ? fold_convert(type, literal) : passed);
        /* In a register the upper half is zero, and many programs end a list of pointers with 0. */
        if (INTEGRAL_TYPE_P(type) && int_size_in_bytes(type) < LIST_WORD)
            assign(&code, memory_at(type, start, offset + LIST_WORD / 2), build_zero_cst(type));
        offset += flat_size(type);
    }
    gimple_seq_set_location(code, DECL_SOURCE_LOCATION(cfun->decl));
    if (code)
        gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), code);

    /* Inlined copies can then share one place on the stack. */
    for (gimple *exit : body_statements(cfun))
        if (is_a<greturn *>(exit)) {
            gimple_stmt_iterator at = gsi_for_stmt(exit);
            gsi_insert_before(&at, gimple_build_assign(array, build_clobber(TREE_TYPE(array))),
                              GSI_SAME_STMT);
        }
    return array;
}

void start_flat_list(gcall *start, tree array)
{
    gimple_seq code = nullptr;
    tree list = list_of(&code, start, 0);
    for (auto [field, used] : FLAT_LIST)
        assign(&code, field_of(list, field), build_int_cst(list_field_type(field), used));
    assign(&code, field_of(list, LIST_NEXT), build_fold_addr_expr(array));
    assign(&code, field_of(list, LIST_REGISTERS), null_pointer_node);
    replace(start, code);
}

void read_flat_list(gcall *read)
{
    tree type = requested_type(read);
    if (!flat_size(type))
        return;
    gimple_seq code = nullptr;
    tree next = field_of(list_of(&code, read, 0), LIST_NEXT);
    tree place = assign(&code, make_ssa_name(ptr_type_node), next);
    assign(&code, unshare_expr(next),
           gimple_build(&code, POINTER_PLUS_EXPR, ptr_type_node, place, size_int(flat_size(type))));
    if (tree result = gimple_call_lhs(read)) {
        gimple_call_set_lhs(read, NULL_TREE);
        assign(&code, result, memory_at(type, place, 0));
    }
    replace(read, code);
}

void copy_list_in_place(gcall *copy)
{
    gimple_seq code = nullptr;
    tree to = list_of(&code, copy, 0), from = list_of(&code, copy, 1);
    tree record = TREE_TYPE(va_list_type_node);
    assign(&code, memory_at(record, to, 0), memory_at(record, from, 0));
    replace(copy, code);
}

tree table_of(const program &symbols, const version &wanted)
{
    tree type = TREE_TYPE(symbols.function(wanted.function)->decl);
    EACH (parameter, wanted.parameters)
        if (stdarg_p(type) && parameter->position == uint32_t(type_num_arguments(type)))
            return symbols.global(parameter->value.symbol);
    return NULL_TREE;
}

} // namespace

void fix_arity(const program &symbols, const version &wanted, cgraph_node *clone)
{
    tree declaration = clone->decl, table = table_of(symbols, wanted);
    if (table) {
        std::vector<listed_argument> arguments = table_arguments(table);
        TREE_TYPE(declaration) = fixed_type(TREE_TYPE(declaration), arguments);
        DECL_STRUCT_FUNCTION(declaration)->stdarg = false;
        for (const listed_argument &argument : arguments)
            add_parameter(declaration, argument.type);
    }
    /* GCC has noted that it cannot inline va_start and va_end, and will now look again. */
    if ((table || (wanted.flat_lists.count && calls_builtin(clone, BUILT_IN_VA_END))) &&
        !asks_for_its_caller(clone) && !lookup_attribute("noinline", DECL_ATTRIBUTES(declaration)))
        DECL_UNINLINABLE(declaration) = false;
}

void flatten_lists(const program &symbols, const version &wanted)
{
    tree table = table_of(symbols, wanted);
    if (!table && !wanted.flat_lists.count)
        return;
    tree array = table ? take_arguments(table_arguments(table)) : NULL_TREE;
    std::set<uint32_t> flat(wanted.flat_lists.items,
                            wanted.flat_lists.items + wanted.flat_lists.count);
    for (gimple *statement : body_statements(cfun)) {
        list_operation operation = list_operation_of(statement);
        if (operation == list_operation::START && array)
            start_flat_list(as_a<gcall *>(statement), array);
        else if (operation == list_operation::READ && flat.count(statement_number(statement)))
            read_flat_list(as_a<gcall *>(statement));
        else if (operation == list_operation::COPY)
            copy_list_in_place(as_a<gcall *>(statement));
        else if (operation == list_operation::END)
            replace(statement, nullptr);
    }
}

void redirect_call(gcall *call, cgraph_node *callee)
{
    if (stdarg_p(gimple_call_fntype(call)))
        gimple_call_set_fntype(call, TREE_TYPE(callee->decl));
    gimple_call_set_fndecl(call, callee->decl);
    update_stmt(call);
}
