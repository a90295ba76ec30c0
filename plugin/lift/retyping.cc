/* Only GCC's redundancy elimination knows which stores it deletes.  So during that pass each
 * candidate has a mark before it: assembly that holds its operands, which the pass keeps current.
 */
#include "lift/retyping.h"

#include "base/assembly.h"
#include "base/program.h"

#include "alias.h"
#include "tree-into-ssa.h"

namespace
{

constexpr std::string_view MARK = "ramet: a store follows";

std::set<const gimple *> marked; /* only compared, since GCC may have freed them */

/* Single bytes have no class. */
bool is_wide_scalar(tree reference)
{
    return is_gimple_reg_type(TREE_TYPE(reference)) && int_size_in_bytes(TREE_TYPE(reference)) > 1;
}

/* Whether it accesses a value whatever its type is, as through memcpy or a union. */
bool may_pun(gimple *statement)
{
    if (!gimple_assign_single_p(statement) || !gimple_vuse(statement))
        return false;
    tree reference = gimple_op(statement, gimple_store_p(statement) ? 0 : 1);
    if (!is_wide_scalar(reference))
        return false;
    for (tree part = reference; handled_component_p(part); part = TREE_OPERAND(part, 0))
        if (TREE_CODE(TREE_TYPE(TREE_OPERAND(part, 0))) == UNION_TYPE)
            return true;
    return !get_alias_set(reference);
}

/* A variable that no pointer leads to keeps its type, and the solver sees a constant wherever GCC
 * does. */
bool may_retype(gimple *statement)
{
    if (!gimple_assign_single_p(statement) || !gimple_store_p(statement) ||
        gimple_has_volatile_ops(statement) || TREE_CODE(gimple_assign_rhs1(statement)) != SSA_NAME)
        return false;
    tree base = get_base_address(gimple_assign_lhs(statement));
    return base && (!DECL_P(base) || may_be_aliased(base)) &&
           is_wide_scalar(gimple_assign_lhs(statement));
}

void add_marks()
{
    std::vector<gimple *> statements = body_statements(cfun);
    if (std::none_of(statements.begin(), statements.end(), may_pun))
        return;
    for (gimple *store : statements) {
        if (!may_retype(store))
            continue;
        vec<tree, va_gc> *operands = asm_operand("X", unshare_expr(gimple_assign_lhs(store)));
        vec_safe_push(operands, asm_operand("X", gimple_assign_rhs1(store))->last());
        gasm *mark = build_volatile_asm(MARK.data(), operands);
        gimple_set_location(mark, gimple_location(store));
        gimple_set_vuse(mark, gimple_vuse(store));
        gimple_stmt_iterator at = gsi_for_stmt(store);
        gsi_insert_before(&at, mark, GSI_SAME_STMT);
        marked.insert(store);
    }
}

bool is_mark(gimple *statement)
{
    return is_a<gasm *>(statement) && gimple_asm_string(as_a<gasm *>(statement)) == MARK;
}

void settle_marks()
{
    for (gimple *mark : body_statements(cfun)) {
        if (!is_mark(mark))
            continue;
        gimple_stmt_iterator at = gsi_for_stmt(mark), next = at;
        do
            gsi_next(&next);
        while (!gsi_end_p(next) && !gimple_vdef(gsi_stmt(next)) && !is_mark(gsi_stmt(next)));
        tree place = TREE_VALUE(gimple_asm_input_op(as_a<gasm *>(mark), 0)),
             stored = TREE_VALUE(gimple_asm_input_op(as_a<gasm *>(mark), 1));
        /* The pass folds a place in constant data to its value. */
        if ((gsi_end_p(next) || !marked.count(gsi_stmt(next))) && !is_gimple_val(place)) {
            gimple *store = gimple_build_assign(place, stored);
            gimple_set_location(store, gimple_location(mark));
            gsi_insert_before(&at, store, GSI_SAME_STMT);
            mark_virtual_operands_for_renaming(cfun);
        }
        gsi_remove(&at, true);
    }
    marked.clear();
    if (need_ssa_update_p(cfun))
        update_ssa(TODO_update_ssa_only_virtuals);
}

void before_pass(void *pass, void *)
{
    if (!marked.empty())
        settle_marks();
    if (cfun && !cfun->after_inlining && !strcmp(static_cast<opt_pass *>(pass)->name, "fre"))
        add_marks();
}

} // namespace

void register_retyping_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
