/* Make and Ninja learn what a compilation read from its -MD file.  ccache learns it from the line
 * markers of -E, whose text it hashes and whose files it watches.  The profile goes into both. */
#include "driver/dependencies.h"

#include "base/options.h"

#include "cpplib.h"

extern "C" {
#include "profile/inputs.h"
}

/* Only the C and C++ front ends have these. */
extern cpp_reader *parse_in __attribute__((weak));
void deps_add_dep(class mkdeps *, const char *) __attribute__((weak));
class mkdeps *cpp_get_deps(cpp_reader *) __attribute__((weak));
cpp_callbacks *cpp_get_callbacks(cpp_reader *) __attribute__((weak));
void cpp_define(cpp_reader *, const char *) __attribute__((weak));
cpp_options *cpp_get_options(cpp_reader *) __attribute__((weak));

namespace
{

void add_line_marker(const char *name)
{
    const line_map *map = linemap_add(line_table, LC_RENAME, 0, ggc_strdup(name), 0);
    cpp_get_callbacks(parse_in)->file_change(parse_in, linemap_check_ordinary(map));
}

/* ccache cannot watch a directory for new files.  A name that it cannot read makes it hash the
 * preprocessor's output every time instead, and that holds the digest. */
void add_line_markers(const profile_inputs &inputs, const char *current)
{
    std::string digest = profile_inputs_digest(&inputs);
    if (inputs.is_directory) {
        add_line_marker(("ramet-profile-" + digest).c_str());
    } else {
        add_line_marker(("<ramet-profile-" + digest + ">").c_str());
        add_line_marker(options.profile_use);
    }
    add_line_marker(current);
}

void add_dependencies(const profile_inputs &inputs, mkdeps *dependencies)
{
    EACH (file, inputs.files)
        deps_add_dep(dependencies, *file);
    if (!inputs.is_directory)
        return;
    deps_add_dep(dependencies, options.profile_use);
    /* In its depend mode ccache skips -E, and it caches nothing that depends on a device.  It sets
     * this variable for the compiler. */
    if (getenv("CCACHE_DISABLE"))
        deps_add_dep(dependencies, "/dev/null");
}

/* The second file is "<built-in>", where GCC defines its own macros. */
void on_file(void *name, void *)
{
    static unsigned files_seen;
    if (++files_seen != 2 || cpp_get_options(parse_in)->preprocessed)
        return;
    cpp_define(parse_in, "__RAMET_PROFILE_USE__");
    std::unique_ptr<arena, decltype(&arena_destroy)> memory(arena_create(), arena_destroy);
    profile_inputs inputs = profile_find_inputs(memory.get(), options.profile_use);
    if (mkdeps *dependencies = cpp_get_deps(parse_in))
        add_dependencies(inputs, dependencies);
    if (flag_preprocess_only)
        add_line_markers(inputs, static_cast<const char *>(name));
}

} // namespace

void register_dependencies(const char *plugin_name)
{
    if (options.profile_use)
        register_callback(plugin_name, PLUGIN_INCLUDE_FILE, on_file, nullptr);
}
