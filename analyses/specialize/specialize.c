#include "specialize/specializer.h"

void specializer_begin(struct specializer *specializer, const struct ir_module *module,
                       struct session *session, bool may_borrow)
{
    struct arena *arena = arena_create();
    *specializer = (struct specializer){
        .arena = arena,
        .module = module,
        .session = session,
        .fed_places = pair_map_create(arena),
        .functions = NEW_ARRAY(arena, struct function_state, module->functions.count)};
    EACH (function, module->functions) {
        specializer->has_sensitive_pointer |= (*function)->is_sensitive && (*function)->is_open;
        specializer->has_vague_pointer |= (*function)->is_vague && (*function)->is_open;
    }
    solver_begin(arena, module, &specializer->solver);
    specializer->solver.may_borrow = may_borrow;
    costs_begin(arena, &session->model, &specializer->solver, &specializer->costs);
    allot_guess_steps(specializer);
    index_fields(specializer);
    find_sensitive_parameters(specializer);
    find_reliance_on_inlining(specializer);
    find_candidates(specializer);
    find_reliance_on_inlining(specializer);
    spare_fragile_functions(specializer);
    keep_checks_small(specializer);
    find_fragile_inlining(specializer);
}

void specializer_end(struct specializer *specializer)
{
    solver_end(&specializer->solver);
    arena_destroy(specializer->arena);
}

static bool counts_on_next_round(const struct costs *costs)
{
    bool counts = false;
    EACH (entry, costs->candidates) {
        if (!*entry)
            continue;
        counts |= (*entry)->is_accepted && (*entry)->reveals_more;
        EACH (change, (*entry)->changes)
            counts |= change->is_accepted && change->reveals_more;
    }
    return counts;
}

/* Returns false if the budget does not cover the constructors that the choice relies on. */
static bool choose(struct specializer *specializer)
{
    struct costs *costs = &specializer->costs;
    double unit_size = 0;
    EACH (function, costs->bottom_up)
        unit_size += costs->functions[*function].root->rolled_size;
    double budget = session_budget(specializer->session, unit_size);
    /* What copies and unrolling bring out is often the larger gain, so a measured choice that has
     * such leaves a third of the budget to the next round. */
    bool may_reserve = costs->has_profile && specializer->session->rounds + 1 < ROUND_LIMIT;
    double spent = select_candidates(costs, may_reserve ? budget * 2 / 3 : budget,
                                     specializer->session->spent);
    if (may_reserve && !counts_on_next_round(costs))
        spent = select_candidates(costs, budget, specializer->session->spent);
    spent += copy_constructors(specializer);
    specializer->session->spent += spent <= budget ? spent : 0;
    return spent <= budget;
}

bool specialize(const struct ir_module *module, struct session *session, struct plan *plan)
{
    struct specializer specializer;
    specializer_begin(&specializer, module, session, !session->rounds);
    while (!choose(&specializer)) {
        specializer_end(&specializer);
        specializer_begin(&specializer, module, session, false);
    }
    specializer.plan = plan;
    bool reveals_more = emit_plan(&specializer);
    specializer_end(&specializer);
    return ++session->rounds < ROUND_LIMIT && reveals_more;
}
