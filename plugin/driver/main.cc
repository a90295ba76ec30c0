/* The plugin's entry point: checks the compiler, reads the arguments and registers the passes. */
#include "base/gcc.h"

#include "apply/clone.h"
#include "apply/protected_loads.h"
#include "apply/restrict.h"
#include "apply/result_slots.h"
#include "apply/split_loops.h"
#include "apply/stack_slots.h"
#include "apply/tail_calls.h"
#include "base/borrow.h"
#include "base/frames.h"
#include "base/options.h"
#include "base/pass.h"
#include "base/sharing.h"
#include "base/warnings.h"
#include "driver/attributes.h"
#include "driver/contexts_pass.h"
#include "driver/dependencies.h"
#include "driver/link_checks.h"
#include "driver/specialize_pass.h"
#include "instrument/instrument.h"
#include "library/recognize.h"
#include "lift/retyping.h"
#include "plugin-version.h"

#pragma GCC visibility push(default)
int plugin_is_GPL_compatible;
#pragma GCC visibility pop

/* Not plugin_default_version_check: that also compares the configure arguments, which differ
 * between the headers and the compiler in relocated installations. */
static bool is_our_compiler(const plugin_gcc_version &running)
{
    if (!strcmp(running.basever, gcc_version.basever) &&
        !strcmp(running.datestamp, gcc_version.datestamp))
        return true;
    error("ramet: this plugin was built for GCC %s (%s), but this is GCC %s (%s); rebuild it",
          gcc_version.basever, gcc_version.datestamp, running.basever, running.datestamp);
    return false;
}

__attribute__((visibility("default"))) int plugin_init(plugin_name_args *plugin_info,
                                                       plugin_gcc_version *version)
{
    /* Our error has failed the compilation; a nonzero result would only add a vaguer one. */
    if (!is_our_compiler(*version) || !options_parse(*plugin_info))
        return 0;

    const char *name = plugin_info->base_name;
    static struct plugin_info information = {RAMET_VERSION, options_help};
    register_callback(name, PLUGIN_INFO, nullptr, &information);
    register_attributes(name);
    register_dependencies(name);
    register_warnings(name);
    register_collection(name);
    register_object_files(name);
    register_sharing(name);
    register_debug_repair(name);
    register_restrict_repair(name);
    register_load_protection(name);
    register_result_slot_repair(name);
    register_splitting_repair(name);
    register_stack_slot_repair(name);
    register_tail_call_repair(name);
    register_retyping_watch(name);
    register_frame_names(name);
    register_library_marks(name);
    register_instrumentation(name);
    register_contexts(name);
    add_ipa_pass(name, "ramet-specialize", run_specialize_pass);
    register_link_checks(name);
    return 0;
}
