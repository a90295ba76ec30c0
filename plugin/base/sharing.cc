#include "base/sharing.h"

/* An attribute, since GCC's own clones inherit that. */
static constexpr const char *SHARED = "ramet shared";

void mark_shared(cgraph_node *node)
{
    DECL_ATTRIBUTES(node->decl) =
        tree_cons(get_identifier(SHARED), NULL_TREE, DECL_ATTRIBUTES(node->decl));
}

bool is_shared(const cgraph_node *node)
{
    return lookup_attribute(SHARED, DECL_ATTRIBUTES(node->decl));
}

/* Only the inliner must think that the bodies are needed.  The other passes gain from knowing
 * every caller. */
static void before_pass(void *argument, void *)
{
    static std::vector<cgraph_node *> kept;
    for (cgraph_node *node : kept)
        node->force_output = false;
    /* The passes that follow cannot cope with a body that nothing calls. */
    if (!std::exchange(kept, {}).empty())
        symtab->remove_unreachable_nodes(nullptr);
    const auto *pass = static_cast<opt_pass *>(argument);
    if (pass->type != IPA_PASS || std::string_view(pass->name) != "inline")
        return;
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node)
        if (is_shared(node) && !node->inlined_to && !node->force_output) {
            node->force_output = true;
            kept.push_back(node);
        }
}

void register_sharing(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, before_pass, nullptr);
}
