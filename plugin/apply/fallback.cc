#include "apply/fallback.h"

#include "apply/rewrite.h"
#include "builtins.h"
#include "tree-ssa-loop-ivopts.h"

namespace
{

struct exit_point {
    edge onward;
    test_list tests; /* none if the exit is always taken */
};

/* The address and size that a statement writes to, unless they are null. */
std::pair<tree, tree> written_bytes(gimple *statement)
{
    if (gimple_call_builtin_p(statement, BUILT_IN_NORMAL) && gimple_call_num_args(statement) >= 3)
        return {gimple_call_arg(statement, 0), gimple_call_arg(statement, 2)};
    tree target = is_gimple_assign(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    if (!target || int_size_in_bytes(TREE_TYPE(target)) <= 0 || may_be_nonaddressable_p(target) ||
        TREE_CODE(target) == BIT_FIELD_REF)
        return {};
    tree base = get_base_address(target);
    /* An address in another space, such as a segment, cannot be compared with an ordinary one. */
    if ((DECL_P(base) && !TREE_ADDRESSABLE(base)) ||
        !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base))))
        return {};
    return {build_fold_addr_expr(unshare_expr(target)), TYPE_SIZE_UNIT(TREE_TYPE(target))};
}

/* One comparison: the write's last byte, counted from the first field, lies beyond both extents. */
run_time_test misses(std::pair<tree, tree> written, tree base, int64_t start, int64_t end)
{
    return [=](gimple_seq *code) {
        tree word = pointer_sized_int_node;
        gimple_seq computed = nullptr;
        tree address =
            force_gimple_operand(unshare_expr(written.first), &computed, true, NULL_TREE);
        gimple_seq_add_seq(code, computed);
        tree last = gimple_build(code, MINUS_EXPR, word, gimple_convert(code, word, written.second),
                                 build_one_cst(word));
        tree first_field =
            gimple_build(code, PLUS_EXPR, word, gimple_convert(code, word, unshare_expr(base)),
                         build_int_cst(word, start));
        tree distance =
            gimple_build(code, MINUS_EXPR, word, gimple_convert(code, word, address), first_field);
        return gimple_build(
            code, GE_EXPR, boolean_type_node, gimple_build(code, PLUS_EXPR, word, distance, last),
            gimple_build(code, PLUS_EXPR, word, last, build_int_cst(word, end - start)));
    };
}

/* The fields of one object are next to each other, in order. */
test_list overlap_tests(const guard_scope &scope, const check_edit &wanted,
                        std::pair<tree, tree> written)
{
    test_list tests;
    const guard *fields = wanted.fields.items, *end = fields + wanted.fields.count;
    for (const guard *first = fields, *last = fields; first != end; first = ++last) {
        while (last + 1 != end && last[1].subject == first->subject &&
               last[1].argument == first->argument)
            last++;
        tree base = guard_base(scope, *first);
        tests.push_back(base ? misses(written, base, first->offset, last->offset + last->size)
                             : nullptr);
    }
    return tests;
}

exit_point prepare_exit(const guard_scope &scope, const placed_check &check)
{
    std::pair<tree, tree> written = {};
    if (check.wanted->kind == CHECK_OVERLAP)
        written = written_bytes(check.statement);
    if (written.first)
        return {single_succ_edge(split_edge(split_before(check.statement))),
                overlap_tests(scope, *check.wanted, written)};

    exit_point exit = {
        single_succ_edge(split_edge(split_block(gimple_bb(check.statement), check.statement))), {}};
    if (check.wanted->kind != CHECK_GIVE_UP)
        EACH (field, check.wanted->fields)
            exit.tests.push_back(translate_guard(scope, *field));
    return exit;
}

std::vector<basic_block> all_blocks()
{
    std::vector<basic_block> blocks;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        blocks.push_back(block);
    return blocks;
}

} // namespace

bool add_fallback(const program &symbols, const std::vector<placed_check> &checks)
{
    std::vector<basic_block> blocks = all_blocks();
    if (!can_copy_bbs_p(blocks.data(), blocks.size()) ||
        std::any_of(blocks.begin(), blocks.end(),
                    [](basic_block block) { return has_abnormal_or_eh_outgoing_edge_p(block); }))
        return false;

    guard_scope scope = scope_of_entry(symbols);
    std::vector<exit_point> exits;
    for (const placed_check &check : checks) {
        if (stmt_ends_bb_p(check.statement))
            return false;
        exits.push_back(prepare_exit(scope, check));
        if (std::count(exits.back().tests.begin(), exits.back().tests.end(), nullptr))
            return false;
    }

    initialize_original_copy_tables();
    blocks = all_blocks();
    copy_blocks(blocks, guessed_probability(0));
    for (const exit_point &exit : exits) {
        basic_block generic = get_bb_copy(exit.onward->src);
        if (exit.tests.empty())
            redirect_edge_succ(exit.onward, generic);
        else
            test_on_edge(exit.onward, exit.tests, generic, profile_probability::very_likely());
    }
    free_original_copy_tables();
    return true;
}
