#include "specialize/library_calls.h"

#include "library/expansion.h"

#include <math.h>

/* Returns how often a training run saw the call.  A reading that was too rare to be kept counts as
 * 0. */
static double read_gauge(const struct ir_function *function, uint32_t statement,
                         double readings[GAUGE_READINGS])
{
    double calls = 0;
    EACH (site, function->observed)
        if (site->statement == statement)
            EACH (sample, site->samples) {
                uint64_t reading =
                    sample->observations.count ? sample->observations.items[0].value.bits : 0;
                readings[reading < GAUGE_READINGS ? reading : 0] += sample->weight;
                calls += sample->weight;
            }
    for (uint32_t i = 0; i < GAUGE_READINGS && calls > 0; i++)
        readings[i] /= calls;
    return calls;
}

static void offer_expansion(struct specializer *specializer, const struct solution *solution,
                            struct candidate *candidate, uint32_t id, double frequency)
{
    const struct session *session = specializer->session;
    const struct ir_function *function = solution->function;
    const struct ir_instruction *call = ir_at(function, id);
    double readings[GAUGE_READINGS] = {0}, calls = read_gauge(function, call->statement, readings);
    struct expansion found = expand_call(solution->arena, specializer->module, function, id,
                                         solution->values, calls > 0 ? readings : NULL);
    /* Only the first round has the samples, so a later one must not overrule it with a guess. */
    bool is_unmeasured = found.gauge && calls <= 0 && !is_exhaustive(specializer->costs.model);
    if (!found.code ||
        (is_unmeasured && (found.needs_profile || (session->profile && session->rounds))))
        return;
    if (calls > 0 && function->calls > 0 && !function->is_profiled)
        frequency = calls / function->calls;

    /* One long sort may be all of a run. */
    double callbacks =
        found.callback == NO_ID ? -1 : specializer->module->functions.items[found.callback]->calls;
    if (callbacks >= 0 && function->calls > 0 && frequency > 0)
        found.saving = CALLBACK_SAVING * callbacks / (function->calls * frequency);

    struct arena *arena = specializer->arena;
    struct library_edit edit = {
        call->statement,
        arena_format(arena, "%s", found.code),
        found.callback,
        found.odds,
        found.is_inlined,
        call->routine,
        arena_format(arena, "%s for %s", routines[call->routine].name, found.purpose)};
    PUSH(arena, candidate->changes,
         {call->statement, .saving = frequency * expected_saving(&found), .size = found.size,
          .expansion = arena_copy(arena, &edit, sizeof edit)});
}

void offer_expansions(struct specializer *specializer, const struct solution *solution,
                      struct candidate *candidate, const struct estimate *estimate)
{
    const struct ir_function *function = solution->function;
    if (function->obstacle == REASON_MARKED)
        return;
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
                expand_call(arena, specializer->module, function, id, literals, NULL);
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
