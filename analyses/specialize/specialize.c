#include "specialize/candidate.h"

#define ROUND_LIMIT 3

void specializer_begin(struct specializer *specializer, const struct ir_module *module,
                       const struct specialize_options *options)
{
    struct arena *arena = arena_create();
    *specializer = (struct specializer){
        .arena = arena,
        .module = module,
        .options = options,
        .functions = NEW_ARRAY(arena, struct function_state, module->functions.count)};
    solver_begin(arena, module, &specializer->solver);
    find_heat(specializer);
    index_fields(specializer);
    find_candidates(specializer);
}

void specializer_end(struct specializer *specializer)
{
    solver_end(&specializer->solver);
    arena_destroy(specializer->arena);
}

void specialize(const struct ir_module *module, const struct specialize_options *options,
                struct specialize_progress *progress, struct plan *plan)
{
    struct specializer specializer;
    specializer_begin(&specializer, module, options);
    specializer.progress = progress;
    specializer.plan = plan;
    progress->is_finished = true;
    select_candidates(&specializer);
    emit_plan(&specializer);
    progress->is_finished |= ++progress->rounds == ROUND_LIMIT;
    specializer_end(&specializer);
}
