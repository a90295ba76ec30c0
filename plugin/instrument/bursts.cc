/* Control passes between the copies at checkpoints: the entry, the header of each loop that has
 * probes, and the return from an allocator.  Each is a block of its own, `check`, which is copied
 * with the rest:
 *
 *     check:    weight = 1;                        check':   if (--__ramet_gap < 0)
 *               if (__ramet_has_gaps)                            goto tick;
 *                   goto check';                   body':    ...
 *     body:     ...
 *     tick:     weight = __ramet_weight;
 *               if (the burst is over)
 *                   __ramet_end_burst();
 *               goto body;
 *
 * No way leads from `tick` straight back.  So an innermost loop of the copy is still a natural
 * loop, has no more calls than it had, and keeps its values in registers. */
#include "instrument/bursts.h"

#include "../../runtime/profiler/abi.h"
#include "cfganal.h"
#include "instrument/cells.h"

namespace
{

/* GCC's update of SSA form takes time in proportion to the names times the blocks. */
const uint64_t LARGEST_UPDATE = 50000000;

using block_set = std::set<basic_block>;

std::vector<gimple *> statements_of(basic_block block)
{
    std::vector<gimple *> statements;
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        statements.push_back(gsi_stmt(at));
    return statements;
}

void append(basic_block block, gimple_seq code)
{
    gimple_stmt_iterator position = gsi_last_bb(block);
    gsi_insert_seq_after(&position, code, GSI_NEW_STMT);
}

/* Assembly may define a symbol, and a jump to an address has only one place to go. */
bool can_copy(basic_block block)
{
    for (gimple *statement : statements_of(block))
        if (is_a<gasm *>(statement) && *gimple_asm_string(as_a<gasm *>(statement)))
            return false;
    return !bb_has_abnormal_pred(block) && can_duplicate_block_p(block);
}

bool reports_allocation(const gimple *statement)
{
    return calls_hook(statement, "__ramet_allocated") || calls_hook(statement, "__ramet_called");
}

bool may_change_gap(gimple *statement)
{
    if (!is_gimple_call(statement) || gimple_call_internal_p(statement))
        return false;
    tree callee = gimple_call_fndecl(statement);
    return is_hook(callee) ? reports_allocation(statement)
                           : !callee || !fndecl_built_in_p(callee) ||
                                 !(gimple_call_flags(statement) & ECF_LEAF);
}

/* A cycle that is not a known loop may have probes too. */
std::vector<basic_block> add_checkpoints(const std::vector<probe> &probes)
{
    mark_dfs_back_edges();
    block_set headers;
    for (const probe &each : probes)
        headers.insert(gimple_bb(each.statement)->loop_father->header);
    std::vector<basic_block> checkpoints;
    std::vector<gimple *> allocations;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun) {
        bool is_repeated = false;
        for (edge from : *block->preds)
            is_repeated |= bool(from->flags & EDGE_DFS_BACK);
        if ((block == block->loop_father->header ? headers.count(block) : is_repeated) &&
            !bb_has_eh_pred(block))
            checkpoints.push_back(block);
        for (gimple *statement : statements_of(block))
            if (reports_allocation(statement))
                allocations.push_back(statement);
    }
    for (gimple *hook : allocations)
        checkpoints.push_back(split_block(gimple_bb(hook), hook)->dest);
    checkpoints.push_back(split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))));
    for (basic_block check : checkpoints)
        split_block_after_labels(check);
    return checkpoints;
}

/* The blocks of the loops that can keep the gap in a register.  To count in memory would take
 * longer than a short iteration does. */
block_set find_quiet_blocks(const std::vector<basic_block> &checkpoints)
{
    std::set<class loop *> checked, noisy;
    auto mark = [](std::set<class loop *> &loops, basic_block inside) {
        for (class loop *around = inside->loop_father; around && loops.insert(around).second;)
            around = loop_outer(around);
    };
    for (basic_block check : checkpoints)
        mark(checked, check);
    mark(noisy, ENTRY_BLOCK_PTR_FOR_FN(cfun));
    basic_block block;
    FOR_EACH_BB_FN (block, cfun) {
        std::vector<gimple *> statements = statements_of(block);
        if (has_abnormal_or_eh_outgoing_edge_p(block) || bb_has_eh_pred(block) ||
            std::any_of(statements.begin(), statements.end(), may_change_gap))
            mark(noisy, block);
    }
    block_set quiet;
    FOR_EACH_BB_FN (block, cfun)
        for (class loop *around = block->loop_father; !noisy.count(around);
             around = loop_outer(around))
            if (checked.count(around))
                quiet.insert(block);
    return quiet;
}

/* What only an exception leads to is not worth a copy, as far as the next checkpoint. */
std::vector<basic_block> blocks_to_copy(std::vector<basic_block> blocks)
{
    block_set found(blocks.begin(), blocks.end());
    for (size_t i = 0; i < blocks.size(); i++)
        for (edge out : *blocks[i]->succs)
            if (out->dest->index != EXIT_BLOCK && !bb_has_eh_pred(out->dest) &&
                found.insert(out->dest).second)
                blocks.push_back(out->dest);
    return blocks;
}

tree gap_variable()
{
    return thread_variable("__ramet_gap", integer_type_node);
}

/* Ends `block` with a jump to `target` if `value` compares thus with 0. */
edge branch(basic_block block, tree_code comparison, tree value, basic_block target,
            profile_probability probability)
{
    append(block, gimple_build_cond(comparison, value, build_zero_cst(TREE_TYPE(value)), NULL_TREE,
                                    NULL_TREE));
    edge otherwise = single_succ_edge(block), taken = make_edge(block, target, EDGE_TRUE_VALUE);
    otherwise->flags = EDGE_FALSE_VALUE;
    otherwise->probability = probability.invert();
    taken->probability = probability;
    return taken;
}

/* Returns the first of the blocks that lead from the copy's checkpoint to `body`. */
basic_block add_tick(basic_block body, tree gap, tree weight)
{
    basic_block tick = create_empty_bb(body->prev_bb);
    add_bb_to_loop(tick, current_loops->tree_root);
    tick->count = body->count;
    insert_on(make_single_succ_edge(tick, body, EDGE_FALLTHRU), [&](gimple *anchor) {
        gimple_seq code = nullptr, rare = nullptr;
        tree given =
            to_word(&code, load(&code, thread_variable("__ramet_weight", unsigned_type_node)));
        gimple_seq_add_stmt(&code, gimple_build_assign(weight, given));
        tree left = gimple_build(&code, PLUS_EXPR, integer_type_node, gap,
                                 build_int_cst(integer_type_node, RAMET_BURST_TICKS));
        gcall *hook = add_hook(&rare, "__ramet_end_burst", {}, true);
        insert_unlikely(anchor, code, left, LE_EXPR, rare);
        skip_unless_linked(hook);
    });
    return tick;
}

void connect(basic_block check, tree gap, tree weight)
{
    basic_block fast = get_bb_copy(check), body = single_succ(check);
    profile_probability rarely =
        profile_probability::always().guessed().apply_scale(1, RAMET_LARGEST_WEIGHT);
    gimple_seq code =
        gimple_seq_alloc_with_stmt(gimple_build_assign(weight, build_one_cst(TREE_TYPE(weight))));
    tree has_gaps = load(&code, external_variable("__ramet_has_gaps", unsigned_char_type_node));
    append(check, code);
    edge across = branch(check, NE_EXPR, has_gaps, fast, rarely.invert());
    for (gphi_iterator from = gsi_start_phis(check), to = gsi_start_phis(fast); !gsi_end_p(from);
         gsi_next(&from), gsi_next(&to))
        add_phi_arg(to.phi(), gimple_phi_result(from.phi()), across, UNKNOWN_LOCATION);

    code = nullptr;
    tree left =
        gimple_build(&code, PLUS_EXPR, integer_type_node, load(&code, gap), integer_minus_one_node);
    gimple_seq_add_stmt(&code, gimple_build_assign(gap, left));
    append(fast, code);
    branch(fast, LT_EXPR, left, add_tick(body, left, weight), rarely);
}

/* Moves the gap between its variable and `held` on the edges that enter and leave quiet code. */
void hold_gap(const std::vector<basic_block> &copies, const block_set &quiet, tree held)
{
    auto is_quiet = [&](basic_block block) { return quiet.count(get_bb_original(block)); };
    for (basic_block block : copies) {
        if (!is_quiet(block))
            continue;
        for (edge from : *block->preds)
            if (!is_quiet(from->src))
                gsi_insert_on_edge(from, gimple_build_assign(held, gap_variable()));
        for (edge out : *block->succs)
            if (!is_quiet(out->dest))
                gsi_insert_on_edge(out, gimple_build_assign(gap_variable(), held));
    }
    gsi_commit_edge_inserts();
}

/* Returns the variable with the weight. */
tree add_fast_copy(const std::vector<probe> &probes)
{
    /* Only statements in SSA form can be copied. */
    update_ssa(TODO_update_ssa_only_virtuals);
    free_dominance_info(CDI_DOMINATORS);
    std::vector<basic_block> checkpoints = add_checkpoints(probes);
    block_set quiet = find_quiet_blocks(checkpoints);
    std::vector<basic_block> blocks = blocks_to_copy(checkpoints), copies(blocks.size());
    initialize_original_copy_tables();
    copy_bbs(blocks.data(), blocks.size(), copies.data(), nullptr, 0, nullptr,
             current_loops->tree_root, EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb, false);
    add_phi_args_after_copy(copies.data(), copies.size(), nullptr);
    for (basic_block original : blocks)
        original->count = original->count.apply_scale(1, RAMET_LARGEST_WEIGHT);
    single_succ(ENTRY_BLOCK_PTR_FOR_FN(cfun))->count = ENTRY_BLOCK_PTR_FOR_FN(cfun)->count;

    tree weight = create_tmp_reg(pointer_sized_int_node), held = create_tmp_reg(integer_type_node);
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        if (bb_has_eh_pred(block)) {
            gimple_stmt_iterator start = gsi_after_labels(block);
            gsi_insert_before(&start, gimple_build_assign(weight, build_one_cst(TREE_TYPE(weight))),
                              GSI_SAME_STMT);
        }
    for (basic_block check : checkpoints)
        connect(check, quiet.count(check) ? held : gap_variable(), weight);
    hold_gap(copies, quiet, held);
    free_original_copy_tables();
    loops_state_set(LOOPS_NEED_FIXUP);
    return weight;
}

} // namespace

void add_probes(const std::vector<probe> &probes)
{
    bool is_copied =
        !probes.empty() && uint64_t(num_ssa_names) * n_basic_blocks_for_fn(cfun) <= LARGEST_UPDATE;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        is_copied = is_copied && can_copy(block);
    tree weight = is_copied ? add_fast_copy(probes) : build_one_cst(pointer_sized_int_node);
    for (const probe &each : probes)
        each.insert(weight);
}
