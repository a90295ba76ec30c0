#include "specialize/candidate.h"

void specialize(const struct ir_module *module, const struct specialize_options *options,
                struct plan *plan)
{
    struct arena *arena = arena_create();
    struct specializer specializer = {
        .arena = arena,
        .module = module,
        .options = options,
        .plan = plan,
        .functions = NEW_ARRAY(arena, struct function_state, module->functions.count)};
    solver_begin(arena, module, &specializer.solver);

    find_heat(&specializer);
    find_candidates(&specializer);
    select_candidates(&specializer);
    emit_plan(&specializer);

    solver_end(&specializer.solver);
    arena_destroy(arena);
}
