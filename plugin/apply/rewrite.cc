#include "apply/rewrite.h"

#include "apply/guards.h"
#include "apply/tail_calls.h"
#include "base/assembly.h"
#include "base/constants.h"
#include "base/types.h"
#include "builtins.h"
#include "cfgloopmanip.h"

#include "tree-ssa-loop-manip.h"

namespace
{

/* In bits: the most that malloc and operator new give on any target. */
constexpr unsigned BLOCK_ALIGNMENT = 128;

/* An empty block that runs as soon as `name` has its value; null if it never does. */
basic_block block_after_definition(tree name)
{
    gimple *definition = SSA_NAME_DEF_STMT(name);
    edge onward;
    if (SSA_NAME_IS_DEFAULT_DEF(name))
        onward = single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun));
    else if (stmt_ends_bb_p(definition))
        onward = find_fallthru_edge(gimple_bb(definition)->succs);
    else
        onward = split_block(gimple_bb(definition), definition);
    return onward ? split_edge(onward) : nullptr;
}

void trap_unless_equal(tree name, tree constant)
{
    if (basic_block block = block_after_definition(name)) {
        basic_block trap = create_empty_bb(block);
        trap->count = profile_count::zero();
        add_bb_to_loop(trap, block->loop_father);
        test_on_edge(single_succ_edge(block), {same_bits(name, constant)}, trap,
                     profile_probability::always());
        gimple_stmt_iterator start = gsi_start_bb(trap);
        gsi_insert_after(&start, gimple_build_call(builtin_decl_explicit(BUILT_IN_TRAP), 0),
                         GSI_NEW_STMT);
    }
}

gasm *copy_through_assembly(tree from, tree to)
{
    gasm *barrier =
        gimple_build_asm_vec("", asm_operand("0", from), asm_operand("=r", to), nullptr, nullptr);
    SSA_NAME_DEF_STMT(to) = barrier;
    return barrier;
}

/* Until after the IPA passes, a handler's label is kept in its region, which a copy would share. */
bool has_handler(loop_p searched)
{
    basic_block *blocks = get_loop_body(searched);
    bool found = std::any_of(blocks, blocks + searched->num_nodes, [](basic_block block) {
        return safe_dyn_cast<geh_dispatch *>(gsi_stmt(gsi_last_bb(block))) != nullptr;
    });
    free(blocks);
    return found;
}

bool is_plain_struct(tree reference)
{
    return TREE_CODE(reference) == MEM_REF && TREE_CODE(TREE_TYPE(reference)) == RECORD_TYPE &&
           !holds_reversed(TREE_TYPE(reference)) &&
           ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference)));
}

/* It keeps the alignment, and the alias set, which is that of the offset's type. */
tree as_integer(tree reference, tree integer)
{
    tree viewed = copy_node(reference);
    TREE_TYPE(viewed) = build_aligned_type(integer, TYPE_ALIGN(TREE_TYPE(reference)));
    return viewed;
}

/* Also through phis: other edits may have copied some of the code since the plan was made. */
std::vector<gimple *> find_releases(tree block)
{
    std::vector<gimple *> calls;
    std::vector<tree> names = {block};
    for (size_t i = 0; i < names.size(); i++) {
        imm_use_iterator uses;
        use_operand_p use;
        FOR_EACH_IMM_USE_FAST (use, uses, names[i]) {
            gimple *user = USE_STMT(use);
            auto *call = dyn_cast<gcall *>(user);
            tree copy = is_a<gphi *>(user)                    ? gimple_phi_result(user)
                        : gimple_assign_ssa_name_copy_p(user) ? gimple_assign_lhs(user)
                                                              : NULL_TREE;
            if (call &&
                (gimple_call_builtin_p(call, BUILT_IN_FREE) || gimple_call_operator_delete_p(call)))
                calls.push_back(call);
            else if (copy && !std::count(names.begin(), names.end(), copy))
                names.push_back(copy);
        }
    }
    return calls;
}

/* What GCC has found about pointers does not allow for a new variable. */
void forget_points_to()
{
    unsigned version;
    tree name;
    FOR_EACH_SSA_NAME (version, name, cfun)
        if (POINTER_TYPE_P(TREE_TYPE(name)) && SSA_NAME_PTR_INFO(name))
            pt_solution_reset(&SSA_NAME_PTR_INFO(name)->pt);
    pt_solution_reset(&cfun->gimple_df->escaped);
    for (gimple *statement : body_statements(cfun))
        if (auto *call = dyn_cast<gcall *>(statement)) {
            pt_solution_reset(gimple_call_use_set(call));
            pt_solution_reset(gimple_call_clobber_set(call));
        }
}

} // namespace

void replace_uses(tree name, tree replacement)
{
    imm_use_iterator uses;
    gimple *user;
    use_operand_p use;
    FOR_EACH_IMM_USE_STMT (user, uses, name) {
        FOR_EACH_IMM_USE_ON_STMT (use, uses)
            SET_USE(use, replacement);
        update_stmt(user);
    }
}

void assume_constant(tree name, tree constant, bool is_checked)
{
    if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name) || has_zero_uses(name) ||
        must_be_last(SSA_NAME_DEF_STMT(name)))
        return;

    /* Uses get a name for the constant, since not every operand may be a constant itself. */
    tree known = make_ssa_name(TREE_TYPE(name));
    gimple_seq code = nullptr;
    gimple_seq_add_stmt(
        &code, gimple_build_assign(known, gimple_convert(&code, TREE_TYPE(name), constant)));
    gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), code);

    replace_uses(name, known);
    if (is_checked)
        trap_unless_equal(name, constant);
}

tree name_result(gimple *statement)
{
    auto *test = dyn_cast<gcond *>(statement);
    if (!test)
        return gimple_get_lhs(statement);
    tree name = make_ssa_name(boolean_type_node);
    gimple *comparison = gimple_build_assign(name, gimple_cond_code(test), gimple_cond_lhs(test),
                                             gimple_cond_rhs(test));
    gimple_set_location(comparison, gimple_location(test));
    gimple_stmt_iterator at = gsi_for_stmt(test);
    gsi_insert_before(&at, comparison, GSI_SAME_STMT);
    gimple_cond_set_condition(test, NE_EXPR, name, boolean_false_node);
    update_stmt(test);
    return name;
}

void start_instead(gcall *call, cgraph_node *function)
{
    TREE_ADDRESSABLE(function->decl) = true;
    function->local = false;
    gimple_call_set_arg(call, started_function(call), build_fold_addr_expr(function->decl));
    update_stmt(call);
}

void move_to_stack(gimple *allocation, uint32_t size, uint32_t releases)
{
    tree block = gimple_get_lhs(allocation);
    if (!block || TREE_CODE(block) != SSA_NAME)
        return;
    std::vector<gimple *> calls = find_releases(block);
    auto is_doubtful = [&](gimple *call) {
        return gimple_call_arg(call, 0) != block || stmt_ends_bb_p(call);
    };
    if (calls.size() != releases || std::any_of(calls.begin(), calls.end(), is_doubtful))
        return;
    /* The trips of a simd loop may run side by side, and each needs a block of its own. */
    for (loop_p around = gimple_bb(allocation)->loop_father; around; around = loop_outer(around))
        if (around->safelen)
            return;

    forget_points_to();
    tree storage = create_tmp_var(build_array_type_nelts(unsigned_char_type_node, size), "scratch");
    TREE_ADDRESSABLE(storage) = DECL_USER_ALIGN(storage) = true;
    SET_DECL_ALIGN(storage, BLOCK_ALIGNMENT);
    gimple_stmt_iterator at = gsi_for_stmt(allocation);
    if (gimple_call_builtin_p(allocation, BUILT_IN_CALLOC))
        gsi_insert_before(
            &at, gimple_build_assign(storage, build_constructor(TREE_TYPE(storage), nullptr)),
            GSI_SAME_STMT);
    gimple *address = gimple_build_assign(block, build_fold_addr_expr(storage));
    gimple_set_lhs(allocation, NULL_TREE);
    gsi_insert_before(&at, address, GSI_SAME_STMT);

    bool is_last = stmt_ends_bb_p(allocation);
    calls.push_back(allocation);
    for (gimple *call : calls) {
        at = gsi_for_stmt(call);
        unlink_stmt_vdef(call);
        gsi_remove(&at, true);
    }
    /* What this makes unreachable may have other edits, so it stays until the body is repaired. */
    edge handler;
    for (edge_iterator next = ei_start(gimple_bb(address)->succs); (handler = ei_safe_edge(next));)
        if (is_last && handler->flags & EDGE_EH)
            remove_edge(handler);
        else
            ei_next(&next);
}

void hide_value(tree name)
{
    if (!name || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name))
        return;
    tree hidden = make_ssa_name(TREE_TYPE(name));
    replace_uses(name, hidden);
    gsi_insert_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
                                 copy_through_assembly(name, hidden));
}

tree hide_operand(gimple_seq *code, tree operand)
{
    tree hidden = make_ssa_name(TREE_TYPE(operand));
    gimple_seq_add_stmt(code, copy_through_assembly(operand, hidden));
    return hidden;
}

void move_through_register(gimple *move)
{
    if (!gimple_assign_single_p(move) || stmt_could_throw_p(cfun, move))
        return;
    tree to = gimple_assign_lhs(move), from = gimple_assign_rhs1(move);
    if (!is_plain_struct(to) || !is_plain_struct(from))
        return;
    tree integer = build_nonstandard_integer_type(tree_to_uhwi(TYPE_SIZE(TREE_TYPE(to))), true);
    gimple *load = gimple_build_assign(make_ssa_name(integer), as_integer(from, integer));
    gimple_set_location(load, gimple_location(move));
    gimple_stmt_iterator at = gsi_for_stmt(move);
    gsi_insert_before(&at, load, GSI_SAME_STMT);
    gimple_assign_set_lhs(move, as_integer(to, integer));
    gimple_assign_set_rhs_from_tree(&at, gimple_assign_lhs(load));
    update_stmt(gsi_stmt(at));
}

void peel_loops(std::vector<std::pair<loop_p, uint32_t>> loops)
{
    /* Inner loops first, so that copies of an outer one hold them unrolled. */
    std::stable_sort(loops.begin(), loops.end(), [](const auto &a, const auto &b) {
        return loop_depth(a.first) > loop_depth(b.first);
    });
    for (auto [peeled, trips] : loops) {
        if (!loop_outer(peeled) || peeled->unroll == 1 || !can_duplicate_loop_p(peeled) ||
            has_handler(peeled))
            continue;
        /* GCC would let the copies of an inner loop share its restrict pointers. */
        for (loop_p inner : loops_list(cfun, 0, peeled))
            inner->owned_clique = 0;
        rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
        auto_sbitmap never_exits(trips + 1);
        bitmap_clear(never_exits);
        initialize_original_copy_tables();
        if (gimple_duplicate_loop_body_to_header_edge(peeled, loop_preheader_edge(peeled), trips,
                                                      never_exits, nullptr, nullptr,
                                                      DLTHE_FLAG_UPDATE_FREQ)) {
            peeled->any_estimate = peeled->any_likely_upper_bound = false;
            update_ssa(TODO_update_ssa);
        }
        free_original_copy_tables();
    }
}
