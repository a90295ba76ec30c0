#include "apply/edit.h"

#include "apply/stack_slots.h"
#include "base/warnings.h"
#include "cfganal.h"
#include "predict.h"
#include "tree-cfgcleanup.h"

namespace
{

/* Edges are about to be rebuilt from the statements, so these must say what the edges say. */
void write_edges_into_statements(cgraph_node *node)
{
    std::vector<gcall *> stale;
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
        if (call->speculative || gimple_call_fndecl(call->call_stmt) != call->callee->decl)
            stale.push_back(call->call_stmt);
    for (gcall *statement : stale) {
        /* A statement with several speculative targets is listed once for each. */
        cgraph_edge *call = node->get_edge(statement);
        if (call && call->speculative)
            call = call->first_speculative_call_target();
        if (call && call->callee)
            cgraph_edge::redirect_call_stmt_to_callee(call);
    }
}

/* Chains of clones make an old ipa-cp miscount, but it leaves alone what it has no count of. */
void forget_parameter_uses(cgraph_node *node)
{
    ipa_node_params *summary = ipa_node_params_sum ? ipa_node_params_sum->get(node) : nullptr;
    for (int i = 0; summary && i < ipa_get_param_count(summary); i++) {
        tree type = ipa_get_type(summary, i);
        if (type && POINTER_TYPE_P(type) && !FUNC_OR_METHOD_TYPE_P(TREE_TYPE(type)))
            ipa_set_controlled_uses(summary, i, IPA_UNDESCRIBED_USE);
    }
}

/* A branch that was decided gives its whole count to one side, but GCC leaves the measured counts
 * behind it as they were.  A loop's header grows as the way into it has. */
void pass_on_counts()
{
    std::vector<int> order(n_basic_blocks_for_fn(cfun));
    order.resize(pre_and_rev_post_order_compute(nullptr, order.data(), false));
    mark_dfs_back_edges();
    std::vector<profile_count> before(last_basic_block_for_fn(cfun),
                                      ENTRY_BLOCK_PTR_FOR_FN(cfun)->count);
    for (int index : order) {
        basic_block block = BASIC_BLOCK_FOR_FN(cfun, index);
        profile_count was = profile_count::zero(), is = was;
        bool is_header = false;
        for (edge in : block->preds) {
            is_header |= in->flags & EDGE_DFS_BACK;
            if (!(in->flags & EDGE_DFS_BACK)) {
                was += before[in->src->index].apply_probability(in->probability);
                is += in->count();
            }
        }
        before[index] = block->count;
        if (is_header && was.nonzero_p() && is > was && block->count > was)
            is = block->count.apply_scale(is, was);
        if (is > block->count && is.ipa_p())
            block->count = is;
    }
    update_max_bb_count();
}

opt_pass *make_simplifying_passes()
{
    opt_pass *redundancy = make_pass_fre(g);
    redundancy->set_pass_param(0, false);
    opt_pass *first = nullptr;
    opt_pass **link = &first;
    for (opt_pass *pass : std::initializer_list<opt_pass *>{
             make_pass_ccp(g), make_pass_forwprop(g),
             LEAVES_DEAD_COMPARISONS ? make_pass_dce(g) : nullptr, make_pass_build_ealias(g),
             redundancy, make_pass_cd_dce(g), make_pass_release_ssa_names(g)}) {
        if (!pass)
            continue;
        pass->static_pass_number = TDI_none; /* no dump file, but a number to keep statistics by */
        pass->todo_flags_finish |= TODO_do_not_ggc_collect;
        *link = pass;
        link = &pass->next;
    }
    return first;
}

} // namespace

void forget_dominators(cgraph_node *node)
{
    free_dominance_info(DECL_STRUCT_FUNCTION(node->decl), CDI_DOMINATORS);
    free_dominance_info(DECL_STRUCT_FUNCTION(node->decl), CDI_POST_DOMINATORS);
}

body_edit::body_edit(cgraph_node *edited) : node(edited)
{
    note_change(node);
    node->get_untransformed_body();
    push_cfun(DECL_STRUCT_FUNCTION(node->decl));
    update_ssa(TODO_update_ssa_only_virtuals); /* LTO does not stream virtual operands */
    write_edges_into_statements(node);
    node->remove_callees(); /* first: their summaries point at the references */
    node->remove_all_references();
}

void body_edit::repair()
{
    forget_dominators(node);
    execute_fixup_cfg(); /* a new callee may be const, nothrow or noreturn */
    mark_virtual_operands_for_renaming(cfun);
    if (current_loops)
        loops_state_set(LOOPS_NEED_FIXUP);
    cleanup_tree_cfg(TODO_update_ssa);
    if (need_ssa_update_p(cfun))
        update_ssa(TODO_update_ssa);
}

void body_edit::simplify()
{
    repair();

    static opt_pass *passes = make_simplifying_passes();
    opt_pass *our_pass = current_pass;
    pass_fini_dump_file(our_pass);
    dump_flags = TDF_NONE;
    {
        kept_mentions during_passes;
        execute_pass_list(cfun, passes);
    }
    current_pass = our_pass;
    pass_init_dump_file(our_pass);

    /* What was one of many guessed paths may now be the only one, and must not look cold. */
    if (profile_status_for_fn(cfun) == PROFILE_GUESSED)
        rebuild_frequencies();
    else if (profile_status_for_fn(cfun) == PROFILE_READ)
        pass_on_counts();
}

body_edit::~body_edit()
{
    repair();
    cgraph_edge::rebuild_edges();
    forget_dominators(node);
    pop_cfun();

    /* Every IPA pass forgets the function, then analyses it as a new one. */
    symtab->call_cgraph_removal_hooks(node);
    symtab->call_cgraph_insertion_hooks(node);
    if (MISCOUNTS_PARAMETER_USES)
        forget_parameter_uses(node);
    forget_dominators(node);
}
