/* A piece that follows a statement begins with a copy of that statement's result:
 *
 *     x = load                              x = load
 *     if x == 1 goto the copy for 1         if x != 1 goto the generic code
 *     y = x                                 y = 1
 *     ... y ...                             ... y ...
 *
 * An edge is only ever moved to another copy of its own target, and reaches a constant only through
 * the test for it.  Handlers are never copied, so an exception goes on in the generic code. */
#include "apply/pieces.h"

#include "apply/guards.h"
#include "apply/restrict.h"
#include "apply/rewrite.h"
#include "apply/tail_calls.h"
#include "base/constants.h"
#include "cfganal.h"
#include "gimple-predict.h"
#include "tree-ssa.h"

namespace
{

/* A mark is a prediction, which costs nothing and keeps its block, with a number above all others.
 */
constexpr unsigned FIRST_MARK = 1U << 30;

std::vector<gimple *> find_marks()
{
    std::vector<gimple *> marks;
    for (gimple *statement : body_statements(cfun))
        if (gimple_code(statement) == GIMPLE_PREDICT && gimple_uid(statement) >= FIRST_MARK)
            marks.push_back(statement);
    return marks;
}

void remove_statement(gimple *statement)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_remove(&at, true);
}

/* Those within the loop that the block is the header of, if it is one. */
std::vector<loop_p> loops_under(basic_block block)
{
    std::vector<loop_p> found;
    if (block == block->loop_father->header)
        for (loop_p inner : loops_list(cfun, 0, block->loop_father))
            found.push_back(inner);
    return found;
}

/* Once copies lead past an outer header, an inner one may dominate the rest of the outer loop.  GCC
 * would then take the whole cycle for the inner loop, with all that it knows of that.  Nor may the
 * copies of an inner loop share its restrict pointers: each stands for another outer trip. */
void forget_inner_loops(basic_block header)
{
    for (loop_p inner : loops_under(header)) {
        inner->any_upper_bound = inner->any_likely_upper_bound = inner->any_estimate = false;
        inner->finite_p &= header->loop_father->finite_p;
        inner->owned_clique = 0;
    }
}

/* The blocks of the loops that have one of these headers. */
std::vector<basic_block> blocks_under(const std::set<basic_block> &headers)
{
    std::vector<basic_block> found;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun) {
        loop_p around = block->loop_father;
        while (loop_outer(around) && !headers.count(around->header))
            around = loop_outer(around);
        if (loop_outer(around))
            found.push_back(block);
    }
    return found;
}

bool is_simd(loop_p searched)
{
    return searched->safelen || searched->simduid;
}

bool may_copy(basic_block block)
{
    std::vector<loop_p> inner = loops_under(block);
    gimple *last = gsi_stmt(gsi_last_nondebug_bb(block));
    return can_duplicate_block_p(block) && !bb_has_eh_pred(block) && !bb_has_abnormal_pred(block) &&
           !(last && (is_a<gresx *>(last) || is_a<geh_dispatch *>(last))) &&
           !is_simd(block->loop_father) && std::none_of(inner.begin(), inner.end(), is_simd);
}

std::vector<basic_block> duplicate(std::vector<basic_block> &blocks)
{
    /* GCC gives up a loop whose header is copied, with all that it knows of it. */
    std::vector<std::tuple<loop_p, basic_block>> loops;
    loops.reserve(blocks.size());
    for (basic_block block : blocks)
        loops.emplace_back(block->loop_father, block->loop_father->header);
    std::vector<basic_block> copies(blocks.size());
    initialize_original_copy_tables();
    copy_bbs(blocks.data(), blocks.size(), copies.data(), nullptr, 0, nullptr, nullptr,
             EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb, false);
    add_phi_args_after_copy(copies.data(), copies.size(), nullptr);
    free_original_copy_tables();
    for (auto [each, header] : loops)
        if (loop_outer(each)) {
            each->header = header;
            each->latch = nullptr;
        }
    loops_state_set(LOOPS_NEED_FIXUP | LOOPS_MAY_HAVE_MULTIPLE_LATCHES);
    return copies;
}

class piece_writer
{
public:
    piece_writer(const program &all_symbols, const piece_vector &all_pieces)
        : symbols(all_symbols), pieces(all_pieces), written(all_pieces.count)
    {
    }

    void find_heads(const statement_finder &find);
    void copy_blocks(cgraph_node *original);
    void join_blocks();

private:
    struct written_piece {
        basic_block head = nullptr;      /* in the original; null if it is left out */
        std::vector<basic_block> blocks; /* its own, the first of which is entered */
        run_time_test test;
        std::vector<std::pair<edge, basic_block>> exits; /* each with its target in the original */
    };

    const program &symbols;
    const piece_vector &pieces;
    std::vector<written_piece> written;
    std::set<basic_block> heads;
    std::map<uint32_t, tree> results; /* of the statements that may be tested */

    basic_block cut_after(gimple *statement, uint32_t number);
    std::vector<basic_block> blocks_from(basic_block head) const;
    void assume_known(const piece &wanted, basic_block head) const;
    void add_restart(written_piece &own, cgraph_node *original) const;
    void join(const piece &from, edge exit, basic_block target);
};

basic_block piece_writer::cut_after(gimple *statement, uint32_t number)
{
    if (stmt_ends_bb_p(statement) || must_be_last(statement))
        return nullptr;
    basic_block head = split_edge(split_block(gimple_bb(statement), statement));
    tree value = gimple_get_lhs(statement);
    if (value && TREE_CODE(value) == SSA_NAME && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value)) {
        tree known = make_ssa_name(TREE_TYPE(value));
        replace_uses(value, known);
        gimple_stmt_iterator start = gsi_start_bb(head);
        gsi_insert_after(&start, gimple_build_assign(known, value), GSI_NEW_STMT);
        results[number] = value;
    }
    return head;
}

void piece_writer::find_heads(const statement_finder &find)
{
    std::map<uint32_t, basic_block> regions, cuts;
    regions[0] = split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
    for (gimple *mark : find_marks()) {
        if (gsi_stmt(gsi_start_nondebug_after_labels_bb(gimple_bb(mark))) != mark)
            split_before(mark);
        regions[gimple_uid(mark) - FIRST_MARK] = gimple_bb(mark);
    }
    for (uint32_t i = 0; i < pieces.count; i++) {
        const piece &wanted = pieces.items[i];
        if (wanted.after != NO_ID && !cuts.count(wanted.after)) {
            std::vector<gimple *> found = find(wanted.after);
            cuts[wanted.after] = found.size() == 1 ? cut_after(found[0], wanted.after) : nullptr;
        }
        written[i].head = wanted.after == NO_ID ? regions[wanted.region] : cuts[wanted.after];
        if (value_is_constant(wanted.known)) {
            if (results.count(wanted.after))
                written[i].test =
                    equals_guess(symbols, results[wanted.after], wanted.known, wanted.ignored_bits);
            written[i].head = written[i].test ? written[i].head : nullptr;
        }
    }
    for (gimple *mark : find_marks())
        remove_statement(mark);
    for (const auto *named : {&regions, &cuts})
        for (auto [number, head] : *named)
            heads.insert(head);
}

/* GCC may have made several of one region, as for a call whose target it guesses itself. */
std::vector<basic_block> piece_writer::blocks_from(basic_block head) const
{
    std::vector<basic_block> blocks = {head};
    for (size_t i = 0; i < blocks.size(); i++)
        for (edge out : blocks[i]->succs)
            if (!(out->flags & EDGE_COMPLEX) && out->dest->index != EXIT_BLOCK &&
                !heads.count(out->dest) && !std::count(blocks.begin(), blocks.end(), out->dest))
                blocks.push_back(out->dest);
    return blocks;
}

void piece_writer::assume_known(const piece &wanted, basic_block head) const
{
    tree value = results.at(wanted.after), type = TREE_TYPE(value);
    tree known = fold_convert(type, constant_of(symbols, wanted.known, type));
    gimple_stmt_iterator at = gsi_last_nondebug_bb(head);
    if (wanted.ignored_bits && INTEGRAL_TYPE_P(type)) {
        tree ignored = build_int_cst(type, int64_t(wanted.ignored_bits));
        gimple_seq code = nullptr;
        /* A guess may have bits set that the test has not compared. */
        known = fold_build2(BIT_AND_EXPR, type, known, fold_build1(BIT_NOT_EXPR, type, ignored));
        known = gimple_build(&code, BIT_IOR_EXPR, type,
                             gimple_build(&code, BIT_AND_EXPR, type, value, ignored), known);
        gsi_insert_seq_before(&at, code, GSI_SAME_STMT);
    }
    gimple_assign_set_rhs_from_tree(&at, known);
    update_stmt(gsi_stmt(at));
}

void edit_calls(const piece &wanted, basic_block block)
{
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        gcall *call = dyn_cast<gcall *>(gsi_stmt(at));
        if (!call)
            continue;
        EACH (hidden, wanted.hidden)
            if (statement_number(call) == hidden->statement) {
                gimple_seq code = nullptr;
                gimple_call_set_arg(call, hidden->argument,
                                    hide_operand(&code, gimple_call_arg(call, hidden->argument)));
                gsi_insert_seq_before(&at, code, GSI_SAME_STMT);
                update_stmt(call);
            }
        EACH (renumbered, wanted.calls)
            if (statement_number(call) == renumbered->statement)
                gimple_set_uid(call, renumbered->number + 1);
    }
}

profile_count scaled(profile_count count, double share)
{
    return count.apply_scale(1 + int64_t(MIN(share, 1000) * 10000), 10000);
}

void piece_writer::add_restart(written_piece &own, cgraph_node *original) const
{
    guard_scope scope = scope_of_entry(symbols);
    own.head = may_forward(scope, original) ? own.head : nullptr;
    if (!own.head)
        return;
    basic_block block = create_empty_bb(EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb);
    add_bb_to_loop(block, current_loops->tree_root);
    block->count = scaled(own.head->count, 0.01);
    forward_from(block, scope, original);
    own.blocks = {block};
}

void piece_writer::copy_blocks(cgraph_node *original)
{
    std::set<basic_block> copied;
    for (uint32_t i = 0; i < pieces.count; i++)
        if (pieces.items[i].is_copy && written[i].head && !copied.count(written[i].head))
            for (basic_block block : blocks_from(written[i].head)) {
                copied.insert(block);
                forget_inner_loops(block);
            }
    /* Copies may enter these in mid-trip, which GCC then takes for the loop's start.  The restrict
     * pointers of an inlined call would seem to hold into the next call. */
    std::vector<basic_block> generic = blocks_under(copied);
    for (uint32_t i = 0; i < pieces.count; i++) {
        written_piece &own = written[i];
        if (pieces.items[i].restarts) {
            add_restart(own, original);
            continue;
        }
        std::vector<basic_block> originals = own.head ? blocks_from(own.head) : own.blocks;
        bool is_copy = pieces.items[i].is_copy;
        if (!own.head || (is_copy && !std::all_of(originals.begin(), originals.end(), may_copy))) {
            own.head = nullptr;
            continue;
        }
        own.blocks = is_copy ? duplicate(originals) : originals;
        if (own.test)
            assume_known(pieces.items[i], own.blocks[0]);
        for (basic_block block : own.blocks)
            for (edge out : block->succs)
                if (basic_block target = out->dest == own.blocks[0] ? own.head : out->dest;
                    !(out->flags & EDGE_COMPLEX) && heads.count(target))
                    own.exits.emplace_back(out, target);
    }
    /* Only now, or a copy would inherit what is meant for its original. */
    std::for_each(generic.begin(), generic.end(), forget_restrict);
    for (uint32_t i = 0; i < pieces.count; i++)
        for (basic_block block : written[i].blocks)
            if (!pieces.items[i].restarts) {
                edit_calls(pieces.items[i], block);
                block->count = scaled(block->count, pieces.items[i].share);
            }
}

void piece_writer::join(const piece &from, edge exit, basic_block target)
{
    double untried = 0;
    EACH (id, from.successors)
        untried += written[*id].head == target ? pieces.items[*id].share : 0;
    EACH (id, from.successors) {
        const written_piece &next = written[*id];
        if (next.head != target)
            continue;
        if (!next.test) {
            target = next.blocks[0];
            break;
        }
        double share = pieces.items[*id].share;
        exit = branch_off(exit, next.test, next.blocks[0],
                          guessed_probability(untried > share ? share / untried : 1));
        untried -= share;
    }
    /* Through a block of its own, since two edges of a switch would become one. */
    if (exit->dest != target)
        flush_pending_stmts(redirect_edge_and_branch(single_succ_edge(split_edge(exit)), target));
}

void piece_writer::join_blocks()
{
    for (uint32_t i = 0; i < pieces.count; i++)
        for (auto [exit, target] : written[i].exits)
            join(pieces.items[i], exit, target);
}

} // namespace

void mark_regions(cgraph_node *node)
{
    push_cfun(DECL_STRUCT_FUNCTION(node->decl));
    std::vector<int> order(n_basic_blocks_for_fn(cfun));
    order.resize(pre_and_rev_post_order_compute(nullptr, order.data(), false));
    unsigned number = FIRST_MARK;
    for (int index : order) {
        gimple *mark = gimple_build_predict(PRED_CONTINUE, TAKEN);
        gimple_set_uid(mark, ++number);
        gimple_stmt_iterator start = gsi_after_labels(BASIC_BLOCK_FOR_FN(cfun, index));
        gsi_insert_before_without_update(&start, mark, GSI_SAME_STMT);
    }
    pop_cfun();
}

void unmark_regions(cgraph_node *node)
{
    push_cfun(DECL_STRUCT_FUNCTION(node->decl));
    for (gimple *mark : find_marks())
        remove_statement(mark);
    pop_cfun();
}

void copy_pieces(const program &symbols, cgraph_node *original, const piece_vector &pieces,
                 const statement_finder &find)
{
    free_dominance_info(CDI_DOMINATORS);
    piece_writer writer(symbols, pieces);
    writer.find_heads(find);
    writer.copy_blocks(original);
    writer.join_blocks();
}
