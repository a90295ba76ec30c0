/* Applies a plan.  All clones are made first, while the originals are still as they were lifted;
 * then each version is edited once. */
#include "apply/apply.h"

#include "apply/clone.h"
#include "apply/edit.h"
#include "apply/guards.h"
#include "apply/library_calls.h"
#include "apply/pieces.h"
#include "apply/promote.h"
#include "apply/record.h"
#include "apply/restrict.h"
#include "apply/rewrite.h"
#include "apply/tail_calls.h"
#include "apply/variadic.h"
#include "base/allocators.h"
#include "base/constants.h"
#include "base/dumps.h"
#include "base/options.h"
#include "base/sharing.h"
#include "base/thunks.h"
#include "base/warnings.h"
#include "lift/observe.h"
#include "lift/retyping.h"
#include "predict.h"
#include "profile.h"
#include "tree-ssa-loop-manip.h"

namespace
{

/* By GCC's numbers for loops, which outlast their statements. */
using loop_actions = std::map<int, loop_action>;

class plan_writer
{
public:
    plan_writer(program &all_symbols, const plan &all_changes)
        : symbols(all_symbols), changes(all_changes)
    {
    }

    void make_clones();
    void split_profile_counts();
    void give_remarks(const char *pass_name);
    void edit_versions();

private:
    program &symbols;
    const plan &changes;
    std::vector<cgraph_node *> nodes;           /* of each version */
    std::multimap<uint32_t, gimple *> numbered; /* the statements of the version being edited */

    expansion_compiler expansions;
    std::map<uint32_t, double> taken; /* the share of each function's calls that its clones get */

    location_t locate(const remark &note) const;
    void edit(const version &wanted, cgraph_node *node);
    void number_statements(uint32_t function);
    std::vector<gimple *> find(uint32_t statement) const;
    void assume(tree name, value known) const;
    void follow_routes(gcall *call, const call_edit &wanted) const;
    void follow_entry_routes(const call_edit &wanted) const;
    void edit_loops(const version &wanted, body_edit &body);
    loop_actions find_promotions(const version &wanted, body_edit &body);
};

void plan_writer::make_clones()
{
    std::set<uint32_t> marked;
    EACH (wanted, changes.versions) {
        symbols.statements(wanted->function);
        if (wanted->pieces.count && marked.insert(wanted->function).second)
            mark_regions(symbols.function(wanted->function));
    }
    std::set<cgraph_node *> to_unmark;
    for (uint32_t function : marked)
        to_unmark.insert(symbols.function(function));
    EACH (wanted, changes.versions) {
        cgraph_node *original = symbols.function(wanted->function);
        nodes.push_back(wanted->is_clone ? make_clone(original) : original);
        if (wanted->pieces.count)
            to_unmark.erase(nodes.back());
        else if (marked.count(wanted->function))
            to_unmark.insert(nodes.back());
    }
    for (cgraph_node *node : to_unmark)
        unmark_regions(node);
}

/* The shares are estimates, and a count of zero would optimize a function for size.  A body's
 * counts follow its node's when the body is next repaired. */
void give_share(cgraph_node *node, cgraph_node *original, double share)
{
    lineage_of(node) = lineage_of(original);
    lineage_of(node).share *= share;
    if (original->count.ipa().nonzero_p())
        node->count =
            original->count.apply_scale(MAX(node == original ? 10 : 1, int(share * 1000)), 1000);
}

/* A link calls code hot if it ran as often as the blocks that made up 99% of the training run.  The
 * copies of such a block share its count, and would each be optimized for size. */
void keep_copies_hot(double dilution)
{
    if (in_lto_p && profile_info)
        set_hot_bb_threshold(gcov_type(double(get_hot_bb_threshold()) / MAX(dilution, 1)));
}

void plan_writer::split_profile_counts()
{
    if (!nodes.empty())
        keep_copies_hot(changes.dilution);
    for (uint32_t i = 0; i < nodes.size(); i++)
        if (const version &wanted = changes.versions.items[i]; wanted.is_clone) {
            give_share(nodes[i], symbols.function(wanted.function), wanted.share);
            taken[wanted.function] += wanted.share;
        }
    for (auto [function, share] : taken)
        give_share(symbols.function(function), symbols.function(function), MAX(1 - share, 0));
}

location_t plan_writer::locate(const remark &note) const
{
    location_t location = UNKNOWN_LOCATION;
    if (note.statement != NO_ID)
        location = gimple_location(symbols.statements(note.function)[note.statement]);
    if (LOCATION_LOCUS(location) == UNKNOWN_LOCATION)
        location = DECL_SOURCE_LOCATION(symbols.function(note.function)->decl);
    return location;
}

void plan_writer::give_remarks(const char *pass_name)
{
    record_plan(changes, pass_name, symbols.spelling(), nodes,
                [&](const remark &note) { return locate(note); });
    if (!dump_enabled_p())
        return;
    EACH (note, changes.remarks) {
        if (note->kind == REMARK_TIME)
            continue;
        bool is_named = note->version != NO_ID;
        dump_printf_loc(
            note->kind == REMARK_DONE ? MSG_OPTIMIZED_LOCATIONS : MSG_MISSED_OPTIMIZATION,
            dump_user_location_t::from_location_t(locate(*note)), "ramet: %s%s%s\n",
            is_named ? nodes[note->version]->asm_name() : "", is_named ? ": " : "", note->text);
    }
}

void plan_writer::edit_versions()
{
    for (uint32_t i = 0; i < nodes.size(); i++)
        if (changes.versions.items[i].is_clone)
            fix_arity(symbols, changes.versions.items[i], nodes[i]);
    for (uint32_t i = 0; i < nodes.size(); i++)
        edit(changes.versions.items[i], nodes[i]);
    for (auto [function, share] : taken) {
        cgraph_node *original = symbols.function(function);
        if (original->count.ipa().nonzero_p() &&
            !(ENTRY_BLOCK_PTR_FOR_FN(DECL_STRUCT_FUNCTION(original->decl))->count ==
              original->count))
            body_edit rescale(original);
    }
}

/* GCC may have dropped, replaced or duplicated a statement since it was numbered.  A replacement
 * has no number, and what was planned for a statement holds for each duplicate. */
void plan_writer::number_statements(uint32_t function)
{
    const std::vector<gimple *> &lifted = symbols.statements(function);
    numbered.clear();
    for (gimple *statement : body_statements(cfun)) {
        uint32_t number = statement_number(statement);
        if (number < lifted.size()
                ? gimple_code(statement) == gimple_code(lifted[number])
                : number != NO_ID && number >= FIRST_NEW_STATEMENT && is_gimple_call(statement))
            numbered.emplace(number, statement);
    }
}

std::vector<gimple *> plan_writer::find(uint32_t statement) const
{
    std::vector<gimple *> found;
    for (auto [at, end] = numbered.equal_range(statement); at != end; ++at)
        found.push_back(at->second);
    return found;
}

void plan_writer::assume(tree name, value known) const
{
    /* GCC may find two copies of a literal unequal in one pass, and equal in the next. */
    bool is_comparable = known.kind != VALUE_GLOBAL || !is_duplicated(symbols.global(known.symbol));
    if (name && TREE_CODE(name) == SSA_NAME)
        if (tree constant = constant_of(symbols, known, TREE_TYPE(name)))
            assume_constant(name, constant, options.check && is_comparable);
}

bool translate_guards(const guard_scope &scope, const route &way, test_list &tests)
{
    EACH (test, way.guards)
        tests.push_back(translate_guard(scope, *test));
    return !std::count(tests.begin(), tests.end(), nullptr);
}

/* Each goes in ahead of those before it. */
void plan_writer::follow_entry_routes(const call_edit &wanted) const
{
    guard_scope scope = scope_of_entry(symbols);
    for (uint32_t i = wanted.routes.count; i-- > 0;) {
        const route &way = wanted.routes.items[i];
        test_list tests;
        if (translate_guards(scope, way, tests))
            forward_entry(scope, tests, nodes[way.version], way.probability);
    }
}

void plan_writer::follow_routes(gcall *call, const call_edit &wanted) const
{
    /* If the clone never returns, GCC no longer allows for ThreadSanitizer's cleanup. */
    if (must_be_last(call) && flag_sanitize & SANITIZE_THREAD)
        return;
    EACH (way, wanted.routes) {
        cgraph_node *callee =
            way->version == NO_ID ? symbols.function(way->function) : nodes[way->version];
        if (started_function(call) >= 0) {
            if (!way->guards.count)
                start_instead(call, callee);
            continue;
        }
        test_list tests;
        /* Later routes may rely on this one's guards having failed. */
        if ((!way->hint && !way->answer && !call_fits(call, callee)) ||
            !translate_guards(scope_of_call(symbols, call), *way, tests))
            return;
        gcall *routed = tests.empty() ? call : copy_call_under_guard(call, tests, way->probability);
        if (way->answer) {
            answer_call(routed, *way);
        } else if (way->hint) {
            hint_allocation(routed, callee->decl, way->hint);
        } else {
            EACH (test, way->guards)
                if (test->subject == GUARD_CALLEE && test->value.symbol != way->function &&
                    symbols.function(test->value.symbol)->thunk)
                    adjust_this(routed, symbols.function(test->value.symbol));
            redirect_call(routed, callee);
        }
    }
}

void plan_writer::edit_loops(const version &wanted, body_edit &body)
{
    body.repair();
    number_statements(wanted.function);
    loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
    std::map<uint32_t, std::pair<loop_p, uint32_t>> peeled;
    EACH (edit, wanted.loops)
        for (gimple *anchor : find(edit->statement)) {
            loop_p found = gimple_bb(anchor)->loop_father;
            if (!loop_outer(found))
                continue;
            if (edit->action == LOOP_UNROLL)
                peeled.try_emplace(edit->statement, found, edit->trips);
            else if (edit->action == LOOP_KEEP_ROLLED && !found->unroll)
                found->unroll = 1;
            else if (edit->action == LOOP_KEEP_SCALAR && !found->force_vectorize)
                found->dont_vectorize = true;
            else if (edit->action == LOOP_VECTORIZE && !found->dont_vectorize)
                found->force_vectorize = cfun->has_force_vectorize_loops = true;
        }
    std::vector<std::pair<loop_p, uint32_t>> loops;
    loops.reserve(peeled.size());
    for (const auto &[statement, loop] : peeled)
        loops.push_back(loop);
    peel_loops(loops);
    loop_optimizer_finalize();
}

loop_actions plan_writer::find_promotions(const version &wanted, body_edit &body)
{
    loop_actions found;
    EACH (edit, wanted.loops) {
        if (!is_promotion(edit->action))
            continue;
        if (found.empty()) {
            body.repair();
            number_statements(wanted.function);
        }
        for (gimple *anchor : find(edit->statement))
            found[gimple_bb(anchor)->loop_father->num] = edit->action;
    }
    return found;
}

/* Returns whether it has copied any. */
bool promote_loops(const loop_actions &wanted, body_edit &body)
{
    bool has_copied = false;
    for (auto [number, action] : wanted) {
        loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
        rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
        loop_p found = get_loop(cfun, number);
        bool is_copied = found && loop_outer(found) && promote_loads(found);
        if (is_copied && action == LOOP_PROMOTE_AND_VECTORIZE && !found->dont_vectorize)
            found->force_vectorize = cfun->has_force_vectorize_loops = true;
        has_copied |= is_copied;
        loop_optimizer_finalize();
        body.repair();
    }
    return has_copied;
}

void plan_writer::edit(const version &wanted, cgraph_node *node)
{
    set_optimization(node, wanted);
    body_edit body(node);
    number_statements(wanted.function);

    EACH (expansion, wanted.expansions)
        for (gimple *statement : find(expansion->statement))
            expand_library_call(expansions, symbols, as_a<gcall *>(statement), *expansion);
    if (wanted.pieces.count) {
        body.repair();
        number_statements(wanted.function);
        copy_pieces(symbols, symbols.function(wanted.function), wanted.pieces,
                    [&](uint32_t statement) { return find(statement); });
        note_pieces(node);
        body.repair();
        number_statements(wanted.function);
    }
    auto parameter_name = [&](uint32_t position) {
        tree parameter = chain_index(int(position), DECL_ARGUMENTS(node->decl));
        return parameter ? ssa_default_def(cfun, parameter) : NULL_TREE;
    };
    EACH (parameter, wanted.parameters)
        assume(parameter_name(parameter->position), parameter->value);
    EACH (position, wanted.exclusive)
        declare_restrict(parameter_name(*position));
    EACH (position, wanted.hidden)
        hide_value(parameter_name(*position));
    EACH (fold, wanted.folds)
        for (gimple *statement : find(fold->position))
            assume(name_result(statement), fold->value);
    EACH (move, wanted.word_moves)
        for (gimple *statement : find(*move))
            move_through_register(statement);
    EACH (call, wanted.calls) {
        if (call->statement == NO_ID)
            follow_entry_routes(*call);
        for (gimple *statement : find(call->statement))
            follow_routes(as_a<gcall *>(statement), *call);
    }
    EACH (block, wanted.scratch)
        for (gimple *statement : find(block->statement))
            move_to_stack(statement, block->size, block->releases);
    flatten_lists(symbols, wanted);
    if (wanted.loops.count)
        edit_loops(wanted, body);
    loop_actions promotions = find_promotions(wanted, body);
    bool is_unrolled =
        std::any_of(wanted.loops.items, wanted.loops.items + wanted.loops.count,
                    [](const loop_edit &loop) { return loop.action == LOOP_UNROLL; });
    if (wanted.parameters.count || wanted.folds.count || wanted.pieces.count || is_unrolled) {
        lineage_of(node).is_reshaped = true;
        body.simplify();
    }
    if (promote_loops(promotions, body)) {
        lineage_of(node).is_reshaped = lineage_of(node).is_promoted = true;
        body.simplify();
    }
}

} // namespace

unsigned apply_plan(program &symbols, plan &changes, const char *pass_name)
{
    plan_limit(&changes, &options.session.changes_left);
    names spelling = symbols.spelling();
    write_dump(DUMP_PLAN, (std::string(pass_name) + ".plan").c_str(), [&](FILE *out, bool dot) {
        (dot ? plan_print_dot : plan_print)(&changes, &spelling, out);
    });

    if (changes.versions.count) {
        fork_reference();
        excuse_callbacks_from_inlining();
        /* Any change could lead GCC's own passes to rely on a block's old type. */
        if (has_lost_retyping())
            disable_strict_aliasing();
        EACH (function, changes.kept_whole) {
            /* Number the statements as they were lifted, before a repair drops any. */
            symbols.statements(*function);
            keep_whole(symbols.function(*function));
        }
        EACH (function, changes.shared)
            mark_shared(symbols.function(*function));
        EACH (function, changes.welcome)
            declare_inline(symbols.function(*function));
        EACH (function, changes.inlined)
            DECL_DISREGARD_INLINE_LIMITS(symbols.function(*function)->decl) = true;
    }
    plan_writer writer(symbols, changes);
    writer.make_clones();
    writer.give_remarks(pass_name);
    writer.split_profile_counts();
    writer.edit_versions();
    return changes.versions.count ? TODO_remove_functions : 0;
}
