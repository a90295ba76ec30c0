#include "lift/inliner.h"

#include "base/sharing.h"
#include "ipa-inline.h"

/* C++ calls a constructor through an alias. */
static std::vector<cgraph_edge *> calls_of(cgraph_node *node)
{
    std::vector<cgraph_edge *> calls;
    auto collect = [](cgraph_node *name, void *found) {
        for (cgraph_edge *call = name->callers; call; call = call->next_caller)
            static_cast<std::vector<cgraph_edge *> *>(found)->push_back(call);
        return false;
    };
    node->call_for_symbol_and_aliases(collect, &calls, false);
    return calls;
}

static bool dies_with_its_calls(cgraph_node *node)
{
    return !DECL_UNINLINABLE(node->decl) && !is_shared(node) &&
           node->will_be_removed_from_program_if_no_direct_calls_p();
}

static bool is_called_once(cgraph_node *node, const std::vector<cgraph_edge *> &calls)
{
    return calls.size() == 1 && !calls[0]->recursive_p() &&
           opt_for_fn(node->decl, flag_inline_functions_called_once) && dies_with_its_calls(node);
}

static HOST_WIDE_INT own_frame(cgraph_node *node)
{
    ipa_size_summary *summary = ipa_size_summaries ? ipa_size_summaries->get(node) : nullptr;
    return summary ? summary->estimated_self_stack_size : 0;
}

/* GCC keeps a large frame out of a small one. */
static HOST_WIDE_INT frame_limit(cgraph_node *caller)
{
    return MAX(param_large_stack_frame, own_frame(caller) * param_stack_frame_growth / 100);
}

/* Negative if GCC cannot inline the function. */
static int inlined_size(cgraph_node *node)
{
    const ipa_fn_summary *summary = ipa_fn_summaries ? ipa_fn_summaries->get(node) : nullptr;
    return summary && summary->inlinable ? ipa_size_summaries->get(node)->size : -1;
}

static bool can_inline(cgraph_edge *call)
{
    return !call->recursive_p() && ipa_call_summaries->get(call) &&
           cgraph_inline_failed_type(call->inline_failed) != CIF_FINAL_ERROR;
}

static int growth_limit(const cgraph_node *node)
{
    return DECL_DECLARED_INLINE_P(node->decl)
               ? opt_for_fn(node->decl, param_max_inline_insns_single)
               : opt_for_fn(node->decl, param_max_inline_insns_auto);
}

/* A hint raises the limit.  A second one, for __builtin_constant_p, squares the percentage. */
static int64_t hinted_limit(const cgraph_node *node, ipa_hints hints)
{
    int64_t percent = opt_for_fn(node->decl, param_inline_heuristics_hint_percent);
    return growth_limit(node) * percent * (hints & INLINE_HINT_builtin_constant_p ? percent : 1) /
           100;
}

static bool is_small_at(cgraph_edge *call)
{
    cgraph_node *callee = call->callee->ultimate_alias_target();
    return inlined_size(callee) >= 0 && can_inline(call) &&
           estimate_edge_growth(call) < hinted_limit(callee, estimate_edge_hints(call));
}

bool is_dissolved(cgraph_node *node)
{
    std::vector<cgraph_edge *> calls = calls_of(node);
    int room = inlined_size(node);
    if (room < 0 || calls.empty() || DECL_DISREGARD_INLINE_LIMITS(node->decl) ||
        !dies_with_its_calls(node))
        return false;
    /* Whether a large frame fits depends on the order in which GCC inlines. */
    if (calls.size() == 1)
        return is_called_once(node, calls);
    bool may_grow =
        DECL_DECLARED_INLINE_P(node->decl) || opt_for_fn(node->decl, flag_inline_functions);
    bool is_too_large = false;
    for (cgraph_edge *call : calls) {
        if (room < 0 || !can_inline(call))
            return false;
        int growth = estimate_edge_growth(call);
        room -= growth;
        is_too_large |= growth >= (may_grow && call->maybe_hot_p() ? growth_limit(node) : 1);
    }
    return room >= 0 && is_too_large;
}

/* With the frames of the callees that may be inlined into it. */
static HOST_WIDE_INT merged_frame(cgraph_node *node, merged_frames &known)
{
    HOST_WIDE_INT largest = 0;
    for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
        cgraph_node *callee = call->callee->ultimate_alias_target();
        auto [entry, is_new] = known.try_emplace(callee);
        auto &[bytes, has_few_calls] = entry->second;
        if (is_new) {
            bytes = merged_frame(callee, known);
            has_few_calls = bytes && is_dissolved(callee);
        }
        if (bytes > largest && own_frame(callee) <= frame_limit(node) &&
            (has_few_calls || is_small_at(call)))
            largest = MIN(bytes, frame_limit(node));
    }
    return own_frame(node) + largest;
}

bool fits_only_caller(cgraph_node *node)
{
    std::vector<cgraph_edge *> calls = calls_of(node);
    return is_called_once(node, calls) && own_frame(node) <= frame_limit(calls[0]->caller);
}

bool is_absorbed(cgraph_node *node, merged_frames &known)
{
    return fits_only_caller(node) &&
           merged_frame(node, known) <= frame_limit(calls_of(node)[0]->caller);
}

bool is_inlinable(cgraph_node *node)
{
    std::vector<cgraph_edge *> calls = calls_of(node);
    /* GCC may yet find the target of a call through a pointer. */
    return std::any_of(calls.begin(), calls.end(), is_small_at) ||
           (node->address_taken &&
            IN_RANGE(inlined_size(node), 0, hinted_limit(node, 0) + growth_limit(node) - 1));
}

bool is_inlined_if_alone(cgraph_node *node)
{
    return !DECL_DISREGARD_INLINE_LIMITS(node->decl) && dies_with_its_calls(node);
}
