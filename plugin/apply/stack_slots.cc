#include "apply/stack_slots.h"

#include "base/program.h"
#include "gimple-walk.h"

namespace
{

using statement_set = std::set<gimple *>;

struct local {
    statement_set mentions, clobbers;
    statement_set address_takers; /* the mentions whose work a later trip may reuse */
};

using local_map = std::map<tree, local>;

/* The name that the statement computes from its operands alone, if it could hold an address. */
tree computed_name(gimple *statement)
{
    if (is_a<gphi *>(statement))
        return gimple_phi_result(statement);
    tree name = gimple_get_lhs(statement);
    if (!name || TREE_CODE(name) != SSA_NAME)
        return NULL_TREE;
    bool is_pointer = POINTER_TYPE_P(TREE_TYPE(name));
    if (is_gimple_call(statement))
        return is_pointer && !gimple_vdef(statement) ? name : NULL_TREE;
    return !gimple_vuse(statement) && int_size_in_bytes(TREE_TYPE(name)) >= POINTER_SIZE_UNITS
               ? name
               : NULL_TREE;
}

bool note_mention(gimple *statement, tree operand, tree, void *locals)
{
    auto &all = *static_cast<local_map *>(locals);
    if (auto found = all.find(get_base_address(operand)); found != all.end())
        found->second.mentions.insert(statement);
    return false;
}

bool note_address(gimple *statement, tree operand, tree whole, void *locals)
{
    auto &all = *static_cast<local_map *>(locals);
    tree base = get_base_address(operand);
    /* A pointer into the local itself ends with it. */
    if (all.count(base) && (!is_gimple_call(statement) || computed_name(statement)) &&
        !(gimple_store_p(statement) && get_base_address(gimple_get_lhs(statement)) == base))
        all[base].address_takers.insert(statement);
    return note_mention(statement, operand, whole, locals);
}

local_map find_locals()
{
    local_map locals;
    std::vector<gimple *> statements = body_statements(cfun);
    for (gimple *statement : statements)
        if (tree variable = gimple_clobber_p(statement) ? gimple_assign_lhs(statement) : NULL_TREE)
            if (VAR_P(variable) && TREE_ADDRESSABLE(variable))
                locals[variable].clobbers.insert(statement);
    if (locals.empty())
        return locals;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        for (auto at = gsi_start_nonvirtual_phis(block); !gsi_end_p(at);
             gsi_next_nonvirtual_phi(&at))
            statements.push_back(at.phi());
    for (gimple *statement : statements)
        if (!gimple_clobber_p(statement))
            walk_stmt_load_store_addr_ops(statement, &locals, note_mention, note_mention,
                                          note_address);
    return locals;
}

/* Adds the users of what these statements compute, and theirs, as far as `passes` allows. */
statement_set with_users(statement_set found, const std::function<bool(tree)> &passes)
{
    std::vector<gimple *> pending(found.begin(), found.end());
    while (!pending.empty()) {
        tree name = computed_name(pending.back());
        pending.pop_back();
        imm_use_iterator users;
        use_operand_p use;
        if (name && passes(name))
            FOR_EACH_IMM_USE_FAST (use, users, name)
                if (!is_gimple_debug(USE_STMT(use)) && found.insert(USE_STMT(use)).second)
                    pending.push_back(USE_STMT(use));
    }
    return found;
}

bool subtracts(gimple *statement, const statement_set &addresses)
{
    tree_code code = is_gimple_assign(statement) ? gimple_assign_rhs_code(statement) : ERROR_MARK;
    if (code != MINUS_EXPR)
        return code == POINTER_DIFF_EXPR || code == NEGATE_EXPR || code == BIT_NOT_EXPR;
    tree second = gimple_assign_rhs2(statement);
    return TREE_CODE(second) == SSA_NAME && addresses.count(SSA_NAME_DEF_STMT(second));
}

/* The statements that compute or use an address in the local.  A distance is none. */
statement_set find_address_users(const local &variable)
{
    statement_set all = with_users(variable.address_takers, [](tree) { return true; }), distances;
    for (gimple *statement : all)
        if (subtracts(statement, all))
            distances.insert(statement);
    auto is_number = [](tree name) { return !POINTER_TYPE_P(TREE_TYPE(name)); };
    distances = with_users(distances, is_number);
    return with_users(variable.address_takers, [&](tree name) {
        return !is_number(name) || !distances.count(SSA_NAME_DEF_STMT(name));
    });
}

/* The clobbers from which one of `uses` is reached without passing one of `stops`. */
statement_set clobbers_before(const local &variable, const std::vector<gimple *> &uses,
                              const statement_set &stops)
{
    std::vector<gimple_stmt_iterator> pending;
    for (gimple *use : uses) {
        pending.push_back(gsi_for_stmt(use));
        gsi_prev(&pending.back());
    }
    statement_set passed, found;
    std::set<basic_block> left;
    while (!pending.empty()) {
        gimple_stmt_iterator at = pending.back();
        pending.pop_back();
        for (; !gsi_end_p(at) && !stops.count(gsi_stmt(at)) && passed.insert(gsi_stmt(at)).second;
             gsi_prev(&at))
            if (variable.clobbers.count(gsi_stmt(at)))
                found.insert(gsi_stmt(at));
        bool goes_on = gsi_end_p(at) && left.insert(gsi_bb(at)).second;
        for (auto phi = gsi_start_phis(gsi_bb(at)); goes_on && !gsi_end_p(phi); gsi_next(&phi))
            goes_on = !stops.count(phi.phi());
        for (unsigned i = 0; goes_on && i < EDGE_COUNT(gsi_bb(at)->preds); i++)
            if (basic_block from = EDGE_PRED(gsi_bb(at), i)->src; from->index != ENTRY_BLOCK)
                pending.push_back(gsi_last_bb(from));
    }
    return found;
}

/* Whether GCC knows that what `store` wrote is still there at the later statement. */
bool lasts_until(gimple *store, gimple *later)
{
    struct search {
        const gimple *store;
        bool is_overwritten;
    } state = {store, false};
    auto note_writer = [](ao_ref *, tree written, void *owner) {
        auto &found = *static_cast<search *>(owner);
        found.is_overwritten |= SSA_NAME_DEF_STMT(written) != found.store;
        return true;
    };
    ao_ref place;
    ao_ref_init(&place, gimple_assign_lhs(store));
    bool reaches_entry = false;
    int steps = walk_aliased_vdefs(&place, gimple_vuse(later), note_writer, &state, nullptr,
                                   &reaches_entry, param_sccvn_max_alias_queries_per_access);
    return steps >= 0 && !state.is_overwritten && !reaches_entry;
}

/* Adds the clobbers after which the local may be accessed without its name. */
void find_early_clobbers(const local &variable, statement_set &early)
{
    std::vector<gimple *> uses, stores, ends;
    statement_set users = find_address_users(variable);
    for (gimple *user : users) {
        if (gimple_clobber_p(user))
            continue;
        if (!variable.mentions.count(user) && (gimple_vuse(user) || is_gimple_call(user)))
            uses.push_back(user);
        tree stored =
            is_gimple_assign(user) && gimple_store_p(user) ? gimple_assign_rhs1(user) : NULL_TREE;
        if (stored && (TREE_CODE(stored) == SSA_NAME ? users.count(SSA_NAME_DEF_STMT(stored)) &&
                                                           computed_name(SSA_NAME_DEF_STMT(stored))
                                                     : variable.address_takers.count(user)))
            stores.push_back(user);
    }
    early.merge(clobbers_before(variable, uses, variable.mentions));
    if (stores.empty())
        return;

    /* A later life that does not take the address may find it in memory. */
    for (gimple *clobber : variable.clobbers)
        if (gimple_clobber_p(clobber, END_OF_STORAGE))
            ends.push_back(clobber);
    for (gimple *end : clobbers_before(variable, ends, variable.address_takers))
        for (gimple *store : stores)
            if (gimple_clobber_p(end, END_OF_STORAGE) && lasts_until(store, end))
                early.insert(end);
}

void before_pass(void *pass, void *)
{
    if (!cfun || !optimize || strcmp(static_cast<opt_pass *>(pass)->name, "expand") != 0)
        return;
    statement_set early;
    for (const auto &[declaration, variable] : find_locals())
        find_early_clobbers(variable, early);
    for (gimple *clobber : early) {
        gimple_stmt_iterator at = gsi_for_stmt(clobber);
        unlink_stmt_vdef(clobber);
        gsi_remove(&at, true);
    }
}

} // namespace

void register_stack_slot_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
