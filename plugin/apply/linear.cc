/* Sums and products stay linear however they wrap.  Only a widening conversion can tell, so each
 * gets a condition. */
#include "apply/linear.h"

#include "cfgexpand.h"
#include "tree-ssa.h"

namespace
{

/* Trips and steps stay below this, so their products cannot wrap. */
constexpr int64_t FACTOR_LIMIT = INT32_MAX;

/* Of one expression: the definitions that are followed, and its nodes. */
constexpr unsigned DEPTH_LIMIT = 64;
constexpr unsigned SIZE_LIMIT = 64;

tree count_node(tree * /*node*/, int * /*walk_subtrees*/, void *count)
{
    ++*static_cast<unsigned *>(count);
    return NULL_TREE;
}

bool is_number(tree type)
{
    return (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && TYPE_PRECISION(type) <= 64;
}

tree wrapping_type(tree type)
{
    return build_nonstandard_integer_type(TYPE_PRECISION(type), true);
}

tree signed_number(tree value)
{
    return fold_convert(signed_type_for(uint64_type_node), value);
}

tree comparison(tree_code code, tree left, tree right)
{
    return fold_build2(code, boolean_type_node, left, right);
}

/* A step in a narrow type, which may stand for a negative one. */
tree extended_step(tree step, tree type)
{
    return as_number(
        fold_convert(build_nonstandard_integer_type(TYPE_PRECISION(type), false), step));
}

/* The code may never have run in the program, so it must not trap or overflow. */
tree fold_harmlessly(tree_code code, tree type, tree left, tree right)
{
    switch (code) {
    case PLUS_EXPR:
    case MINUS_EXPR:
    case MULT_EXPR:
    case POINTER_DIFF_EXPR:
        return fold_convert(type, fold_build2(code == POINTER_DIFF_EXPR ? MINUS_EXPR : code,
                                              wrapping_type(type),
                                              fold_convert(wrapping_type(type), left),
                                              fold_convert(wrapping_type(type), right)));
    case EXACT_DIV_EXPR:
    case TRUNC_DIV_EXPR:
    case LSHIFT_EXPR:
    case RSHIFT_EXPR:
        if (TREE_CODE(right) != INTEGER_CST || tree_int_cst_sgn(right) <= 0)
            return NULL_TREE;
        return fold_build2(code == EXACT_DIV_EXPR ? TRUNC_DIV_EXPR : code, type, left, right);
    case POINTER_PLUS_EXPR:
    case BIT_AND_EXPR:
    case BIT_IOR_EXPR:
    case MIN_EXPR:
    case MAX_EXPR:
        return fold_build2(code, type, left, right);
    default:
        return TREE_CODE_CLASS(code) == tcc_comparison ? fold_build2(code, type, left, right)
                                                       : NULL_TREE;
    }
}

/* The address of a part, as a sum.  That of a whole variable stays as it is. */
tree spell_out(tree address)
{
    poly_int64 size, position;
    tree variable_offset;
    machine_mode mode;
    int is_unsigned = 0, is_reversed = 0, is_volatile = 0;
    tree base = get_inner_reference(TREE_OPERAND(address, 0), &size, &position, &variable_offset,
                                    &mode, &is_unsigned, &is_reversed, &is_volatile);
    tree offset = size_int(bits_to_bytes_round_down(position));
    if (variable_offset)
        offset = size_binop(PLUS_EXPR, fold_convert(sizetype, variable_offset), offset);
    if (TREE_CODE(base) == MEM_REF)
        offset = size_binop(PLUS_EXPR, offset, fold_convert(sizetype, TREE_OPERAND(base, 1)));
    else if (!DECL_P(base) && TREE_CODE(base) != STRING_CST)
        return NULL_TREE;
    tree start = TREE_CODE(base) == MEM_REF ? TREE_OPERAND(base, 0) : build_fold_addr_expr(base);
    return build2(POINTER_PLUS_EXPR, TREE_TYPE(start), start, offset);
}

bool is_leaf(tree value)
{
    return TREE_CODE(value) == INTEGER_CST || TREE_CODE(value) == SSA_NAME ||
           (TREE_CODE(value) == ADDR_EXPR && !REFERENCE_CLASS_P(TREE_OPERAND(value, 0)) &&
            is_gimple_min_invariant(value));
}

} // namespace

tree as_number(tree value)
{
    tree type = TREE_TYPE(value);
    return fold_convert(uint64_type_node,
                        POINTER_TYPE_P(type) ? fold_convert(wrapping_type(type), value) : value);
}

tree number_operation(tree_code code, tree left, tree right)
{
    return fold_build2(code, uint64_type_node, left, right);
}

/* What computes a name in each trip: an expression, or the name itself if that is a statement of
 * another kind.  Null if it comes from outside. */
tree linear_values::definition(tree name) const
{
    gimple *statement = TREE_CODE(name) == SSA_NAME ? SSA_NAME_DEF_STMT(name) : nullptr;
    if (!statement || !gimple_bb(statement) || !flow_bb_inside_loop_p(loop, gimple_bb(statement)))
        return NULL_TREE;
    return is_gimple_assign(statement) && !gimple_vuse(statement)
               ? gimple_assign_rhs_to_tree(statement)
               : name;
}

tree linear_values::first(tree value)
{
    if (!value || !is_number(TREE_TYPE(value)))
        return NULL_TREE;
    if (auto known = firsts.find(value); known != firsts.end()) {
        has_presumed |= known->second.is_presumed;
        return known->second.value;
    }
    bool had_presumed = std::exchange(has_presumed, false);
    tree found = ++depth < DEPTH_LIMIT ? find_first(value) : NULL_TREE;
    depth--;
    unsigned size = 0;
    walk_tree(&found, count_node, &size, nullptr);
    found = size < SIZE_LIMIT ? found : NULL_TREE;
    firsts[value] = {found, has_presumed};
    has_presumed |= had_presumed;
    return found;
}

tree linear_values::find_first(tree value)
{
    tree type = TREE_TYPE(value), found = NULL_TREE;
    if (tree defined = definition(value); defined == value) {
        auto *counter = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(value));
        if (counter && gimple_bb(counter) == loop->header) {
            found = PHI_ARG_DEF_FROM_EDGE(counter, loop_preheader_edge(loop));
        } else if (loaded.count(value)) {
            found = loaded[value].first;
            has_presumed |= loaded[value].is_presumed;
        }
    } else if (defined) {
        found = first(defined);
    } else if (is_leaf(value)) {
        found = value;
    } else if (TREE_CODE(value) == ADDR_EXPR) {
        found = first(spell_out(value));
    } else if (CONVERT_EXPR_P(value)) {
        found = first(TREE_OPERAND(value, 0));
    } else if (BINARY_CLASS_P(value) || COMPARISON_CLASS_P(value)) {
        tree left = first(TREE_OPERAND(value, 0)), right = first(TREE_OPERAND(value, 1));
        found = left && right ? fold_harmlessly(TREE_CODE(value), type, left, right) : NULL_TREE;
    }
    /* A name that is undefined would make the tests so, where the loop may never have used it. */
    if (found && TREE_CODE(found) == SSA_NAME &&
        (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(found) || ssa_undefined_value_p(found, false)))
        return NULL_TREE;
    return found ? fold_convert(type, found) : NULL_TREE;
}

tree linear_values::counter_step(gphi *counter, tree last)
{
    tree name = gimple_phi_result(counter), sum = number(0);
    for (tree next = PHI_ARG_DEF_FROM_EDGE(counter, loop_latch_edge(loop)); next != name;) {
        tree defined = last ? definition(next) : NULL_TREE;
        tree_code code = defined ? TREE_CODE(defined) : ERROR_MARK;
        if (code != PLUS_EXPR && code != POINTER_PLUS_EXPR && code != MINUS_EXPR)
            return NULL_TREE;
        bool is_swapped = code == PLUS_EXPR && TREE_OPERAND(defined, 1) == name;
        tree added = TREE_OPERAND(defined, !is_swapped);
        if (!step(added, NULL_TREE))
            return NULL_TREE;
        sum = number_operation(code == MINUS_EXPR ? code : PLUS_EXPR, sum, as_number(first(added)));
        next = TREE_OPERAND(defined, is_swapped);
    }
    return sum;
}

tree linear_values::widened_step(tree narrow, tree last)
{
    tree type = TREE_TYPE(narrow), growth = step(narrow, last);
    if (!growth || integer_zerop(growth))
        return growth;
    if (TYPE_PRECISION(type) > 32 || TYPE_PRECISION(type) < BITS_PER_UNIT)
        return NULL_TREE;
    growth = extended_step(growth, type);
    tree end = number_operation(PLUS_EXPR, as_number(first(narrow)),
                                number_operation(MULT_EXPR, growth, last));
    tree plain = build_nonstandard_integer_type(TYPE_PRECISION(type), TYPE_UNSIGNED(type));
    conditions.push_back(comparison(EQ_EXPR, as_number(fold_convert(plain, end)), end));
    return growth;
}

tree linear_values::step(tree value, tree last)
{
    if (!first(value) || !steps_left)
        return NULL_TREE;
    steps_left--;
    tree defined = definition(value);
    if (defined && defined != value)
        return step(defined, last);
    if (auto *counter = defined ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(value)) : nullptr)
        return counter_step(counter, last);
    if (defined)
        return loaded[value].is_steady ? number(0) : NULL_TREE;
    if (is_leaf(value))
        return number(0);
    if (TREE_CODE(value) == ADDR_EXPR)
        return step(spell_out(value), last);
    tree operand = TREE_OPERAND(value, 0);
    if (CONVERT_EXPR_P(value)) {
        /* How a pointer is extended depends on the target. */
        if (TYPE_PRECISION(TREE_TYPE(value)) <= TYPE_PRECISION(TREE_TYPE(operand)))
            return step(operand, last);
        return widened_step(operand, POINTER_TYPE_P(TREE_TYPE(operand)) ? NULL_TREE : last);
    }
    tree other = TREE_OPERAND(value, 1), left = step(operand, last), right = step(other, last);
    if (!left || !right || (integer_zerop(left) && integer_zerop(right)))
        return left ? right : NULL_TREE;
    switch (TREE_CODE(value)) {
    case PLUS_EXPR:
    case POINTER_PLUS_EXPR:
        return number_operation(PLUS_EXPR, left, right);
    case MINUS_EXPR:
        return number_operation(MINUS_EXPR, left, right);
    case LSHIFT_EXPR:
        return integer_zerop(right) ? number_operation(LSHIFT_EXPR, left, first(other)) : NULL_TREE;
    case MULT_EXPR:
        if (integer_zerop(left))
            return number_operation(MULT_EXPR, right, as_number(first(operand)));
        return integer_zerop(right) ? number_operation(MULT_EXPR, left, as_number(first(other)))
                                    : NULL_TREE;
    default:
        return NULL_TREE;
    }
}

tree linear_values::in_trip(tree value, tree trip)
{
    tree growth = step(value, trip);
    tree sum = growth ? number_operation(PLUS_EXPR, as_number(first(value)),
                                         number_operation(MULT_EXPR, growth, trip))
                      : NULL_TREE;
    tree type = build_nonstandard_integer_type(TYPE_PRECISION(TREE_TYPE(value)),
                                               TYPE_UNSIGNED(TREE_TYPE(value)));
    return sum ? fold_convert(type, sum) : NULL_TREE;
}

tree linear_values::first_stays(edge exit)
{
    auto *test = safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_bb(exit->src)));
    tree holds = test ? first(build2(gimple_cond_code(test), boolean_type_node,
                                     gimple_cond_lhs(test), gimple_cond_rhs(test)))
                      : NULL_TREE;
    return holds && exit->flags & EDGE_TRUE_VALUE ? invert_truthvalue(holds) : holds;
}

/* The trip is only guessed here.  The conditions then run the exit's own test on it. */
tree linear_values::last_trip(edge exit)
{
    if (!first_stays(exit))
        return NULL_TREE;
    auto *test = as_a<gcond *>(gsi_stmt(gsi_last_bb(exit->src)));
    tree counter = gimple_cond_lhs(test), bound = gimple_cond_rhs(test);
    tree_code leaves = gimple_cond_code(test);
    leaves = exit->flags & EDGE_TRUE_VALUE ? leaves : invert_tree_comparison(leaves, false);
    if (!step(bound, NULL_TREE)) {
        std::swap(counter, bound);
        leaves = swap_tree_comparison(leaves);
    }
    size_t earlier = conditions.size();
    tree growth = step(bound, NULL_TREE) ? step(counter, number(1)) : NULL_TREE;
    conditions.resize(earlier);
    growth = growth ? signed_number(extended_step(growth, TREE_TYPE(counter))) : NULL_TREE;
    if (!growth || !tree_fits_shwi_p(growth) || integer_zerop(growth))
        return NULL_TREE;

    tree stride = number(int64_t(absu_hwi(tree_to_shwi(growth))));
    tree way = number_operation(MINUS_EXPR, as_number(first(bound)), as_number(first(counter)));
    way = number_operation(MULT_EXPR, way, number(tree_int_cst_sgn(growth)));
    way = number_operation(PLUS_EXPR, way, stride);
    if (leaves != LT_EXPR && leaves != GT_EXPR)
        way = number_operation(MINUS_EXPR, way, number(1));
    tree trip = number_operation(TRUNC_DIV_EXPR, way, stride);
    conditions.push_back(comparison(LT_EXPR, trip, number(FACTOR_LIMIT)));
    tree final_counter = in_trip(counter, trip), final_bound = in_trip(bound, trip);
    if (!final_counter || !final_bound)
        return NULL_TREE;
    conditions.push_back(
        comparison(leaves, final_counter, fold_convert(TREE_TYPE(final_counter), final_bound)));
    return trip;
}

tree linear_values::address_span(tree address, tree last)
{
    tree growth =
        TYPE_PRECISION(TREE_TYPE(address)) < 64 ? widened_step(address, last) : step(address, last);
    if (!growth || integer_zerop(growth))
        return growth;
    conditions.push_back(comparison(LE_EXPR,
                                    number_operation(PLUS_EXPR, growth, number(FACTOR_LIMIT)),
                                    number(2 * FACTOR_LIMIT)));
    return number_operation(MULT_EXPR, growth, last);
}
