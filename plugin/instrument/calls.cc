/* Keeps the shadow stack around each call that may lead to an allocation, and reports allocations.
 */
#include "instrument/instrument.h"

#include "../../runtime/profiler/abi.h"
#include "apply/edit.h"
#include "base/allocators.h"
#include "base/borrow.h"
#include "base/frames.h"
#include "base/options.h"

extern "C" {
#include "contexts/tracing.h"
}

namespace
{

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

/* A function of namespace std or __gnu_cxx whose code is not in the program. */
bool is_in_cxx_library(tree callee)
{
    if (!callee || !DECL_EXTERNAL(callee) || !DECL_IN_SYSTEM_HEADER(callee))
        return false;
    const char *name = linkage_name(callee);
    if (strncmp(name, "_Z", strlen("_Z")) != 0)
        return false;
    name += strlen("_Z") + strspn(name + strlen("_Z"), "NKRO");
    return name[0] == 'S' || !strncmp(name, "9__gnu_cxx", strlen("9__gnu_cxx"));
}

/* Stores would break the promise of a function that was declared to make none.  The constructors
 * that we have just added are not lowered yet. */
bool may_trace(cgraph_node *node)
{
    return is_readable(node) && node->lowered &&
           !(flags_from_decl_or_type(node->decl) & (ECF_CONST | ECF_PURE));
}

/* The function whose body the call is sure to run, or NO_ID. */
uint32_t known_callee(program &symbols, tree callee)
{
    uint32_t id = callee ? symbols.callee_id(callee) : NO_ID;
    return id != NO_ID && is_readable(symbols.function(id)) &&
                   symbols.function(id)->get_availability() > AVAIL_INTERPOSABLE
               ? id
               : NO_ID;
}

bool may_allocate(const gcall *call, bool is_known)
{
    tree callee = gimple_call_fndecl(call);
    if (gimple_call_flags(call) & (ECF_RETURNS_TWICE | ECF_CONST | ECF_PURE) ||
        (callee && fndecl_built_in_p(callee, BUILT_IN_MD)))
        return false;
    return !callee || is_known || is_allocator(callee) ||
           !(gimple_call_flags(call) & ECF_LEAF || DECL_IS_OPERATOR_DELETE_P(callee));
}

/* Describes a function for the analysis.  `sites` gets the site of each of its calls. */
traced_function describe_calls(program &symbols, uint32_t id, arena *memory,
                               std::vector<call_site> &sites)
{
    cgraph_node *node = symbols.function(id);
    traced_function described = {};
    described.is_open = node->externally_visible || node->address_taken ||
                        DECL_STATIC_CONSTRUCTOR(node->decl) || DECL_STATIC_DESTRUCTOR(node->decl);
    ipa_ref *alias;
    FOR_EACH_ALIAS(node, alias)
    {
        described.is_open = true;
        described.is_resolver |= alias->referring->ifunc_resolver;
    }
    if (!may_trace(node))
        return described;
    for (call_site &site : call_sites(symbols, id)) {
        tree callee = gimple_call_fndecl(site.call);
        traced_call call = {};
        call.callee = known_callee(symbols, callee);
        if (!may_allocate(site.call, call.callee != NO_ID))
            continue;
        call.is_tail = is_tail_call(site.call);
        call.is_of_system = callee && call.callee == NO_ID &&
                            (DECL_IN_SYSTEM_HEADER(callee) || fndecl_built_in_p(callee));
        PUSH(memory, described.calls, call);
        sites.push_back(std::move(site));
    }
    return described;
}

struct slot_use {
    call_site site;
    traced_call traced;
};

/* Where the function takes its slot: as late as may be, so that paths without calls pay nothing,
 * but on entry if control can come back to it past a callee that did not free its own. */
gimple *place_for_prologue(const std::vector<slot_use> &uses)
{
    basic_block block = gimple_bb(uses[0].site.call);
    if (cfun->calls_setjmp || cfun->has_nonlocal_label || cfun->eh->region_tree) {
        block = split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
    } else {
        calculate_dominance_info(CDI_DOMINATORS);
        for (const slot_use &use : uses)
            block = nearest_common_dominator(CDI_DOMINATORS, block, gimple_bb(use.site.call));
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
        tree word_type = build_distinct_type_copy(pointer_sized_int_node);
        TYPE_NAME(word_type) = get_identifier(SLOT_TYPE_NAME);
        slot_type = build_pointer_type(word_type);
    }

    void instrument(cgraph_node *node, const std::vector<slot_use> &uses)
    {
        body_edit edit(node);
        take_slot(place_for_prologue(uses));
        for (const slot_use &use : uses)
            surround(use);
    }

private:
    static tree top() { return thread_variable("__ramet_top", ptr_type_node); }

    /* The layout of struct ramet_slot on the target. */
    static int check_offset() { return POINTER_SIZE_UNITS; }
    static int window_offset() { return check_offset() + int(sizeof(uint32_t)); }
    static int slot_size() { return window_offset() + int(sizeof(uint32_t)); }

    tree field(tree pointer, int offset, tree type) const
    {
        tree place = build2(MEM_REF, type, pointer, build_int_cst(slot_type, offset));
        TREE_THIS_NOTRAP(place) = 1;
        return place;
    }

    static tree stack_address(gimple_seq *code, built_in_function builtin)
    {
        tree function = builtin_decl_explicit(builtin);
        gcall *call = gimple_build_call(function, 0);
        gimple_call_set_lhs(call, make_ssa_name(ptr_type_node));
        gimple_call_set_nothrow(call, true);
        gimple_seq_add_stmt(code, call);
        return to_word(code, gimple_call_lhs(call));
    }

    /* The slow way to a slot. */
    tree enter(gimple_seq *code, tree current) const
    {
        tree entered = make_ssa_name(slot_type), chosen = make_ssa_name(slot_type);
        std::vector<tree> arguments = {current, stack_address(code, BUILT_IN_STACK_SAVE),
                                       stack_address(code, BUILT_IN_DWARF_CFA)};
        gimple_call_set_lhs(add_hook(code, "__ramet_enter", arguments, true, ptr_type_node),
                            entered);
        tree spares = external_variable(
            "__ramet_spare",
            build_array_type_nelts(char_type_node, RAMET_SPARE_SLOTS * slot_size()));
        tree spare = gimple_build(code, POINTER_PLUS_EXPR, slot_type, build_fold_addr_expr(spares),
                                  size_int(slot_size()));
        tree has_slot =
            gimple_build(code, NE_EXPR, boolean_type_node, entered, build_zero_cst(slot_type));
        gimple_seq_add_stmt(code, gimple_build_assign(chosen, COND_EXPR, has_slot, entered, spare));
        return chosen;
    }

    void take_slot(gimple *anchor)
    {
        gimple_seq code = nullptr, rare = nullptr;
        tree half = uint32_type_node, current = make_ssa_name(slot_type),
             window = make_ssa_name(half);
        gimple_seq_add_stmt(&code, gimple_build_assign(current, top()));
        gimple_seq_add_stmt(&code,
                            gimple_build_assign(window, field(current, window_offset(), half)));
        tree frame = gimple_convert(&code, half, stack_address(&code, BUILT_IN_STACK_SAVE));
        tree depth = gimple_build(&code, MINUS_EXPR, half, window, frame);
        tree is_outside = gimple_build(&code, BIT_AND_EXPR, half, depth,
                                       build_int_cstu(half, RAMET_OUTSIDE_WINDOW));
        tree entered = enter(&rare, current);
        basic_block rare_block = insert_unlikely(anchor, code, is_outside, NE_EXPR, rare);

        slot = make_ssa_name(slot_type);
        gphi *choice = create_phi_node(slot, gimple_bb(anchor));
        for (edge from : *gimple_bb(anchor)->preds)
            add_phi_arg(choice, from->src == rare_block ? entered : current, from,
                        UNKNOWN_LOCATION);
        gimple_stmt_iterator position = gsi_for_stmt(anchor);
        gsi_remove(&position, true);
    }

    /* Whether the call may be an allocation whose result can be had. */
    static bool is_reportable(gcall *call)
    {
        tree callee = gimple_call_fndecl(call), result = gimple_call_lhs(call);
        return (callee ? allocation_fits(call, callee) : looks_like_allocation(call)) &&
               !gimple_call_must_tail_p(call) && !gimple_call_noreturn_p(call) &&
               (!result || TREE_CODE(result) == SSA_NAME);
    }

    void report_allocation(gcall *call, gimple_seq *before, gimple_seq *after) const
    {
        if (!gimple_call_lhs(call)) {
            gimple_call_set_lhs(call, make_ssa_name(gimple_call_return_type(call)));
            gimple_set_modified(call, true);
        }
        /* Copies made before the call do not lengthen the life of a name that setjmp needs. */
        tree callee = gimple_call_fndecl(call);
        std::vector<tree> arguments = {slot,
                                       callee ? word_constant(allocator_index(callee))
                                              : to_word(before, gimple_call_fn(call)),
                                       gimple_call_lhs(call)};
        for (unsigned i = 0; i < RAMET_ALLOCATOR_ARGUMENTS; i++)
            arguments.push_back(i < gimple_call_num_args(call)
                                    ? to_word(before, gimple_call_arg(call, i))
                                    : word_constant(0));
        add_hook(after, callee ? "__ramet_allocated" : "__ramet_called", arguments, true);
    }

    /* Keeps a tail call through a pointer last, but sends an allocator to a copy that reports. */
    void report_tail_allocation(gcall *call, gimple_seq before) const
    {
        tree is_allocator = make_ssa_name(pointer_sized_int_node);
        gimple_call_set_lhs(add_hook(&before, "__ramet_is_allocator", {gimple_call_fn(call)}, false,
                                     pointer_sized_int_node),
                            is_allocator);
        gimple_stmt_iterator position = gsi_for_stmt(call);
        gsi_insert_seq_before(&position, before, GSI_SAME_STMT);

        gcall *copy = as_a<gcall *>(gimple_copy(call));
        gimple_call_set_lhs(copy, NULL_TREE);
        gimple_set_vdef(copy, NULL_TREE);
        gimple_set_vuse(copy, NULL_TREE);
        gimple_seq instead = nullptr, after = nullptr;
        report_allocation(copy, &instead, &after);
        gimple_seq_add_stmt(&instead, copy);
        gimple_seq_add_seq(&instead, after);
        gimple_seq_add_stmt(&instead, gimple_build_assign(top(), slot));
        make_conditional(call, build2(EQ_EXPR, boolean_type_node, is_allocator, word_constant(0)),
                         instead, gimple_call_lhs(copy));
    }

    void surround(const slot_use &use) const
    {
        gcall *call = use.site.call;
        bool leaves_slot = use.traced.leaves_slot || gimple_call_must_tail_p(call);
        std::string text = site_text(use.site);
        if (leaves_slot && use.site.frames.back().callee && !use.traced.is_of_system)
            text += RAMET_LEAVES_SLOT;
        uint32_t check = ramet_site_check(text.c_str()) |
                         (is_in_cxx_library(gimple_call_fndecl(call)) ? RAMET_ENTERS_LIBRARY : 0);
        gimple_seq before = nullptr, after = nullptr;
        tree next =
            gimple_build(&before, POINTER_PLUS_EXPR, slot_type, slot, size_int(slot_size()));
        gimple_seq_add_stmt(&before, gimple_build_assign(top(), next));
        tree address = to_word(&before, string_address(text));
        gimple_seq_add_stmt(&before,
                            gimple_build_assign(field(slot, 0, TREE_TYPE(address)), address));
        gimple_seq_add_stmt(&before,
                            gimple_build_assign(field(slot, check_offset(), uint32_type_node),
                                                build_int_cstu(uint32_type_node, check)));

        bool allocates = is_reportable(call);
        if (allocates && leaves_slot && !gimple_call_fndecl(call) && !stmt_ends_bb_p(call)) {
            report_tail_allocation(call, before);
            return;
        }
        if (allocates)
            report_allocation(call, &before, &after);
        update_stmt(call);
        gimple_stmt_iterator position = gsi_for_stmt(call);
        gsi_insert_seq_before(&position, before, GSI_SAME_STMT);
        if (leaves_slot && !allocates)
            return;
        gimple_seq_add_stmt(&after, gimple_build_assign(top(), slot));
        insert_after_return(call, after);
    }

    tree slot_type;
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
    return_analysis_memory();
    return_memory();
    program symbols;
    std::unique_ptr<arena, decltype(&arena_destroy)> memory(arena_create(), arena_destroy);
    uint32_t count = symbols.function_count();
    std::vector<std::vector<call_site>> sites(count);
    std::vector<traced_function> functions(count);
    for (uint32_t id = 0; id < count; id++)
        functions[id] = describe_calls(symbols, id, memory.get(), sites[id]);
    choose_traced_calls(functions.data(), count);

    call_instrumenter instrumenter;
    bool has_code = false;
    for (uint32_t id = 0; id < count; id++) {
        cgraph_node *node = symbols.function(id);
        has_code |= opt_for_fn(node->decl, optimize) && !opt_for_fn(node->decl, optimize_debug);
        std::vector<slot_use> uses;
        for (size_t i = 0; i < sites[id].size(); i++) {
            const traced_call &call = functions[id].calls.items[i];
            if (call.needs_slot && !sites[id][i].frames.empty())
                uses.push_back({std::move(sites[id][i]), call});
        }
        if (!uses.empty())
            instrumenter.instrument(node, uses);
    }
    if (has_code)
        call_at_start_and_end("__ramet_load", "__ramet_unload",
                              string_address(options.profile_generate));
    instrument_main();
    return 0;
}
