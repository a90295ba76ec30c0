/* Spends the growth budget, best first.
 *
 * It starts from the functions that can be called from outside.  Each call of a live version offers
 * a clone, and refusing it makes the callee's original live.  Clones first draw on the size of an
 * original that may die, and wrappers count on their callees being cloned.  Where that turns out
 * wrong, the choice is made again. */
#include "cost/candidate.h"

#include <assert.h>
#include <libiberty/fibheap.h>
#include <math.h>

/* The last attempt counts on no original dying. */
#define ATTEMPT_LIMIT 12

/* A clone, the edits of a root, or a change within either. */
struct offer {
    struct candidate *candidate;
    const struct link *link; /* that asks for a clone */
    struct change *change;
    double gain; /* over the whole run */
};

struct selector {
    struct costs *costs;
    struct arena *scratch;
    fibheap_t offers;
    candidate_vector live;
    double unit_size, run_time, budget, spent, spent_before;
};

struct candidate *link_destination(const struct costs *costs, const struct link *link)
{
    struct candidate *best = link_target(costs, link);
    if (best && best->is_accepted)
        return best;
    best = NULL;
    if (!(link->callee && link->callee->needs_own_key))
        EACH (clone, costs->functions[link->context->function].accepted)
            if ((!best || (*clone)->saving > best->saving) &&
                is_served_by(link->context, (*clone)->context) &&
                !(link->unsplit && context_implies(link->unsplit, (*clone)->context)))
                best = *clone;
    return best;
}

static double whole_size(const struct offer *offer)
{
    return offer->change ? offer->change->size : offer->candidate->size;
}

static void make_offer(struct selector *selector, struct offer offer)
{
    double rank = log2(1 + fmax(offer.gain, 0) / whole_size(&offer));
    fibheap_insert(selector->offers, -(fibheapkey_t)(rank * 1000),
                   arena_copy(selector->scratch, &offer, sizeof offer));
}

static void make_original_live(struct selector *selector, uint32_t function)
{
    struct function_costs *state = &selector->costs->functions[function];
    if (state->is_live)
        return;
    state->is_live = true;
    state->credit = 0;
    state->root->frequency = state->staying;
    PUSH(selector->scratch, selector->live, state->root);
}

static void offer_clone(struct selector *selector, const struct candidate *caller,
                        const struct link *link)
{
    const struct costs *costs = selector->costs;
    struct candidate *target = link_target(costs, link);
    if (!target || target->is_accepted)
        return;
    double calls = link_calls(costs, caller, link);
    target->frequency =
        costs->has_profile ? target->frequency + calls : fmax(target->frequency, calls);
    make_offer(selector, (struct offer){target, link, NULL, target->saving * target->frequency});
}

static void make_offers(struct selector *selector, struct candidate *version)
{
    const struct costs *costs = selector->costs;
    bool may_grow = !body_of(costs, version)->is_for_size || is_exhaustive(costs->model);
    double runs = version->frequency * activations(costs, version);
    if (may_grow && version->is_root && version->own_saving > 0 && !version->obstacle)
        make_offer(selector, (struct offer){version, .gain = version->own_saving * runs});
    EACH (change, version->changes)
        if (may_grow && !(copies_pieces(change) && version->obstacle))
            make_offer(selector, (struct offer){version, NULL, change, change->saving * runs});
    EACH (link, version->links) {
        if (may_grow && link_target(costs, link))
            offer_clone(selector, version, link);
        else
            make_original_live(selector, link->context->function);
    }
}

static double price(const struct selector *selector, const struct cost_model *model)
{
    if (selector->costs->has_profile)
        return model->measured_price * selector->run_time;
    double spent = selector->spent_before + selector->spent;
    double used = spent > 0 ? fmin(spent / (selector->spent_before + selector->budget), 1) : 0;
    /* The more code there is, the less likely is any one piece to be hot. */
    return model->guessed_price * fmax(selector->unit_size / model->small_unit, 1) *
           (1 + model->price_rise * used);
}

/* The one rule.  Sizes are estimates too, so what replaces other code still pays the margin. */
static enum reason judge_offer(const struct selector *selector, const struct offer *offer,
                               double added)
{
    const struct costs *costs = selector->costs;
    const struct cost_model *model =
        offer->change ? costs->model : model_of(costs, offer->candidate);
    if (offer->link && offer->candidate->refusal == REASON_IDLE)
        return REASON_IDLE;
    if (offer->link &&
        costs_of(costs, offer->candidate)->accepted.count >= costs->model->clone_limit)
        return REASON_ENOUGH_CLONES;
    if (offer->gain < price(selector, model) * (added + model->margin * whole_size(offer)) &&
        !is_exhaustive(model))
        return REASON_SELDOM_CALLED;
    return added > 0 && selector->spent + added > selector->budget ? REASON_BUDGET : REASON_NONE;
}

static void take_speculation(struct selector *selector, const struct candidate *version,
                             const struct speculation *speculation)
{
    if (speculation->restarts)
        make_original_live(selector, version->context->function);
    EACH (copy, speculation->copies)
        EACH (link, copy->links)
            offer_clone(selector, version, link);
}

static void take_offer(struct selector *selector, const struct offer *offer)
{
    struct candidate *candidate = offer->candidate;
    struct function_costs *state = costs_of(selector->costs, candidate);
    if (offer->link && candidate->is_accepted)
        return;
    double replaced = offer->change ? 0 : offer->link ? state->credit : candidate->rolled_size;
    double added = fmax(whole_size(offer) - replaced, 0);
    struct offer marginal = *offer;
    /* A clone that is there already may serve the call nearly as well. */
    const struct candidate *other =
        offer->link ? link_destination(selector->costs, offer->link) : NULL;
    if (other && candidate->saving > 0)
        marginal.gain *= 1 - other->saving / candidate->saving;
    enum reason refusal = judge_offer(selector, &marginal, added);
    selector->spent += refusal ? 0 : added;
    if (offer->change) {
        offer->change->refusal = refusal;
        offer->change->is_accepted = !refusal;
        if (!refusal && offer->change->speculation)
            take_speculation(selector, candidate, offer->change->speculation);
        return;
    }
    candidate->refusal = refusal;
    candidate->is_accepted = !refusal;
    if (offer->link && !refusal) {
        state->credit -= candidate->size - added;
        PUSH(selector->costs->arena, state->accepted, candidate);
        PUSH(selector->scratch, selector->live, candidate);
    } else if (offer->link && !link_destination(selector->costs, offer->link)) {
        make_original_live(selector, candidate->context->function);
    }
}

static void attempt(struct selector *selector)
{
    struct costs *costs = selector->costs;
    selector->spent = selector->live.count = 0;
    EACH (entry, costs->candidates)
        if (*entry) {
            (*entry)->is_accepted = false;
            (*entry)->frequency = 0;
            EACH (change, (*entry)->changes)
                change->is_accepted = false;
        }
    EACH (id, costs->bottom_up) {
        struct function_costs *state = &costs->functions[*id];
        state->is_live = false;
        state->accepted.count = 0;
        state->credit = state->may_die ? state->root->rolled_size : 0;
        if (body_of(costs, state->root)->is_open)
            make_original_live(selector, *id);
    }
    for (uint32_t next = 0; next < selector->live.count || !fibheap_empty(selector->offers);)
        if (next < selector->live.count)
            make_offers(selector, selector->live.items[next++]);
        else
            take_offer(selector, fibheap_extract_min(selector->offers));
}

static bool is_idle(const struct costs *costs, const struct candidate *clone)
{
    EACH (link, clone->links) {
        const struct candidate *callee = link_destination(costs, link);
        if (callee && callee->refusal != REASON_IDLE && link_gain(costs, clone, link) > 0)
            return false;
    }
    return clone->own_saving <= 0;
}

/* Returns whether the attempt counted on anything that did not come true. */
static bool learn(struct selector *selector, bool gives_up)
{
    struct costs *costs = selector->costs;
    bool was_wrong = false;
    EACH (id, costs->bottom_up) {
        struct function_costs *state = &costs->functions[*id];
        was_wrong |= state->may_die && state->is_live && state->accepted.count;
        state->may_die &= !(state->is_live && state->accepted.count) && !gives_up;
        EACH (clone, state->accepted)
            if (is_idle(costs, *clone)) {
                (*clone)->refusal = REASON_IDLE;
                was_wrong = true;
            }
    }
    return was_wrong;
}

double select_candidates(struct costs *costs, double budget, double spent_before)
{
    find_frequencies(costs);
    struct selector selector = {costs, arena_create(), fibheap_new(), .budget = budget,
                                .spent_before = spent_before};
    EACH (id, costs->bottom_up) {
        struct function_costs *state = &costs->functions[*id];
        selector.run_time += state->frequency * state->root->time;
        selector.unit_size += state->root->rolled_size;
        state->may_die = true;
    }
    for (uint32_t count = 1;; count++) {
        attempt(&selector);
        /* Only now is it known how seldom an original runs behind its guards. */
        if (costs->has_profile)
            distribute_calls(costs, &selector.live);
        if (count == ATTEMPT_LIMIT ||
            !(learn(&selector, count + 1 == ATTEMPT_LIMIT) || (count == 1 && costs->has_profile)))
            break;
    }
    assert(selector.spent <= budget);
    fibheap_delete(selector.offers);
    arena_destroy(selector.scratch);
    return selector.spent;
}
