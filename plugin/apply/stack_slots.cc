#include "apply/stack_slots.h"

#include "base/program.h"
#include "gimple-walk.h"

namespace
{

struct local {
    tree variable;
    std::set<gimple *> mentions;
    std::vector<gimple *> address_takers; /* the mentions whose work a later trip may reuse */
    std::vector<gimple *> clobbers, ends; /* the latter end its storage, too */
    std::vector<gimple *> uses;           /* where it may be accessed without its name */
    basic_block taken;                    /* the nearest dominator of the address takers */
    gimple *first_taker;                  /* in that block, or null */
    basic_block last_used;                /* since it was last clobbered */
    bool has_scope;                       /* unlike a temporary */
};

/* By the variables' ids, which keep the order of our statements the same in each run. */
using local_map = std::map<unsigned, local>;

local *find_local(local_map &locals, tree reference)
{
    tree base = get_base_address(reference);
    auto found = base && VAR_P(base) ? locals.find(DECL_UID(base)) : locals.end();
    return found == locals.end() ? nullptr : &found->second;
}

tree clobbered_variable(gimple *statement)
{
    tree place = gimple_clobber_p(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    return place && VAR_P(place) && TREE_ADDRESSABLE(place) ? place : NULL_TREE;
}

bool note_mention(gimple *statement, tree operand, tree, void *locals)
{
    if (local *found = find_local(*static_cast<local_map *>(locals), operand))
        found->mentions.insert(statement);
    return false;
}

bool note_address(gimple *statement, tree operand, tree whole, void *locals)
{
    local *found = find_local(*static_cast<local_map *>(locals), operand);
    /* A call with effects is always made again, and a pointer within the local ends with it. */
    if (found && !(is_gimple_call(statement) && gimple_vdef(statement)) &&
        !(gimple_store_p(statement) &&
          get_base_address(gimple_get_lhs(statement)) == found->variable))
        found->address_takers.push_back(statement);
    return note_mention(statement, operand, whole, locals);
}

local_map find_locals(std::vector<gimple *> statements)
{
    local_map locals;
    for (gimple *statement : statements)
        if (tree variable = clobbered_variable(statement)) {
            local &found = locals[DECL_UID(variable)];
            found.variable = variable;
            found.clobbers.push_back(statement);
            if (gimple_clobber_p(statement, END_OF_STORAGE))
                found.ends.push_back(statement);
        }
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

void find_where_taken(local &found)
{
    calculate_dominance_info(CDI_DOMINATORS);
    for (gimple *taker : found.address_takers) {
        auto *phi = dyn_cast<gphi *>(taker);
        basic_block block =
            phi ? get_immediate_dominator(CDI_DOMINATORS, gimple_bb(phi)) : gimple_bb(taker);
        found.taken = nearest_common_dominator(CDI_DOMINATORS, found.taken, block);
    }
    for (gimple *taker : found.address_takers)
        if (!found.first_taker && !is_a<gphi *>(taker) && gimple_bb(taker) == found.taken)
            found.first_taker = taker;
}

using scope_map = std::map<tree, std::vector<local *>>;

void find_scopes(tree scope, local_map &locals, scope_map &scopes)
{
    for (tree variable = BLOCK_VARS(scope); variable; variable = DECL_CHAIN(variable))
        if (local *found = VAR_P(variable) ? find_local(locals, variable) : nullptr) {
            found->has_scope = true;
            /* The outermost scope is entered once. */
            if (found->address_takers.empty() || scope == DECL_INITIAL(cfun->decl))
                continue;
            find_where_taken(*found);
            scopes[scope].push_back(found);
        }
    for (tree inner = BLOCK_SUBBLOCKS(scope); inner; inner = BLOCK_CHAIN(inner))
        find_scopes(inner, locals, scopes);
}

void add_use(local &used, gimple *access)
{
    basic_block block = gimple_bb(access);
    bool is_available = block == used.taken && used.first_taker
                            ? gimple_uid(access) > gimple_uid(used.first_taker)
                            : dominated_by_p(CDI_DOMINATORS, block, used.taken);
    if (is_available && std::exchange(used.last_used, block) != block)
        used.uses.push_back(access);
}

/* Once its address has been taken, any access in a local's scope may be to it.  The first in each
 * basic block stands for the rest. */
void add_uses_in_scope(const std::vector<gimple *> &statements, local_map &locals)
{
    scope_map scopes;
    find_scopes(DECL_INITIAL(cfun->decl), locals, scopes);
    if (scopes.empty())
        return;
    renumber_gimple_stmt_uids(cfun);
    for (gimple *statement : statements) {
        if (tree variable = clobbered_variable(statement))
            locals[DECL_UID(variable)].last_used = nullptr;
        if (!gimple_vuse(statement) || gimple_clobber_p(statement))
            continue;
        for (tree scope = gimple_block(statement); scope && TREE_CODE(scope) == BLOCK;
             scope = BLOCK_SUPERCONTEXT(scope))
            if (auto inside = scopes.find(scope); inside != scopes.end())
                for (local *each : inside->second)
                    add_use(*each, statement);
    }
    free_dominance_info(CDI_DOMINATORS);
}

/* For a temporary, there are only the accesses that depend on its address. */
void add_dependent_uses(local &temporary)
{
    std::vector<gimple *> pending = temporary.address_takers;
    std::set<gimple *> seen(pending.begin(), pending.end());
    while (!pending.empty()) {
        gimple *source = pending.back();
        pending.pop_back();
        tree name = is_a<gphi *>(source) ? gimple_phi_result(source) : gimple_get_lhs(source);
        if (gimple_vuse(source) && !gimple_clobber_p(source))
            temporary.uses.push_back(source);
        if (!name || TREE_CODE(name) != SSA_NAME || gimple_assign_load_p(source) ||
            gimple_vdef(source))
            continue;
        imm_use_iterator users;
        use_operand_p use;
        FOR_EACH_IMM_USE_FAST (use, users, name)
            if (!is_gimple_debug(USE_STMT(use)) && seen.insert(USE_STMT(use)).second)
                pending.push_back(USE_STMT(use));
    }
}

/* Those from which a path leads to one of the statements, with no mention on the way. */
std::set<gimple *> clobbers_before(const local &searched, const std::vector<gimple *> &statements)
{
    std::vector<gimple_stmt_iterator> pending;
    for (gimple *statement : statements)
        if (!searched.mentions.count(statement)) {
            pending.push_back(gsi_for_stmt(statement));
            gsi_prev(&pending.back());
        }
    std::set<gimple *> found;
    std::set<basic_block> left;
    while (!pending.empty()) {
        gimple_stmt_iterator at = pending.back();
        pending.pop_back();
        for (; !gsi_end_p(at) && !searched.mentions.count(gsi_stmt(at)); gsi_prev(&at))
            if (clobbered_variable(gsi_stmt(at)) == searched.variable &&
                !found.insert(gsi_stmt(at)).second)
                break;
        bool goes_on = gsi_end_p(at) && left.insert(gsi_bb(at)).second;
        for (auto phi = gsi_start_phis(gsi_bb(at)); goes_on && !gsi_end_p(phi); gsi_next(&phi))
            goes_on = !searched.mentions.count(phi.phi());
        for (unsigned i = 0; goes_on && i < EDGE_COUNT(gsi_bb(at)->preds); i++)
            if (basic_block from = EDGE_PRED(gsi_bb(at), i)->src; from->index != ENTRY_BLOCK)
                pending.push_back(gsi_last_bb(from));
    }
    return found;
}

/* This is dead code, which GCC removes once the slots are given out. */
gimple *build_mention(tree variable)
{
    tree address = build_fold_addr_expr(variable);
    return gimple_build_assign(make_ssa_name(TREE_TYPE(address)), address);
}

void add_mentions(local &repaired)
{
    if (!repaired.has_scope && !repaired.address_takers.empty()) {
        add_dependent_uses(repaired);
        /* A life that never names it can only find its address in memory. */
        std::set<gimple *> early = clobbers_before(repaired, repaired.ends);
        for (gimple *clobber : repaired.clobbers)
            if (gimple_stmt_iterator at = gsi_for_stmt(clobber); early.count(clobber))
                gsi_insert_after(&at, build_mention(repaired.variable), GSI_SAME_STMT);
    }
    if (clobbers_before(repaired, repaired.uses).empty())
        return;
    for (gimple *use : repaired.uses) {
        gimple_stmt_iterator at = gsi_for_stmt(use);
        gsi_insert_before(&at, build_mention(repaired.variable), GSI_SAME_STMT);
    }
}

void before_pass(void *pass, void *)
{
    if (!cfun || !optimize || strcmp(static_cast<opt_pass *>(pass)->name, "expand") != 0)
        return;
    std::vector<gimple *> statements = body_statements(cfun);
    local_map locals = find_locals(statements);
    if (locals.empty())
        return;
    add_uses_in_scope(statements, locals);
    for (auto &[id, each] : locals)
        add_mentions(each);
}

} // namespace

void register_stack_slot_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
