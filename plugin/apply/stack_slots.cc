#include "apply/stack_slots.h"

#include "base/assembly.h"
#include "base/program.h"
#include "gimple-walk.h"
#include "tree-into-ssa.h"

namespace
{

/* Calls `visit` with each local in memory that the statement names, and whether it is the address
 * that a later trip could reuse.  A call with effects is always made again. */
template <typename visitor> void visit_mentions(gimple *statement, visitor visit)
{
    auto note = [&](tree operand, bool is_address) {
        tree base = get_base_address(operand);
        if (base && VAR_P(base) && !is_global_var(base))
            visit(base, is_address && !(is_gimple_call(statement) && gimple_vdef(statement)));
        return false;
    };
    auto on_access = [](gimple *, tree operand, tree, void *noter) {
        return (*static_cast<decltype(note) *>(noter))(operand, false);
    };
    auto on_address = [](gimple *, tree operand, tree, void *noter) {
        return (*static_cast<decltype(note) *>(noter))(operand, true);
    };
    if (!gimple_clobber_p(statement))
        walk_stmt_load_store_addr_ops(statement, &note, on_access, on_access, on_address);
}

template <typename visitor> void visit_statements(basic_block block, visitor visit)
{
    for (auto at = gsi_start_nonvirtual_phis(block); !gsi_end_p(at); gsi_next_nonvirtual_phi(&at))
        visit(at.phi());
    for (auto at = gsi_start_nondebug_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at))
        visit(gsi_stmt(at));
}

/* The local whose storage the statement ends, or null. */
tree ended_local(gimple *statement)
{
    tree place =
        gimple_clobber_p(statement, END_OF_STORAGE) ? gimple_assign_lhs(statement) : NULL_TREE;
    return place && VAR_P(place) ? place : NULL_TREE;
}

/* Where the address is taken of a local whose storage ends.  Only those can lose a mention. */
std::vector<std::pair<gimple *, tree>> find_address_takers()
{
    std::set<tree> ended;
    for (gimple *statement : body_statements(cfun))
        if (tree local = ended_local(statement); local && TREE_ADDRESSABLE(local))
            ended.insert(local);
    std::vector<std::pair<gimple *, tree>> takers;
    basic_block block;
    if (!ended.empty())
        FOR_EACH_BB_FN (block, cfun)
            visit_statements(block, [&](gimple *statement) {
                visit_mentions(statement, [&](tree local, bool is_reusable) {
                    if (is_reusable && ended.count(local))
                        takers.emplace_back(statement, local);
                });
            });
    return takers;
}

/* This is dead code, which GCC removes. */
gimple *build_mention(tree local)
{
    tree address = build_fold_addr_expr(local);
    return gimple_build_assign(make_ssa_name(TREE_TYPE(address)), address);
}

/* Which locals of the current function live together, by their ids. */
class interference
{
public:
    interference();
    ~interference() { bitmap_obstack_release(&storage); }
    interference(const interference &) = delete;
    interference &operator=(const interference &) = delete;

    bool has(unsigned first, unsigned second) const
    {
        return meets(first, second) || meets(second, first);
    }

    std::map<unsigned, tree> locals; /* GCC may free these once a pass has run */
    std::set<unsigned> reborn;       /* those that may have a second life */

private:
    /* The state has two bits for each local. */
    static int lives(unsigned id) { return int(2 * id); }
    static int has_died(unsigned id) { return int(2 * id + 1); }

    bitmap_obstack storage = {};
    std::map<unsigned, bitmap> live_at_mentions;

    bool meets(unsigned mentioned, unsigned other) const
    {
        auto found = live_at_mentions.find(mentioned);
        return found != live_at_mentions.end() && bitmap_bit_p(found->second, lives(other));
    }
    void step(gimple *statement, bitmap live, bool is_final);
};

void interference::step(gimple *statement, bitmap live, bool is_final)
{
    if (tree local = ended_local(statement);
        local && bitmap_clear_bit(live, lives(DECL_UID(local))))
        bitmap_set_bit(live, has_died(DECL_UID(local)));
    visit_mentions(statement, [&](tree local, bool) {
        bitmap_set_bit(live, lives(DECL_UID(local)));
        if (!is_final)
            return;
        locals[DECL_UID(local)] = local;
        if (bitmap_bit_p(live, has_died(DECL_UID(local))))
            reborn.insert(DECL_UID(local));
        bitmap &others = live_at_mentions[DECL_UID(local)];
        others = others ? others : BITMAP_ALLOC(&storage);
        bitmap_ior_into(others, live);
    });
}

interference::interference()
{
    bitmap_obstack_initialize(&storage);
    std::vector<int> order(n_basic_blocks_for_fn(cfun));
    order.resize(pre_and_rev_post_order_compute(nullptr, order.data(), false));
    std::vector<bitmap> live_out(last_basic_block_for_fn(cfun));
    for (bitmap &each : live_out)
        each = BITMAP_ALLOC(&storage);
    bitmap live = BITMAP_ALLOC(&storage);
    auto sweep = [&](bool is_final) {
        bool has_grown = false;
        for (int index : order) {
            basic_block block = BASIC_BLOCK_FOR_FN(cfun, index);
            bitmap_clear(live);
            for (edge incoming : block->preds)
                bitmap_ior_into(live, live_out[incoming->src->index]);
            visit_statements(block, [&](gimple *statement) { step(statement, live, is_final); });
            has_grown |= bitmap_ior_into(live_out[index], live);
        }
        return has_grown;
    };
    while (sweep(false))
        continue;
    sweep(true);
}

std::unique_ptr<interference> after_inlining;

void note_interference(void *, void *)
{
    std::vector<gimple *> statements = optimize ? body_statements(cfun) : std::vector<gimple *>();
    bool has_clobber = std::any_of(statements.begin(), statements.end(), ended_local);
    after_inlining = has_clobber ? std::make_unique<interference>() : nullptr;
}

/* An object may be destroyed and built again while a pointer to its storage is kept, but GCC would
 * give the slot away at either.  The inliner's own clobbers have no location, and do end a life. */
void remove_object_clobbers()
{
    for (gimple *statement : body_statements(cfun))
        if (gimple_clobber_p(statement) && !gimple_clobber_p(statement, END_OF_STORAGE) &&
            gimple_has_location(statement) && VAR_P(gimple_assign_lhs(statement)) &&
            TREE_ADDRESSABLE(gimple_assign_lhs(statement))) {
            gimple_stmt_iterator at = gsi_for_stmt(statement);
            unlink_stmt_vdef(statement);
            gsi_remove(&at, true);
        }
}

/* Each pair that no longer seems to live together does so once more, on entry. */
void restore_interference(const interference &before)
{
    /* GCC makes some locals later, as for an array whose length has become a constant. */
    auto is_new = [&](unsigned id) { return !before.locals.count(id); };
    std::map<unsigned, tree> suspects;
    for (auto [taker, local] : find_address_takers())
        if (before.reborn.count(DECL_UID(local)) || is_new(DECL_UID(local)))
            suspects[DECL_UID(local)] = local;
    if (suspects.empty())
        return;
    interference now;
    gimple_seq code = nullptr;
    for (auto [id, suspect] : suspects)
        for (auto [other_id, other] : now.locals) {
            bool may_have_met = before.has(id, other_id) || is_new(id) || is_new(other_id);
            if (!may_have_met || now.has(id, other_id) || DECL_HARD_REGISTER(other) ||
                use_register_for_decl(other))
                continue;
            for (tree local : {suspect, other})
                gimple_seq_add_stmt(&code, build_mention(local));
            for (tree local : {suspect, other})
                gimple_seq_add_stmt(&code,
                                    gimple_build_assign(local, build_clobber(TREE_TYPE(local))));
        }
    if (!code)
        return;
    gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), code);
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
    free_dominance_info(CDI_DOMINATORS);
}

void before_pass(void *pass, void *)
{
    if (!cfun || !optimize || strcmp(static_cast<opt_pass *>(pass)->name, "expand") != 0)
        return;
    remove_object_clobbers();
    if (after_inlining)
        restore_interference(*after_inlining);
    after_inlining = nullptr;
}

} // namespace

void register_stack_slot_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_PASSES_START, note_interference, nullptr);
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}

/* A mark has no operand, which would let the local escape. */
kept_mentions::kept_mentions()
{
    for (auto [taker, local] : find_address_takers()) {
        gimple_stmt_iterator at =
            is_a<gphi *>(taker) ? gsi_after_labels(gimple_bb(taker)) : gsi_for_stmt(taker);
        /* A call that returns twice must stay first in its block. */
        if (!gsi_end_p(at) && is_gimple_call(gsi_stmt(at)) &&
            gimple_call_flags(gsi_stmt(at)) & ECF_RETURNS_TWICE)
            continue;
        gimple *mark = build_volatile_asm("", nullptr);
        gsi_insert_before(&at, mark, GSI_SAME_STMT);
        marks[mark] = local;
    }
}

kept_mentions::~kept_mentions()
{
    if (marks.empty())
        return;
    std::set<tree> still_taken;
    for (auto [taker, local] : find_address_takers())
        still_taken.insert(local);
    for (gimple *statement : body_statements(cfun))
        if (auto mark = marks.find(statement); mark != marks.end()) {
            gimple_stmt_iterator at = gsi_for_stmt(statement);
            if (still_taken.count(mark->second))
                gsi_insert_before(&at, build_mention(mark->second), GSI_SAME_STMT);
            gsi_remove(&at, true);
        }
}
