/* How often each function and each version runs: as measured, or else as its callers suggest. */
#include "cost/candidate.h"
#include "support/order.h"

#include <math.h>
#include <string.h>

/* Flows settle by one level of calls or more in each round. */
#define FLOW_ROUNDS 32

/* Of a version's runs, the most that its own calls are taken to make. */
#define SELF_CALL_LIMIT 0.9999

/* Of an equal share of its function's calls, what any clone is taken to get. */
#define EVEN_SHARE 0.25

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
    /* A version that does not recur has only the calls that come to it. */
    double scale = callee->is_recursive && target && !target->recurs && costs->has_profile
                       ? callee->flow_scale
                       : callee->scale;
    double calls = link->instruction == NO_ID
                       ? callee->entering * link->frequency
                       : caller->frequency * activations(costs, caller) * link->frequency * scale;
    bool is_measured = body_of(costs, callee->root)->calls >= 0;
    double most = is_measured          ? callee->frequency
                  : costs->has_profile ? INFINITY
                                       : costs->model->frequency_limit;
    return fmin(calls, most / (target ? activations(costs, target) : 1));
}

/* Of one version. */
struct flow {
    double runs;
    double arriving;  /* from the calls of others */
    double repeating; /* the calls of itself in one run */
    double passed;    /* the share that it gets of the calls that enter the original */
};

/* A negative frequency takes calls back. */
static void send_calls(const struct costs *costs, const struct candidate *caller,
                       const struct link *link, double frequency, struct flow *flows)
{
    const struct function_costs *state = &costs->functions[link->context->function];
    const struct candidate *callee = link_destination(costs, link);
    struct flow *flow = &flows[(callee ? callee : state->root)->context->id];
    if (link->instruction == NO_ID)
        flow->passed += callee ? frequency : 0;
    else if (callee == caller)
        flow->repeating += frequency * state->flow_scale;
    else
        flow->arriving += flows[caller->context->id].runs * frequency * state->flow_scale;
}

static void send_all_calls(const struct costs *costs, const struct candidate *caller,
                           struct flow *flows)
{
    EACH (link, caller->links)
        send_calls(costs, caller, link, link->frequency, flows);
    EACH (change, caller->changes)
        if (change->is_accepted && change->speculation)
            EACH (copy, change->speculation->copies)
                EACH (link, copy->links) {
                    const struct link *generic = find_link(caller, link->instruction);
                    send_calls(costs, caller, link, link->frequency, flows);
                    if (generic)
                        send_calls(costs, caller, generic, -link->frequency, flows);
                }
}

static double runs_from(const struct flow *flow, double calls)
{
    return fmax(calls, 0) / (1 - fmin(flow->repeating, SELF_CALL_LIMIT));
}

/* The weights are averages over all versions, so the flows give only the proportions.  The sum is
 * the measured one, and what no call accounts for comes from outside, if any can. */
static void divide_calls(const struct costs *costs, struct function_costs *state,
                         struct flow *flows, bool is_last)
{
    struct flow *original = &flows[state->root->context->id];
    double direct = 0, spread = 1, entering = fmax(original->arriving, 0);
    EACH (clone, state->accepted) {
        const struct flow *flow = &flows[(*clone)->context->id];
        direct += runs_from(flow, flow->arriving);
        spread += runs_from(flow, flow->passed) - flow->passed;
    }
    if (body_of(costs, state->root)->is_open || !state->accepted.count || (is_last && !direct))
        entering = fmax(entering, (state->frequency - direct) / spread);
    double total = direct + entering * spread, scale = total > 0 ? state->frequency / total : 0;
    state->entering = state->staying = entering * scale;
    EACH (clone, state->accepted) {
        struct flow *flow = &flows[(*clone)->context->id];
        double passed = state->entering * flow->passed;
        state->staying = fmax(state->staying - passed, 0);
        *flow = (struct flow){.runs = runs_from(flow, flow->arriving * scale + passed)};
        (*clone)->frequency = flow->runs / activations(costs, *clone);
    }
    *original = (struct flow){.runs = state->root->frequency = state->staying};
}

void distribute_calls(struct costs *costs, const candidate_vector *versions)
{
    struct arena *scratch = arena_create();
    struct flow *flows = NEW_ARRAY(scratch, struct flow, costs->candidates.count);
    for (uint32_t round = 1; round <= FLOW_ROUNDS; round++) {
        EACH (caller, *versions)
            send_all_calls(costs, *caller, flows);
        EACH (id, costs->bottom_up)
            divide_calls(costs, &costs->functions[*id], flows, round == FLOW_ROUNDS);
    }
    arena_destroy(scratch);
}

/* Where the flows are wrong, GCC would optimize a hot clone for size.  So each gets a least share.
 */
double share_of_calls(const struct costs *costs, const struct candidate *clone)
{
    const struct function_costs *state = costs_of(costs, clone);
    double estimated =
        fmin(clone->frequency * activations(costs, clone) / fmax(state->frequency, 1), 1);
    return fmax(estimated, EVEN_SHARE / (state->accepted.count + state->is_live));
}

static double count_copies(const struct candidate *version)
{
    double copies = 1;
    EACH (change, version->changes)
        if (change->is_accepted)
            copies +=
                change->speculation ? change->speculation->copies.count : sqrt(change->operations);
    return copies;
}

double find_dilution(const struct costs *costs)
{
    double time = 0, weighted = 0;
    EACH (id, costs->bottom_up) {
        const struct function_costs *state = &costs->functions[*id];
        double copies = state->is_live ? count_copies(state->root) : 0;
        EACH (clone, state->accepted)
            copies += count_copies(*clone);
        time += state->frequency * state->root->time;
        weighted += state->frequency * state->root->time * fmax(copies, 1);
    }
    return time > 0 ? weighted / time : 1;
}
