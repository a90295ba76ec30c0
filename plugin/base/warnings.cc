#include "base/warnings.h"

#include <sys/wait.h>

#include "base/pass.h"
#include "debug.h"
#include "ipa-utils.h"
#include "opts.h"
#include "output.h"
#include "timevar.h"
#include "toplev.h"
#include "tree-diagnostic.h"

namespace
{

/* Marks the functions that the reference speaks for, so that it also holds in LTO partitions. */
const char QUIET[] = "ramet quiet";

/* -Wfatal-errors and -fmax-errors make GCC itself exit. */
enum outcome { SILENT, STOPPED = FATAL_EXIT_CODE, WARNED = 64, WARNED_FATALLY, FAILED };

struct {
    pid_t process = 0;
    bool is_this_process = false;
    int pipe[2] = {};
    std::set<unsigned> changed; /* source functions */
} reference;

bool is_silenced;

/* Diagnostics go to these, since GCC opens its other files after it has loaded plugins. */
std::map<int, off_t> early_files;

std::map<int, off_t> open_files(int first)
{
    std::map<int, off_t> positions;
    for (int file = first; file < FD_SETSIZE; file++)
        if (fcntl(file, F_GETFL) >= 0)
            positions[file] = lseek(file, 0, SEEK_CUR);
    return positions;
}

/* JSON and SARIF are written as one document at the end, so only one process can speak. */
bool writes_document()
{
    return std::any_of(save_decoded_options, save_decoded_options + save_decoded_options_count,
                       [](const cl_decoded_option &option) {
                           const char *text = option.orig_option_with_args_text;
                           return startswith(text, "-fdiagnostics-") &&
                                  (strstr(text, "-format=json") || strstr(text, "-format=sarif") ||
                                   strstr(text, "-output="));
                       });
}

bool has_spoken(int result)
{
    return result == STOPPED || (result >= WARNED && result <= FAILED);
}

/* The reference has written the document; ours is needed only for errors that came after it. */
void withhold_document(void *, void *known_errors)
{
    if (errorcount + sorrycount > *static_cast<int *>(known_errors))
        return;
    fflush(nullptr);
    _exit(seen_error() || werrorcount ? FATAL_EXIT_CODE : SUCCESS_EXIT_CODE);
}

/* The same for all copies of a function, in both processes. */
unsigned source_of(const cgraph_node *node)
{
    while (node->clone_of)
        node = node->clone_of;
    return DECL_UID(DECL_ORIGIN(node->former_clone_of ? node->former_clone_of : node->decl));
}

bool is_compiled(cgraph_node *node)
{
    return node->has_gimple_body_p() && !node->inlined_to && !DECL_EXTERNAL(node->decl);
}

const cgraph_node *host_of(const cgraph_node *node)
{
    return node->inlined_to ? node->inlined_to : node;
}

/* ipa-cp hands our constants on: to its own clones, or as ranges to a direct callee. */
bool takes_constants(cgraph_node *callee, const std::set<unsigned> &affected)
{
    bool is_clone = strstr(callee->asm_name(), ".constprop.");
    if (!is_clone && !ipcp_get_transformation_summary(callee))
        return false;
    for (cgraph_edge *call = callee->callers; call; call = call->next_caller)
        if (is_clone ? affected.count(source_of(host_of(call->caller)))
                     : reference.changed.count(source_of(call->caller)))
            return true;
    return false;
}

/* GCC inlines what is called once, but our copies of its caller may have made that twice. */
bool serves_one_function(cgraph_node *callee, const std::set<unsigned> &affected)
{
    for (cgraph_edge *call = callee->callers; call; call = call->next_caller)
        if (source_of(call->caller) != source_of(callee->callers->caller) ||
            !affected.count(source_of(host_of(call->caller))))
            return false;
    return callee->local && callee->callers;
}

/* Callers come first. */
std::vector<cgraph_node *> functions_in_order()
{
    std::vector<cgraph_node *> order(symtab->cgraph_count);
    order.resize(ipa_reverse_postorder(order.data()));
    order.erase(std::remove_if(order.begin(), order.end(), std::not_fn(is_compiled)), order.end());
    return order;
}

/* Marks the functions that hold changed code, and returns the sources of the others. */
std::vector<unsigned> divide_functions()
{
    std::set<unsigned> affected;
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node)
        if (reference.changed.count(source_of(node)))
            affected.insert(source_of(host_of(node)));
    std::vector<cgraph_node *> functions = functions_in_order();
    for (cgraph_node *callee : functions)
        if (takes_constants(callee, affected) || serves_one_function(callee, affected))
            affected.insert(source_of(callee));

    std::vector<unsigned> unaffected;
    for (cgraph_node *function : functions)
        if (affected.count(source_of(function)))
            DECL_ATTRIBUTES(function->decl) =
                tree_cons(get_identifier(QUIET), NULL_TREE, DECL_ATTRIBUTES(function->decl));
        else
            unaffected.push_back(source_of(function));
    return unaffected;
}

int wait_for(pid_t process)
{
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

pid_t fork_or_fail()
{
    pid_t process = fork();
    if (process < 0)
        fatal_error(UNKNOWN_LOCATION, "ramet: cannot start the process that finds warnings: %m");
    return process;
}

/* The last IPA pass: by now it is known what will be inlined where. */
unsigned consult_reference()
{
    if (!reference.process)
        return 0;
    warnings_inhibited() = false;
    std::vector<unsigned> unaffected = divide_functions();
    unaffected.push_back(UINT_MAX);
    FILE *out = fdopen(reference.pipe[1], "w");
    fwrite(unaffected.data(), sizeof(unsigned), unaffected.size(), out);
    fclose(out);
    int result = wait_for(reference.process);
    if (result == STOPPED)
        _exit(FATAL_EXIT_CODE);
    diagnostic_context_auxiliary_data(global_dc) = nullptr; /* the function that was last named */
    werrorcount += result == WARNED_FATALLY;
    errorcount += result == FAILED;
    if (has_spoken(result) && writes_document()) {
        static int known_errors = errorcount;
        warnings_inhibited() = true;
        register_callback("ramet", PLUGIN_FINISH, withhold_document, &known_errors);
    } else if (!has_spoken(result) && result != SILENT) {
        inform(UNKNOWN_LOCATION, "ramet: warnings may be missing, since GCC failed on the code "
                                 "as it is without Ramet");
    }
    return 0;
}

/* Leaves the compiler's outputs alone, and the positions in its inputs. */
void detach_files(const std::map<int, off_t> &positions)
{
    for (auto [file, position] : positions) {
        bool is_input = (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY && position >= 0;
        int own = is_input ? open(("/proc/self/fd/" + std::to_string(file)).c_str(), O_RDONLY)
                           : open("/dev/null", O_RDWR);
        lseek(own, position, SEEK_SET);
        dup2(own, file);
        close(own);
    }
}

void stop_output()
{
    asm_out_file = fopen("/dev/null", "w");
    set_dump_file(nullptr);
    for (int id = TDI_none + 1; dump_file_info *dump = g->get_dumps()->get_dump_file_info(id); id++)
        dump->pstate = dump->alt_state = 0;
    flag_dump_final_insns = nullptr;
    flag_checking = 0; /* its checks expect every function to reach the end of the passes */
    g_timer = nullptr;
    quiet_flag = true;
    debug_hooks = &do_nothing_debug_hooks;
}

/* Few warnings come from the passes after expansion, which take nearly half of the time. */
void skip_code_generation(void *is_enabled, void *)
{
    if (!strcmp(current_pass->name, "*rest_of_compilation") && !cfun->calls_setjmp &&
        warn_frame_larger_than_size == HOST_WIDE_INT_MAX && warn_stack_usage == HOST_WIDE_INT_MAX)
        *static_cast<bool *>(is_enabled) = false;
}

/* With `all_callees`, other functions are compiled too, for what GCC learns from them. */
outcome compile_unchanged(opt_pass *next, const std::set<unsigned> &unaffected, bool all_callees)
{
    int warnings = warningcount, fatal_warnings = werrorcount;
    execute_ipa_pass_list(next);
    flag_wpa = nullptr;
    symtab->global_info_ready = true;
    symtab->state = EXPANSION;
    std::vector<cgraph_node *> functions = functions_in_order();
    std::set<const cgraph_node *> wanted;
    for (cgraph_node *function : functions) {
        function->process = true; /* or GCC draws no conclusions about its callees */
        bool is_wanted = !unaffected.count(source_of(function));
        for (cgraph_edge *call = function->callers; call && all_callees; call = call->next_caller)
            is_wanted |= wanted.count(host_of(call->caller));
        if (is_wanted)
            wanted.insert(function);
    }
    for (auto function = functions.rbegin(); function != functions.rend(); ++function)
        if (wanted.count(*function)) {
            warnings_inhibited() = unaffected.count(source_of(*function));
            (*function)->expand();
        }
    return seen_error()                   ? FAILED
           : werrorcount > fatal_warnings ? WARNED_FATALLY
           : warningcount > warnings      ? WARNED
                                          : SILENT;
}

/* Most code has no warnings, which a quick and silent trial shows. */
[[noreturn]] void serve_as_reference()
{
    std::set<unsigned> unaffected;
    FILE *in = fdopen(reference.pipe[0], "r");
    for (unsigned source; fread(&source, sizeof source, 1, in);)
        unaffected.insert(source);
    if (!unaffected.count(UINT_MAX))
        _exit(SILENT);

    register_callback("ramet", PLUGIN_OVERRIDE_GATE, skip_code_generation, nullptr);
    pid_t trial = fork_or_fail();
    if (!trial) {
        detach_files(early_files);
        _exit(compile_unchanged(current_pass->next, unaffected, false));
    }
    if (int result = wait_for(trial); !has_spoken(result))
        _exit(result);
    /* Each LTO partition has a document of its own. */
    if (writes_document() && !flag_wpa)
        unaffected.clear();
    outcome result = compile_unchanged(current_pass->next, unaffected, true);
    if (result != SILENT && writes_document())
        diagnostic_finish(global_dc);
    _exit(result);
}

void end_silence(void *, void *)
{
    warnings_inhibited() &= !is_silenced;
    is_silenced = false;
}

/* With -fipa-pta, all the transform hooks have run long before. */
void start_silence(void *, void *)
{
    silence_if_changed(cgraph_node::get(current_function_decl));
}

} // namespace

void register_warnings(const char *plugin_name)
{
    early_files = open_files(STDERR_FILENO);
    add_last_ipa_pass(plugin_name, "ramet-warnings", consult_reference);
    register_callback(plugin_name, PLUGIN_ALL_PASSES_START, start_silence, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_PASSES_END, end_silence, nullptr);
}

void fork_reference()
{
    if (reference.process || warnings_inhibited())
        return;
    std::map<int, off_t> positions = open_files(STDIN_FILENO);
    for (auto [file, position] : early_files)
        positions.erase(file);
    if (pipe(reference.pipe))
        fatal_error(UNKNOWN_LOCATION, "ramet: cannot make a pipe: %m");
    reference.process = fork_or_fail();
    close(reference.pipe[!reference.process]);
    if (reference.process) {
        warnings_inhibited() = true; /* the reference speaks for the other IPA passes too */
        return;
    }
    reference.is_this_process = true;
    detach_files(positions);
    stop_output();
    serve_as_reference();
}

bool is_reference()
{
    return reference.is_this_process;
}

void note_change(cgraph_node *node)
{
    reference.changed.insert(source_of(node));
}

unsigned silence_if_changed(cgraph_node *node)
{
    end_silence(nullptr, nullptr);
    if (!warnings_inhibited() && lookup_attribute(QUIET, DECL_ATTRIBUTES(node->decl)))
        warnings_inhibited() = is_silenced = true;
    return 0;
}

own_warnings::own_warnings()
{
    warnings_inhibited() &= !reference.process;
}
