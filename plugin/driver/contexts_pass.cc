#include "base/gcc.h"

#include "apply/apply.h"
#include "apply/record.h"
#include "base/allocators.h"
#include "base/dumps.h"
#include "base/pass.h"
#include "base/warnings.h"
#include "base/wrappers.h"
#include "driver/contexts_pass.h"
#include "lift/lift.h"
#include "lift/unfit_profile.h"
#include "lift/unit.h"

extern "C" {
#include "contexts/contexts.h"
#include "contexts/programs.h"
#include "specialize/restraints.h"
}

namespace
{

/* A directory with one bad file still holds a profile, so the gravity is known only at the end. */
profile *load_profile()
{
    std::vector<std::string> complaints;
    profile *loaded = profile_load(
        options.profile_use,
        [](void *listener, const char *message) {
            static_cast<std::vector<std::string> *>(listener)->emplace_back(message);
        },
        &complaints);
    if (!loaded) {
        error_at(UNKNOWN_LOCATION, "ramet: cannot use the profile: %s", complaints[0].c_str());
        return nullptr;
    }
    own_warnings scope;
    for (const std::string &complaint : complaints)
        warning_at(UNKNOWN_LOCATION, OPT_Wmissing_profile, "ramet: profile file left out: %s",
                   complaint.c_str());
    return loaded;
}

void write_dumps(const context_result &result, const names &spelling)
{
    for (context_stage stage : {STAGE_MATCHED, STAGE_TRIMMED, STAGE_CLONED})
        write_dump(DUMP_CONTEXTS, (std::string("contexts.") + context_stage_name(stage)).c_str(),
                   [&](FILE *out, bool dot) {
                       contexts_print(&result, stage, options.dump_allocation, &spelling, dot, out);
                   });
}

std::vector<std::string> allocators_in(const profile *list)
{
    std::vector<std::string> names;
    for (; list; list = list->next)
        EACH (context, list->contexts)
            if (!std::count(names.begin(), names.end(), context->allocator))
                names.emplace_back(context->allocator);
    return names;
}

context_result *make_plan(program &symbols, unit &code, const names *spelling)
{
    if (!options.session.profile->contexts.count)
        return contexts_plan(&options.session, &code, spelling);
    lifted_module lifted(symbols);
    symbols.return_memory();
    code.restraints = restraints_find(&lifted.module, &options.session);
    context_result *result = contexts_plan(&options.session, &code, spelling);
    restraints_destroy(std::exchange(code.restraints, nullptr));
    return result;
}

unsigned run_contexts()
{
    profile *all = load_profile();
    if (!all)
        return 0;
    std::unique_ptr<arena, decltype(&arena_destroy)> memory(arena_create(), arena_destroy);
    program symbols;
    unit code = describe_unit(symbols, memory.get());
    std::vector<std::string> allocators = allocators_in(all);
    profile *trained = choose_programs(all, &code);
    if (!trained) {
        warn_of_other_programs(code);
        /* A generator that is linked without libramet may share hinted units with the program. */
        if (!in_lto_p)
            std::for_each(allocators.begin(), allocators.end(), define_hinted_stand_in);
        return 0;
    }
    options.session.profile = trained;
    uint64_t *keys = options.record ? record_context_keys(memory.get(), trained) : nullptr;
    cut_at_wrappers(*trained);
    names spelling = symbols.spelling();
    std::unique_ptr<context_result, decltype(&context_result_destroy)> result(
        make_plan(symbols, code, wants_remarks() ? &spelling : nullptr), context_result_destroy);

    warn_if_unfit(*result->profile, code, PART_ALLOCATIONS, result->touches_unit, result->fit);
    if (result->failure)
        warning_at(UNKNOWN_LOCATION, 0, "ramet: no hints are given, because of a bug in Ramet: %s",
                   result->failure);
    write_dumps(*result, spelling);
    add_record([&](FILE *out) { record_write_deliveries(result.get(), keys, out); });
    return apply_plan(symbols, result->plan, "contexts");
}

} // namespace

void register_contexts(const char *plugin_name)
{
    if (options.profile_use)
        add_ipa_pass(plugin_name, "ramet-contexts", run_contexts);
}
