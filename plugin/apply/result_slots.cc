#include "apply/result_slots.h"

#include "base/assembly.h"
#include "base/program.h"
#include "langhooks.h"
#include "lift/references.h"
#include "tree-into-ssa.h"

/* DWARF's DW_AT_deleted, whose header GCC does not install. */
static constexpr int DELETED_ATTRIBUTE = 0x8a;

/* GCC flags each class that it knows to have no copies. */
static bool is_flagged(tree type)
{
    return RECORD_OR_UNION_TYPE_P(type) && TREE_ADDRESSABLE(type);
}

static bool is_cxx_class(tree type)
{
    return RECORD_OR_UNION_TYPE_P(type) && TYPE_CXX_ODR_P(TYPE_MAIN_VARIANT(type));
}

/* The reference by which a declared constructor or assignment takes its own class, or null. */
static tree copied_source(tree member)
{
    if (TREE_CODE(member) != FUNCTION_DECL || DECL_ARTIFICIAL(member) ||
        !(DECL_CXX_CONSTRUCTOR_P(member) || id_equal(DECL_NAME(member), "operator=")))
        return NULL_TREE;
    tree source = type_argument_type(TREE_TYPE(member), 2);
    return source && TREE_CODE(source) == REFERENCE_TYPE &&
                   TYPE_MAIN_VARIANT(TREE_TYPE(source)) == TYPE_MAIN_VARIANT(DECL_CONTEXT(member))
               ? source
               : NULL_TREE;
}

/* Whether a constant of this type can surely be copied.  There are too many ways to prevent a move.
 */
static bool is_plainly_copyable(tree type, bool is_base)
{
    type = strip_array_types(type);
    if (!RECORD_OR_UNION_TYPE_P(type))
        return TREE_CODE(type) != REFERENCE_TYPE || !TYPE_REF_IS_RVALUE(type);
    bool has_implicit_copy = true, has_declared_copy = false;
    for (tree member = TYPE_FIELDS(type); member; member = DECL_CHAIN(member)) {
        if (TREE_CODE(member) == FIELD_DECL &&
            !is_plainly_copyable(TREE_TYPE(member), DECL_ARTIFICIAL(member)))
            return false;
        tree source = copied_source(member);
        if (!source || !(DECL_CXX_CONSTRUCTOR_P(member) || TYPE_REF_IS_RVALUE(source)))
            continue;
        has_implicit_copy = false;
        has_declared_copy |= !TYPE_REF_IS_RVALUE(source) && TYPE_READONLY(TREE_TYPE(source)) &&
                             !TREE_PRIVATE(member) && (is_base || !TREE_PROTECTED(member)) &&
                             lang_hooks.decls.decl_dwarf_attribute(member, DELETED_ATTRIBUTE) != 1;
    }
    return (has_implicit_copy || has_declared_copy) && !is_flagged(type) && !TYPE_VOLATILE(type);
}

/* Of each class that is a result.  Under LTO, GCC soon forgets the constructors. */
static std::map<unsigned, bool> is_pinned_type;

static void note_result_type(tree result)
{
    tree type = result ? TYPE_MAIN_VARIANT(TREE_TYPE(result)) : void_type_node;
    if (!is_cxx_class(type) || is_flagged(type))
        return;
    auto [entry, is_new] = is_pinned_type.try_emplace(TYPE_UID(type));
    if (is_new)
        entry->second = is_returned_in_memory(type) && !is_plainly_copyable(type, false);
}

static void note_result_types(void *, void *)
{
    cgraph_node *node;
    if (!in_lto_p)
        FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
            note_result_type(DECL_RESULT(node->decl));
            for (cgraph_edge *calls : {node->callees, node->indirect_calls})
                for (cgraph_edge *call = calls; call; call = call->next_callee)
                    note_result_type(call->call_stmt ? gimple_call_lhs(call->call_stmt)
                                                     : NULL_TREE);
        }
}

static bool is_pinned(tree result)
{
    auto found = is_pinned_type.find(TYPE_UID(TYPE_MAIN_VARIANT(TREE_TYPE(result))));
    return found != is_pinned_type.end() && found->second;
}

/* A caller must think that the result is used and has escaped, and a callee that others may know
 * its place. */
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

/* Whether the call assigns to a place that can still be read if it never returns. */
static bool may_spoil_target(gcall *call)
{
    tree target = gimple_call_lhs(call), base = get_base_address(target);
    return is_returned_in_memory(TREE_TYPE(target)) && !is_flagged(TREE_TYPE(target)) &&
           int_size_in_bytes(TREE_TYPE(target)) > 0 && !gimple_call_internal_p(call) &&
           !(cfun->can_throw_non_call_exceptions && tree_could_trap_p(target)) &&
           (stmt_ends_bb_p(call) || cfun->calls_setjmp || cfun->has_nonlocal_label ||
            (DECL_P(base) ? is_global_var(base) : stmt_could_throw_p(cfun, call)));
}

static void assign_afterwards(gcall *call, edge way)
{
    tree target = gimple_call_lhs(call),
         temporary = create_tmp_var(TYPE_MAIN_VARIANT(TREE_TYPE(target)));
    gimple_call_set_lhs(call, temporary);
    gimple_call_set_return_slot_opt(call, true);
    update_stmt(call);
    gimple_seq code = nullptr;
    gimple_seq_add_stmt(&code, gimple_build_assign(target, temporary));
    gimple_seq_add_stmt(&code, gimple_build_assign(temporary, build_clobber(TREE_TYPE(temporary))));
    gimple_seq_set_location(code, gimple_location(call));
    gsi_insert_seq_on_edge_immediate(way, code);
}

/* Returns whether there was anything to do. */
static bool repair_call(gcall *call)
{
    tree result = gimple_call_lhs(call);
    if (!result || gimple_call_must_tail_p(call))
        return false;
    /* Outside C++, GCC sets this flag for assignments too, and no type relies on its address. */
    bool is_in_place = gimple_call_return_slot_opt_p(call) &&
                       (is_cxx_class(TREE_TYPE(result)) || TREE_CODE(result) == RESULT_DECL);
    if (!(is_in_place ? is_pinned(result) : may_spoil_target(call)))
        return false;
    basic_block block = gimple_bb(call);
    edge way = gsi_stmt(gsi_last_nondebug_bb(block)) == call ? find_fallthru_edge(block->succs)
                                                             : split_block(block, call);
    if (way && is_in_place)
        let_escape(result, way);
    else if (way)
        assign_afterwards(call, way);
    return way;
}

static void finish_repair()
{
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
    compute_may_aliases();
    free_dominance_info(CDI_DOMINATORS);
}

static void repair_function()
{
    bool has_changed = false;
    for (gimple *statement : body_statements(cfun))
        has_changed |= is_gimple_call(statement) && repair_call(as_a<gcall *>(statement));
    tree result = DECL_RESULT(cfun->decl);
    if (is_pinned(result) && aggregate_value_p(result, cfun->decl)) {
        let_escape(result, single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
        /* A copy might turn out never to return, and its calls would then lose their places. */
        DECL_ATTRIBUTES(cfun->decl) =
            tree_cons(get_identifier("noclone"), NULL_TREE, DECL_ATTRIBUTES(cfun->decl));
        has_changed = true;
    }
    if (has_changed) {
        finish_repair();
        cgraph_edge::rebuild_references();
    }
}

/* Inlining has shown GCC more targets, and put more calls in reach of a handler. */
static void repair_inlined_calls()
{
    bool has_changed = false;
    for (gimple *statement : body_statements(cfun))
        if (auto *call = dyn_cast<gcall *>(statement); call && !gimple_call_return_slot_opt_p(call))
            has_changed |= repair_call(call);
    if (has_changed)
        finish_repair();
}

static void before_pass(void *pass, void *)
{
    static bool is_done;
    std::string_view name = static_cast<opt_pass *>(pass)->name;
    if (name == "retslot")
        repair_inlined_calls();
    /* This follows GCC's profile pass, since a profile from plain GCC must fit the control flow. */
    if (name != "free-fnsummary" || in_lto_p || seen_error() || std::exchange(is_done, true))
        return;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
        push_cfun(DECL_STRUCT_FUNCTION(node->decl));
        if (optimize && gimple_in_ssa_p(cfun))
            repair_function();
        pop_cfun();
    }
}

void register_result_slot_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, note_result_types, nullptr);
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
