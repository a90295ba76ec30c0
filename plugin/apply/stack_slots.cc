#include "apply/stack_slots.h"

#include "base/program.h"
#include "gimple-walk.h"

namespace
{

struct local {
    std::set<gimple *> mentions, clobbers;
    std::set<gimple *> address_takers; /* the mentions that keep its address, or are phis */
};

using local_map = std::map<tree, local>;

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
    if (all.count(base) && !is_gimple_call(statement) &&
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

/* The statements before which the local may be accessed without its name. */
std::vector<gimple *> find_hidden_uses(const local &variable)
{
    std::set<gimple *> seen = variable.address_takers;
    std::vector<gimple *> pending(seen.begin(), seen.end()), uses;
    bool is_stored = false;
    while (!pending.empty()) {
        gimple *statement = pending.back();
        pending.pop_back();
        tree result =
            is_a<gphi *>(statement) ? gimple_phi_result(statement) : gimple_get_lhs(statement);
        if (!is_a<gphi *>(statement) && (!is_gimple_assign(statement) || gimple_vuse(statement))) {
            is_stored |= gimple_assign_single_p(statement) && gimple_store_p(statement) &&
                         POINTER_TYPE_P(TREE_TYPE(result));
            if (!variable.mentions.count(statement) && !gimple_clobber_p(statement))
                uses.push_back(statement);
            continue;
        }
        imm_use_iterator users;
        use_operand_p use;
        FOR_EACH_IMM_USE_FAST (use, users, result)
            if (!is_gimple_debug(USE_STMT(use)) && seen.insert(USE_STMT(use)).second)
                pending.push_back(USE_STMT(use));
    }
    /* Through memory, any statement may.  So each end of a life must have a mention before it. */
    if (is_stored)
        uses.insert(uses.end(), variable.clobbers.begin(), variable.clobbers.end());
    return uses;
}

/* Adds the clobbers that lead to a use with no mention in between. */
void find_early_clobbers(const local &variable, std::set<gimple *> &found)
{
    std::vector<gimple_stmt_iterator> pending;
    std::set<gimple *> passed;
    std::set<basic_block> left;
    for (gimple *use : find_hidden_uses(variable)) {
        gimple_stmt_iterator at = gsi_for_stmt(use);
        /* A destructor's clobber and the scope's end the same life. */
        do
            gsi_prev_nondebug(&at);
        while (gimple_clobber_p(use) && !gsi_end_p(at) && gimple_clobber_p(gsi_stmt(at)));
        pending.push_back(at);
    }
    while (!pending.empty()) {
        gimple_stmt_iterator at = pending.back();
        pending.pop_back();
        while (!gsi_end_p(at) && !variable.mentions.count(gsi_stmt(at)) &&
               passed.insert(gsi_stmt(at)).second) {
            if (variable.clobbers.count(gsi_stmt(at)))
                found.insert(gsi_stmt(at));
            gsi_prev(&at);
        }
        bool goes_on = gsi_end_p(at) && left.insert(gsi_bb(at)).second;
        for (auto phi = gsi_start_phis(gsi_bb(at)); goes_on && !gsi_end_p(phi); gsi_next(&phi))
            goes_on = !variable.mentions.count(phi.phi());
        for (unsigned i = 0; goes_on && i < EDGE_COUNT(gsi_bb(at)->preds); i++)
            if (basic_block from = EDGE_PRED(gsi_bb(at), i)->src; from->index != ENTRY_BLOCK)
                pending.push_back(gsi_last_bb(from));
    }
}

void before_pass(void *pass, void *)
{
    if (!cfun || !optimize || strcmp(static_cast<opt_pass *>(pass)->name, "expand") != 0)
        return;
    std::set<gimple *> early;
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
