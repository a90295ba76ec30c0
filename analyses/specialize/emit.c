/* Writes the accepted candidates into the plan, starting from the live originals. */
#include "specialize/candidate.h"

#include <math.h>

/* An original is edited for its folds alone if they save this much over the whole run. */
#define LEAST_ROOT_SAVING 50

/* Next to a call that takes this long, the cost of calling is nothing. */
#define LONG_CALL_TIME 190
#define LONG_RECURSIVE_CALL_TIME 60

#define WELCOME_INLINE_SIZE 70

#define SHARE_ROUNDS 16

/* The chance that the last of the guessed callees is right. */
#define LAST_GUESS 0.9

struct emitter {
    struct specializer *specializer;
    candidate_vector versions; /* in the plan's order */
    uint32_t first_version;
};

static uint32_t version_of(struct emitter *emitter, struct candidate *candidate)
{
    struct plan *plan = emitter->specializer->plan;
    if (candidate->version == NO_ID) {
        candidate->version = plan->versions.count;
        PUSH(plan->arena, plan->versions, {.function = candidate->context->function});
        PUSH(emitter->specializer->arena, emitter->versions, candidate);
    }
    return candidate->version;
}

static bool is_indirect(const struct ir_function *caller, const struct link *link)
{
    return link->instruction != NO_ID && !ir_names_callee(caller, ir_at(caller, link->instruction));
}

static struct candidate *destination(struct specializer *specializer, const struct link *link)
{
    struct candidate *clone = link_destination(specializer, link);
    return clone || link->is_split ? clone
                                   : specializer->functions[link->context->function].plain_copy;
}

static void add_guards(struct arena *arena, const struct link *link, const struct context *key,
                       struct route *route)
{
    if (link->probe) {
        probe_guards(arena, link->probe, key, route);
        return;
    }
    for (uint32_t slot = 0; slot < key->slot_count; slot++) {
        const struct binding *wanted = &key->bindings[slot],
                             *known = &link->unsplit->bindings[slot];
        if (value_is_constant(wanted->value) && !value_is_constant(known->value))
            PUSH(arena, route->guards, guard_equal(GUARD_ARGUMENT, slot, wanted->value));
        for (uint32_t i = 0; wanted->contents && i < wanted->contents->count; i++) {
            struct fact fact = wanted->contents->facts[i];
            if (!value_equal(contents_read(known->contents, fact.range), fact.value))
                PUSH(arena, route->guards, guard_fact(GUARD_FIELD, slot, fact));
        }
    }
}

static bool has_route_to(const struct call_edit *edit, uint32_t version)
{
    EACH (route, edit->routes)
        if (route->version == version)
            return true;
    return false;
}

static void add_calls(struct emitter *emitter, const struct candidate *caller,
                      struct version *version)
{
    struct specializer *specializer = emitter->specializer;
    struct arena *arena = specializer->plan->arena;
    const struct ir_function *function = candidate_function(specializer, caller);
    double untried = 1;
    EACH (link, caller->links) {
        uint32_t statement = link_statement(function, link);
        struct candidate *callee = destination(specializer, link);
        if (!callee && (link->is_split || !is_indirect(function, link)))
            continue;
        if (!version->calls.count || LAST(version->calls).statement != statement) {
            PUSH(arena, version->calls, {.statement = statement});
            untried = 1;
        }
        struct route route = {.function = link->context->function,
                              .version = callee ? version_of(emitter, callee) : NO_ID,
                              .probability = fmin(link->probability / untried, 1)};
        if (link->is_split) {
            if (has_route_to(&LAST(version->calls), route.version))
                continue;
            add_guards(arena, link, callee->context, &route);
            untried = fmax(untried - link->probability, link->probability);
        }
        LAST(version->calls).is_required |=
            specializer->functions[route.function].plain_copy != NULL;
        PUSH(arena, LAST(version->calls).routes, route);
    }
}

static void add_guesses(struct arena *arena, const struct callback *callback,
                        struct version *version)
{
    PUSH(arena, version->calls, {.statement = callback->statement});
    for (uint32_t i = 0; i < callback->target_count; i++) {
        struct route route = {.function = callback->targets[i],
                              .version = NO_ID,
                              .probability = LAST_GUESS / (callback->target_count - i)};
        PUSH(arena, route.guards,
             guard_equal(GUARD_CALLEE, 0, value_make(VALUE_FUNCTION, route.function, 0)));
        PUSH(arena, LAST(version->calls).routes, route);
    }
}

static bool calls_itself(const struct specializer *specializer, const struct candidate *clone)
{
    EACH (link, clone->links)
        if (link_destination(specializer, link) == clone)
            return true;
    return false;
}

static enum inlining choose_inlining(const struct specializer *specializer,
                                     const struct candidate *clone)
{
    /* Inlined, it would lose its options, and might land where GCC guesses the code is cold. */
    if (clone->has_loops && clone->gains_locally && clone->local_time >= LONG_CALL_TIME)
        return INLINING_NEVER;
    /* GCC would inline it into itself, several levels deep. */
    if (clone->has_loops && clone->local_time >= LONG_RECURSIVE_CALL_TIME &&
        calls_itself(specializer, clone))
        return INLINING_NEVER;
    return clone->size <= WELCOME_INLINE_SIZE ? INLINING_WELCOME : INLINING_DEFAULT;
}

static struct version build_version(struct emitter *emitter, const struct candidate *candidate)
{
    struct specializer *specializer = emitter->specializer;
    struct arena *arena = specializer->plan->arena;
    const struct context *context = candidate->context;
    struct version version = {.function = context->function, .is_clone = !candidate->is_root};
    if (version.is_clone) {
        version.description = describe_key(specializer, context);
        version.inlining = choose_inlining(specializer, candidate);
    }
    for (uint32_t slot = 0; slot < context->slot_count; slot++)
        if (value_is_constant(context->bindings[slot].value))
            PUSH(arena, version.parameters, {slot, context->bindings[slot].value});
    EACH (slot, candidate->exclusive)
        PUSH(arena, version.exclusive, *slot);
    EACH (fold, candidate->folds)
        PUSH(arena, version.folds, *fold);
    EACH (check, candidate->checks) {
        PUSH(arena, version.checks, {.statement = check->statement, .kind = check->kind});
        EACH (field, check->fields)
            PUSH(arena, LAST(version.checks).fields, *field);
    }
    if (candidate->is_accepted) {
        specializer->progress->is_finished &= !candidate->reveals_more;
        version.optimize_harder = candidate->gains_locally;
        EACH (unroll, candidate->unrolls)
            PUSH(arena, version.unrolls, *unroll);
    }
    EACH (stream, candidate->streams)
        if (stream->is_accepted)
            PUSH(arena, version.vectorized, stream->statement);
    add_calls(emitter, candidate, &version);
    EACH (callback, candidate->callbacks)
        if (callback->is_accepted)
            add_guesses(arena, callback, &version);
    return version;
}

static bool is_worth_editing(const struct specializer *specializer, const struct candidate *root)
{
    const struct ir_function *function = candidate_function(specializer, root);
    if (specializer->options->stress && root->folds.count)
        return true;
    if (function->is_small && !specializer->options->stress)
        return false;
    EACH (link, root->links)
        if (link_destination(specializer, link) || is_indirect(function, link))
            return true;
    EACH (stream, root->streams)
        if (stream->is_accepted)
            return true;
    EACH (callback, root->callbacks)
        if (callback->is_accepted)
            return true;
    return root->is_accepted ||
           (root->folds.count && root->local_hope * root->heat >= LEAST_ROOT_SAVING);
}

/* The function as it is, but for its calls of constructors that have a plain copy. */
static struct candidate *passive_version(struct specializer *specializer,
                                         const struct candidate *root)
{
    struct candidate *passive = NEW(specializer->arena, struct candidate);
    *passive = (struct candidate){
        .context = root->context, .is_root = true, .size = root->rolled_size, .version = NO_ID};
    EACH (link, root->links)
        if (!link->is_split && !is_indirect(candidate_function(specializer, root), link))
            PUSH(specializer->arena, passive->links,
                 {.instruction = link->instruction,
                  .context = specializer->functions[link->context->function].root->context,
                  .probability = 1});
    return passive;
}

double copy_constructors(struct specializer *specializer)
{
    id_vector borrowers = {0};
    bool *is_listed =
        NEW_ARRAY(specializer->arena, bool, specializer->solver.survey.function_count);
    EACH (entry, specializer->candidates) {
        const struct candidate *candidate = *entry;
        if (candidate && candidate->borrows &&
            (candidate->is_root ? specializer->functions[candidate->context->function].is_live &&
                                      is_worth_editing(specializer, candidate)
                                : candidate->is_accepted))
            PUSH(specializer->arena, borrowers, candidate->context->function);
    }
    double size = 0;
    while (borrowers.count) {
        const id_vector *lenders = &specializer->solver.lenders[POP(borrowers)];
        EACH (lender, *lenders) {
            struct function_state *state = &specializer->functions[*lender];
            if (is_listed[*lender])
                continue;
            is_listed[*lender] = true;
            PUSH(specializer->arena, borrowers, *lender);
            if (!specializer->module->functions.items[*lender]->is_replaceable)
                continue;
            state->plain_copy = passive_version(specializer, state->root);
            state->plain_copy->is_root = false;
            size += state->root->rolled_size;
        }
    }
    return size;
}

static bool calls_plain_copy(const struct specializer *specializer, const struct candidate *root)
{
    EACH (link, root->links)
        if (specializer->functions[link->context->function].plain_copy)
            return true;
    return false;
}

/* GCC may carry the constants of a version into the originals that it calls, and on from there. */
static void conceal_observers(struct emitter *emitter)
{
    struct specializer *specializer = emitter->specializer;
    struct plan *plan = specializer->plan;
    candidate_vector pending = {0};
    EACH (version, emitter->versions) {
        if ((*version)->is_kept || !((*version)->is_accepted || (*version)->folds.count))
            continue;
        PUSH(specializer->arena, pending, *version);
        /* With fewer callers, the original may get constants from them all. */
        const struct function_state *state = &specializer->functions[(*version)->context->function];
        if (state->is_live)
            PUSH(specializer->arena, pending, state->root);
    }
    while (pending.count) {
        struct candidate *candidate = POP(pending);
        uint32_t function = candidate->context->function;
        if (candidate->is_root && specializer->functions[function].is_exposed)
            continue;
        specializer->functions[function].is_exposed |= candidate->is_root;
        id_vector concealed = observers_to_conceal(specializer, function);
        if (concealed.count && candidate->version == NO_ID) {
            candidate->version = plan->versions.count;
            PUSH(plan->arena, plan->versions, {.function = function});
        }
        if (concealed.count)
            plan->versions.items[candidate->version].concealed = concealed;
        EACH (link, candidate->links) {
            struct candidate *root = specializer->functions[link->context->function].root;
            if (!destination(specializer, link) &&
                !(link->callee && link->callee != root && link->callee->reaches_observer))
                PUSH(specializer->arena, pending, root);
        }
    }
}

/* A clone's few callers may all pass one address, which GCC would then substitute in our place. */
static void hide_withheld(const struct emitter *emitter, const struct link *link)
{
    const struct candidate *callee = destination(emitter->specializer, link);
    if (!callee || callee->version == NO_ID)
        return;
    struct plan *plan = emitter->specializer->plan;
    id_vector *hidden = &plan->versions.items[callee->version].hidden;
    EACH (slot, link->withheld)
        id_set_add(plan->arena, hidden, *slot);
}

/* Sends each version's measured calls along its links, until the shares settle. */
static void share_calls(struct emitter *emitter)
{
    struct specializer *specializer = emitter->specializer;
    struct version *versions = specializer->plan->versions.items + emitter->first_version;
    uint32_t count = emitter->versions.count;
    /* Calls that come from a call site, and those that the original passes on. */
    double *direct = NEW_ARRAY(specializer->arena, double, count);
    double *passed = NEW_ARRAY(specializer->arena, double, count);
    struct taken_shares {
        double directly, in_all;
    } *taken = NEW_ARRAY(specializer->arena, struct taken_shares,
                         specializer->solver.survey.function_count);
    for (uint32_t round = 0; round < SHARE_ROUNDS; round++) {
        for (uint32_t i = 0; i < count; i++) {
            const struct taken_shares *by_clones = &taken[versions[i].function];
            double entering = 1 - fmin(by_clones->directly, 1);
            double running =
                versions[i].is_clone ? versions[i].share : 1 - fmin(by_clones->in_all, 1);
            EACH (link, emitter->versions.items[i]->links) {
                const struct candidate *callee = destination(specializer, link);
                bool is_passed = link->instruction == NO_ID;
                if (callee && callee->version != NO_ID)
                    (is_passed ? passed : direct)[callee->version - emitter->first_version] +=
                        (is_passed ? entering : running) *
                        specializer->functions[versions[i].function].heat * link->frequency;
            }
        }
        for (uint32_t i = 0; i < count; i++)
            taken[versions[i].function] = (struct taken_shares){0, 0};
        for (uint32_t i = 0; i < count; i++) {
            double heat = fmax(specializer->functions[versions[i].function].heat, 1);
            versions[i].share = fmin((direct[i] + passed[i]) / heat, 1);
            taken[versions[i].function].directly += direct[i] / heat;
            taken[versions[i].function].in_all += versions[i].share;
            direct[i] = passed[i] = 0;
        }
    }
}

void emit_plan(struct specializer *specializer)
{
    struct emitter emitter = {.specializer = specializer,
                              .first_version = specializer->plan->versions.count};
    uint32_t function_count = specializer->solver.survey.function_count;
    for (uint32_t function = 0; function < function_count; function++) {
        struct function_state *state = &specializer->functions[function];
        if (state->is_live && is_worth_editing(specializer, state->root)) {
            version_of(&emitter, state->root);
        } else if (state->root && calls_plain_copy(specializer, state->root)) {
            /* Even a dead original comes back to life if a route to its clones is dropped. */
            state->root->version = version_of(&emitter, passive_version(specializer, state->root));
        }
    }
    for (uint32_t i = 0; i < emitter.versions.count; i++) {
        const struct candidate *candidate = emitter.versions.items[i];
        struct version version = build_version(&emitter, candidate);
        specializer->plan->versions.items[candidate->version] = version;
        explain_version(specializer, candidate);
    }
    EACH (caller, emitter.versions)
        EACH (link, (*caller)->links)
            hide_withheld(&emitter, link);
    if (specializer->has_profile)
        share_calls(&emitter);
    conceal_observers(&emitter);
    for (uint32_t function = 0; function < function_count; function++)
        if (specializer->module->functions.items[function]->is_unique)
            PUSH(specializer->plan->arena, specializer->plan->kept_whole, function);

    if (!specializer->options->explains || specializer->progress->rounds)
        return;
    for (uint32_t function = 0; function < function_count; function++)
        if (specializer->functions[function].is_live)
            explain_misses(specializer, specializer->functions[function].root);
    EACH (candidate, emitter.versions)
        if (!(*candidate)->is_root)
            explain_misses(specializer, *candidate);
}
