/* Writes the accepted candidates into the plan, starting from the live originals. */
#include "specialize/pieces.h"
#include "specialize/specializer.h"

#include <assert.h>
#include <math.h>

uint32_t version_of(struct specializer *specializer, struct candidate *candidate)
{
    struct plan *plan = specializer->plan;
    if (candidate->edits->version == NO_ID) {
        candidate->edits->version = plan->versions.count;
        PUSH(plan->arena, plan->versions,
             {.function = candidate->context->function, .is_clone = !candidate->is_root});
    }
    return candidate->edits->version;
}

/* Not even the callee may become known there. */
static bool stays_indirect(const struct specializer *specializer, const struct candidate *caller,
                           const struct link *link)
{
    return specializer->functions[caller->context->function].is_fragile &&
           is_indirect(body_of(&specializer->costs, caller), link);
}

/* For each need of the key that does not hold anyway, this tests the constant that the link has
 * there.  The key may need only some bits of it.  Returns false if there is no such constant. */
static bool add_guards(struct arena *arena, const struct link *link, const struct context *key,
                       uint32_t parameter_count, struct route *route)
{
    bool is_tested = true;
    for (uint32_t slot = 0; slot < parameter_count; slot++) {
        const struct binding *wanted = &key->bindings[slot], *own = &link->context->bindings[slot],
                             *known = &link->unsplit->bindings[slot];
        if (value_is_portable(wanted->value) && !value_implies(known->value, wanted->value)) {
            is_tested &= value_is_constant(own->value);
            PUSH(arena, route->guards, guard_equal(GUARD_ARGUMENT, slot, own->value));
        }
        for (uint32_t i = 0; wanted->contents && i < wanted->contents->count; i++) {
            struct fact fact = wanted->contents->facts[i];
            if (!value_is_portable(fact.value) ||
                value_implies(contents_read(known->contents, fact.range), fact.value))
                continue;
            if (!value_is_constant(fact.value))
                fact.value = contents_read(own->contents, fact.range);
            is_tested &= value_is_constant(fact.value);
            PUSH(arena, route->guards, guard_fact(slot, fact));
        }
    }
    return is_tested;
}

static bool has_route(const struct call_edit *edit, const struct route *added)
{
    EACH (route, edit->routes) {
        bool is_same =
            route->version == added->version && route->guards.count == added->guards.count;
        for (uint32_t i = 0; is_same && i < added->guards.count; i++)
            is_same = value_equal(route->guards.items[i].value, added->guards.items[i].value);
        if (is_same)
            return true;
    }
    return false;
}

/* With `versions` null, only the calls of copied constructors are sent anywhere. */
static void add_calls(struct specializer *specializer, const struct candidate *caller,
                      struct version *version, candidate_vector *versions)
{
    struct arena *arena = specializer->plan->arena;
    const struct ir_function *function = body_of(&specializer->costs, caller);
    double untried = 1;
    EACH (link, caller->links) {
        const struct function_state *state = &specializer->functions[link->context->function];
        struct candidate *callee = versions ? link_destination(&specializer->costs, link) : NULL;
        if (stays_indirect(specializer, caller, link) ||
            (!callee && (link->unsplit ||
                         !(is_indirect(function, link) ? versions != NULL : state->is_copied))))
            continue;
        uint32_t statement = link_statement(function, link);
        if (!version->calls.count || LAST(version->calls).statement != statement) {
            PUSH(arena, version->calls, {.statement = statement, .is_required = state->is_copied});
            untried = 1;
        }
        if (callee && callee->edits->version == NO_ID)
            PUSH(specializer->arena, *versions, callee);
        struct route route = {.function = link->context->function,
                              .version = callee             ? version_of(specializer, callee)
                                         : state->is_copied ? state->copy
                                                            : NO_ID,
                              .probability = fmin(link->probability / untried, 1)};
        if (link->unsplit) {
            if (!add_guards(arena, link, callee->context,
                            body_of(&specializer->costs, callee)->parameters.count, &route) ||
                has_route(&LAST(version->calls), &route))
                continue;
            untried = fmax(untried - link->probability, link->probability);
        }
        /* This always holds, and makes the caller do the thunk's work. */
        if (link->thunk.kind == VALUE_FUNCTION)
            PUSH(arena, route.guards, guard_equal(GUARD_CALLEE, 0, link->thunk));
        assert(link->unsplit || !callee || context_implies(link->context, callee->context));
        PUSH(arena, LAST(version->calls).routes, route);
    }
}

static void add_calls_of_copy(struct specializer *specializer, const struct ir_function *caller,
                              const struct guess_copy *copy, uint32_t *number,
                              struct version *version, candidate_vector *versions)
{
    struct arena *arena = specializer->plan->arena;
    PUSH_ALL(arena, specializer->plan->inlined, copy->callbacks);
    EACH (link, copy->links) {
        struct candidate *callee = copy_destination(specializer, link);
        struct call_edit edit = {.statement = (*number)++};
        if (!callee)
            continue;
        if (callee->edits->version == NO_ID)
            PUSH(specializer->arena, *versions, callee);
        struct route route = {.function = link->context->function,
                              .version = version_of(specializer, callee),
                              .probability = 1};
        if (is_indirect(caller, link))
            PUSH(arena, route.guards,
                 guard_equal(GUARD_CALLEE, 0, value_make(VALUE_FUNCTION, route.function, 0)));
        PUSH(arena, edit.routes, route);
        PUSH(arena, version->calls, edit);
    }
}

/* Pieces are made first, so their loops wait for the next round.  Returns whether any do. */
static bool add_changes(struct specializer *specializer, const struct candidate *candidate,
                        struct version *version)
{
    struct arena *arena = specializer->plan->arena;
    version->pieces = copy_for_guesses(specializer, candidate);
    EACH (change, candidate->changes) {
        if (change->is_accepted && change->pieces.count)
            version->pieces = pieces_keep(arena, change->pieces);
        if (change->is_accepted && change->expansion) {
            PUSH(arena, version->expansions, *change->expansion);
            LAST(version->expansions).code = arena_format(arena, "%s", change->expansion->code);
            LAST(version->expansions).description =
                arena_format(arena, "%s", change->expansion->description);
        }
        if (change->is_accepted && change->routes.count) {
            PUSH(arena, version->calls, {change->statement, .routes = change->routes});
            MOVE_VECTOR(arena, LAST(version->calls).routes);
            EACH (route, LAST(version->calls).routes)
                MOVE_VECTOR(arena, route->guards);
        }
        /* The options of -O3 vectorize it with more care. */
        if (change->is_accepted && is_loop_copy(change) &&
            !(change->action == LOOP_VECTORIZE && version->optimize_harder))
            PUSH(arena, version->loops, {change->statement, change->action, 0});
    }
    bool has_waiting_loops = version->pieces.count && version->loops.count;
    version->loops.count *= !has_waiting_loops;
    return has_waiting_loops;
}

static void add_own_edits(struct specializer *specializer, const struct candidate *candidate,
                          struct version *version)
{
    struct arena *arena = specializer->plan->arena;
    const struct context *context = candidate->context;
    version->optimize_harder =
        candidate->own_saving > 0 && may_optimize_harder(specializer, candidate);
    for (uint32_t slot = 0; slot < context->slot_count; slot++)
        if (value_is_constant(context->bindings[slot].value))
            PUSH(arena, version->parameters, {slot, context->bindings[slot].value});
    PUSH_ALL(arena, version->exclusive, candidate->edits->exclusive);
    if (version->optimize_harder)
        PUSH_ALL(arena, version->word_moves, candidate->edits->word_moves);
    PUSH_ALL(arena, version->flat_lists, candidate->edits->flat_lists);
    PUSH_ALL(arena, version->folds, candidate->edits->folds);
    PUSH_ALL(arena, version->scratch, candidate->edits->scratch);
    PUSH_ALL(arena, version->loops, candidate->loops);
    if (!candidate->is_root) {
        version->description = describe_context(specializer, context);
        specializer->functions[context->function].is_shared |= candidate->edits->stays_apart;
        version->inlining = candidate->edits->stays_apart
                                ? INLINING_NEVER
                                : choose_inlining(&specializer->costs, candidate);
    }
    /* Inlined, it might add its blocks to each frame of a recursion. */
    if (version->scratch.count)
        version->inlining = INLINING_NEVER;
}

/* Returns whether another round would find more in it. */
static bool write_version(struct specializer *specializer, struct candidate *candidate,
                          candidate_vector *versions)
{
    const struct costs *costs = &specializer->costs;
    struct version version = specializer->plan->versions.items[candidate->edits->version];
    if (candidate->is_accepted)
        add_own_edits(specializer, candidate, &version);
    add_calls(specializer, candidate, &version, versions);
    bool reveals_more = add_changes(specializer, candidate, &version);
    uint32_t number = FIRST_NEW_STATEMENT;
    EACH (change, candidate->changes) {
        reveals_more |= change->is_accepted && change->reveals_more;
        if (change->is_accepted && change->speculation)
            EACH (copy, change->speculation->copies)
                add_calls_of_copy(specializer, body_of(costs, candidate), copy, &number, &version,
                                  versions);
    }
    if (costs->has_profile && version.is_clone)
        version.share = share_of_calls(costs, candidate);
    specializer->plan->versions.items[candidate->edits->version] = version;
    explain_version(specializer, candidate);
    return reveals_more || (candidate->is_accepted && candidate->reveals_more);
}

static bool is_edited(const struct specializer *specializer, const struct candidate *candidate)
{
    const struct costs *costs = &specializer->costs;
    const struct ir_function *function = body_of(costs, candidate);
    if (!candidate->is_root || !costs_of(costs, candidate)->is_live || candidate->is_accepted)
        return candidate->is_accepted;
    if (function->is_for_size && !is_exhaustive(costs->model))
        return false;
    EACH (link, candidate->links)
        if ((link_destination(costs, link) || is_indirect(function, link)) &&
            !stays_indirect(specializer, candidate, link))
            return true;
    EACH (change, candidate->changes)
        if (change->is_accepted)
            return true;
    return false;
}

double copy_constructors(struct specializer *specializer)
{
    const struct costs *costs = &specializer->costs;
    id_vector borrowers = {0};
    bool *is_listed =
        NEW_ARRAY(specializer->arena, bool, specializer->solver.survey.function_count);
    EACH (entry, costs->candidates)
        if (*entry && (*entry)->edits->borrows && is_edited(specializer, *entry))
            PUSH(specializer->arena, borrowers, (*entry)->context->function);
    double size = 0;
    for (uint32_t i = 0; i < borrowers.count; i++)
        EACH (lender, specializer->solver.lenders[borrowers.items[i]]) {
            if (is_listed[*lender])
                continue;
            is_listed[*lender] = true;
            PUSH(specializer->arena, borrowers, *lender);
            if (specializer->module->functions.items[*lender]->is_replaceable) {
                specializer->functions[*lender].is_copied = true;
                size += costs->functions[*lender].root->rolled_size;
            }
        }
    return size;
}

/* Even a dead original needs this, since it comes back to life if a route is dropped. */
static void route_to_copies(struct specializer *specializer, uint32_t function)
{
    struct candidate *root = specializer->costs.functions[function].root;
    struct version version = {.function = function};
    add_calls(specializer, root, &version, NULL);
    if (version.calls.count && root->edits->version == NO_ID) {
        uint32_t index = version_of(specializer, root);
        specializer->plan->versions.items[index] = version;
    }
    if (specializer->functions[function].is_copied) {
        version = (struct version){function, true, .description = "callers that rely on its body"};
        add_calls(specializer, root, &version, NULL);
        specializer->plan->versions.items[specializer->functions[function].copy] = version;
    }
}

/* A clone's few callers may all pass one address, which GCC would then substitute in our place. */
static void hide_withheld(struct specializer *specializer, const struct link *link)
{
    const struct candidate *callee = link_destination(&specializer->costs, link);
    struct plan *plan = specializer->plan;
    EACH (slot, link->withheld)
        if (callee && callee->edits->version != NO_ID)
            id_set_add(plan->arena, &plan->versions.items[callee->edits->version].hidden, *slot);
}

bool emit_plan(struct specializer *specializer)
{
    const struct costs *costs = &specializer->costs;
    struct plan *plan = specializer->plan;
    uint32_t function_count = specializer->solver.survey.function_count;
    candidate_vector versions = {0};
    for (uint32_t id = 0; id < function_count; id++) {
        if (costs->functions[id].root && is_edited(specializer, costs->functions[id].root)) {
            version_of(specializer, costs->functions[id].root);
            PUSH(specializer->arena, versions, costs->functions[id].root);
        }
        specializer->functions[id].copy = plan->versions.count;
        if (specializer->functions[id].is_copied)
            PUSH(plan->arena, plan->versions, {.function = id});
    }
    bool reveals_more = false;
    for (uint32_t i = 0; i < versions.count; i++)
        reveals_more |= write_version(specializer, versions.items[i], &versions);
    EACH (function, costs->bottom_up)
        route_to_copies(specializer, *function);
    EACH (caller, versions)
        EACH (link, (*caller)->links)
            hide_withheld(specializer, link);
    keep_inlining(specializer);
    plan->dilution = find_dilution(costs);

    if (!specializer->session->explains || specializer->session->rounds)
        return reveals_more;
    for (uint32_t id = 0; id < function_count; id++)
        if (costs->functions[id].is_live)
            explain_misses(specializer, costs->functions[id].root);
    EACH (candidate, versions)
        if (!(*candidate)->is_root)
            explain_misses(specializer, *candidate);
    explain_times(specializer);
    return reveals_more;
}
