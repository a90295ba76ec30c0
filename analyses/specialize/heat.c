/* Orders the functions along the call graph, and says how often each is called. */
#include "specialize/candidate.h"

#include <math.h>
#include <string.h>

/* A guess at the activations that one call of a recursion makes. */
#define RECURSIVE_CALLS 8

/* Guessed loop counts multiply down a call chain much faster than real ones. */
#define GUESSED_HEAT_LIMIT 100

/* A post-order over callers puts callers first. */
static id_vector order_top_down(struct specializer *specializer)
{
    const struct survey *survey = &specializer->solver.survey;
    uint32_t *next_caller = arena_absent_ids(specializer->arena, survey->function_count);
    id_vector order = {0}, stack = {0};
    for (uint32_t start = 0; start < survey->function_count; start++) {
        if (next_caller[start] != NO_ID ||
            !specializer->module->functions.items[start]->regions.count)
            continue;
        next_caller[start] = 0;
        PUSH(specializer->arena, stack, start);
        while (stack.count) {
            uint32_t function = LAST(stack);
            if (next_caller[function] == survey->callers[function].count) {
                PUSH(specializer->arena, order, POP(stack));
                continue;
            }
            uint32_t caller = survey->callers[function].items[next_caller[function]++].function;
            if (next_caller[caller] == NO_ID) {
                next_caller[caller] = 0;
                PUSH(specializer->arena, stack, caller);
            }
        }
    }
    return order;
}

static double calls_from(const struct specializer *specializer,
                         const struct instruction_place *site)
{
    const struct ir_function *caller = specializer->module->functions.items[site->function];
    return specializer->functions[site->function].heat *
           caller->regions.items[ir_at(caller, site->instruction)->region].weight;
}

static double guess_heat(const struct specializer *specializer, uint32_t id)
{
    const struct ir_function *function = specializer->module->functions.items[id];
    double heat = function->is_open ? 1 : 0;
    bool is_recursive = false;
    EACH (site, specializer->solver.survey.callers[id]) {
        is_recursive |= site->function == id;
        double calls = calls_from(specializer, site);
        /* A sum of guesses would take a function that is called in many places for a hot one. */
        heat = specializer->has_profile ? heat + calls : fmax(heat, calls);
    }
    heat *= is_recursive ? RECURSIVE_CALLS : 1;
    return function->is_cold ? 0 : specializer->has_profile ? heat : fmin(heat, GUESSED_HEAT_LIMIT);
}

static double count_activations(const struct specializer *specializer, uint32_t id)
{
    const struct ir_function *function = specializer->module->functions.items[id];
    double outside = 0;
    EACH (site, specializer->solver.survey.callers[id])
        outside += site->function == id ? 0 : calls_from(specializer, site);
    return function->calls > 0 && outside > 0 && !function->is_open
               ? fmax(function->calls / outside, 1)
               : 0;
}

void find_heat(struct specializer *specializer)
{
    id_vector order = order_top_down(specializer);
    EACH (id, order) {
        const struct ir_function *function = specializer->module->functions.items[*id];
        specializer->has_profile |= function->calls > 0;
        specializer->is_program |= strcmp(function->name, "main") == 0;
    }
    EACH (id, order) {
        double calls = specializer->module->functions.items[*id]->calls;

        specializer->functions[*id].heat = calls >= 0 ? calls : guess_heat(specializer, *id);
    }
    EACH (id, order)
        specializer->functions[*id].activations = count_activations(specializer, *id);
    while (order.count)
        PUSH(specializer->arena, specializer->bottom_up, POP(order));
}

/* Scales the guessed calls of each measured function to its count.  Behind a guard that nearly
 * always holds, an original runs too seldom to be worth guards of its own. */
void weigh_calls(struct specializer *specializer)
{
    uint32_t count = specializer->solver.survey.function_count;
    double *guessed = NEW_ARRAY(specializer->arena, double, count);
    double *generic = NEW_ARRAY(specializer->arena, double, count);
    for (uint32_t i = specializer->bottom_up.count; i-- > 0;) {
        uint32_t id = specializer->bottom_up.items[i];
        const struct ir_function *function = specializer->module->functions.items[id];
        struct function_state *state = &specializer->functions[id];
        EACH (link, state->root->links)
            if (link->instruction != NO_ID && link->context->function == id) {
                guessed[id] += state->heat * link->frequency;
                generic[id] += state->heat * link->frequency;
            }
        bool is_counted = function->calls >= 0 && guessed[id] > 0;
        state->call_scale = is_counted ? function->calls / guessed[id] : 1;
        state->generic_share = is_counted && !function->is_open ? generic[id] / guessed[id] : 1;

        double stays = state->generic_share;
        EACH (link, state->root->links) {
            bool is_guarded = link->probe && link_target(specializer, link);
            if (link->instruction == NO_ID) {
                stays = fmax(stays - link->probability, 0);
                continue;
            }
            guessed[link->context->function] += state->heat * link->frequency;
            generic[link->context->function] +=
                is_guarded ? 0 : state->heat * link->frequency * stays;
        }
    }
}
