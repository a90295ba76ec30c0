#include "apply/split_loops.h"

#include "base/gcc.h"
#include "tree-ssa-loop-niter.h"
#include "tree-ssa-loop.h"

static bool may_start_past_bound(loop_p loop)
{
    /* A header and a latch alone have no branch to split at. */
    edge exit = loop->num_nodes > 2 ? single_exit(loop) : nullptr;
    tree_niter_desc trips;
    return exit && number_of_iterations_exit(loop, exit, &trips, false) &&
           !integer_zerop(trips.may_be_zero);
}

static void override_gate(void *is_enabled, void *)
{
    bool &runs = *static_cast<bool *>(is_enabled);
    if (runs && !strcmp(current_pass->name, "lsplit"))
        for (loop_p loop : loops_list(cfun, 0))
            runs = runs && !may_start_past_bound(loop);
}

void register_splitting_repair(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_OVERRIDE_GATE, override_gate, nullptr);
}
