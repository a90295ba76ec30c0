#include "apply/tail_calls.h"

#include "base/program.h"
#include "tree-cfgcleanup.h"

bool must_be_last(const gimple *statement)
{
    const auto *call = dyn_cast<const gcall *>(statement);
    return call && gimple_call_must_tail_p(call);
}

static bool has_lost_result(gcall *call)
{
    tree type = gimple_call_return_type(call), wanted = TREE_TYPE(DECL_RESULT(cfun->decl));
    tree result = gimple_call_lhs(call);
    return !VOID_TYPE_P(wanted) && is_gimple_reg_type(wanted) &&
           (useless_type_conversion_p(wanted, type) || tree_nop_conversion_p(wanted, type)) &&
           (!result || (TREE_CODE(result) == SSA_NAME && has_zero_uses(result)));
}

static bool is_idle(gimple *statement)
{
    return is_gimple_debug(statement) || gimple_clobber_p(statement) || is_a<glabel *>(statement) ||
           is_a<greturn *>(statement) || gimple_code(statement) == GIMPLE_PREDICT;
}

/* A call that has work after it is an error of the program's, which GCC is to report. */
static bool only_returns_after(gcall *call)
{
    gimple_stmt_iterator at = gsi_for_stmt(call);
    gsi_next(&at);
    for (int left = n_basic_blocks_for_fn(cfun); left--;) {
        for (; !gsi_end_p(at); gsi_next(&at))
            if (!is_idle(gsi_stmt(at)))
                return false;
        if (find_edge(gsi_bb(at), EXIT_BLOCK_PTR_FOR_FN(cfun)))
            return true;
        edge onward = find_fallthru_edge(gsi_bb(at)->succs);
        if (!onward)
            return false;
        at = gsi_start_bb(onward->dest);
    }
    return false;
}

static void return_result(gcall *call)
{
    if (!gimple_call_lhs(call))
        gimple_call_set_lhs(call, make_ssa_name(gimple_call_return_type(call), call));
    update_stmt(call);
    basic_block block = gimple_bb(call);
    basic_block own = split_edge(stmt_ends_bb_p(call) ? find_fallthru_edge(block->succs)
                                                      : split_block(block, call));
    remove_edge(single_succ_edge(own));
    make_single_succ_edge(own, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);

    gimple_seq code = nullptr;
    tree returned =
        gimple_convert(&code, TREE_TYPE(DECL_RESULT(cfun->decl)), gimple_call_lhs(call));
    gimple_seq_add_stmt(&code, gimple_build_return(returned));
    gimple_stmt_iterator at = gsi_start_bb(own);
    gsi_insert_seq_after(&at, code, GSI_NEW_STMT);
}

static void before_pass(void *pass, void *)
{
    std::string_view name = static_cast<opt_pass *>(pass)->name;
    if (name != "tailc" && name != "musttail")
        return;
    bool has_changed = false;
    for (gimple *statement : body_statements(cfun))
        if (auto *call = dyn_cast<gcall *>(statement);
            must_be_last(statement) && has_lost_result(call) && only_returns_after(call)) {
            free_dominance_info(CDI_DOMINATORS);
            return_result(call);
            has_changed = true;
        }
    if (has_changed) {
        mark_virtual_operands_for_renaming(cfun);
        cleanup_tree_cfg(TODO_update_ssa_only_virtuals);
        update_ssa(TODO_update_ssa_only_virtuals);
    }
}

void register_tail_call_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
