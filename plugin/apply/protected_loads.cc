#include "apply/protected_loads.h"

#include "base/assembly.h"
#include "base/program.h"
#include "tree-into-ssa.h"

static bool may_protect(gimple *statement)
{
    return is_gimple_call(statement) && !gimple_vdef(statement) &&
           gimple_call_flags(statement) & ECF_LOOPING_CONST_OR_PURE &&
           !gimple_call_noreturn_p(statement) && !gimple_call_builtin_p(statement) &&
           !gimple_call_internal_p(statement);
}

/* The vectorizers stop at a call that reads memory, and at volatile assembly. */
static gimple *vectorizer_barrier(gimple *call)
{
    return gimple_vuse(call) ? nullptr : build_volatile_asm("", nullptr);
}

/* Loads are merged into a wider one only if no store lies between them.  This one aliases nothing,
 * and GCC drops it with its unused variable. */
static gimple *merging_barrier(gimple *)
{
    tree type = build_array_type_nelts(char_type_node, 1);
    mark_virtual_operands_for_renaming(cfun);
    return gimple_build_assign(create_tmp_var(type, "barrier"), build_clobber(type));
}

static bool may_assemble_word(gimple *statement)
{
    tree_code code = is_gimple_assign(statement) ? gimple_assign_rhs_code(statement) : ERROR_MARK;
    return code == LSHIFT_EXPR || code == LROTATE_EXPR || code == RROTATE_EXPR ||
           (code == CONSTRUCTOR && !gimple_store_p(statement));
}

static void before_pass(void *pass, void *)
{
    std::string_view name = static_cast<opt_pass *>(pass)->name;
    bool merges = name == "bswap" || name == "store-merging";
    if (!merges && name != "loopinit" && name != "slp")
        return;
    std::vector<gimple *> statements = body_statements(cfun);
    /* This pass is early, so a needless barrier would disturb many others. */
    if (name == "bswap" && std::none_of(statements.begin(), statements.end(), may_assemble_word))
        return;
    for (gimple *statement : statements)
        if (gimple *barrier = !may_protect(statement) ? nullptr
                              : merges                ? merging_barrier(statement)
                                                      : vectorizer_barrier(statement)) {
            gimple_stmt_iterator at = gsi_for_stmt(statement);
            gsi_insert_before(&at, barrier, GSI_SAME_STMT);
        }
    if (need_ssa_update_p(cfun))
        update_ssa(TODO_update_ssa_only_virtuals);
}

void register_load_protection(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
