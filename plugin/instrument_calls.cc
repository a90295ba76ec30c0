/* Keeps the shadow stack around each call that may lead to an allocation, and reports allocations.
 */
#include "instrument.h"

#include "../runtime/profiler/abi.h"
#include "allocators.h"
#include "edit.h"
#include "frames.h"
#include "options.h"

namespace
{

/* The defined functions from which an instrumented allocation may be reached. */
class allocation_reach
{
public:
    allocation_reach()
    {
        cgraph_node *node;
        FOR_EACH_DEFINED_FUNCTION (node) {
            bool reaches = node->indirect_calls != nullptr;
            for (cgraph_edge *call = node->callees; call; call = call->next_callee)
                reaches = reaches || from_call_of(call->callee->decl);
            if (reaches)
                add(node);
        }
        while (!pending.empty()) {
            node = pending.back();
            pending.pop_back();
            node->call_for_symbol_and_aliases(add_callers, this, true);
        }
    }

    bool from_body_of(cgraph_node *node) { return reaching.contains(node); }

    bool from_call_of(tree callee)
    {
        if (is_allocator(callee))
            return true;
        cgraph_node *node = cgraph_node::get(callee);
        cgraph_node *body = node ? node->ultimate_alias_target() : nullptr;
        int flags = flags_from_decl_or_type(callee);
        if (body && body->has_gimple_body_p() && !DECL_EXTERNAL(body->decl) &&
            node->get_availability() > AVAIL_INTERPOSABLE)
            return reaching.contains(body);
        return !(flags & (ECF_CONST | ECF_PURE | ECF_LEAF)) && !DECL_IS_OPERATOR_DELETE_P(callee);
    }

private:
    void add(cgraph_node *node)
    {
        if (!reaching.add(node))
            pending.push_back(node);
    }

    static bool add_callers(cgraph_node *callee, void *self)
    {
        for (cgraph_edge *call = callee->callers; call; call = call->next_caller)
            static_cast<allocation_reach *>(self)->add(call->caller);
        return false;
    }

    hash_set<cgraph_node *> reaching;
    std::vector<cgraph_node *> pending;
};

tree word_constant(uint64_t value)
{
    return build_int_cstu(pointer_sized_int_node, value);
}

/* Only the run can tell whether a call through a pointer reaches an allocator. */
bool looks_like_allocation(const gcall *call)
{
    if (TREE_CODE(gimple_call_fn(call)) == OBJ_TYPE_REF || !fits_some_allocator(call))
        return false;
    /* No allocator is declared to take a structure, and a state machine's steps often are. */
    tree first = TREE_TYPE(gimple_call_arg(call, 0));
    tree declared = TYPE_ARG_TYPES(gimple_call_fntype(call));
    if (declared && POINTER_TYPE_P(TREE_VALUE(declared)))
        first = TREE_VALUE(declared);
    return !POINTER_TYPE_P(first) || !RECORD_OR_UNION_TYPE_P(TREE_TYPE(first));
}

/* Nothing follows the call but the return of its result. */
bool is_in_tail_position(gcall *call)
{
    tree result = gimple_call_lhs(call);
    basic_block block = gimple_bb(call);
    gimple_stmt_iterator position = gsi_for_stmt(call);
    gsi_next(&position);
    for (int hops = 0; hops < 8; hops++) {
        for (; !gsi_end_p(position); gsi_next(&position)) {
            gimple *next = gsi_stmt(position);
            if (greturn *exit = dyn_cast<greturn *>(next))
                return !gimple_return_retval(exit) || gimple_return_retval(exit) == result;
            if (gimple_assign_ssa_name_copy_p(next) && gimple_assign_rhs1(next) == result)
                result = gimple_assign_lhs(next);
            else if (!is_gimple_debug(next) && !gimple_clobber_p(next) &&
                     gimple_code(next) != GIMPLE_LABEL && gimple_code(next) != GIMPLE_PREDICT)
                return false;
        }
        if (!single_succ_p(block))
            return false;
        edge onward = single_succ_edge(block);
        block = onward->dest;
        for (gphi_iterator phi = gsi_start_phis(block); !gsi_end_p(phi); gsi_next(&phi))
            if (PHI_ARG_DEF_FROM_EDGE(phi.phi(), onward) == result)
                result = gimple_phi_result(phi.phi());
        position = gsi_start_bb(block);
    }
    return false;
}

/* Whether a call may be one step of an endless chain: it leads back to its caller, or on to a like
 * function that we cannot see. */
bool may_chain(const gcall *call, cgraph_node *caller)
{
    const size_t SEARCH_LIMIT = 200;
    auto is_alike = [&](tree type) { return types_compatible_p(TREE_TYPE(caller->decl), type); };
    cgraph_node *callee =
        gimple_call_fndecl(call) ? cgraph_node::get(gimple_call_fndecl(call)) : nullptr;
    if (!callee || !callee->definition)
        return is_alike(gimple_call_fntype(call));

    std::vector<cgraph_node *> reached = {callee->ultimate_alias_target()};
    for (size_t i = 0; i < reached.size(); i++) {
        if (reached[i] == caller || reached.size() > SEARCH_LIMIT)
            return reached[i] == caller || is_alike(gimple_call_fntype(call));
        if (reached[i]->indirect_calls && is_alike(TREE_TYPE(reached[i]->decl)))
            return true;
        for (cgraph_edge *next = reached[i]->callees; next; next = next->next_callee) {
            cgraph_node *target = next->callee->ultimate_alias_target();
            if (target->definition && !std::count(reached.begin(), reached.end(), target))
                reached.push_back(target);
        }
    }
    return false;
}

/* A state machine needs its tail calls to stay jumps.  The slot is then left for the caller to
 * free, which one that is not instrumented will not do, so this is kept to where it may be needed.
 */
bool must_stay_last(gcall *call, cgraph_node *node)
{
    if (gimple_call_must_tail_p(call))
        return true;
    if (DECL_STATIC_CONSTRUCTOR(node->decl) || DECL_STATIC_DESTRUCTOR(node->decl) ||
        !is_in_tail_position(call))
        return false;
    return (!node->externally_visible && !node->address_taken) || may_chain(call, node);
}

/* Where the function takes its slot: as late as may be, so that paths without calls pay nothing,
 * but on entry if control can come back to it past a callee that did not free its own. */
gimple *place_for_prologue(const std::vector<call_site> &sites)
{
    basic_block block = gimple_bb(sites[0].call);
    if (cfun->calls_setjmp || cfun->has_nonlocal_label || cfun->eh->region_tree) {
        block = split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
    } else {
        calculate_dominance_info(CDI_DOMINATORS);
        for (const call_site &site : sites)
            block = nearest_common_dominator(CDI_DOMINATORS, block, gimple_bb(site.call));
        free_dominance_info(CDI_DOMINATORS);
    }
    gimple *anchor = gimple_build_nop();
    gimple_stmt_iterator position = gsi_after_labels(block);
    gsi_insert_before(&position, anchor, GSI_NEW_STMT);
    return anchor;
}

class call_instrumenter
{
public:
    call_instrumenter()
    {
        word_type = build_distinct_type_copy(pointer_sized_int_node);
        TYPE_NAME(word_type) = get_identifier(SLOT_TYPE_NAME);
        slot_type = build_pointer_type(word_type);
    }

    void instrument(cgraph_node *node, const std::vector<call_site> &sites)
    {
        body_edit edit(node);
        std::vector<bool> stays_last;
        stays_last.reserve(sites.size());
        for (const call_site &site : sites)
            stays_last.push_back(must_stay_last(site.call, node));
        take_slot(place_for_prologue(sites));
        for (size_t i = 0; i < sites.size(); i++)
            surround(sites[i], stays_last[i]);
    }

private:
    tree top() const
    {
        tree variable = external_variable("__ramet_top", ptr_type_node);
        set_decl_tls_model(variable, TLS_MODEL_INITIAL_EXEC);
        return variable;
    }

    void take_slot(gimple *anchor)
    {
        gimple_seq code = nullptr, rare = nullptr;
        tree current = make_ssa_name(slot_type), extended = make_ssa_name(slot_type);
        gimple_seq_add_stmt(&code, gimple_build_assign(current, top()));
        tree offset = gimple_build(&code, BIT_AND_EXPR, pointer_sized_int_node,
                                   to_word(&code, current), word_constant(RAMET_CHUNK_BYTES - 1));
        gimple_call_set_lhs(add_hook(&rare, "__ramet_extend", {current}, true, ptr_type_node),
                            extended);
        basic_block rare_block = insert_unlikely(anchor, code, offset, true, rare);

        slot = make_ssa_name(slot_type);
        gphi *choice = create_phi_node(slot, gimple_bb(anchor));
        for (edge from : *gimple_bb(anchor)->preds)
            add_phi_arg(choice, from->src == rare_block ? extended : current, from,
                        UNKNOWN_LOCATION);
        gimple_stmt_iterator position = gsi_for_stmt(anchor);
        gsi_remove(&position, true);
    }

    void store_word(gimple_seq *code, unsigned index, tree value) const
    {
        tree place = build2(MEM_REF, pointer_sized_int_node, slot,
                            build_int_cst(slot_type, index * int_size_in_bytes(word_type)));
        TREE_THIS_NOTRAP(place) = 1;
        gimple_seq_add_stmt(code, gimple_build_assign(place, value));
    }

    /* Returns whether the call may be an allocation. */
    bool report_allocation(gcall *call, gimple_seq *before, gimple_seq *after) const
    {
        tree callee = gimple_call_fndecl(call);
        if (callee ? !allocation_fits(call, callee) : !looks_like_allocation(call))
            return false;
        if (gimple_call_must_tail_p(call) || gimple_call_noreturn_p(call))
            return false;
        if (!gimple_call_lhs(call)) {
            gimple_call_set_lhs(call, make_ssa_name(gimple_call_return_type(call)));
            update_stmt(call);
        }
        if (TREE_CODE(gimple_call_lhs(call)) != SSA_NAME)
            return false;

        /* Copies made before the call do not lengthen the life of a name that setjmp needs. */
        std::vector<tree> arguments = {slot,
                                       callee ? word_constant(allocator_index(callee))
                                              : to_word(before, gimple_call_fn(call)),
                                       gimple_call_lhs(call)};
        for (unsigned i = 0; i < RAMET_ALLOCATOR_ARGUMENTS; i++)
            arguments.push_back(i < gimple_call_num_args(call)
                                    ? to_word(before, gimple_call_arg(call, i))
                                    : word_constant(0));
        add_hook(after, callee ? "__ramet_allocated" : "__ramet_called", arguments, true);
        return true;
    }

    void surround(const call_site &site, bool stays_last) const
    {
        std::string text = site_text(site);
        gimple_seq before = nullptr, after = nullptr;
        store_word(&before, 0, to_word(&before, string_address(text)));
        store_word(&before, 1, word_constant(ramet_site_check(text.c_str())));
        tree next = gimple_build(&before, POINTER_PLUS_EXPR, slot_type, slot,
                                 size_int(2 * int_size_in_bytes(word_type)));
        gimple_seq_add_stmt(&before, gimple_build_assign(top(), next));

        bool allocates = report_allocation(site.call, &before, &after);
        gimple_stmt_iterator position = gsi_for_stmt(site.call);
        gsi_insert_seq_before(&position, before, GSI_SAME_STMT);
        if (stays_last && !allocates)
            return;
        gimple_seq_add_stmt(&after, gimple_build_assign(top(), slot));
        insert_after_return(site.call, after);
    }

    tree word_type, slot_type;
    tree slot = NULL_TREE;
};

/* A call that GCC's own profile made direct must be recorded as the source has it. */
void drop_speculation()
{
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node)
        for (cgraph_edge *call = node->indirect_calls; call; call = call->next_callee)
            while (call->speculative) {
                cgraph_edge::resolve_speculation(call->first_speculative_call_target());
                if (ipa_fn_summaries && ipa_fn_summaries->get(node))
                    ipa_update_overall_fn_summary(node); /* it caches the cost of the calls */
            }
}

} // namespace

unsigned instrument_calls()
{
    drop_speculation();
    instrument_values();
    program symbols;
    allocation_reach reach;
    call_instrumenter instrumenter;
    bool has_code = false;
    for (uint32_t id = 0, count = symbols.function_count(); id < count; id++) {
        cgraph_node *node = symbols.function(id);
        has_code |= opt_for_fn(node->decl, optimize) && !opt_for_fn(node->decl, optimize_debug);
        /* Stores would break the promise of a function that was declared to make none. */
        if (!is_readable(node) || !reach.from_body_of(node) ||
            flags_from_decl_or_type(node->decl) & (ECF_CONST | ECF_PURE))
            continue;
        std::vector<call_site> sites;
        for (call_site &site : call_sites(symbols, id)) {
            tree callee = gimple_call_fndecl(site.call);
            if (!site.frames.empty() && (!callee || reach.from_call_of(callee)) &&
                !(gimple_call_flags(site.call) & (ECF_RETURNS_TWICE | ECF_CONST | ECF_PURE)))
                sites.push_back(std::move(site));
        }
        if (!sites.empty())
            instrumenter.instrument(node, sites);
    }
    if (has_code)
        call_at_start_and_end("link_with_lramet_profile", "__ramet_unload",
                              string_address(options.profile_generate));
    return 0;
}
