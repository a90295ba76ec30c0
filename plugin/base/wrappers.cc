#include "base/wrappers.h"

#include "base/frames.h"

extern "C" {
#include "profile/wrappers.h"
}

static tree wrapper_attribute(tree declaration)
{
    return lookup_attribute("ramet_wrapper", DECL_ATTRIBUTES(declaration));
}

bool is_wrapper(tree declaration)
{
    if (!declaration || !wrapper_attribute(declaration))
        return false;
    cgraph_node *node = cgraph_node::get(declaration);
    return node && (!is_trusted(node) || (!in_lto_p && DECL_UNINLINABLE(declaration)));
}

tree find_wrapper(const char *name)
{
    tree known = maybe_get_identifier(name);
    cgraph_node *node = known ? cgraph_node::get_for_asmname(known) : nullptr;
    return node && is_wrapper(node->decl) ? node->decl : NULL_TREE;
}

tree hinted_wrapper(tree wrapper)
{
    const char *name = TREE_STRING_POINTER(TREE_VALUE(TREE_VALUE(wrapper_attribute(wrapper))));
    if (!strcmp(name + (name[0] == '*'), frame_name(current_function_decl)))
        return NULL_TREE;
    if (cgraph_node *known = cgraph_node::get_for_asmname(get_identifier(name)))
        return known->decl;

    std::vector<tree> parameters;
    for (tree list = TYPE_ARG_TYPES(TREE_TYPE(wrapper)); list && !VOID_TYPE_P(TREE_VALUE(list));
         list = TREE_CHAIN(list))
        parameters.push_back(TREE_VALUE(list));
    parameters.push_back(unsigned_char_type_node);
    tree hinted = build_fn_decl(name, build_function_type_array(TREE_TYPE(TREE_TYPE(wrapper)),
                                                                static_cast<int>(parameters.size()),
                                                                parameters.data()));
    SET_DECL_ASSEMBLER_NAME(hinted, get_identifier(name));
    TREE_NOTHROW(hinted) = TREE_NOTHROW(wrapper);
    DECL_IS_MALLOC(hinted) = DECL_IS_MALLOC(wrapper);
    cgraph_node::get_create(hinted);
    return hinted;
}

void cut_at_wrappers(profile &trained)
{
    cgraph_node *node;
    FOR_EACH_FUNCTION (node)
        if (is_wrapper(node->decl)) {
            profile_cut(&trained, [](const char *name) { return bool(find_wrapper(name)); });
            return;
        }
}
