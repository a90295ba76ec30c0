#include "specialize/candidate.h"

#define ROUND_LIMIT 3

void specialize(const struct ir_module *module, const struct specialize_options *options,
                struct specialize_progress *progress, struct plan *plan)
{
    struct arena *arena = arena_create();
    struct specializer specializer = {
        .arena = arena,
        .module = module,
        .options = options,
        .progress = progress,
        .plan = plan,
        .functions = NEW_ARRAY(arena, struct function_state, module->functions.count)};
    solver_begin(arena, module, &specializer.solver);

    progress->is_finished = true;
    find_heat(&specializer);
    find_candidates(&specializer);
    select_candidates(&specializer);
    emit_plan(&specializer);
    progress->is_finished |= ++progress->rounds == ROUND_LIMIT;

    solver_end(&specializer.solver);
    arena_destroy(arena);
}
