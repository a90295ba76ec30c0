#include "driver/link_checks.h"

#include "base/allocators.h"
#include "base/assembly.h"
#include "base/options.h"
#include "base/pass.h"
#include "varasm.h"

namespace
{

/* Under -flto all our work is done at the link.  So a compilation leaves a reminder of each thing
 * that it was asked for, which makes the assembler warn unless the link's plugin takes it out. */
struct request {
    const char *flag;
    const char *consequence;
    bool is_made;

    /* The symbol keeps a thousand objects from warning a thousand times. */
    std::string reminder(size_t number) const
    {
        std::string symbol = ".Lramet_reminded" + std::to_string(number);
        return ".ifndef " + symbol + "\n.set " + symbol + ", 1\n.warning \"ramet: " + consequence +
               "; with -flto, the link needs " + flag + " too\"\n.endif";
    }
};

std::vector<request> requests()
{
    return {
        {"-fplugin=.../ramet.so", "nothing was optimized", true},
        {"-fplugin-arg-ramet-profile-generate", "nothing was instrumented",
         options.profile_generate != nullptr},
        {"-fplugin-arg-ramet-profile-use", "the profile was not used",
         options.profile_use != nullptr},
        {"-fplugin-arg-ramet-record", "no record was kept", options.record},
    };
}

void leave_reminders(void *, void *)
{
    if (in_lto_p)
        return;
    std::vector<request> all = requests();
    for (size_t i = 0; i < all.size(); i++) {
        if (!all[i].is_made)
            continue;
        bool is_optimizing = optimize && !optimize_debug;
        /* Not a warning: a project may build one file at -O0, and all with -Werror. */
        if (!is_optimizing && i > 0)
            inform(UNKNOWN_LOCATION,
                   "ramet: %s, because optimization is off; %qs needs %<-O1%> or higher",
                   all[i].consequence, all[i].flag);
        else if ((flag_live_patching || flag_tm) && i > 0)
            inform(UNKNOWN_LOCATION, "ramet: %s, because of %qs", all[i].consequence,
                   flag_tm ? "-fgnu-tm" : "-flive-patching");
        else if (is_optimizing && flag_generate_lto)
            add_assembly(all[i].reminder(i));
    }
}

void remove_assembly(const std::string &text)
{
    for (asm_node *node : find_assembly(text))
        node->asm_str = build_string(1, "");
}

/* This also runs for the machine code of a fat object, after its bytecode has been written. */
void remove_reminders()
{
    std::vector<request> all = requests();
    for (size_t i = 0; i < all.size(); i++)
        if (all[i].is_made)
            remove_assembly(all[i].reminder(i));
}

/* The linker names the function that holds an undefined reference, and only the first few.  So the
 * first reference to a hinted allocator comes from one byte whose name is the advice. */
void explain_missing_runtime()
{
    cgraph_node *node;
    FOR_EACH_FUNCTION (node) {
        if (node->definition || !node->callers || !is_hinted_form(node->decl))
            continue;
        /* --gc-sections would drop an unused .text, and the advice with it. */
        std::string section =
            flag_function_sections && HAVE_GAS_SHF_GNU_RETAIN ? ".text.ramet, \"axR\"" : ".text";
        std::string advice = "\"ramet: link with -lramet -lmimalloc\"";
        add_assembly(".pushsection " + section + "\n.type " + advice + ", STT_FUNC\n" + advice +
                     ":\n.reloc ., BFD_RELOC_NONE, " + linkage_name(node->decl) + "\nnop\n.size " +
                     advice + ", 1\n.popsection");
        return;
    }
}

/* libramet refers to these weakly, so --as-needed drops the C++ library once LTO has removed the
 * program's own uses.  But for GNU ld they stay strong, and the link would fail. */
constexpr const char *CXX_NAMES[] = {"_ZSt15get_new_handlerv", "_ZSt17__throw_bad_allocv",
                                     "__cxa_begin_catch", "__cxa_end_catch"};

std::string strong_reference(const char *name)
{
    return std::string(".globl ") + name + " /* for libramet */";
}

void keep_cxx_library(void *, void *)
{
    if (in_lto_p || !flag_generate_lto)
        return;
    for (const char *name : CXX_NAMES)
        if (symtab_node *node = symtab_node::get_for_asmname(get_identifier(name)))
            if (!node->definition && !DECL_WEAK(node->decl))
                add_assembly(strong_reference(name));
}

/* A link reserves the register of a global only as it meets a use, which is an error once it has
 * compiled a function.  Our copies change which function comes first. */
void reserve_global_registers(void *, void *)
{
    static bool is_done;
    varpool_node *node;
    if (!in_lto_p || std::exchange(is_done, true))
        return;
    /* The compilation has warned of a bad register, and the link might never meet a use. */
    bool were_inhibited = std::exchange(warnings_inhibited(), true);
    FOR_EACH_VARIABLE (node)
        if (DECL_HARD_REGISTER(node->decl) && !DECL_RTL_SET_P(node->decl))
            make_decl_rtl(node->decl);
    warnings_inhibited() = were_inhibited;
}

unsigned run_link_checks()
{
    remove_reminders();
    /* A shared library would pass those names on to its users, and needs libramet only for hints.
     */
    if (!in_lto_p || (flag_shlib && !options.profile_use))
        for (const char *name : CXX_NAMES)
            remove_assembly(strong_reference(name));
    if (options.profile_use)
        explain_missing_runtime();
    return 0;
}

} // namespace

void register_link_checks(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, leave_reminders, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, keep_cxx_library, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_PASSES_START, reserve_global_registers, nullptr);
    add_ipa_pass(plugin_name, "ramet-link-checks", run_link_checks);
}
