#include "library/writer.h"

#include "stor-layout.h"

namespace
{

tree promoted(tree type)
{
    return TYPE_PRECISION(type) < TYPE_PRECISION(integer_type_node) ? integer_type_node : type;
}

tree common_type(tree a, tree b)
{
    a = promoted(a);
    b = promoted(b);
    if (TYPE_PRECISION(a) != TYPE_PRECISION(b))
        return TYPE_PRECISION(a) > TYPE_PRECISION(b) ? a : b;
    return TYPE_UNSIGNED(a) ? a : b;
}

} // namespace

function_writer::function_writer(const char *name, tree result, const std::vector<tree> &parameters,
                                 tree like)
{
    tree type = build_function_type_array(result, int(parameters.size()),
                                          const_cast<tree *>(parameters.data()));
    declaration = build_decl(DECL_SOURCE_LOCATION(like), FUNCTION_DECL,
                             clone_function_name_numbered(name, "ramet"), type);
    SET_DECL_ASSEMBLER_NAME(declaration, DECL_NAME(declaration));
    TREE_STATIC(declaration) = TREE_USED(declaration) = true;
    DECL_ARTIFICIAL(declaration) = DECL_IGNORED_P(declaration) = true;
    DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(declaration) = true;
    DECL_FUNCTION_SPECIFIC_OPTIMIZATION(declaration) = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(like);
    DECL_FUNCTION_SPECIFIC_TARGET(declaration) = DECL_FUNCTION_SPECIFIC_TARGET(like);
    DECL_RESULT(declaration) = build_decl(UNKNOWN_LOCATION, RESULT_DECL, NULL_TREE, result);
    DECL_CONTEXT(DECL_RESULT(declaration)) = declaration;
    for (tree each : parameters) {
        tree parameter = build_decl(UNKNOWN_LOCATION, PARM_DECL, NULL_TREE, each);
        DECL_ARG_TYPE(parameter) = each;
        DECL_CONTEXT(parameter) = declaration;
        DECL_ARTIFICIAL(parameter) = DECL_IGNORED_P(parameter) = true;
        DECL_ARGUMENTS(declaration) = chainon(DECL_ARGUMENTS(declaration), parameter);
    }

    push_cfun(nullptr);
    block = init_lowered_empty_function(declaration, true,
                                        profile_count::from_gcov_type(10000).guessed_local());
    remove_edge(single_succ_edge(block));
    cfun->curr_properties |= DECL_STRUCT_FUNCTION(like)->curr_properties & ~PROP_loops;
    profile_status_for_fn(cfun) = PROFILE_GUESSED;
    for (tree parameter = DECL_ARGUMENTS(declaration); parameter; parameter = DECL_CHAIN(parameter))
        arguments.push_back(get_or_create_ssa_default_def(cfun, parameter));

    cgraph_node *node = cgraph_node::get_create(declaration);
    node->definition = node->analyzed = node->lowered = node->local = true;
}

/* Variables come into SSA form only here. */
function_writer::~function_writer()
{
    delete_unreachable_blocks();
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa);
    pop_cfun();
}

basic_block function_writer::new_block()
{
    basic_block added = create_empty_bb(EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb);
    add_bb_to_loop(added, current_loops->tree_root);
    return added;
}

void function_writer::emit(gimple_seq code)
{
    gimple_stmt_iterator end = gsi_last_bb(block);
    gsi_insert_seq_after(&end, code, GSI_NEW_STMT);
}

tree function_writer::emit(tree_code code, tree type, tree first, tree second)
{
    gimple_seq statements = nullptr;
    tree result = second ? gimple_build(&statements, code, type, unshare_expr(first), second)
                         : gimple_build(&statements, code, type, unshare_expr(first));
    emit(statements);
    return result;
}

void function_writer::jump(basic_block to)
{
    make_single_succ_edge(block, to, EDGE_FALLTHRU);
    block = new_block();
}

void function_writer::branch(const operand &condition, basic_block if_true, basic_block if_false)
{
    tree value = read(condition).value;
    if (TREE_CODE(value) == INTEGER_CST)
        return jump(integer_zerop(value) ? if_false : if_true);
    emit(gimple_build_cond(NE_EXPR, value, build_zero_cst(TREE_TYPE(value)), NULL_TREE, NULL_TREE));
    make_edge(block, if_true, EDGE_TRUE_VALUE)->probability = profile_probability::even();
    make_edge(block, if_false, EDGE_FALSE_VALUE)->probability = profile_probability::even();
    block = new_block();
}

void function_writer::leave(const operand &result)
{
    emit(gimple_build_return(VOID_TYPE_P(result.type) ? NULL_TREE : read(result).value));
    make_single_succ_edge(block, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
    block = new_block();
}

operand function_writer::new_variable(tree type)
{
    return {type, VOID_TYPE_P(type) ? NULL_TREE : create_tmp_reg(type), operand::VARIABLE};
}

operand function_writer::new_array(tree element, uint64_t count)
{
    tree array = create_tmp_var(build_array_type_nelts(element, count));
    TREE_ADDRESSABLE(array) = true;
    return {build_pointer_type(element), build_fold_addr_expr(array)};
}

/* An access assumes nothing about alignment, or about the type of what is there. */
tree function_writer::memory_at(const operand &place)
{
    tree address = make_ssa_name(ptr_type_node);
    emit(gimple_build_assign(address, unshare_expr(place.value)));
    return build2(MEM_REF, build_aligned_type(place.type, BITS_PER_UNIT), address,
                  build_int_cst(build_pointer_type_for_mode(char_type_node, ptr_mode, true), 0));
}

operand function_writer::read(const operand &from)
{
    if (from.place == operand::VALUE || VOID_TYPE_P(from.type))
        return from;
    tree source = from.place == operand::MEMORY ? memory_at(from) : from.value;
    tree value = make_ssa_name(from.type);
    emit(gimple_build_assign(value, source));
    return {from.type, value};
}

operand function_writer::convert(const operand &from, tree type)
{
    tree value = read(from).value;
    if ((POINTER_TYPE_P(type) && POINTER_TYPE_P(from.type)) ||
        useless_type_conversion_p(type, TREE_TYPE(value)))
        return {type, value};
    return {type, emit(NOP_EXPR, type, value)};
}

void function_writer::write(const operand &to, const operand &from)
{
    tree value = unshare_expr(convert(from, to.type).value);
    emit(gimple_build_assign(to.place == operand::MEMORY ? memory_at(to) : to.value, value));
}

/* The address of a variable only passes between inlined functions, and never exists. */
operand function_writer::dereference(const operand &pointer)
{
    tree address = read(pointer).value;
    if (TREE_CODE(address) == ADDR_EXPR && VAR_P(TREE_OPERAND(address, 0)) &&
        !TREE_ADDRESSABLE(TREE_OPERAND(address, 0)))
        return {TREE_TYPE(pointer.type), TREE_OPERAND(address, 0), operand::VARIABLE};
    return {TREE_TYPE(pointer.type), address, operand::MEMORY};
}

operand function_writer::unary(tree_code code, const operand &only)
{
    tree type = promoted(only.type);
    return {type, emit(code, type, convert(only, type).value)};
}

operand function_writer::binary(tree_code code, const operand &first, const operand &second)
{
    bool is_comparison = TREE_CODE_CLASS(code) == tcc_comparison;
    if (POINTER_TYPE_P(first.type) && !is_comparison) {
        tree size = TYPE_SIZE_UNIT(TREE_TYPE(first.type)), pointer = read(first).value;
        if (POINTER_TYPE_P(second.type)) {
            gcc_assert(code == MINUS_EXPR && integer_onep(size));
            return {ssizetype, emit(POINTER_DIFF_EXPR, ssizetype, pointer, read(second).value)};
        }
        tree offset = emit(MULT_EXPR, sizetype, convert(second, sizetype).value, size);
        if (code == MINUS_EXPR)
            offset = emit(NEGATE_EXPR, sizetype, offset);
        return {first.type, emit(POINTER_PLUS_EXPR, first.type, pointer, offset)};
    }
    bool is_shift = code == LSHIFT_EXPR || code == RSHIFT_EXPR;
    tree type = POINTER_TYPE_P(first.type) ? first.type
                : is_shift                 ? promoted(first.type)
                                           : common_type(first.type, second.type);
    tree left = convert(first, type).value, right = unshare_expr(convert(second, type).value);
    tree result = is_comparison ? boolean_type_node : type;
    return {result, emit(code, result, left, right)};
}

operand function_writer::call(tree callee, const std::vector<operand> &given)
{
    tree parameter = TYPE_ARG_TYPES(TREE_TYPE(callee)), type = TREE_TYPE(TREE_TYPE(callee));
    auto_vec<tree> passed;
    for (const operand &each : given) {
        if (parameter && VOID_TYPE_P(TREE_VALUE(parameter)))
            break;
        passed.safe_push(
            unshare_expr((parameter ? convert(each, TREE_VALUE(parameter)) : read(each)).value));
        parameter = parameter ? TREE_CHAIN(parameter) : NULL_TREE;
    }
    cgraph_node::get_create(callee);
    gcall *statement = gimple_build_call_vec(callee, passed);
    if (!VOID_TYPE_P(type))
        gimple_call_set_lhs(statement, make_ssa_name(type));
    emit(statement);
    return {type, gimple_call_lhs(statement)};
}

void set_odds(basic_block target, double odds)
{
    auto probability = profile_probability::guessed_always().apply_scale(int(odds * 1000), 1000);
    edge way;
    edge_iterator ways;
    FOR_EACH_EDGE (way, ways, target->preds)
        if (!single_succ_p(way->src)) {
            way->probability = probability;
            EDGE_SUCC(way->src, EDGE_SUCC(way->src, 0) == way)->probability = probability.invert();
        }
}
