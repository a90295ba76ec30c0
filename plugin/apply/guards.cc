#include "apply/guards.h"

#include "apply/rewrite.h"
#include "base/constants.h"
#include "tree-ssa.h"

run_time_test same_bits(tree first, tree second)
{
    return [=](gimple_seq *code) {
        tree left = unshare_expr(first), right = unshare_expr(second);
        if (tree bits = float_bits_type(TREE_TYPE(left))) {
            left = gimple_build(code, VIEW_CONVERT_EXPR, bits, left);
            right = gimple_build(code, VIEW_CONVERT_EXPR, bits, right);
        }
        return gimple_build(code, EQ_EXPR, boolean_type_node, left,
                            gimple_convert(code, TREE_TYPE(left), right));
    };
}

/* The start of one object may be the end of another.  After `p == &g`, GCC would take g for what
 * any other load of p points into, so it must not see that address. */
run_time_test equals_guess(const program &symbols, tree tested, value guess, uint64_t ignored_bits)
{
    tree type = TREE_TYPE(tested), constant = constant_of(symbols, guess, type);
    if (!constant)
        return nullptr;
    if (guess.kind == VALUE_GLOBAL && !guess.bits)
        return [=](gimple_seq *code) {
            return same_bits(tested, hide_operand(code, unshare_expr(constant)))(code);
        };
    if (!ignored_bits || !INTEGRAL_TYPE_P(type))
        return same_bits(tested, constant);
    return [=](gimple_seq *code) {
        tree used = build_int_cst(type, int64_t(~ignored_bits));
        return same_bits(gimple_build(code, BIT_AND_EXPR, type, tested, used),
                         fold_build2(BIT_AND_EXPR, type, constant, used))(code);
    };
}

guard_scope scope_of_call(const program &symbols, const gcall *call)
{
    tree callee = gimple_call_fn(call);
    guard_scope scope = {
        symbols, {}, TREE_CODE(callee) == OBJ_TYPE_REF ? OBJ_TYPE_REF_EXPR(callee) : callee};
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        scope.arguments.push_back(is_gimple_val(gimple_call_arg(call, i)) ? gimple_call_arg(call, i)
                                                                          : NULL_TREE);
    return scope;
}

guard_scope scope_of_entry(const program &symbols)
{
    guard_scope scope = {symbols, {}, NULL_TREE};
    for (tree parameter = DECL_ARGUMENTS(cfun->decl); parameter; parameter = DECL_CHAIN(parameter))
        scope.arguments.push_back(
            is_gimple_reg(parameter) ? get_or_create_ssa_default_def(cfun, parameter) : NULL_TREE);
    return scope;
}

/* The load assumes nothing about the field's type or alignment. */
static tree load_field(gimple_seq *code, tree base, int64_t offset, tree type)
{
    tree any_pointer = build_pointer_type_for_mode(char_type_node, ptr_mode, true);
    tree field = fold_build2(MEM_REF, build_aligned_type(type, BITS_PER_UNIT), unshare_expr(base),
                             build_int_cst(any_pointer, offset));
    tree loaded = make_ssa_name(type);
    gimple *load = gimple_build_assign(loaded, field);
    suppress_warning(load);
    gimple_seq_add_stmt(code, load);
    return loaded;
}

run_time_test translate_guard(const guard_scope &scope, const guard &test)
{
    tree subject = test.subject == GUARD_CALLEE ? scope.callee : scope.arguments[test.argument];
    if (!subject)
        return nullptr;
    if (test.subject != GUARD_FIELD)
        return equals_guess(scope.symbols, subject, test.value);
    value expected = test.value;
    expected.kind = expected.kind == VALUE_FLOAT ? VALUE_INTEGER : expected.kind;
    tree type = expected.kind == VALUE_INTEGER
                    ? build_nonstandard_integer_type(test.size * BITS_PER_UNIT, true)
                    : ptr_type_node;
    tree constant = constant_of(scope.symbols, expected, type);
    if (!constant || !POINTER_TYPE_P(TREE_TYPE(subject)) || int_size_in_bytes(type) != test.size)
        return nullptr;
    return [=](gimple_seq *code) {
        return same_bits(load_field(code, subject, test.offset, type), constant)(code);
    };
}

profile_probability guessed_probability(double probability)
{
    return profile_probability::guessed_always().apply_scale(1 + int(probability * 998), 1000);
}

edge test_on_edge(edge onward, const test_list &tests, basic_block otherwise,
                  profile_probability all_hold)
{
    /* The first test tells most calls apart. */
    for (const run_time_test &test : tests) {
        basic_block block = split_edge(onward);
        gimple_seq code = nullptr;
        tree holds = test(&code);
        gimple_seq_add_stmt(
            &code, gimple_build_cond(NE_EXPR, holds, boolean_false_node, NULL_TREE, NULL_TREE));
        gimple_stmt_iterator end = gsi_last_bb(block);
        gsi_insert_seq_after(&end, code, GSI_NEW_STMT);

        onward = single_succ_edge(block);
        onward->flags = EDGE_TRUE_VALUE;
        onward->probability =
            &test == &tests.front() ? all_hold : profile_probability::very_likely();
        make_edge(block, otherwise, EDGE_FALSE_VALUE)->probability = onward->probability.invert();
    }
    return onward;
}

edge branch_off(edge onward, const run_time_test &test, basic_block target,
                profile_probability holds)
{
    run_time_test fails = [&](gimple_seq *code) {
        return gimple_build(code, BIT_NOT_EXPR, boolean_type_node, test(code));
    };
    return test_on_edge(onward, {fails}, target, holds.invert());
}

edge split_before(gimple *statement)
{
    gimple_stmt_iterator before = gsi_for_stmt(statement);
    gsi_prev(&before);
    return gsi_end_p(before) ? split_block_after_labels(gimple_bb(statement))
                             : split_block(gimple_bb(statement), gsi_stmt(before));
}

/* Returns a new, empty block without successors, which is entered instead if all tests hold. */
static basic_block divert_edge(edge usual, const test_list &tests, double probability)
{
    basic_block otherwise = split_edge(usual);
    edge taken = test_on_edge(single_pred_edge(split_edge(single_pred_edge(otherwise))), tests,
                              otherwise, guessed_probability(probability));
    basic_block diverted = taken->dest;
    remove_edge(single_succ_edge(diverted));
    diverted->count = taken->count();
    otherwise->count -= diverted->count;
    return diverted;
}

static void copy_phi_arguments(edge from, edge to)
{
    for (gphi_iterator at = gsi_start_phis(from->dest); !gsi_end_p(at); gsi_next(&at))
        add_phi_arg(at.phi(), PHI_ARG_DEF_FROM_EDGE(at.phi(), from), to,
                    gimple_phi_arg_location_from_edge(at.phi(), from));
}

gcall *copy_call_under_guard(gcall *call, const test_list &tests, double probability)
{
    edge entry = split_before(call);
    basic_block usual = gimple_bb(call);
    if (!stmt_ends_bb_p(call))
        split_block(usual, call);
    edge onward = find_fallthru_edge(usual->succs);
    basic_block join = onward ? split_edge(onward) : nullptr;
    basic_block guarded = divert_edge(entry, tests, probability);
    usual->count -= guarded->count;

    gcall *copy = as_a<gcall *>(gimple_copy(call));
    if (tree memory = gimple_vdef(call)) {
        gimple_set_vdef(copy, gimple_vop(cfun));
        /* If the tests always hold, the call is deleted before its users are renamed. */
        if (TREE_CODE(memory) == SSA_NAME)
            mark_virtual_operand_for_renaming(memory);
    }
    gimple_stmt_iterator start = gsi_start_bb(guarded);
    gsi_insert_after(&start, copy, GSI_NEW_STMT);
    maybe_duplicate_eh_stmt(copy, call);

    edge successor;
    edge_iterator successors;
    FOR_EACH_EDGE (successor, successors, usual->succs) {
        edge twin = make_edge(guarded, successor->dest, successor->flags);
        twin->probability = successor->probability;
        copy_phi_arguments(successor, twin);
    }

    tree result = gimple_call_lhs(call);
    if (result && TREE_CODE(result) == SSA_NAME) {
        gimple_call_set_lhs(copy, copy_ssa_name(result));
        if (join) {
            gimple_call_set_lhs(call, copy_ssa_name(result));
            gphi *merged = create_phi_node(result, join);
            for (gcall *way : {call, copy})
                add_phi_arg(merged, gimple_call_lhs(way), find_edge(gimple_bb(way), join),
                            UNKNOWN_LOCATION);
        }
    }
    update_stmt(call);
    update_stmt(copy);
    return copy;
}

void answer_call(gcall *call, const route &way)
{
    tree result = gimple_call_lhs(call);
    if (!result || stmt_ends_bb_p(call))
        return;
    gimple *answer = way.answer == ANSWER_NULL
                         ? gimple_build_assign(result, build_zero_cst(TREE_TYPE(result)))
                         : gimple_build_assign(result, POINTER_PLUS_EXPR, gimple_call_arg(call, 0),
                                               size_int(way.offset));
    gimple_stmt_iterator at = gsi_for_stmt(call);
    gsi_replace(&at, answer, true);
}

bool may_forward(const guard_scope &scope, cgraph_node *callee)
{
    /* An old-style definition receives a float as a double. */
    for (tree each = DECL_ARGUMENTS(cfun->decl); each; each = DECL_CHAIN(each))
        if (SCALAR_FLOAT_TYPE_P(TREE_TYPE(each)) &&
            TYPE_MODE(TREE_TYPE(each)) != TYPE_MODE(DECL_ARG_TYPE(each)))
            return false;
    tree result = DECL_RESULT(cfun->decl), type = TREE_TYPE(result);
    return !std::count(scope.arguments.begin(), scope.arguments.end(), NULL_TREE) &&
           !DECL_BY_REFERENCE(result) && (VOID_TYPE_P(type) || is_gimple_reg_type(type)) &&
           !TREE_THIS_VOLATILE(cfun->decl) && !asks_for_its_caller(callee);
}

void forward_from(basic_block block, const guard_scope &scope, cgraph_node *callee)
{
    auto_vec<tree> arguments;
    for (tree argument : scope.arguments)
        arguments.safe_push(argument);
    gcall *call = gimple_build_call_vec(callee->decl, arguments);
    if (tree type = TREE_TYPE(DECL_RESULT(cfun->decl)); !VOID_TYPE_P(type))
        gimple_call_set_lhs(call, make_ssa_name(type));
    gimple_seq code = nullptr;
    gimple_seq_add_stmt(&code, call);
    gimple_seq_add_stmt(&code, gimple_build_return(gimple_call_lhs(call)));
    gimple_seq_set_location(code, DECL_SOURCE_LOCATION(cfun->decl));
    gimple_stmt_iterator start = gsi_start_bb(block);
    gsi_insert_seq_after(&start, code, GSI_NEW_STMT);
    make_single_succ_edge(block, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
}

void forward_entry(const guard_scope &scope, const test_list &tests, cgraph_node *callee,
                   double probability)
{
    if (may_forward(scope, callee))
        forward_from(
            divert_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), tests, probability), scope,
            callee);
}
