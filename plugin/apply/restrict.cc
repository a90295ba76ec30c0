#include "apply/restrict.h"

#include "base/frames.h"
#include "base/types.h"
#include "gimple-walk.h"
#include "ipa-utils.h"

static void set_qualifiers(tree parameter, int qualifiers)
{
    TREE_TYPE(parameter) = build_qualified_type(TREE_TYPE(parameter), qualifiers);
    /* A parameter that is assigned to has more names than the one it arrives in. */
    unsigned version;
    tree name;
    FOR_EACH_SSA_NAME (version, name, cfun)
        if (SSA_NAME_VAR(name) == parameter)
            TREE_TYPE(name) = TREE_TYPE(parameter);
}

void declare_restrict(tree parameter_name)
{
    tree type = parameter_name ? TREE_TYPE(parameter_name) : void_type_node;
    /* Behind a restrict parameter, GCC takes a restrict member to differ even from copies of it. */
    if (POINTER_TYPE_P(type) && !holds_restrict(TREE_TYPE(type)))
        set_qualifiers(SSA_NAME_VAR(parameter_name), TYPE_QUALS(type) | TYPE_QUAL_RESTRICT);
}

static void forget_restrict(gimple *statement)
{
    auto forget = [](gimple *, tree base, tree, void *) {
        if (TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF)
            MR_DEPENDENCE_CLIQUE(base) = MR_DEPENDENCE_BASE(base) = 0;
        return false;
    };
    walk_stmt_load_store_ops(statement, nullptr, forget, forget);
}

void forget_restrict(basic_block block)
{
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        forget_restrict(gsi_stmt(at));
}

static bool is_tail_recursion(gimple *statement)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    return callee && recursive_call_p(cfun->decl, callee) && is_tail_call(as_a<gcall *>(statement));
}

static void repair_tail_recursion()
{
    std::vector<gimple *> statements = body_statements(cfun);
    basic_block block;
    if (std::any_of(statements.begin(), statements.end(), is_tail_recursion))
        FOR_EACH_BB_FN (block, cfun)
            forget_restrict(block);
}

/* Our constants may let ipa-cp fold just some loads of a restrict member, which we never do. */
static void repair_propagated_members()
{
    for (tree parameter = DECL_ARGUMENTS(cfun->decl); parameter; parameter = DECL_CHAIN(parameter))
        if (leads_to_restrict(TREE_TYPE(parameter)))
            set_qualifiers(parameter, TYPE_QUALS(TREE_TYPE(parameter)) & ~TYPE_QUAL_RESTRICT);
}

static gassign *build_copy(tree pointer)
{
    return gimple_build_assign(duplicate_ssa_name(pointer, nullptr), pointer);
}

static tree copy_after_definition(tree pointer)
{
    gimple *assignment = build_copy(pointer), *source = SSA_NAME_DEF_STMT(pointer);
    basic_block block = gimple_bb(source) ? gimple_bb(source) : ENTRY_BLOCK_PTR_FOR_FN(cfun);
    if (!gimple_bb(source) || stmt_ends_bb_p(source)) {
        gsi_insert_on_edge_immediate(find_fallthru_edge(block->succs), assignment);
    } else if (is_a<gphi *>(source)) {
        gimple_stmt_iterator at = gsi_after_labels(block);
        gsi_insert_before(&at, assignment, GSI_SAME_STMT);
    } else {
        gimple_stmt_iterator at = gsi_for_stmt(source);
        gsi_insert_after(&at, assignment, GSI_SAME_STMT);
    }
    return gimple_assign_lhs(assignment);
}

/* Invariant motion takes all accesses to one address for the first, with what restrict says of that
 * one.  So those of which it says something else get a pointer of their own. */
static void repair_merged_accesses()
{
    using promise = std::pair<unsigned, unsigned>;
    std::map<std::pair<tree, int64_t>, promise> first;
    std::map<std::pair<tree, promise>, tree> copies;
    for (gimple *statement : body_statements(cfun)) {
        if (!gimple_assign_single_p(statement) || !gimple_vuse(statement) ||
            !loop_outer(gimple_bb(statement)->loop_father))
            continue;
        tree place = gimple_op(statement, gimple_store_p(statement) ? 0 : 1);
        poly_int64 offset;
        tree base = get_addr_base_and_unit_offset(place, &offset);
        if (!base || TREE_CODE(base) != MEM_REF || TREE_CODE(TREE_OPERAND(base, 0)) != SSA_NAME)
            continue;
        tree &pointer = TREE_OPERAND(base, 0);
        promise own = {MR_DEPENDENCE_CLIQUE(base), MR_DEPENDENCE_BASE(base)};
        int64_t distance = offset.coeffs[0] + int_cst_value(TREE_OPERAND(base, 1));
        if (first.try_emplace({pointer, distance}, own).first->second == own)
            continue;
        /* The outputs of `asm goto` have no one place after it. */
        if (is_a<gasm *>(SSA_NAME_DEF_STMT(pointer))) {
            gimple_stmt_iterator at = gsi_for_stmt(statement);
            gassign *assignment = build_copy(pointer);
            gsi_insert_before(&at, assignment, GSI_SAME_STMT);
            pointer = gimple_assign_lhs(assignment);
        } else {
            tree &copy = copies[{pointer, own}];
            pointer = copy = copy ? copy : copy_after_definition(pointer);
        }
        update_stmt(statement);
    }
}

/* A load that cannot trap may be made where the source skips it, so that restrict promises nothing.
 * The back end would still keep its value past stores, for a later load. */
static void repair_speculated_loads()
{
    for (gimple *statement : body_statements(cfun))
        if (gimple_assign_load_p(statement) && !gimple_store_p(statement) &&
            !tree_could_trap_p(gimple_assign_rhs1(statement)))
            forget_restrict(statement);
}

static void before_pass(void *pass, void *)
{
    if (!cfun || !cfun->after_inlining)
        return;
    const char *name = static_cast<opt_pass *>(pass)->name;
    if (cfun->last_clique && !strcmp(name, "tailr"))
        repair_tail_recursion();
    else if (cfun->last_clique && (!strcmp(name, "lim") || !strcmp(name, "linterchange")))
        repair_merged_accesses();
    else if (cfun->last_clique && !strcmp(name, "expand"))
        repair_speculated_loads();
    else if (!strcmp(name, "alias") &&
             strstr(cgraph_node::get(cfun->decl)->asm_name(), ".constprop"))
        repair_propagated_members();
}

void register_restrict_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
