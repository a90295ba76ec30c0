/* Only GCC's redundancy elimination knows which stores it deletes.  So during that pass each
 * candidate has a mark before it: assembly with the value and the place, which the pass keeps
 * current. */
#include "lift/retyping.h"

#include "base/assembly.h"
#include "base/program.h"
#include "lift/references.h"

#include "alias.h"
#include "tree-into-ssa.h"
#include "tree-ssa-loop-manip.h"

namespace
{

constexpr std::string_view MARK = "ramet: a store follows";
constexpr const char *WATCHED = "ramet watched"; /* an attribute */

/* Assembly for the unit, which LTO passes on. */
constexpr std::string_view UNIT_MARK = ".ifdef ramet_retypes\n.endif";

struct candidate {
    const gimple *store; /* only compared, since GCC may have freed it */
    alias_set_type type;
    bool is_retyping; /* as it looked before the pass */
    tree copied_byte; /* the value, if the statement only moves a character */
};

std::map<const gimple *, candidate> candidates; /* by their marks */
bool is_early; /* they are in one of the passes before GCC's profile is read */

bool is_in_union(tree place)
{
    for (; handled_component_p(place); place = TREE_OPERAND(place, 0))
        if (TREE_CODE(TREE_TYPE(TREE_OPERAND(place, 0))) == UNION_TYPE)
            return true;
    return false;
}

bool is_byte(tree place)
{
    return int_size_in_bytes(TREE_TYPE(place)) == 1;
}

/* Whether it loads bytes whatever their type is.  A member of type char is taken at its word. */
bool is_untyped_load(gimple *statement)
{
    if (!gimple_assign_load_p(statement))
        return false;
    tree place = gimple_assign_rhs1(statement);
    return is_in_union(place) ||
           (!get_alias_set(place) && !(TREE_CODE(place) == COMPONENT_REF && is_byte(place)));
}

/* Whether the value is loaded otherwise than it is stored, and at most converted. */
bool changes_type(tree value, alias_set_type stored)
{
    auto *source =
        TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
    if (!source)
        return false;
    tree operand = gimple_assign_rhs1(source);
    if (gimple_assign_load_p(source))
        return is_untyped_load(source) || get_alias_set(operand) != stored;
    if (TREE_CODE(operand) == VIEW_CONVERT_EXPR || TREE_CODE(operand) == BIT_FIELD_REF)
        operand = TREE_OPERAND(operand, 0);
    return (gimple_assign_cast_p(source) || gimple_assign_single_p(source)) &&
           changes_type(operand, stored);
}

/* A variable that no pointer leads to keeps its type, and the solver sees a constant wherever GCC
 * does. */
bool may_retype(gimple *statement)
{
    if (!gimple_assign_single_p(statement) || !gimple_store_p(statement) ||
        TREE_CODE(gimple_assign_rhs1(statement)) != SSA_NAME)
        return false;
    tree base = get_base_address(gimple_assign_lhs(statement));
    return base &&
           (!DECL_P(base) || (may_be_aliased(base) && !(VAR_P(base) && DECL_HARD_REGISTER(base))));
}

/* A character that is copied onto itself leaves the type as it is.  One that comes back by way of
 * another object brings that object's type. */
bool moves_character(tree place, tree value)
{
    return is_byte(place) && !get_alias_set(place) && !is_in_union(place) &&
           gimple_assign_load_p(SSA_NAME_DEF_STMT(value));
}

void add_marks()
{
    std::vector<gimple *> statements = body_statements(cfun);
    if (std::none_of(statements.begin(), statements.end(), is_untyped_load))
        return;
    for (gimple *store : statements) {
        if (!may_retype(store))
            continue;
        tree place = gimple_assign_lhs(store), value = gimple_assign_rhs1(store);
        vec<tree, va_gc> *operands = asm_operand("X", value);
        vec_safe_push(operands, (*asm_operand("X", unshare_expr(place)))[0]);
        gasm *mark = build_volatile_asm(MARK.data(), operands);
        gimple_set_vuse(mark, gimple_vuse(store));
        gimple_stmt_iterator at = gsi_for_stmt(store);
        gsi_insert_before(&at, mark, GSI_SAME_STMT);
        alias_set_type type = get_alias_set(place);
        candidates[mark] = {store, type, changes_type(value, type),
                            moves_character(place, value) ? value : NULL_TREE};
    }
}

/* It comes back volatile, so that it stays. */
void restore_store(gimple_stmt_iterator at, tree place, tree value)
{
    if (DECL_P(place))
        place = build_simple_mem_ref(build_fold_addr_expr(place));
    TREE_THIS_VOLATILE(place) = true;
    gassign *store = gimple_build_assign(place, value);
    suppress_warning(store);
    gsi_insert_before(&at, store, GSI_SAME_STMT);
    mark_virtual_operands_for_renaming(cfun);
}

/* An early store must stay deleted, or a profile from plain GCC might not fit the control flow. */
void remove_marks()
{
    for (gimple *mark : body_statements(cfun)) {
        auto found = candidates.find(mark);
        if (found == candidates.end())
            continue;
        const candidate &stored = found->second;
        gimple_stmt_iterator at = gsi_for_stmt(mark), next = at;
        do
            gsi_next(&next);
        while (!gsi_end_p(next) && !gimple_vdef(gsi_stmt(next)));
        auto operand = [&](unsigned i) {
            return TREE_VALUE(gimple_asm_input_op(as_a<gasm *>(mark), i));
        };
        /* A store is also gone if its place has become a register. */
        bool is_lost = gsi_stmt(next) != stored.store && is_in_memory(operand(1)) &&
                       operand(0) != stored.copied_byte &&
                       (stored.is_retyping || changes_type(operand(0), stored.type));
        if (is_lost && !is_early)
            restore_store(at, unshare_expr(operand(1)), operand(0));
        else if (is_lost && !has_lost_retyping())
            add_assembly(std::string(UNIT_MARK));
        gsi_remove(&at, true);
    }
    candidates.clear();
    if (!need_ssa_update_p(cfun))
        return;
    update_ssa(TODO_update_ssa_only_virtuals);
    if (current_loops && loops_state_satisfies_p(LOOP_CLOSED_SSA))
        rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
}

void before_pass(void *pass, void *)
{
    if (!candidates.empty())
        remove_marks();
    if (!cfun)
        return;
    std::string_view name = static_cast<opt_pass *>(pass)->name;
    if (name == "fre") {
        /* The passes that simplify our own edits have no number. */
        is_early =
            !cfun->after_inlining && static_cast<opt_pass *>(pass)->static_pass_number != TDI_none;
        add_marks();
    } else if (name == "ssa" && flag_generate_lto) {
        DECL_ATTRIBUTES(cfun->decl) =
            tree_cons(get_identifier(WATCHED), NULL_TREE, DECL_ATTRIBUTES(cfun->decl));
    }
}

} // namespace

void register_retyping_watch(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}

bool has_lost_retyping()
{
    return !find_assembly(UNIT_MARK).empty();
}

bool has_unwatched_unit()
{
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node)
        if (node->lto_file_data && node->has_gimple_body_p() &&
            !lookup_attribute(WATCHED, DECL_ATTRIBUTES(node->decl)))
            return true;
    return false;
}
