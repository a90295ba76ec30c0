#include "quiet_clones.h"

#include "program.h"

static bool were_warnings_inhibited;

static void before_function(void *, void *)
{
    were_warnings_inhibited = warnings_inhibited();
    if (strstr(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(current_function_decl)), ".ramet."))
        warnings_inhibited() = true;
}

static void after_function(void *, void *)
{
    warnings_inhibited() = were_warnings_inhibited;
}

void register_quiet_clones(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_PASSES_START, before_function, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_PASSES_END, after_function, nullptr);
}

void silence_statements()
{
    for (gimple *statement : body_statements(cfun))
        suppress_warning(statement);
}
