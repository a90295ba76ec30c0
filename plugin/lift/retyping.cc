/* Only GCC's redundancy elimination knows which stores it deletes.  So each candidate has a mark
 * before it during that pass, and afterwards the marks of those that are left are taken out. */
#include "lift/retyping.h"

#include "base/assembly.h"
#include "base/program.h"

#include "alias.h"

namespace
{

constexpr std::string_view PENDING = "\t \t"; /* the text of a mark during the pass */

std::set<const gimple *> marked; /* only compared, since GCC may have freed them */

/* Whether the value is loaded as something else, and at most converted. */
bool has_other_type(tree value, alias_set_type stored)
{
    auto *source =
        TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
    if (!source)
        return false;
    tree operand = gimple_assign_rhs1(source);
    if (gimple_assign_load_p(source))
        return get_alias_set(operand) != stored;
    if (TREE_CODE(operand) == VIEW_CONVERT_EXPR)
        operand = TREE_OPERAND(operand, 0);
    return (gimple_assign_cast_p(source) || gimple_assign_single_p(source)) &&
           has_other_type(operand, stored);
}

/* The block whose type the statement may change, or null. */
tree retyped_block(gimple *statement)
{
    if (!gimple_assign_single_p(statement) || !gimple_store_p(statement))
        return NULL_TREE;
    tree place = gimple_assign_lhs(statement), base = place;
    while (handled_component_p(base))
        base = TREE_OPERAND(base, 0);
    if (TREE_CODE(base) != MEM_REF || !get_alias_set(place) ||
        !has_other_type(gimple_assign_rhs1(statement), get_alias_set(place)))
        return NULL_TREE;
    tree block = TREE_OPERAND(base, 0);
    return TREE_CODE(block) != ADDR_EXPR || may_be_aliased(get_base_address(base)) ? block
                                                                                   : NULL_TREE;
}

void add_marks()
{
    for (gimple *statement : body_statements(cfun))
        if (tree block = retyped_block(statement)) {
            gimple_stmt_iterator at = gsi_for_stmt(statement);
            gsi_insert_before(&at, build_volatile_asm(PENDING.data(), unshare_expr(block)),
                              GSI_SAME_STMT);
            marked.insert(statement);
        }
}

bool is_pending(gimple *statement)
{
    return is_a<gasm *>(statement) && gimple_asm_string(as_a<gasm *>(statement)) == PENDING;
}

void settle_marks()
{
    for (gimple *mark : body_statements(cfun)) {
        if (!is_pending(mark))
            continue;
        gimple_stmt_iterator at = gsi_for_stmt(mark), next = at;
        do
            gsi_next(&next);
        while (!gsi_end_p(next) && !gimple_vdef(gsi_stmt(next)) && !is_pending(gsi_stmt(next)));
        if (gsi_end_p(next) || !marked.count(gsi_stmt(next)))
            as_a<gasm *>(mark)->string = ggc_strdup("");
        else
            gsi_remove(&at, true);
    }
    marked.clear();
}

void before_pass(void *pass, void *)
{
    if (!marked.empty())
        settle_marks();
    if (cfun && !cfun->after_inlining && !strcmp(static_cast<opt_pass *>(pass)->name, "fre"))
        add_marks();
}

} // namespace

void register_retyping_marks(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
