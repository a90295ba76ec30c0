#include "quiet_clones.h"

#include "program.h"

static bool were_warnings_inhibited;
static std::vector<unsigned> hosts; /* the DECL_UIDs of functions that clones are inlined into */

static bool is_clone(tree function)
{
    return strstr(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)), ".ramet.");
}

/* Once a function's own passes start, nothing shows what was inlined into it. */
static void find_hosts(void *, void *)
{
    cgraph_node *node;
    FOR_EACH_FUNCTION (node)
        if (node->inlined_to && DECL_ASSEMBLER_NAME_SET_P(node->decl) && is_clone(node->decl))
            hosts.push_back(DECL_UID(node->inlined_to->decl));
    std::sort(hosts.begin(), hosts.end());
}

static void before_function(void *, void *)
{
    were_warnings_inhibited = warnings_inhibited();
    if (is_clone(current_function_decl) ||
        std::binary_search(hosts.begin(), hosts.end(), DECL_UID(current_function_decl)))
        warnings_inhibited() = true;
}

static void after_function(void *, void *)
{
    warnings_inhibited() = were_warnings_inhibited;
}

void register_quiet_clones(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_END, find_hosts, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_PASSES_START, before_function, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_PASSES_END, after_function, nullptr);
}

void silence_statements()
{
    for (gimple *statement : body_statements(cfun))
        suppress_warning(statement);
}
