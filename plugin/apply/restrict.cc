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

void forget_restrict(basic_block block)
{
    auto forget = [](gimple *, tree base, tree, void *) {
        if (TREE_CODE(base) == MEM_REF)
            MR_DEPENDENCE_CLIQUE(base) = MR_DEPENDENCE_BASE(base) = 0;
        return false;
    };
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        walk_stmt_load_store_ops(gsi_stmt(at), nullptr, forget, forget);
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

static void before_pass(void *pass, void *)
{
    if (!cfun || !cfun->after_inlining)
        return;
    const char *name = static_cast<opt_pass *>(pass)->name;
    if (cfun->last_clique && !strcmp(name, "tailr"))
        repair_tail_recursion();
    else if (!strcmp(name, "alias") &&
             strstr(cgraph_node::get(cfun->decl)->asm_name(), ".constprop"))
        repair_propagated_members();
}

void register_restrict_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
