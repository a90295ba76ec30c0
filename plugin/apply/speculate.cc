/* Each guessed statement gets two blocks behind it, which a copy then fills in:
 *
 *               generic code                      a copy
 *               x = load                          x = load
 *     test:     if x == 1 goto copy's known       if x != 1 goto generic test
 *     known:    y = x                             y = 1
 *               ... y ...                         ... y ...
 *
 * Only the first statement has tests in the generic code.  If the copies are of its whole loop,
 * these go into a copy of the loop's beginning, which runs once.  Handlers are never copied, so an
 * exception goes on in the generic code too. */
#include "apply/speculate.h"

#include "apply/guards.h"
#include "apply/rewrite.h"
#include "base/constants.h"
#include "tree-ssa.h"

namespace
{

struct test_point {
    tree value;
    basic_block test, known;
};

class speculation_writer
{
public:
    speculation_writer(const program &all_symbols, const statement_finder &finder)
        : symbols(all_symbols), find(finder)
    {
    }

    bool prepare(const guess_vector &guesses);
    void write(const guess_vector &guesses);

private:
    const program &symbols;
    const statement_finder &find;
    std::map<gimple *, test_point> points;
    std::map<uint32_t, tree> hidden; /* the address of each global */
    gimple *site = nullptr;

    run_time_test equals(tree loaded, value known);
    std::vector<basic_block> blocks_to_copy(const guess &wanted) const;
    basic_block make_copy(const guess &wanted, std::vector<basic_block> &blocks);
};

test_point add_test_point(gimple *statement)
{
    tree value = gimple_get_lhs(statement), known = make_ssa_name(TREE_TYPE(value));
    replace_uses(value, known);
    basic_block test = split_edge(split_block(gimple_bb(statement), statement));
    basic_block after = split_edge(single_succ_edge(test));
    gimple_stmt_iterator start = gsi_start_bb(after);
    gsi_insert_after(&start, gimple_build_assign(known, value), GSI_NEW_STMT);
    return {value, test, after};
}

bool may_copy(basic_block block)
{
    gimple *last = gsi_stmt(gsi_last_nondebug_bb(block));
    return can_duplicate_block_p(block) && !bb_has_eh_pred(block) && !bb_has_abnormal_pred(block) &&
           !(last && (is_a<gresx *>(last) || is_a<geh_dispatch *>(last))) &&
           !block->loop_father->safelen && !block->loop_father->simduid;
}

/* Adds what leads to the blocks after the first, short of that one and of the loop's entry. */
void add_predecessors(std::vector<basic_block> &blocks, const class loop *within)
{
    auto_bitmap seen;
    for (basic_block block : blocks)
        bitmap_set_bit(seen, block->index);
    for (size_t i = 1; i < blocks.size(); i++)
        for (edge from : *blocks[i]->preds)
            if (from->src->index != ENTRY_BLOCK && flow_bb_inside_loop_p(within, from->src) &&
                may_copy(from->src) && bitmap_set_bit(seen, from->src->index))
                blocks.push_back(from->src);
}

/* Runs the loop's first trip in a copy as far as `last`, and returns the copy of that. */
basic_block peel_up_to(basic_block last, std::vector<basic_block> &blocks)
{
    class loop *peeled = last->loop_father;
    std::vector<edge> entries;
    profile_count entered = profile_count::zero();
    for (edge from : *peeled->header->preds)
        if (!flow_bb_inside_loop_p(peeled, from->src) && !(from->flags & EDGE_COMPLEX)) {
            entries.push_back(from);
            entered += from->count();
        }
    initialize_original_copy_tables();
    std::vector<basic_block> copies =
        copy_blocks(blocks, entered.probability_in(peeled->header->count));
    free_original_copy_tables();
    for (edge from : entries)
        flush_pending_stmts(
            redirect_edge_and_branch(single_succ_edge(split_edge(from)), copies[0]));
    return copies[1];
}

bool speculation_writer::prepare(const guess_vector &guesses)
{
    std::vector<gimple *> sites = find(guesses.items[0].values.items[0].position);
    if (sites.size() != 1 || !may_copy(gimple_bb(sites[0])))
        return false;
    site = sites[0];
    EACH (wanted, guesses) {
        EACH (known, wanted->values)
            for (gimple *statement : find(known->position))
                if (tree name = gimple_get_lhs(statement);
                    name && TREE_CODE(name) == SSA_NAME && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name) &&
                    !stmt_ends_bb_p(statement) && !points.count(statement))
                    points[statement] = add_test_point(statement);
        EACH (end, wanted->ends)
            for (gimple *statement : find(*end))
                if (!stmt_ends_bb_p(statement) && !points.count(statement))
                    split_block(gimple_bb(statement), statement);
    }
    return points.count(site);
}

/* Those on the ways from the site to the ends, within the site's loop. */
std::vector<basic_block> speculation_writer::blocks_to_copy(const guess &wanted) const
{
    const test_point &first = points.at(site);
    std::vector<basic_block> blocks = {first.known};
    EACH (end, wanted.ends)
        for (gimple *statement : find(*end))
            if (basic_block block = statement == site ? first.test : gimple_bb(statement);
                may_copy(block) && flow_bb_inside_loop_p(first.known->loop_father, block) &&
                !std::count(blocks.begin(), blocks.end(), block))
                blocks.push_back(block);
    add_predecessors(blocks, first.known->loop_father);
    return blocks;
}

/* The start of one object may be the end of another.  After `p == &g`, GCC would take g for what
 * any other load of p points into, so it must not see that address. */
run_time_test speculation_writer::equals(tree loaded, value known)
{
    tree constant = constant_of(symbols, known, TREE_TYPE(loaded));
    if (known.kind == VALUE_GLOBAL && !known.bits) {
        tree &name = hidden[known.symbol];
        constant = name = name ? name : hide_constant(constant);
    }
    return same_bits(loaded, constant);
}

/* Returns the copy's entry. */
basic_block speculation_writer::make_copy(const guess &wanted, std::vector<basic_block> &blocks)
{
    initialize_original_copy_tables();
    std::vector<basic_block> copies = copy_blocks(blocks, guessed_probability(wanted.probability));
    EACH (known, wanted.values)
        for (gimple *statement : find(known->position)) {
            auto found = points.find(statement);
            if (found == points.end())
                continue;
            const test_point &point = found->second;
            basic_block test = get_bb_copy(point.test), after = get_bb_copy(point.known);
            tree constant = constant_of(symbols, known->value, TREE_TYPE(point.value));
            if (!after || !constant || !(test || statement == site))
                continue;
            gimple_stmt_iterator at = gsi_last_nondebug_bb(after);
            gimple_assign_set_rhs_from_tree(&at, fold_convert(TREE_TYPE(point.value), constant));
            update_stmt(gsi_stmt(at));
            if (test)
                test_on_edge(single_succ_edge(test), {equals(point.value, known->value)},
                             point.test, profile_probability::very_likely());
        }
    free_original_copy_tables();
    return copies[0];
}

void speculation_writer::write(const guess_vector &guesses)
{
    std::vector<std::vector<basic_block>> blocks;
    EACH (wanted, guesses)
        blocks.push_back(blocks_to_copy(*wanted));
    const test_point &first = points.at(site);
    class loop *around = first.test->loop_father;
    std::vector<basic_block> beginning = {around->header, first.test};
    bool is_whole_loop = loop_outer(around) && may_copy(around->header) &&
                         std::count(blocks[0].begin(), blocks[0].end(), first.test);
    if (is_whole_loop)
        add_predecessors(beginning, around);

    std::vector<basic_block> entries;
    for (uint32_t i = 0; i < guesses.count; i++)
        entries.push_back(make_copy(guesses.items[i], blocks[i]));

    edge onward = single_succ_edge(is_whole_loop ? peel_up_to(first.test, beginning) : first.test);
    double untried = 1;
    for (uint32_t i = 0; i < guesses.count; i++) {
        const guess &wanted = guesses.items[i];
        if (!constant_of(symbols, wanted.values.items[0].value, TREE_TYPE(first.value)))
            continue;
        basic_block next = split_edge(onward);
        edge taken = test_on_edge(
            single_pred_edge(next), {equals(first.value, wanted.values.items[0].value)},
            split_edge(single_succ_edge(next)), guessed_probability(wanted.probability / untried));
        onward = single_succ_edge(single_succ(next));
        redirect_edge_succ(single_succ_edge(taken->dest), entries[i]);
        untried -= wanted.probability;
    }
    auto_bitmap scaled;
    for (const std::vector<basic_block> &copied : blocks)
        for (basic_block block : copied)
            if (bitmap_set_bit(scaled, block->index))
                block->count = block->count.apply_probability(guessed_probability(untried));
}

} // namespace

void add_speculation(const program &symbols, const guess_vector &guesses,
                     const statement_finder &find)
{
    speculation_writer writer(symbols, find);
    if (writer.prepare(guesses))
        writer.write(guesses);
}
