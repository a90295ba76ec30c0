/* Answers a dynamic_cast on the spot for the few vtables that its object is likely to have: those
 * that training saw, or else the target's own.  For any other, the library is still called. */
#include "values/casts.h"
#include "specialize/specializer.h"

/* In simple instructions, for a shallow hierarchy. */
#define CAST_TIME 60

/* Of the calls, what a vtable must have. */
#define LEAST_SHARE 0.03

struct offer {
    struct specializer *specializer;
    const struct solution *solution;
    const struct ir_instruction *call;
    struct change change;
    double untried;
};

struct subject cast_subject(const struct ir_instruction *call)
{
    return (struct subject){SUBJECT_FIELD, .size = call->type.bits / 8U, .is_pointer = true};
}

static void add_route(struct offer *offer, struct value vtable, double share)
{
    struct specializer *specializer = offer->specializer;
    const struct solution *solution = offer->solution;
    int64_t word = cast_subject(offer->call).size;
    struct route route = {.function = solution_operand(solution, offer->call, 0).symbol,
                          .version = NO_ID,
                          .probability = share < offer->untried ? share / offer->untried : 1};
    enum cast_outcome outcome =
        evaluate_cast(specializer->module, vtable, solution_operand(solution, offer->call, 3), word,
                      &route.offset);
    if (outcome == CAST_UNKNOWN || offer->change.routes.count == GUESS_LIMIT ||
        specializer->module->globals.items[vtable.symbol]->is_discardable)
        return;
    route.answer = outcome == CAST_FAILS ? ANSWER_NULL : ANSWER_OFFSET;
    PUSH(specializer->arena, route.guards,
         guard_fact(0, fact_make((struct range){0, word}, vtable)));
    PUSH(specializer->arena, offer->change.routes, route);
    offer->change.saving += share * CAST_TIME - offer->untried * TEST_TIME;
    offer->change.size += 2 * TEST_TIME;
    offer->untried -= share;
}

/* Returns whether training saw the call. */
static bool add_observed_routes(struct offer *offer)
{
    EACH (site, offer->solution->function->observed) {
        if (site->kind != SITE_CALL || site->statement != offer->call->statement)
            continue;
        double total = 0;
        EACH (sample, site->samples)
            total += sample->weight;
        EACH (sample, site->samples)
            if (sample->weight >= LEAST_SHARE * total)
                add_route(offer, observed_value(sample, cast_subject(offer->call)),
                          sample->weight / total);
        return true;
    }
    return false;
}

/* A class with several bases has a vtable for each, and the source's is not told here. */
static void add_own_routes(struct offer *offer)
{
    struct specializer *specializer = offer->specializer;
    struct value target = solution_operand(offer->solution, offer->call, 3);
    value_vector own = {0};
    EACH (address, *stored_addresses(specializer))
        if (value_equal(
                class_of_vtable(specializer->module, *address, cast_subject(offer->call).size),
                target))
            PUSH(offer->solution->arena, own, *address);
    for (uint32_t i = 0; own.count <= STORED_GUESS_LIMIT && i < own.count; i++)
        add_route(offer, own.items[i], specializer->costs.model->guess_odds / 2 / own.count);
}

void offer_casts(struct specializer *specializer, const struct solution *solution,
                 struct candidate *candidate, const struct estimate *estimate)
{
    EACH (call, solution->function->instructions) {
        if (specializer->session->rounds ||
            !is_dynamic_cast(specializer->module, solution->function, call) ||
            !estimate->frequency[call->region] ||
            solution_operand(solution, call, 3).kind != VALUE_GLOBAL || candidate->obstacle)
            continue;
        struct offer offer = {specializer, solution, call, {.statement = call->statement}, 1};
        if (!add_observed_routes(&offer))
            add_own_routes(&offer);
        offer.change.saving *= estimate->frequency[call->region];
        if (offer.change.routes.count)
            PUSH(specializer->arena, candidate->changes, offer.change);
    }
}
