#include "specialize/library_calls.h"

#include "library/expansion.h"

#include <math.h>

/* Replaces both guesses, and returns whether a training run saw the call. */
static bool read_gauge(const struct ir_function *function, uint32_t statement, double *odds,
                       double *frequency)
{
    double calls = 0, hits = 0;
    EACH (site, function->observed)
        if (site->statement == statement)
            EACH (sample, site->samples) {
                calls += sample->weight;
                if (sample->observations.count && sample->observations.items[0].value.bits)
                    hits += sample->weight;
            }
    if (calls <= 0)
        return false;
    *odds = hits / calls;
    if (!function->is_profiled && function->calls > 0)
        *frequency = calls / function->calls;
    return true;
}

static void offer_expansion(struct specializer *specializer, const struct solution *solution,
                            struct candidate *candidate, uint32_t id, double frequency)
{
    const struct cost_model *model = specializer->costs.model;
    const struct session *session = specializer->session;
    const struct ir_instruction *call = ir_at(solution->function, id);
    struct expansion found =
        expand_call(solution->arena, specializer->module, solution->function, id, solution->values);
    if (!found.code)
        return;
    /* Only the first round has the samples, so a later one must not overrule it with a guess. */
    if (found.gauge && !read_gauge(solution->function, call->statement, &found.odds, &frequency) &&
        (found.needs_profile || (session->profile && session->rounds)) && !is_exhaustive(model))
        return;

    /* One long sort may be all of a run. */
    double callbacks =
        found.callback == NO_ID ? -1 : specializer->module->functions.items[found.callback]->calls;
    if (callbacks >= 0 && solution->function->calls > 0 && frequency > 0)
        found.saving = CALLBACK_SAVING * callbacks / (solution->function->calls * frequency);

    double mispredictions = fmin(found.odds, 1 - found.odds);
    double saving = found.odds * found.saving - (1 - found.odds) * found.waste -
                    mispredictions * model->call_time;
    struct arena *arena = specializer->arena;
    struct library_edit edit = {
        call->statement,
        arena_format(arena, "%s", found.code),
        found.callback,
        found.odds,
        found.is_inlined,
        arena_format(arena, "%s for %s", routines[call->routine].name, found.purpose)};
    PUSH(arena, candidate->changes,
         {call->statement, .saving = frequency * saving, .size = found.size,
          .expansion = arena_copy(arena, &edit, sizeof edit)});
}

void offer_expansions(struct specializer *specializer, const struct solution *solution,
                      struct candidate *candidate, const struct estimate *estimate)
{
    const struct ir_function *function = solution->function;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        uint32_t region = ir_at(function, id)->region;
        if (ir_at(function, id)->routine && solution->is_live_region[region])
            offer_expansion(specializer, solution, candidate, id, estimate->frequency[region]);
    }
}

void watch_library_calls(struct arena *arena, const struct specializer *specializer,
                         struct watch_list *list, bool *is_counted)
{
    EACH (entry, specializer->costs.bottom_up) {
        const struct ir_function *function = specializer->module->functions.items[*entry];
        const struct value *literals = NULL;
        for (uint32_t id = 0; id < function->instructions.count && !function->is_for_size; id++) {
            if (!ir_at(function, id)->routine)
                continue;
            literals = literals ? literals : literal_values(arena, function);
            struct expansion found =
                expand_call(arena, specializer->module, function, id, literals);
            is_counted[*entry] |= found.code != NULL;
            if (found.code && found.callback != NO_ID)
                is_counted[found.callback] = true;
            if (!found.gauge)
                continue;
            PUSH(arena, list->watches,
                 {*entry, ir_at(function, id)->statement, .gauge = found.gauge});
            PUSH(arena, LAST(list->watches).subjects, {SUBJECT_ARGUMENT, .size = 1});
        }
    }
}
