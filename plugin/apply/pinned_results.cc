#include "apply/pinned_results.h"

#include "base/assembly.h"
#include "base/program.h"
#include "base/types.h"
#include "tree-into-ssa.h"

/* GCC flags each class that it knows to have no copies. */
static bool is_flagged(tree type)
{
    return RECORD_OR_UNION_TYPE_P(type) && TREE_ADDRESSABLE(type);
}

static bool is_pinned_by_member(tree result)
{
    return result && !is_flagged(TREE_TYPE(result)) && any_part(TREE_TYPE(result), is_flagged);
}

static void let_escape(tree result, edge way)
{
    gimple_stmt_iterator at = gsi_after_labels(split_edge(way));
    mark_addressable(result);
    tree place = force_gimple_operand_gsi(&at, build_fold_addr_expr(unshare_expr(result)), true,
                                          NULL_TREE, true, GSI_SAME_STMT);
    vec<tree, va_gc> *clobbers = nullptr;
    vec_safe_push(clobbers, build_tree_list(NULL_TREE, build_string(sizeof "memory", "memory")));
    gsi_insert_before(&at, build_volatile_asm("", asm_operand("X", place), clobbers),
                      GSI_SAME_STMT);
}

/* The caller must think that the result is used and has escaped, and that the callee may know such
 * places. */
static void repair_function()
{
    bool has_changed = false;
    for (gimple *statement : body_statements(cfun)) {
        auto *call = dyn_cast<gcall *>(statement);
        if (!call || !gimple_call_return_slot_opt_p(call) ||
            !is_pinned_by_member(gimple_call_lhs(call)))
            continue;
        basic_block block = gimple_bb(call);
        if (edge way = stmt_ends_bb_p(call) ? find_fallthru_edge(block->succs)
                                            : split_block(block, call)) {
            let_escape(gimple_call_lhs(call), way);
            has_changed = true;
        }
    }
    tree result = DECL_RESULT(cfun->decl);
    if (is_pinned_by_member(result) && aggregate_value_p(result, cfun->decl)) {
        let_escape(result, single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
        has_changed = true;
    }
    if (!has_changed)
        return;
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
    compute_may_aliases();
    free_dominance_info(CDI_DOMINATORS);
}

/* This comes after GCC's profile pass, since a profile from plain GCC must fit the control flow. */
static void before_pass(void *pass, void *)
{
    static bool is_done;
    if (in_lto_p || seen_error() ||
        std::string_view(static_cast<opt_pass *>(pass)->name) != "free-fnsummary" ||
        std::exchange(is_done, true))
        return;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
    {
        push_cfun(DECL_STRUCT_FUNCTION(node->decl));
        if (optimize && gimple_in_ssa_p(cfun))
            repair_function();
        pop_cfun();
    }
}

void register_pinned_result_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
