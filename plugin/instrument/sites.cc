#include "instrument/sites.h"

#include "instrument/cells.h"
#include "lift/lift.h"

namespace
{

const char MARK[] = "__ramet_watch";

/* The mark's arguments. */
enum { COUNTDOWN, IS_BRIEF, PLACE, SUBJECTS, FIRST_VALUE };

tree assign(gimple_seq *code, tree type, tree_code operation, tree operand)
{
    tree result = make_ssa_name(type);
    gimple_seq_add_stmt(code, gimple_build_assign(result, build1(operation, type, operand)));
    return result;
}

/* The bits of a scalar as a uint64_t. */
tree widen(gimple_seq *code, tree value)
{
    tree type = TREE_TYPE(value);
    if (POINTER_TYPE_P(type))
        value = to_word(code, value);
    else if (SCALAR_FLOAT_TYPE_P(type))
        value = assign(code, build_nonstandard_integer_type(TYPE_PRECISION(type), true),
                       VIEW_CONVERT_EXPR, value);
    return assign(code, long_long_unsigned_type_node, NOP_EXPR, value);
}

void sample_before(gimple *anchor, const std::vector<tree> &marked, tree weight)
{
    gimple_seq rare = nullptr;
    std::vector<tree> passed = {marked[PLACE], marked[SUBJECTS]};
    for (size_t i = FIRST_VALUE; i < marked.size(); i++)
        passed.push_back(widen(&rare, marked[i]));
    tree skipped = call_hook(&rare, "__ramet_sample", passed, 2);
    gcall *hook = as_a<gcall *>(gimple_seq_last_stmt(rare));
    tree countdown = fold_build2(MEM_REF, cell_type(), marked[COUNTDOWN],
                                 build_zero_cst(build_pointer_type(cell_type())));
    TREE_THIS_NOTRAP(countdown) = 1;
    insert_countdown(anchor, countdown, weight, rare, skipped);
    skip_unless_linked(hook);
}

} // namespace

gcall *mark_site(tree countdown, bool is_brief, const std::vector<tree> &arguments)
{
    tree mark = declare_hook(
        MARK, build_varargs_function_type_list(void_type_node, const_ptr_type_node, NULL_TREE));
    if (!DECL_PURE_P(mark)) {
        /* GCC keeps a call that may not return, though it writes nothing. */
        DECL_PURE_P(mark) = DECL_LOOPING_CONST_OR_PURE_P(mark) = 1;
        DECL_ATTRIBUTES(mark) =
            tree_cons(get_identifier(WATCHES_ATTRIBUTE), NULL_TREE, DECL_ATTRIBUTES(mark));
    }
    auto_vec<tree> all;
    all.safe_push(build_fold_addr_expr(countdown));
    all.safe_push(build_int_cst(integer_type_node, is_brief));
    for (tree argument : arguments)
        all.safe_push(unshare_expr(argument));
    return gimple_build_call_vec(mark, all);
}

bool is_site(const gcall *call)
{
    return calls_hook(call, MARK);
}

void expand_site(gcall *mark, std::vector<probe> &in_bursts)
{
    std::vector<tree> marked(gimple_call_num_args(mark));
    for (unsigned i = 0; i < marked.size(); i++)
        marked[i] = gimple_call_arg(mark, i);
    gimple *anchor = gimple_build_nop();
    gimple_stmt_iterator position = gsi_for_stmt(mark);
    gsi_replace(&position, anchor, true);
    if (integer_onep(marked[IS_BRIEF]))
        in_bursts.push_back({anchor, [=](tree weight) { sample_before(anchor, marked, weight); }});
    else
        sample_before(anchor, marked, integer_one_node);
}
