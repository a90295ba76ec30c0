/* Checks the attributes where they are written.  The lifter reads ramet_specialize,
 * clone_obstacle reads ramet_no_specialize, and wrappers.cc reads ramet_wrapper. */
#include "base/gcc.h"

#include "base/options.h"
#include "driver/attributes.h"
#include "plugin.h"

namespace
{

bool is_on_function(tree subject, tree name)
{
    if (TREE_CODE(subject) == FUNCTION_DECL)
        return true;
    warning(OPT_Wattributes, "%qE attribute applies only to functions", name);
    return false;
}

tree handle_mark(tree *subject, tree name, tree, int, bool *is_dropped)
{
    *is_dropped = !is_on_function(*subject, name);
    return NULL_TREE;
}

bool is_same_type(tree a, tree b)
{
    return useless_type_conversion_p(a, b) && useless_type_conversion_p(b, a);
}

bool adds_only_hint(tree plain, tree hinted)
{
    if (!prototype_p(plain) || stdarg_p(plain) || stdarg_p(hinted) ||
        !is_same_type(TREE_TYPE(plain), TREE_TYPE(hinted)))
        return false;
    tree rest = TYPE_ARG_TYPES(hinted);
    for (tree list = TYPE_ARG_TYPES(plain); !VOID_TYPE_P(TREE_VALUE(list));
         list = TREE_CHAIN(list), rest = TREE_CHAIN(rest))
        if (!rest || !is_same_type(TREE_VALUE(list), TREE_VALUE(rest)))
            return false;
    return rest && is_same_type(TREE_VALUE(rest), unsigned_char_type_node) &&
           VOID_TYPE_P(TREE_VALUE(TREE_CHAIN(rest)));
}

/* Leaves the linkage name as the argument: a declaration would not be merged at an LTO link. */
tree handle_wrapper(tree *subject, tree name, tree arguments, int, bool *is_dropped)
{
    *is_dropped = true;
    tree hinted = TREE_VALUE(arguments);
    if (!is_on_function(*subject, name) || hinted == error_mark_node)
        return NULL_TREE;
    if (TREE_CODE(hinted) == STRING_CST) { /* a copy of one that has been here */
        *is_dropped = false;
        return NULL_TREE;
    }
    STRIP_ANY_LOCATION_WRAPPER(hinted);
    if (TREE_CODE(hinted) != FUNCTION_DECL || !TREE_PUBLIC(hinted) ||
        DECL_DECLARED_INLINE_P(hinted)) {
        error("%qE attribute must name one function that is neither static nor inline", name);
    } else if (!adds_only_hint(TREE_TYPE(*subject), TREE_TYPE(hinted))) {
        error("%qD must have the result and parameters of %qD, followed by an %<unsigned char%>",
              hinted, *subject);
    } else {
        /* Its calls appear only after GCC has dropped unused functions. */
        DECL_PRESERVE_P(hinted) = true;
        if (cgraph_node *defined = cgraph_node::get(hinted); defined && defined->definition)
            defined->force_output = true;
        /* The wrapper's own unit must see the same calls of it as the others do. */
        if (options.profile_use && !flag_generate_lto && !DECL_DECLARED_INLINE_P(*subject))
            DECL_UNINLINABLE(*subject) = true;
        tree symbol = DECL_ASSEMBLER_NAME(hinted);
        TREE_VALUE(arguments) =
            build_string(IDENTIFIER_LENGTH(symbol) + 1, IDENTIFIER_POINTER(symbol));
        *is_dropped = false;
    }
    return NULL_TREE;
}

const attribute_spec::exclusions not_with_refusal[] = {{"ramet_no_specialize", true, true, true},
                                                       {}};
const attribute_spec::exclusions not_with_request[] = {{"ramet_specialize", true, true, true}, {}};

const attribute_spec attributes[] = {
    {"ramet_specialize", 0, 0, true, false, false, false, handle_mark, not_with_refusal},
    {"ramet_no_specialize", 0, 0, true, false, false, false, handle_mark, not_with_request},
    {"ramet_wrapper", 1, 1, true, false, false, false, handle_wrapper, nullptr},
};

void add_attributes(void *, void *)
{
    for (const attribute_spec &attribute : attributes)
        register_attribute(&attribute);
}

} // namespace

void register_attributes(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ATTRIBUTES, add_attributes, nullptr);
}
