/* Weighs one guess: what it saves, and the code that must be copied to get there.  That is all that
 * lies between the guessed load and its gains, within the load's own loop. */
#include "cost/candidate.h"

#include <math.h>

struct weighing {
    const struct costs *costs;
    const struct solution *plain, *guessed;
    const struct estimate *estimate;
    uint32_t site, loop;
    bool copies_loop;
    double *gains; /* at each instruction, times its frequency */
    struct guess_estimate result;
};

static double callee_saving(const struct costs *costs, const struct link *link)
{
    const struct candidate *target = link ? link_target(costs, link) : NULL;
    return target ? fmax(target->saving, 0) : 0;
}

static void find_gains(struct weighing *weighing, const struct candidate *plain,
                       const struct candidate *guessed)
{
    const struct ir_module *module = weighing->costs->solver->module;
    const struct ir_function *function = weighing->plain->function;
    const struct loop_forest *forest = &weighing->plain->shape->forest;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        uint32_t region = ir_at(function, id)->region;
        if (region == NO_ID || !weighing->guessed->is_live_region[region] ||
            value_is_constant(guessed_value(guessed->context->guess, id)))
            continue;
        double saved = instruction_cost(module, function, id, weighing->plain->values).time -
                       instruction_cost(module, function, id, weighing->guessed->values).time;
        double below = !weighing->guessed->calls[id]
                           ? 0
                           : callee_saving(weighing->costs, find_link(guessed, id)) -
                                 callee_saving(weighing->costs, find_link(plain, id));
        weighing->result.reveals_more |= below > 0 || (saved > 0 && ir_at(function, id)->routine);
        weighing->gains[id] = weighing->estimate->frequency[region] * fmax(saved + below, 0);
    }
    for (uint32_t loop = 0; loop < forest->loops.count; loop++) {
        const struct unrolling *before = &weighing->plain->unrollings[loop],
                               *after = &weighing->guessed->unrollings[loop];
        bool is_own = loop == weighing->loop;
        uint32_t anchor = is_own ? weighing->site : loop_anchor(weighing->guessed, loop);
        if (anchor != NO_ID && (!is_own || weighing->copies_loop) &&
            weighing->estimate->loop_saving[loop] > 0 &&
            (before->trips != after->trips || before->decisions < after->decisions)) {
            weighing->gains[anchor] += weighing->estimate->loop_saving[loop];
            weighing->result.reveals_more = true;
        }
    }
}

static bool is_within(const struct weighing *weighing, uint32_t region)
{
    return weighing->loop == NO_ID ||
           loop_contains(&weighing->plain->shape->forest, weighing->loop, region);
}

/* Marks what leads from the site to `end`. */
static void copy_up_to(struct weighing *weighing, uint32_t end)
{
    const struct solution *solution = weighing->guessed;
    const struct ir_function *function = solution->function;
    bool *is_copied = weighing->result.is_copied;
    bool *is_entered = NEW_ARRAY(solution->arena, bool, function->regions.count);
    PUSH(solution->arena, weighing->result.ends, end);
    id_vector pending = {0};
    PUSH(solution->arena, pending, ir_at(function, end)->region);
    for (bool is_first = true; pending.count; is_first = false) {
        const struct ir_region *region = &function->regions.items[POP(pending)];
        bool goes_on = true;
        for (uint32_t i = region->instructions.count; goes_on && i-- > 0;) {
            uint32_t id = region->instructions.items[i];
            if (is_first && id > end)
                continue;
            goes_on = !is_copied[id] && (id != weighing->site || id == end);
            is_copied[id] |= goes_on;
        }
        EACH (edge, region->incoming) {
            uint32_t from = function->edges.items[*edge].from;
            if (goes_on && solution->is_live_edge[*edge] && is_within(weighing, from) &&
                !is_entered[from]) {
                is_entered[from] = true;
                PUSH(solution->arena, pending, from);
            }
        }
    }
}

/* Adds up the copy's size, and takes its tests and the margin from its saving. */
static void charge_copy(struct weighing *weighing, const struct candidate *guessed, uint32_t id)
{
    const struct costs *costs = weighing->costs;
    const struct ir_function *function = weighing->guessed->function;
    const struct call *call = weighing->guessed->calls[id];
    struct cost cost =
        instruction_cost(costs->solver->module, function, id, weighing->guessed->values);
    const struct candidate *callee =
        call && call->context ? costs->functions[call->callee].root : NULL;
    if (call && call->context && !cost.time)
        cost.size += plain_size(costs->solver->module->functions.items[call->callee]);
    if (call)
        cost.time +=
            callee && callee->is_finished ? callee->whole_time : unseen_call_time(costs->model);
    double frequency = weighing->estimate->frequency[ir_at(function, id)->region];
    bool is_tested = value_is_constant(guessed_value(guessed->context->guess, id));
    weighing->result.size += cost.size + (is_tested ? TEST_TIME : 0);
    weighing->result.saving +=
        weighing->gains[id] -
        frequency * (is_tested ? TEST_TIME : costs->model->margin * cost.time);
}

struct guess_estimate weigh_guess(const struct costs *costs, const struct solution *plain,
                                  const struct candidate *without, const struct solution *guessed,
                                  const struct candidate *with, const struct estimate *estimate,
                                  bool copies_loop)
{
    const struct ir_function *function = plain->function;
    const struct cfg *cfg = &plain->shape->cfg;
    uint32_t site = with->context->guess->values.items[0].position;
    uint32_t count = function->instructions.count, home = ir_at(function, site)->region;
    struct weighing weighing = {costs,
                                plain,
                                guessed,
                                estimate,
                                site,
                                plain->shape->forest.innermost[home],
                                copies_loop,
                                NEW_ARRAY(guessed->arena, double, count),
                                {.is_copied = NEW_ARRAY(guessed->arena, bool, count)}};
    find_gains(&weighing, without, with);
    for (uint32_t id = count; --id > site;) {
        const struct ir_instruction *gainer = ir_at(function, id);
        if (weighing.gains[id] > 0 && !weighing.result.is_copied[id] &&
            gainer->statement != NO_ID && cfg_dominates(cfg, home, gainer->region) &&
            is_within(&weighing, gainer->region))
            copy_up_to(&weighing, id);
    }
    if (copies_loop && (weighing.result.ends.count || weighing.gains[site] > 0))
        copy_up_to(&weighing, site);
    for (uint32_t id = 0; id < count; id++)
        if (weighing.result.is_copied[id] || id == site)
            charge_copy(&weighing, with, id);
    return weighing.result;
}
