#include "apply/tail_calls.h"

#include "base/program.h"

bool must_be_last(const gimple *statement)
{
    const auto *call = dyn_cast<const gcall *>(statement);
    return call && gimple_call_must_tail_p(call);
}

static bool has_lost_result(gcall *call)
{
    tree type = gimple_call_return_type(call), wanted = TREE_TYPE(DECL_RESULT(cfun->decl));
    tree result = gimple_call_lhs(call);
    bool are_words = (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) &&
                     (INTEGRAL_TYPE_P(wanted) || POINTER_TYPE_P(wanted));
    return (!result || (TREE_CODE(result) == SSA_NAME && has_zero_uses(result))) &&
           (are_words ? TYPE_MODE(wanted) == TYPE_MODE(type)
                      : SCALAR_FLOAT_TYPE_P(wanted) && useless_type_conversion_p(wanted, type));
}

/* Null unless the block leads straight to a return. */
static greturn *find_return(basic_block block, std::vector<edge> &way)
{
    while (!find_edge(block, EXIT_BLOCK_PTR_FOR_FN(cfun))) {
        edge onward = find_fallthru_edge(block->succs);
        if (!onward || int(way.size()) > n_basic_blocks_for_fn(cfun))
            return nullptr;
        way.push_back(onward);
        block = onward->dest;
    }
    return safe_dyn_cast<greturn *>(gsi_stmt(gsi_last_nondebug_bb(block)));
}

/* What `value` must become at the way's end for `result` to arrive there in place of a constant.
 * Where other ways join, a phi keeps the constant for them. */
static tree carry(tree result, tree value, std::vector<edge> way)
{
    bool is_constant = is_gimple_min_invariant(value);
    if (way.empty())
        return is_constant ? result : value;
    edge last = way.back();
    way.pop_back();
    gphi *phi = TREE_CODE(value) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(value)) : nullptr;
    if (is_constant && !single_pred_p(last->dest)) {
        phi = create_phi_node(make_ssa_name(TREE_TYPE(result)), last->dest);
        for (edge entry : last->dest->preds)
            add_phi_arg(phi, value, entry, UNKNOWN_LOCATION);
    }
    if (!phi || gimple_bb(phi) != last->dest)
        return carry(result, value, std::move(way));
    tree argument = carry(result, PHI_ARG_DEF_FROM_EDGE(phi, last), std::move(way));
    SET_PHI_ARG_DEF(phi, last->dest_idx, argument);
    return gimple_phi_result(phi);
}

/* The constant equals the result, so only GCC's check can tell the difference. */
static void return_result(gcall *call)
{
    if (!gimple_call_lhs(call))
        gimple_call_set_lhs(call, make_ssa_name(gimple_call_return_type(call), call));
    update_stmt(call);
    gimple_seq code = nullptr;
    tree result = gimple_convert(&code, TREE_TYPE(DECL_RESULT(cfun->decl)), gimple_call_lhs(call));
    gimple_stmt_iterator at = gsi_for_stmt(call);
    if (stmt_ends_bb_p(call))
        at = gsi_start_bb(split_edge(find_fallthru_edge(gimple_bb(call)->succs)));
    gsi_insert_seq_after(&at, code, GSI_SAME_STMT);

    std::vector<edge> way;
    if (greturn *end = find_return(gsi_bb(at), way); end && gimple_return_retval(end)) {
        gimple_return_set_retval(end, carry(result, gimple_return_retval(end), way));
        update_stmt(end);
    }
}

static void before_pass(void *pass, void *)
{
    std::string_view name = static_cast<opt_pass *>(pass)->name;
    if (name != "tailc" && name != "musttail")
        return;
    for (gimple *statement : body_statements(cfun))
        if (std::vector<edge> way; must_be_last(statement) &&
                                   has_lost_result(as_a<gcall *>(statement)) &&
                                   find_return(gimple_bb(statement), way))
            return_result(as_a<gcall *>(statement));
}

void register_tail_call_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
