#include "base/thunks.h"

#include "symtab-thunks.h"

static bool collect_thunks(cgraph_node *name, void *thunks)
{
    for (cgraph_edge *call = name->callers; call; call = call->next_caller) {
        cgraph_node *caller = call->caller;
        const thunk_info *info = caller->thunk ? thunk_info::get(caller) : nullptr;
        if (info && info->this_adjusting && !info->indirect_offset && !caller->comdat_local_p() &&
            caller->get_availability() > AVAIL_INTERPOSABLE)
            static_cast<std::vector<cgraph_node *> *>(thunks)->push_back(caller);
    }
    return false;
}

std::vector<cgraph_node *> thunks_of(cgraph_node *method)
{
    std::vector<cgraph_node *> thunks;
    method->call_for_symbol_and_aliases(collect_thunks, &thunks, true);
    return thunks;
}

static tree offset_pointer(gimple_seq *code, tree pointer, tree offset)
{
    return gimple_build(code, POINTER_PLUS_EXPR, TREE_TYPE(pointer), pointer, offset);
}

/* The offset's type lets the load alias anything. */
static tree load(gimple_seq *code, tree type, tree pointer, HOST_WIDE_INT offset)
{
    tree loaded = make_ssa_name(type);
    tree place = fold_build2(MEM_REF, type, pointer,
                             build_int_cst(build_pointer_type(char_type_node), offset));
    gimple_seq_add_stmt(code, gimple_build_assign(loaded, place));
    return loaded;
}

void adjust_this(gcall *call, cgraph_node *thunk)
{
    const thunk_info *info = thunk_info::get(thunk);
    gimple_seq code = nullptr;
    tree object =
        offset_pointer(&code, unshare_expr(gimple_call_arg(call, 0)), size_int(info->fixed_offset));
    if (info->virtual_offset_p) {
        tree table = load(&code, ptr_type_node, object, 0);
        object = offset_pointer(&code, object, load(&code, sizetype, table, info->virtual_value));
    }
    gimple_stmt_iterator at = gsi_for_stmt(call);
    gsi_insert_seq_before(&at, code, GSI_SAME_STMT);
    gimple_call_set_arg(call, 0, object);
}
