#include "specialize/candidate.h"

#define ROUND_LIMIT 3

void specializer_begin(struct specializer *specializer, const struct ir_module *module,
                       const struct specialize_options *options, bool may_borrow)
{
    struct arena *arena = arena_create();
    *specializer = (struct specializer){
        .arena = arena,
        .module = module,
        .options = options,
        .functions = NEW_ARRAY(arena, struct function_state, module->functions.count)};
    solver_begin(arena, module, &specializer->solver);
    specializer->solver.may_borrow = may_borrow;
    specializer->has_observer_pointer = has_observer_pointer(module);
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
    for (bool may_borrow = !progress->rounds;; may_borrow = false) {
        specializer_begin(&specializer, module, options, may_borrow);
        specializer.progress = progress;
        specializer.plan = plan;
        if (select_candidates(&specializer))
            break;
        specializer_end(&specializer);
    }
    progress->is_finished = true;
    emit_plan(&specializer);
    progress->is_finished |= ++progress->rounds == ROUND_LIMIT;
    specializer_end(&specializer);
}
