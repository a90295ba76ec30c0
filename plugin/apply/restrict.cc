#include "apply/restrict.h"

#include "base/frames.h"
#include "base/types.h"
#include "gimple-walk.h"
#include "ipa-utils.h"

/* Behind a restrict parameter, GCC takes such a member to differ even from copies of it. */
static bool holds_restrict(tree type)
{
    return any_part(type, [](tree part) { return POINTER_TYPE_P(part) && TYPE_RESTRICT(part); });
}

void declare_restrict(tree parameter_name)
{
    if (!parameter_name || !POINTER_TYPE_P(TREE_TYPE(parameter_name)) ||
        holds_restrict(TREE_TYPE(TREE_TYPE(parameter_name))))
        return;
    tree parameter = SSA_NAME_VAR(parameter_name), type = TREE_TYPE(parameter);
    TREE_TYPE(parameter) = build_qualified_type(type, TYPE_QUALS(type) | TYPE_QUAL_RESTRICT);
    /* A parameter that is assigned to has more names than the one it arrives in. */
    unsigned version;
    tree name;
    FOR_EACH_SSA_NAME (version, name, cfun)
        if (SSA_NAME_VAR(name) == parameter)
            TREE_TYPE(name) = TREE_TYPE(parameter);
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

static void before_pass(void *pass, void *)
{
    if (!cfun || !cfun->after_inlining || !cfun->last_clique ||
        strcmp(static_cast<opt_pass *>(pass)->name, "tailr") != 0)
        return;
    std::vector<gimple *> statements = body_statements(cfun);
    basic_block block;
    if (std::any_of(statements.begin(), statements.end(), is_tail_recursion))
        FOR_EACH_BB_FN (block, cfun)
            forget_restrict(block);
}

void register_restrict_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
