/* A place is an address that each trip loads from.  It is loaded once ahead of the copy, into a
 * variable that the copy's stores to that place also set.  No store is moved or removed.
 *
 * Any other store must miss the place: GCC knows that, or its addresses are linear and the tests
 * show it.  Those addresses, and the trip count, may come from places that nothing stores to.  By
 * induction over the trips, these then keep their values and the stores their ranges.
 *
 * The early loads are those that the first trip is sure to make, so they cannot fault.  For that,
 * the exits before them are tested first, and their addresses come only from loads that no earlier
 * statement of a trip may have overwritten. */
#include "apply/promote.h"

#include "alias.h"
#include "apply/guards.h"
#include "apply/linear.h"
#include "builtins.h"
#include "cfgloopmanip.h"
#include "lift/references.h"
#include "target.h"
#include "tree-ssa-loop-manip.h"

namespace
{

/* The tests cost more than a shorter loop would gain. */
constexpr int64_t LEAST_TRIPS = 4;

/* Bytes that lie closer than this are tested as one range. */
constexpr int64_t GAP_LIMIT = 64;

/* The statements with memory operands that are compared with each other. */
constexpr size_t ACCESS_LIMIT = 256;
constexpr size_t PAIR_LIMIT = 24;
constexpr unsigned ATTEMPT_LIMIT = 6;

/* Constant offsets from an address, in the first trip.  The last trip's are `span` further. */
struct extent {
    tree root, span;
    int64_t start, end;

    bool has_root_of(const extent &other) const
    {
        return operand_equal_p(root, other.root, 0) && operand_equal_p(span, other.span, 0);
    }
};

struct place {
    extent bytes;
    tree variable;
    std::vector<gimple *> loads, stores;
};

/* What earlier attempts have found out about loads. */
struct load_doubts {
    std::set<gimple *> refused;  /* some store may hit them, and no test can tell */
    std::set<gimple *> changing; /* the loop stores to their places */
};

/* Extends a range that is near, or adds one.  Returns its index. */
size_t add_extent(std::vector<extent> &ranges, const extent &added)
{
    for (extent &range : ranges)
        if (range.has_root_of(added) && added.start <= range.end + GAP_LIMIT &&
            range.start <= added.end + GAP_LIMIT) {
            range.start = MIN(range.start, added.start);
            range.end = MAX(range.end, added.end);
            return &range - ranges.data();
        }
    ranges.push_back(added);
    return ranges.size() - 1;
}

/* A root may be an integer that the program has cast, and must not keep its sign. */
tree address_number(tree root)
{
    return as_number(fold_convert(ptr_type_node, root));
}

/* One comparison, which is exact although addresses wrap.  The first does not move. */
tree are_apart(const extent &fixed, const extent &swept)
{
    tree span = fold_convert(signed_type_for(uint64_type_node), swept.span);
    tree back =
        as_number(fold_build2(MIN_EXPR, TREE_TYPE(span), span, build_zero_cst(TREE_TYPE(span))));
    tree reach = fold_build1(ABSU_EXPR, uint64_type_node, span);
    tree distance = number_operation(MINUS_EXPR, address_number(fixed.root),
                                     number_operation(PLUS_EXPR, address_number(swept.root), back));
    return fold_build2(
        GE_EXPR, boolean_type_node,
        number_operation(PLUS_EXPR, distance, number(fixed.end - 1 - swept.start)),
        number_operation(PLUS_EXPR, reach,
                         number(fixed.end - fixed.start + swept.end - swept.start - 1)));
}

/* Whether it is whole bytes in ordinary memory. */
bool has_extent(tree reference)
{
    tree base = get_base_address(reference);
    return base && is_plain(reference) && !contains_bitfld_component_ref_p(reference) &&
           !bit_field_bytes(reference) && int_size_in_bytes(TREE_TYPE(reference)) > 0 &&
           ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base))) &&
           !(VAR_P(base) && DECL_HARD_REGISTER(base));
}

/* GCC relies on it that no one computes the address of some variables. */
bool has_address(tree reference)
{
    tree base = get_base_address(reference);
    return base && (!DECL_P(base) || may_be_aliased(base));
}

bool is_plain_access(gimple *statement)
{
    return gimple_assign_single_p(statement) && !gimple_has_volatile_ops(statement) &&
           !stmt_could_throw_p(cfun, statement);
}

/* In an x87 register, a float would keep the digits that a store rounds away. */
bool keeps_value(tree type)
{
    flt_eval_method method = targetm.c.excess_precision(EXCESS_PRECISION_TYPE_IMPLICIT);
    return !FLOAT_TYPE_P(type) || method == FLT_EVAL_METHOD_PROMOTE_TO_FLOAT ||
           method == FLT_EVAL_METHOD_PROMOTE_TO_FLOAT16;
}

class promotion
{
public:
    promotion(loop_p promoted, load_doubts &all_doubts)
        : loop(promoted), values(promoted), doubts(all_doubts)
    {
    }

    /* Returns false if it has added to the doubts. */
    bool attempt();
    bool apply();

private:
    loop_p loop;
    linear_values values;
    load_doubts &doubts;
    std::vector<place> places;
    std::vector<gimple *> writers;
    std::vector<edge> exits;    /* those that each trip passes */
    std::vector<tree> prologue; /* the early loads and the tests, in order */
    std::vector<extent> kept, written;
    std::set<std::pair<size_t, size_t>> pairs; /* of those, to be tested */
    tree last_trip = NULL_TREE;
    basic_block last_block = nullptr; /* of that trip */

    bool find_extent(tree reference, tree last, extent *found);
    place *find_place(const extent &bytes, tree type);
    void add_load(gimple *load, bool is_sure);
    void find_places();
    void find_last_trip();
    bool check_writer(gimple *writer);
};

bool promotion::find_extent(tree reference, tree last, extent *found)
{
    if (!has_extent(reference))
        return false;
    tree address = build1(ADDR_EXPR, ptr_type_node, reference);
    *found = {values.first(address), values.address_span(address, last), 0, 0};
    if (!found->root || !found->span)
        return false;
    for (;; found->root = TREE_OPERAND(found->root, 0)) {
        STRIP_NOPS(found->root);
        if (TREE_CODE(found->root) != POINTER_PLUS_EXPR ||
            !cst_and_fits_in_hwi(TREE_OPERAND(found->root, 1)) ||
            absu_hwi(int_cst_value(TREE_OPERAND(found->root, 1))) > INT32_MAX)
            break;
        found->start += int_cst_value(TREE_OPERAND(found->root, 1));
    }
    found->end = found->start + int_size_in_bytes(TREE_TYPE(reference));
    return has_address(reference) || TREE_CODE(found->root) == ADDR_EXPR;
}

place *promotion::find_place(const extent &bytes, tree type)
{
    for (place &each : places)
        if (each.bytes.has_root_of(bytes) && each.bytes.start == bytes.start &&
            types_compatible_p(TREE_TYPE(each.variable), type))
            return &each;
    return nullptr;
}

void promotion::add_load(gimple *load, bool is_sure)
{
    tree result = gimple_assign_lhs(load), reference = gimple_assign_rhs1(load);
    tree type = TYPE_MAIN_VARIANT(TREE_TYPE(result));
    extent bytes;
    values.has_presumed = false;
    if (doubts.refused.count(load) || !keeps_value(type) ||
        !find_extent(reference, NULL_TREE, &bytes))
        return;
    place *found = find_place(bytes, type);
    if (!found && (!is_sure || values.has_presumed))
        return;
    if (!found) {
        tree variable = create_tmp_reg(type, "kept");
        tree early =
            build2(MEM_REF, build_aligned_type(type, get_object_alignment(reference)),
                   POINTER_TYPE_P(TREE_TYPE(bytes.root)) ? bytes.root
                                                         : fold_convert(ptr_type_node, bytes.root),
                   build_int_cst(reference_alias_ptr_type(reference), bytes.start));
        prologue.push_back(build2(MODIFY_EXPR, type, variable, early));
        places.push_back({bytes, variable, {}, {}});
        found = &places.back();
    }
    found->loads.push_back(load);
    bool is_presumed =
        values.has_presumed || std::any_of(writers.begin(), writers.end(), [&](gimple *writer) {
            return stmt_may_clobber_ref_p(writer, reference);
        });
    values.loaded[result] = {found->variable, is_presumed, !doubts.changing.count(load)};
}

void promotion::find_places()
{
    basic_block *blocks = get_loop_body_in_dom_order(loop);
    bool is_reached = true;
    for (unsigned i = 0; i < loop->num_nodes; i++) {
        bool is_passed = dominated_by_p(CDI_DOMINATORS, loop->latch, blocks[i]);
        is_reached &= !(blocks[i]->flags & BB_IRREDUCIBLE_LOOP);
        for (auto at = gsi_start_bb(blocks[i]); !gsi_end_p(at); gsi_next(&at)) {
            gimple *statement = gsi_stmt(at);
            if (gimple_vdef(statement))
                writers.push_back(statement);
            else if (gimple_vuse(statement) && is_plain_access(statement))
                add_load(statement, is_reached && is_passed);
            /* It may not return, or may wait for another thread. */
            is_reached &= !stmt_could_throw_p(cfun, statement);
            is_reached &= !gimple_has_side_effects(statement) || gimple_clobber_p(statement) ||
                          (is_gimple_call(statement) && written_by(statement) != ACCESS_ANY);
        }
        for (edge out : blocks[i]->succs) {
            if (!loop_exit_edge_p(loop, out))
                continue;
            values.has_presumed = false;
            tree stays = is_reached && is_passed ? values.first_stays(out) : NULL_TREE;
            is_reached &= stays && !values.has_presumed;
            if (is_reached)
                prologue.push_back(stays);
            if (is_passed)
                exits.push_back(out);
        }
    }
    free(blocks);
}

void promotion::find_last_trip()
{
    for (edge exit : exits) {
        values.conditions.clear();
        if ((last_trip = values.last_trip(exit))) {
            last_block = exit->src;
            prologue.push_back(
                fold_build2(GE_EXPR, boolean_type_node, last_trip, number(LEAST_TRIPS)));
            return;
        }
    }
    values.conditions.clear();
}

/* Notes what the writer means to each place.  Returns false if it has had to give one up. */
bool promotion::check_writer(gimple *writer)
{
    tree target = is_plain_access(writer) ? gimple_assign_lhs(writer) : NULL_TREE;
    basic_block block = gimple_bb(writer);
    bool misses_last_trip =
        last_trip && block != last_block && dominated_by_p(CDI_DOMINATORS, block, last_block);
    tree last = misses_last_trip ? number_operation(MINUS_EXPR, last_trip, number(1)) : last_trip;
    extent bytes;
    bool is_fixed = target && find_extent(target, NULL_TREE, &bytes), is_settled = true;
    size_t range = SIZE_MAX;
    for (place &each : places) {
        bool is_near = is_fixed && each.bytes.has_root_of(bytes);
        if (is_near && &each == find_place(bytes, TREE_TYPE(target))) {
            each.stores.push_back(writer);
            for (gimple *load : each.loads)
                is_settled &= !doubts.changing.insert(load).second;
            continue;
        }
        if ((is_near && (bytes.end <= each.bytes.start || each.bytes.end <= bytes.start)) ||
            std::none_of(each.loads.begin(), each.loads.end(), [&](gimple *load) {
                return stmt_may_clobber_ref_p(writer, gimple_assign_rhs1(load));
            }))
            continue;
        extent swept;
        if (range == SIZE_MAX && target && !is_near && has_address(target) &&
            find_extent(target, last, &swept))
            range = add_extent(written, swept);
        if (range != SIZE_MAX && !is_near) {
            pairs.emplace(add_extent(kept, each.bytes), range);
        } else {
            doubts.refused.insert(each.loads.begin(), each.loads.end());
            is_settled = false;
        }
    }
    return is_settled;
}

bool promotion::attempt()
{
    find_places();
    find_last_trip();
    bool is_settled = true;
    for (gimple *writer : writers)
        is_settled &= check_writer(writer);
    return is_settled;
}

run_time_test evaluation_of(tree expression)
{
    return [=](gimple_seq *code) {
        bool is_load = TREE_CODE(expression) == MODIFY_EXPR;
        gimple_seq own = nullptr;
        tree value = force_gimple_operand(
            unshare_expr(is_load ? TREE_OPERAND(expression, 1) : expression), &own, true, nullptr);
        if (is_load)
            gimple_seq_add_stmt(&own, gimple_build_assign(TREE_OPERAND(expression, 0), value));
        gimple_seq_add_seq(code, own);
        return is_load ? boolean_true_node : value;
    };
}

bool promotion::apply()
{
    if (pairs.empty() || pairs.size() > PAIR_LIMIT)
        return false;
    test_list tests;
    for (const std::vector<tree> &expressions : {prologue, values.conditions})
        std::transform(expressions.begin(), expressions.end(), std::back_inserter(tests),
                       evaluation_of);
    for (auto [fixed, swept] : pairs)
        tests.push_back(evaluation_of(are_apart(kept[fixed], written[swept])));

    profile_probability holds = profile_probability::likely();
    basic_block choice = nullptr;
    initialize_original_copy_tables();
    bool is_copied = loop_version(loop, boolean_true_node, &choice, holds, holds.invert(), holds,
                                  holds.invert(), true);
    free_original_copy_tables();
    if (!is_copied)
        return false;
    update_ssa(TODO_update_ssa);
    edge onward, otherwise;
    extract_true_false_edges_from_block(choice, &onward, &otherwise);
    test_on_edge(onward, tests, split_edge(otherwise), profile_probability::very_likely());

    for (const place &each : places) {
        for (gimple *load : each.loads) {
            gimple_stmt_iterator at = gsi_for_stmt(load);
            gimple_assign_set_rhs_from_tree(&at, each.variable);
            update_stmt(gsi_stmt(at));
        }
        for (gimple *store : each.stores) {
            gimple_stmt_iterator at = gsi_for_stmt(store);
            gsi_insert_after(
                &at, gimple_build_assign(each.variable, unshare_expr(gimple_assign_rhs1(store))),
                GSI_NEW_STMT);
        }
    }
    return true;
}

/* A handler, or the place that longjmp returns to, cannot be copied. */
bool is_plain_loop(loop_p loop)
{
    basic_block *blocks = get_loop_body(loop);
    size_t accesses = 0;
    bool is_plain = !loop->inner && !loop->safelen && !loop->simduid;
    for (unsigned i = 0; i < loop->num_nodes; i++) {
        is_plain &= !bb_has_eh_pred(blocks[i]) && !bb_has_abnormal_pred(blocks[i]);
        for (auto at = gsi_start_bb(blocks[i]); !gsi_end_p(at); gsi_next(&at))
            accesses += gimple_vuse(gsi_stmt(at)) != NULL_TREE;
    }
    free(blocks);
    return is_plain && accesses <= ACCESS_LIMIT;
}

} // namespace

bool promote_loads(loop_p loop)
{
    load_doubts doubts;
    for (unsigned count = 0; count < ATTEMPT_LIMIT && is_plain_loop(loop); count++)
        if (promotion attempted(loop, doubts); attempted.attempt())
            return attempted.apply();
    return false;
}
