#include <malloc.h>

#include "apply.h"
#include "borrow.h"
#include "dumps.h"
#include "lift.h"
#include "observe.h"

#include "specialize_pass.h"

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

/* Returns whether there was anything to decide. */
static bool decide(program &symbols, specialize_progress &progress, plan &changes)
{
    lifted_module lifted(symbols);
    observe(lifted);
    if (flag_checking)
        verify(lifted.module);
    if (!progress.rounds && lifted.has_bodies)
        write_dumps(lifted.module);
    specialize_options wanted = {options.growth, options.stress, wants_remarks()};
    specialize(&lifted.module, &wanted, &progress, &changes);
    return lifted.has_bodies;
}

static unsigned run_round(specialize_progress &progress)
{
    program symbols;
    std::unique_ptr<arena, decltype(&arena_destroy)> memory(arena_create(), arena_destroy);
    plan changes = {};
    changes.arena = memory.get();
    if (!decide(symbols, progress, changes))
        return 0;
    /* GCC maps its own pages, and could not reuse those of the whole program's IR. */
    if (in_lto_p)
        malloc_trim(0);
    std::string name =
        progress.rounds > 1 ? "specialize-" + std::to_string(progress.rounds) : "specialize";
    return apply_plan(symbols, changes, name.c_str());
}

unsigned run_specialize_pass()
{
    specialize_progress progress = {};
    unsigned todo = run_round(progress);
    while (!progress.is_finished) {
        symtab->remove_unreachable_nodes(nullptr);
        todo |= run_round(progress);
    }
    return_memory();
    return todo;
}
