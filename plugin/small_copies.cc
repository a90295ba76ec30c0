#include "small_copies.h"

namespace
{

bool is_plain_struct(tree reference)
{
    return TREE_CODE(reference) == MEM_REF && TREE_CODE(TREE_TYPE(reference)) == RECORD_TYPE &&
           !REF_REVERSE_STORAGE_ORDER(reference) &&
           !TYPE_REVERSE_STORAGE_ORDER(TREE_TYPE(reference)) &&
           ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference)));
}

/* It keeps the alignment, and the alias set, which is that of the offset's type. */
tree as_integer(tree reference, tree integer)
{
    tree viewed = copy_node(reference);
    TREE_TYPE(viewed) = build_aligned_type(integer, TYPE_ALIGN(TREE_TYPE(reference)));
    return viewed;
}

void copy_through_register(gimple_stmt_iterator *at)
{
    gimple *copy = gsi_stmt(*at);
    if (!gimple_assign_single_p(copy) || gimple_has_volatile_ops(copy) ||
        stmt_could_throw_p(cfun, copy))
        return;
    tree to = gimple_assign_lhs(copy), from = gimple_assign_rhs1(copy);
    HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(to));
    if (!is_plain_struct(to) || !is_plain_struct(from) || size < 2 || size > UNITS_PER_WORD ||
        !pow2p_hwi(size))
        return;
    tree integer = build_nonstandard_integer_type(size * BITS_PER_UNIT, true);
    gimple *load = gimple_build_assign(make_ssa_name(integer), as_integer(from, integer));
    gimple_set_location(load, gimple_location(copy));
    gimple_set_vuse(load, gimple_vuse(copy));
    suppress_warning(load);
    gsi_insert_before(at, load, GSI_SAME_STMT);
    gimple_assign_set_lhs(copy, as_integer(to, integer));
    gimple_assign_set_rhs_from_tree(at, gimple_assign_lhs(load));
    update_stmt(gsi_stmt(*at));
}

} // namespace

void copy_through_registers()
{
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        for (auto at = gsi_start_bb(block); bb_loop_depth(block) && !gsi_end_p(at); gsi_next(&at))
            copy_through_register(&at);
}
