#include "instrument/runs.h"

#include "../../runtime/profiler/abi.h"
#include "tree-ssa-loop-ivopts.h"

namespace
{

struct run_instrumenter {
    unit_cells &cells;
    const std::vector<gimple *> &statements;
    const watch &wanted;
    const std::string &function, &site;

    /* `place` gives what stands for the address that is read. */
    static void watch_step(gimple *read, const subject &wanted, tree token,
                           const std::function<tree(gimple_seq *)> &place)
    {
        tree value = gimple_get_lhs(read);
        if (!gimple_assign_load_p(read) || !is_plain_scalar(value) ||
            wanted.size > POINTER_SIZE_UNITS)
            return;
        gimple_seq code = nullptr, rare = nullptr;
        tree address = place(&rare), current = load(&code, token);
        if (!address)
            return;
        tree kind = size_int(wanted.size + RAMET_STEP_POINTER * wanted.is_pointer);
        gcall *call =
            add_hook(&rare, "__ramet_step", {current, address, value, kind}, false, cell_type());
        gimple_call_set_lhs(call, make_ssa_name(cell_type()));
        gimple_seq_add_stmt(&rare, gimple_build_assign(token, gimple_call_lhs(call)));
        insert_behind(
            read, [&](gimple *anchor) { insert_unlikely(anchor, code, current, NE_EXPR, rare); });
    }

    static tree low_half(gimple_seq *code, tree word)
    {
        return gimple_build(code, BIT_AND_EXPR, cell_type(), word,
                            build_int_cst(cell_type(), UINT32_MAX));
    }

    static tree shifted(gimple_seq *code, tree_code direction, tree word)
    {
        return gimple_build(code, direction, cell_type(), word,
                            build_int_cst(integer_type_node, 32));
    }

    /* Now and then, gives `token` a new run. */
    void begin_run_before(gimple *anchor, size_t countdown, tree token)
    {
        gimple_seq rare = nullptr;
        tree both = call_hook(&rare, "__ramet_begin_run",
                              {string_address(function), string_address(site)}, 2);
        gimple_seq_add_stmt(&rare, gimple_build_assign(token, low_half(&rare, both)));
        tree skipped = shifted(&rare, RSHIFT_EXPR, both);
        insert_countdown(anchor, cells.at(countdown), integer_one_node, rare, skipped);
    }

    void watch_runs()
    {
        class loop *interpreter = gimple_bb(statements[wanted.statement])->loop_father;
        if (!loop_outer(interpreter) || bb_has_abnormal_pred(interpreter->header))
            return;
        tree token = create_tmp_reg(cell_type());
        size_t countdown = cells.next_countdown++;
        std::vector<edge> entries;
        for (edge from : interpreter->header->preds)
            if (!flow_bb_inside_loop_p(interpreter, from->src) && !(from->flags & EDGE_COMPLEX))
                entries.push_back(from);
        for (edge entry : entries)
            insert_on(entry, [&](gimple *anchor) {
                gimple_stmt_iterator position = gsi_for_stmt(anchor);
                gsi_insert_before(&position,
                                  gimple_build_assign(token, build_zero_cst(cell_type())),
                                  GSI_SAME_STMT);
                begin_run_before(anchor, countdown, token);
            });
        EACH (step, wanted.subjects) {
            gimple *read = statements[step->index];
            watch_step(read, *step, token, [&](gimple_seq *code) {
                tree place = gimple_assign_rhs1(read);
                return may_be_nonaddressable_p(place)
                           ? NULL_TREE
                           : force_gimple_operand(build_fold_addr_expr(unshare_expr(place)), code,
                                                  true, NULL_TREE);
            });
        }
    }

    /* A walker hands its callee the token and the child's number through a cell, which is otherwise
     * 0. */
    void watch_trees()
    {
        size_t countdown = cells.next_countdown++, link = cells.next_countdown++;
        tree token = create_tmp_reg(cell_type()), number;
        auto constant = [](int64_t value) { return build_int_cst(cell_type(), value); };
        insert_on(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), [&](gimple *anchor) {
            gimple_seq code = nullptr;
            tree given = read_cell(&code, cells.at(link));
            write_cell(&code, cells.at(link), constant(0));
            number = low_half(&code, given);
            gimple_seq_add_stmt(
                &code,
                gimple_build_assign(token, low_half(&code, shifted(&code, RSHIFT_EXPR, given))));
            gimple *at_root = gimple_build_nop();
            insert_unlikely(anchor, code, given, EQ_EXPR, gimple_seq_alloc_with_stmt(at_root));
            begin_run_before(at_root, countdown, token);
        });
        class loop *around = gimple_bb(statements[wanted.statement])->loop_father;
        std::vector<edge> repeats;
        for (edge from : around->header->preds)
            if (loop_outer(around) && flow_bb_inside_loop_p(around, from->src) &&
                !(from->flags & EDGE_COMPLEX))
                repeats.push_back(from);
        for (edge repeat : repeats)
            gsi_insert_on_edge_immediate(repeat, gimple_build_assign(token, constant(0)));
        auto scaled = [&](gimple_seq *code, int64_t factor, int64_t addend) {
            return gimple_build(
                code, PLUS_EXPR, cell_type(),
                gimple_build(code, MULT_EXPR, cell_type(), number, constant(factor)),
                constant(addend));
        };
        EACH (descent, wanted.descents) {
            gimple_seq code = nullptr;
            tree child = low_half(&code, scaled(&code, wanted.children + 1, descent->child));
            write_cell(&code, cells.at(link),
                       gimple_build(&code, BIT_IOR_EXPR, cell_type(),
                                    shifted(&code, LSHIFT_EXPR, load(&code, token)), child));
            gimple_stmt_iterator position = gsi_for_stmt(statements[descent->call]);
            gsi_insert_seq_before(&position, code, GSI_SAME_STMT);
        }
        for (uint32_t i = 0; i < wanted.subjects.count; i++)
            watch_step(statements[wanted.subjects.items[i].index], wanted.subjects.items[i], token,
                       [&](gimple_seq *code) { return scaled(code, FETCH_LIMIT, i); });
    }
};

} // namespace

void instrument_runs(unit_cells &cells, const std::vector<gimple *> &statements,
                     const watch &wanted, const std::string &function, const std::string &site)
{
    run_instrumenter instrumenter = {cells, statements, wanted, function, site};
    if (wanted.children)
        instrumenter.watch_trees();
    else
        instrumenter.watch_runs();
}
