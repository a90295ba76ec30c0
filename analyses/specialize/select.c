/* Spends the growth budget, best first.
 *
 * It starts from the functions that can be called from outside.  Each call of a live version is an
 * offer; refusing it makes the callee's original live.  So code that ends up unreachable never
 * draws on the budget. */
#include "specialize/candidate.h"

#include <libiberty/fibheap.h>
#include <math.h>

/* A smaller unit gets the budget of one of this size. */
#define SMALL_UNIT_SIZE 15000

/* The time that each added instruction must save over the whole run: by guessed counts, and as a
 * share of a measured run. */
#define LEAST_GUESSED_RETURN 5
#define LEAST_MEASURED_RETURN 1e-6

/* Guesses are often wrong, so the return that is asked for grows to this many times as much while
 * the budget is spent. */
#define RETURN_RISE 30

/* A vector copy only pays if its loop is long, and a guessed callee if the guess is right. */
#define GAMBLE_RISK 2

/* The prologue, padding and unwind entry of a clone. */
#define FUNCTION_OVERHEAD 10

/* Around a cycle of calls, guessed counts multiply until every clone seems to pay. */
#define GUESSED_CLONES_IN_CYCLE 4

#define STRESS_CLONES_PER_FUNCTION 12
#define STRESS_GROWTH 3

/* How many candidates below an offer are counted into its price. */
#define PACKAGE_LIMIT 200

struct offer {
    struct candidate *candidate;
    const struct link *link; /* null for unrolling a root */
    double heat;
};

struct selector {
    struct specializer *specializer;
    fibheap_t offers;
    candidate_vector unvisited; /* live, with links that have not been offered */
    double least_return, budget, spent;
    bool expects_removals; /* a closed original is not paid for until it proves live */
};

static struct function_state *state_of(const struct selector *selector,
                                       const struct candidate *candidate)
{
    return &selector->specializer->functions[candidate->context->function];
}

struct candidate *link_destination(const struct specializer *specializer, const struct link *link)
{
    struct candidate *best = link_target(specializer, link);
    if (best && best->is_accepted && !best->is_root)
        return best;
    best = NULL;
    bool needs_own_key = link->callee && !link->callee->is_root &&
                         (link->callee->reaches_observer || link->callee->proves_assertion);
    if (!link->is_split && !needs_own_key)
        EACH (clone, specializer->functions[link->context->function].accepted)
            if ((!best || (*clone)->benefit > best->benefit) &&
                context_implies(link->context, (*clone)->context))
                best = *clone;
    return best;
}

static bool would_replace_original(const struct selector *selector,
                                   const struct candidate *candidate)
{
    const struct function_state *state = state_of(selector, candidate);
    return selector->expects_removals && !state->is_live && !state->accepted.count;
}

static double added_size(const struct selector *selector, const struct candidate *candidate)
{
    double original = state_of(selector, candidate)->root->rolled_size;
    return candidate->size -
           (candidate->is_root || would_replace_original(selector, candidate) ? original : 0);
}

/* The size of a candidate with the callees that it owes its benefit to.  `net` gets the same, less
 * the originals that they may replace. */
static double package_size(struct selector *selector, struct candidate *top, double *net)
{
    struct specializer *specializer = selector->specializer;
    struct candidate *members[PACKAGE_LIMIT] = {top};
    uint32_t count = 1;
    double size = 0;
    *net = 0;
    top->visit = ++specializer->visit;
    for (uint32_t i = 0; i < count; i++) {
        size += members[i]->size + FUNCTION_OVERHEAD;
        *net += added_size(selector, members[i]);
        if (members[i]->gains_locally)
            continue;
        EACH (link, members[i]->links) {
            struct candidate *target = link_target(specializer, link);
            if (target && !target->is_accepted && target->visit != specializer->visit &&
                count < PACKAGE_LIMIT) {
                target->visit = specializer->visit;
                members[count++] = target;
            }
        }
    }
    return size;
}

static double expected_return(const struct offer *offer, double size)
{
    const struct candidate *candidate = offer->candidate;
    double benefit = candidate->is_root ? candidate->local_hope : candidate->hope;
    return benefit * offer->heat / size;
}

static void make_offer(struct selector *selector, struct offer offer)
{
    double net, size = package_size(selector, offer.candidate, &net);
    double rank = log2(1 + expected_return(&offer, size));
    fibheap_insert(selector->offers, -(fibheapkey_t)(rank * 1000),
                   arena_copy(selector->specializer->arena, &offer, sizeof offer));
}

static void make_original_live(struct selector *selector, uint32_t function)
{
    struct function_state *state = &selector->specializer->functions[function];
    if (state->is_live)
        return;
    state->is_live = true;
    if (selector->expects_removals && state->accepted.count)
        selector->spent += state->root->rolled_size;
    state->root->heat = state->heat * state->generic_share;
    PUSH(selector->specializer->arena, selector->unvisited, state->root);
    if (state->root->gains_locally)
        make_offer(selector, (struct offer){state->root, NULL, state->root->heat});
}

static void accept(struct selector *selector, struct candidate *candidate, double heat)
{
    struct specializer *specializer = selector->specializer;
    if (candidate->is_accepted)
        return;
    selector->spent += added_size(selector, candidate);
    candidate->is_accepted = true;
    candidate->heat = heat;
    if (!candidate->is_root) {
        PUSH(specializer->arena, state_of(selector, candidate)->accepted, candidate);
        PUSH(specializer->arena, selector->unvisited, candidate);
    }
}

static void offer_links(struct selector *selector, struct candidate *caller)
{
    const struct specializer *specializer = selector->specializer;
    bool may_grow =
        !candidate_function(specializer, caller)->is_small || specializer->options->stress;
    EACH (link, caller->links) {
        struct candidate *target = link_target(specializer, link);
        double heat = caller->heat * link->frequency * link->optimism *
                      (link->instruction == NO_ID
                           ? 1
                           : specializer->functions[link->context->function].call_scale);
        /* The target's benefit is that of a whole recursion, of which this is one step. */
        if (link->instruction != NO_ID && link->context->function == caller->context->function &&
            caller->is_root)
            heat /= fmax(state_of(selector, caller)->activations, 1);
        if (target && may_grow)
            make_offer(selector, (struct offer){target, link, heat});
        else
            make_original_live(selector, link->context->function);
    }
}

static double least_return(const struct selector *selector)
{
    if (selector->specializer->has_profile || selector->spent <= 0)
        return selector->least_return;
    return selector->least_return * (1 + RETURN_RISE * fmin(selector->spent / selector->budget, 1));
}

/* Null if the offer is taken. */
static const char *refusal(struct selector *selector, const struct offer *offer)
{
    const struct specializer *specializer = selector->specializer;
    const struct ir_function *function = candidate_function(specializer, offer->candidate);
    const struct function_state *state = state_of(selector, offer->candidate);
    double net, size = package_size(selector, offer->candidate, &net);
    if (specializer->options->stress) {
        if (state->accepted.count >= STRESS_CLONES_PER_FUNCTION)
            return "it has enough clones for a stress test";
    } else if (function->is_small) {
        return "it is optimized for size";
    } else if (!function->is_requested && expected_return(offer, size) < least_return(selector)) {
        return "it is not called often enough to pay for its size";
    } else if (!function->is_requested && !specializer->has_profile && isfinite(selector->budget) &&
               state->is_in_cycle && state->accepted.count >= GUESSED_CLONES_IN_CYCLE) {
        return "it is part of a recursion, and has enough clones for its guessed counts";
    }
    return net > 0 && selector->spent + net > selector->budget ? "the growth budget is spent"
                                                               : NULL;
}

static void take_offers(struct selector *selector)
{
    while (selector->unvisited.count || !fibheap_empty(selector->offers)) {
        if (selector->unvisited.count) {
            offer_links(selector, POP(selector->unvisited));
            continue;
        }
        const struct offer *offer = fibheap_extract_min(selector->offers);
        if (offer->candidate->is_accepted)
            continue;
        offer->candidate->refusal = refusal(selector, offer);
        if (!offer->candidate->refusal)
            accept(selector, offer->candidate, offer->heat);
        else if (offer->link && !link_destination(selector->specializer, offer->link))
            make_original_live(selector, offer->link->context->function);
    }
}

static bool passes_gain_on(const struct specializer *specializer, const struct candidate *clone)
{
    EACH (link, clone->links) {
        const struct candidate *callee = link_destination(specializer, link);
        if (callee && callee != clone && link_gain(specializer, clone, link) > 0)
            return true;
    }
    return false;
}

/* A wrapper was accepted for its callees' sake, and they may have been refused after all. */
static void drop_idle_wrappers(struct selector *selector)
{
    struct specializer *specializer = selector->specializer;
    EACH (function, specializer->bottom_up) {
        candidate_vector *accepted = &specializer->functions[*function].accepted;
        for (uint32_t i = accepted->count; i-- > 0;) {
            struct candidate *clone = accepted->items[i];
            if (clone->gains_locally || clone->is_in_cycle || passes_gain_on(specializer, clone))
                continue;
            clone->is_accepted = false;
            clone->refusal = "the clones that it would call were not made";
            struct candidate *last = POP(*accepted);
            accepted->items[i] = last;
            make_original_live(selector, *function);
        }
    }
}

static void run_selection(struct selector *selector)
{
    struct specializer *specializer = selector->specializer;
    selector->spent = 0;
    EACH (candidate, specializer->candidates)
        if (*candidate)
            (*candidate)->is_accepted = false;
    EACH (function, specializer->bottom_up) {
        specializer->functions[*function].is_live = false;
        specializer->functions[*function].accepted.count = 0;
    }
    EACH (function, specializer->bottom_up)
        if (specializer->module->functions.items[*function]->is_open)
            make_original_live(selector, *function);
    take_offers(selector);
    drop_idle_wrappers(selector);
    take_offers(selector);
}

static bool take_gamble(struct selector *selector, double hope, double size)
{
    bool pays = selector->specializer->options->stress ||
                hope >= GAMBLE_RISK * least_return(selector) * size;
    if (!pays || selector->spent + size > selector->budget)
        return false;
    selector->spent += size;
    return true;
}

static void accept_streams(struct selector *selector, struct candidate *candidate)
{
    /* This one is optimized harder, which vectorizes it. */
    if (candidate->is_accepted && candidate->gains_locally &&
        candidate_function(selector->specializer, candidate)->is_seldom_vectorized)
        return;
    EACH (stream, candidate->streams)
        stream->is_accepted = take_gamble(selector, stream->hope * candidate->heat, stream->size);
}

static void accept_callbacks(struct selector *selector, struct candidate *candidate)
{
    /* A later round would test again what the first has ruled out. */
    if (selector->specializer->progress->rounds)
        return;
    EACH (callback, candidate->callbacks) {
        double size = callback_size(selector->specializer, callback);
        callback->is_accepted =
            size > 0 && take_gamble(selector, callback->hope * candidate->heat, size);
    }
}

/* They get what the clones have left. */
static void accept_gambles(struct selector *selector)
{
    EACH (entry, selector->specializer->candidates) {
        struct candidate *candidate = *entry;
        if (candidate && (candidate->is_root ? state_of(selector, candidate)->is_live
                                             : candidate->is_accepted)) {
            accept_streams(selector, candidate);
            accept_callbacks(selector, candidate);
        }
    }
}

bool select_candidates(struct specializer *specializer)
{
    weigh_calls(specializer);
    double unit_size = 0, run_time = 0;
    EACH (function, specializer->bottom_up) {
        const struct function_state *state = &specializer->functions[*function];
        unit_size += state->root->rolled_size;
        run_time += state->heat * state->root->local_time;
    }
    double growth = specializer->options->stress ? STRESS_GROWTH : specializer->options->growth;
    struct selector selector = {
        .specializer = specializer,
        .offers = fibheap_new(),
        .least_return =
            specializer->has_profile ? run_time * LEAST_MEASURED_RETURN : LEAST_GUESSED_RETURN,
        .budget = specializer->progress->rounds ? specializer->progress->budget
                                                : growth * fmax(unit_size, SMALL_UNIT_SIZE),
        .expects_removals = true};
    run_selection(&selector);
    if (selector.spent > selector.budget) {
        selector.expects_removals = false;
        run_selection(&selector);
    }
    accept_gambles(&selector);
    fibheap_delete(selector.offers);
    double copies = copy_constructors(specializer);
    specializer->progress->budget = fmax(selector.budget - selector.spent - copies, 0);
    return !copies || fmax(selector.spent, 0) + copies <= selector.budget;
}
