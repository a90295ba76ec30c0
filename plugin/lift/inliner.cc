#include "lift/inliner.h"

#include "base/sharing.h"
#include "ipa-inline.h"

bool is_absorbed(cgraph_node *node)
{
    cgraph_edge *call = node->callers;
    if (!call || call->next_caller || call->recursive_p() || DECL_UNINLINABLE(node->decl) ||
        is_shared(node) || !opt_for_fn(node->decl, flag_inline_functions_called_once) ||
        !node->will_be_removed_from_program_if_no_direct_calls_p())
        return false;
    /* GCC keeps a large frame out of a small one. */
    auto frame = [](cgraph_node *owner) {
        ipa_size_summary *summary = ipa_size_summaries ? ipa_size_summaries->get(owner) : nullptr;
        return summary ? summary->estimated_self_stack_size : 0;
    };
    return frame(node) <=
           MAX(param_large_stack_frame, frame(call->caller) * param_stack_frame_growth / 100);
}

static bool can_inline(cgraph_edge *call)
{
    const ipa_fn_summary *callee = ipa_fn_summaries ? ipa_fn_summaries->get(call->callee) : nullptr;
    return callee && callee->inlinable && !call->recursive_p() && ipa_call_summaries->get(call) &&
           cgraph_inline_failed_type(call->inline_failed) != CIF_FINAL_ERROR;
}

static int growth_limit(const cgraph_node *node)
{
    return DECL_DECLARED_INLINE_P(node->decl)
               ? opt_for_fn(node->decl, param_max_inline_insns_single)
               : opt_for_fn(node->decl, param_max_inline_insns_auto);
}

bool is_dissolved(cgraph_node *node)
{
    if (!node->callers || !node->callers->next_caller || !can_inline(node->callers) ||
        DECL_DISREGARD_INLINE_LIMITS(node->decl) || is_shared(node) || node->has_aliases_p() ||
        !node->will_be_removed_from_program_if_no_direct_calls_p())
        return false;
    int size = ipa_size_summaries->get(node)->size, total = 0, most = 0;
    for (cgraph_edge *call = node->callers; call && total <= size; call = call->next_caller) {
        if (size < growth_limit(node) || !can_inline(call))
            return false;
        int growth = estimate_edge_growth(call);
        total += growth;
        most = MAX(most, growth);
    }
    return total <= size && most >= growth_limit(node);
}

bool is_inlinable(cgraph_node *node)
{
    int limit =
        growth_limit(node) * opt_for_fn(node->decl, param_inline_heuristics_hint_percent) / 100;
    for (cgraph_edge *call = node->callers; call; call = call->next_caller)
        if (can_inline(call) && estimate_edge_growth(call) < limit)
            return true;
    return false;
}
