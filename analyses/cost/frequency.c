/* How often each function and each version runs: as measured, or else as its callers suggest. */
#include "cost/candidate.h"
#include "support/order.h"

#include <math.h>
#include <string.h>

/* Flows settle by one level of calls or more in each round. */
#define FLOW_ROUNDS 32

/* Of a version's runs, the most that its own calls are taken to make. */
#define SELF_CALL_LIMIT 0.9999

static uint32_t next_callee(const void *owner, uint32_t function, uint32_t *cursor)
{
    const struct ir_module *module = owner;
    const struct ir_function *body = module->functions.items[function];
    uint32_t callee = NO_ID;
    while (callee == NO_ID && *cursor < body->instructions.count)
        callee = ir_direct_callee(module, body, ir_at(body, (*cursor)++));
    return callee;
}

void costs_begin(struct arena *arena, const struct cost_model *model, struct solver *solver,
                 struct costs *costs)
{
    const struct ir_module *module = solver->module;
    uint32_t count = solver->survey.function_count;
    *costs = (struct costs){arena, model, solver,
                            .functions = NEW_ARRAY(arena, struct function_costs, count)};
    /* A cycle is best entered where its outside callers do. */
    struct post_order order = post_order_begin(arena, count, next_callee, module);
    for (uint32_t pass = 0; pass < 2; pass++)
        for (uint32_t id = 0; id < count; id++) {
            const struct ir_function *function = module->functions.items[id];
            costs->is_program |= function->regions.count && !strcmp(function->name, "main");
            costs->has_profile |= function->calls > 0;
            if (function->regions.count && (pass || function->is_open))
                post_order_visit(&order, id);
        }
    costs->bottom_up = order.nodes;
}

void find_frequencies(struct costs *costs)
{
    const struct cost_model *model = costs->model;
    bool *is_done = NEW_ARRAY(costs->arena, bool, costs->solver->survey.function_count);
    EACH (id, costs->bottom_up) {
        EACH (link, costs->functions[*id].root->links)
            costs->functions[link->context->function].is_recursive |=
                link->instruction != NO_ID && !is_done[link->context->function] &&
                ir_names_callee(
                    body_of(costs, costs->functions[*id].root),
                    ir_at(body_of(costs, costs->functions[*id].root), link->instruction));
        is_done[*id] = true;
    }
    double *incoming = NEW_ARRAY(costs->arena, double, costs->solver->survey.function_count);
    for (uint32_t i = costs->bottom_up.count; i-- > 0;) {
        uint32_t id = costs->bottom_up.items[i];
        struct function_costs *state = &costs->functions[id];
        const struct ir_function *function = body_of(costs, state->root);
        double expected = incoming[id] * (state->is_recursive ? model->recursion_calls : 1);
        /* What a program exports is still called mostly by itself, unlike a library's. */
        bool is_entry =
            function->is_open &&
            !(costs->is_program && costs->solver->survey.callers[id].count && !state->is_recursive);
        double guess = function->is_cold ? 0 : fmax(expected, is_entry);
        state->frequency = function->calls >= 0 ? function->calls
                           : costs->has_profile ? guess
                                                : fmin(guess, model->frequency_limit);
        state->scale = function->calls >= 0 && expected > 0 ? function->calls / expected : 1;
        state->entering = state->staying = state->frequency;
        EACH (link, state->root->links) {
            double *sum = &incoming[link->context->function];
            double calls = link->instruction == NO_ID ? 0 : state->frequency * link->frequency;
            /* A sum of guesses would take a function that is called in many places for a hot one.
             */
            *sum = costs->has_profile ? *sum + calls : fmax(*sum, calls);
        }
    }
    EACH (id, costs->bottom_up) {
        struct function_costs *state = &costs->functions[*id];
        bool is_closed = !body_of(costs, state->root)->is_open;
        state->flow_scale = incoming[*id] > 0 && (is_closed || incoming[*id] > state->frequency)
                                ? state->frequency / incoming[*id]
                                : 1;
    }
}

double link_calls(const struct costs *costs, const struct candidate *caller,
                  const struct link *link)
{
    const struct function_costs *callee = &costs->functions[link->context->function];
    const struct candidate *target = link_target(costs, link);
    double calls = link->instruction == NO_ID ? callee->entering * link->frequency
                                              : caller->frequency * activations(costs, caller) *
                                                    link->frequency * callee->scale;
    bool is_measured = body_of(costs, callee->root)->calls >= 0;
    double most = is_measured          ? callee->frequency
                  : costs->has_profile ? INFINITY
                                       : costs->model->frequency_limit;
    return fmin(calls, most / (target ? activations(costs, target) : 1));
}

/* By the id of each version. */
struct flows {
    double *runs;
    double *arriving, *passed; /* from calls, and from the original's entry */
    double *repeating;         /* the calls of itself in one run */
};

static void send_calls(const struct costs *costs, const struct candidate *caller,
                       const link_vector *links, const struct flows *flows)
{
    EACH (link, *links) {
        const struct candidate *callee = link_destination(costs, link);
        const struct function_costs *state = &costs->functions[link->context->function];
        if (callee && link->instruction == NO_ID)
            flows->passed[callee->context->id] += state->entering * link->frequency;
        else if (callee == caller)
            flows->repeating[callee->context->id] += link->frequency * state->flow_scale;
        else if (callee)
            flows->arriving[callee->context->id] +=
                flows->runs[caller->context->id] * link->frequency * state->flow_scale;
    }
}

static void send_all_calls(const struct costs *costs, const struct candidate *caller,
                           const struct flows *flows)
{
    send_calls(costs, caller, &caller->links, flows);
    EACH (change, caller->changes)
        if (change->is_accepted && change->speculation)
            EACH (copy, change->speculation->copies)
                send_calls(costs, caller, &copy->links, flows);
}

void distribute_calls(struct costs *costs, const candidate_vector *versions)
{
    struct arena *scratch = arena_create();
    uint32_t count = costs->candidates.count;
    double *runs = NEW_ARRAY(scratch, double, count), *arriving = NEW_ARRAY(scratch, double, count);
    double *passed = NEW_ARRAY(scratch, double, count),
           *repeating = NEW_ARRAY(scratch, double, count);
    for (uint32_t round = 0; round < FLOW_ROUNDS; round++) {
        EACH (caller, *versions)
            send_all_calls(costs, *caller, &(struct flows){runs, arriving, passed, repeating});
        EACH (id, costs->bottom_up) {
            struct function_costs *state = &costs->functions[*id];
            state->entering = state->staying = state->frequency;
            EACH (clone, state->accepted) {
                uint32_t at = (*clone)->context->id;
                double times = 1 / (1 - fmin(repeating[at], SELF_CALL_LIMIT));
                runs[at] = fmin((arriving[at] + passed[at]) * times, state->frequency);
                (*clone)->frequency = runs[at] / activations(costs, *clone);
                state->entering = fmax(state->entering - runs[at] + passed[at], 0);
                state->staying = fmax(state->staying - runs[at], 0);
                arriving[at] = passed[at] = repeating[at] = 0;
            }
            runs[state->root->context->id] = state->root->frequency = state->staying;
        }
    }
    arena_destroy(scratch);
}
