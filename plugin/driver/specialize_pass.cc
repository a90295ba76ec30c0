#include "apply/apply.h"
#include "base/borrow.h"
#include "base/dumps.h"
#include "lift/lift.h"
#include "lift/observe.h"

#include "driver/specialize_pass.h"

extern "C" {
#include "ir/text.h"
#include "solver/dump.h"
#include "specialize/specialize.h"
}

static void verify(const ir_module &module)
{
    EACH (function, module.functions)
        if (const char *fault = ir_verify(&module, *function))
            internal_error("ramet: %qs was lifted wrongly: %s", (*function)->name, fault);
}

static void write_dumps(const ir_module &module)
{
    write_dump(DUMP_REGIONS, "regions",
               [&](FILE *out, bool dot) { dump_regions(&module, dot, out); });
    write_dump(DUMP_SSA, "ssa", [&](FILE *out, bool dot) { dump_ssa(&module, dot, out); });
    write_dump(DUMP_LIVENESS, "liveness",
               [&](FILE *out, bool dot) { dump_liveness(&module, dot, out); });
    write_dump(DUMP_CONSTANTS, "constants",
               [&](FILE *out, bool dot) { dump_constants(&module, dot, out); });
}

/* Returns whether another round is wanted. */
static bool run_round(unsigned &todo)
{
    struct session &session = options.session;
    std::string name =
        session.rounds ? "specialize-" + std::to_string(session.rounds + 1) : "specialize";
    program symbols;
    std::unique_ptr<arena, decltype(&arena_destroy)> memory(arena_create(), arena_destroy);
    plan changes = {};
    changes.arena = memory.get();
    bool reveals_more;
    {
        lifted_module lifted(symbols);
        if (!lifted.has_bodies)
            return false;
        observe(lifted);
        symbols.return_memory();
        if (flag_checking)
            verify(lifted.module);
        if (!session.rounds)
            write_dumps(lifted.module);
        session.explains = wants_remarks();
        reveals_more = specialize(&lifted.module, &session, &changes);
    }
    return_analysis_memory();
    todo |= apply_plan(symbols, changes, name.c_str());
    return reveals_more;
}

static double program_size()
{
    double size = 0;
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node)
        if (ipa_size_summaries && ipa_size_summaries->get(node))
            size += ipa_size_summaries->get(node)->self_size;
    return size;
}

unsigned run_specialize_pass()
{
    if (options.profile_generate && !specializes_training(&options.session.model, program_size()))
        return 0;
    unsigned todo = 0;
    while (run_round(todo))
        symtab->remove_unreachable_nodes(nullptr);
    if (options.session.profile)
        profile_destroy(std::exchange(options.session.profile, nullptr));
    return_memory();
    return todo;
}
