/* Evaluates every context that the roots lead to, through wrappers and recursion.  A wrapper gains
 * what its callees gain, so a candidate is finished only after them. */
#include "specialize/candidate.h"

#include <math.h>

#define CANDIDATES_PER_FUNCTION 200

/* Constants behind less than this share of the benefit leave the key, if enough benefit stays. */
#define NEGLIGIBLE_SHARE 0.01
#define UNWORTHY_OF_GUARD_SHARE 0.02
#define RETAINED_SHARE 0.85
#define NEGLIGIBLE_SIZE 3

/* How many times the benefit a guard on a size must bring, and its chance with another input. */
#define SIZE_GUARD_GAIN 1.5
#define SIZE_GUARD_CHANCE 0.8

static struct candidate *evaluate(struct specializer *specializer, struct context *context);

static struct context *generalize(struct specializer *specializer, const struct solution *solution,
                                  struct context *context)
{
    struct binding *bindings =
        arena_copy(solution->arena, context->bindings, context->slot_count * sizeof *bindings);
    /* The solver has compared the call with its own caller, and knew better what is literal. */
    context_stack earlier = specializer->stack;
    if (context->function == solution->context->function)
        earlier.count--;
    solver_generalize(solution->arena, &earlier, context->function, bindings, NULL);
    return context_intern(&specializer->solver.contexts, context->function, bindings,
                          context->slot_count);
}

/* A private object without constants matters only to a callee that may put some there. */
static bool may_differ_from_root(const struct call *call)
{
    if (context_has_constants(call->context))
        return true;
    for (uint32_t slot = 0; call->summary && slot < call->context->slot_count; slot++)
        if (call->summary->effects[slot].writes.count && call->summary->effects[slot].reads.count)
            return true;
    return false;
}

static void add_link(struct specializer *specializer, const struct solution *solution,
                     struct candidate *caller, struct link link, bool is_promising)
{
    if (!link.probe)
        link.context = generalize(specializer, solution, link.context);
    if (is_promising)
        link.callee = evaluate(specializer, link.context);
    PUSH(solution->arena, caller->links, link);
}

/* Takes the way's share from the whole call, if it is worth keeping. */
static void add_way(struct specializer *specializer, const struct solution *solution,
                    struct candidate *caller, struct link way, struct link *whole)
{
    way.is_split = true;
    way.frequency *= way.probability;
    add_link(specializer, solution, caller, way, true);
    if (link_target(specializer, &LAST(caller->links)))
        whole->frequency = fmax(whole->frequency - way.frequency, 0);
    else
        caller->links.count--;
}

/* A constant that decides an early test makes all that follows look more frequent.  So the gain
 * must also grow in proportion to the time that is left. */
static bool gains_much_more(struct specializer *specializer, struct context *with,
                            struct context *without)
{
    const struct candidate *less = final_candidate(evaluate(specializer, without));
    const struct candidate *more = final_candidate(evaluate(specializer, with));
    double wanted = less ? SIZE_GUARD_GAIN * less->benefit : 0;
    return more && more->benefit > wanted &&
           (!less || more->benefit * less->local_time >= wanted * more->local_time);
}

/* If one guard fails, the whole clone is lost.  So a size must add much to be among them. */
static struct probe choose_probe(struct specializer *specializer, const struct solution *solution,
                                 struct context *known, const struct sampled_call *tuple,
                                 bool *tests_size)
{
    struct probe full = make_probe(&specializer->solver, known, tuple);
    struct sampled_call lasting = without_sizes(solution->arena, tuple);
    *tests_size = false;
    if (!full.context || lasting.sightings.count == tuple->sightings.count ||
        specializer->options->stress)
        return full;
    struct probe safe = make_probe(&specializer->solver, known, &lasting);
    *tests_size = gains_much_more(specializer, full.context, safe.context ? safe.context : known);
    return *tests_size ? full : safe;
}

static void add_observed_ways(struct specializer *specializer, const struct solution *solution,
                              struct candidate *caller, struct link *whole)
{
    struct link way = *whole;
    EACH (site, solution->function->observed) {
        struct sampled_call tuples[TUPLE_LIMIT];
        uint32_t count = site->statement == link_statement(solution->function, whole)
                             ? find_tuples(solution->arena, site, tuples)
                             : 0;
        for (uint32_t i = 0; i < count; i++) {
            bool tests_size;
            struct probe probe =
                choose_probe(specializer, solution, whole->context, &tuples[i], &tests_size);
            way.context = probe.context;
            way.probe = arena_copy(specializer->arena, &probe, sizeof probe);
            way.probability = tuples[i].weight * (tests_size ? SIZE_GUARD_CHANCE : 1);
            if (way.context)
                add_way(specializer, solution, caller, way, whole);
        }
    }
}

static void add_links(struct specializer *specializer, const struct solution *solution,
                      struct candidate *caller, uint32_t instruction,
                      const struct estimate *estimate)
{
    uint32_t region = ir_at(solution->function, instruction)->region;
    const struct call *call = solution->calls[instruction];
    struct link whole = {.instruction = instruction,
                         .frequency = estimate->frequency[region],
                         .optimism = estimate->optimism[region],
                         .context = call->context,
                         .unsplit = call->context,
                         .probability = 1};
    const struct ir_instruction *site = ir_at(solution->function, instruction);
    const id_vector *parameters = &specializer->module->functions.items[call->callee]->parameters;
    for (uint32_t slot = 0; slot < parameters->count; slot++) {
        const struct ir_instruction *argument = ir_operand(solution->function, site, slot + 1);
        bool is_address =
            call->pointers[slot].kind == VALUE_GLOBAL ||
            (argument->opcode == OP_CONSTANT && argument->constant.kind == VALUE_GLOBAL);
        if (is_address &&
            (specializer->solver.survey.pointer_uses[call->callee][parameters->items[slot]] &
             POINTER_EQUATED))
            PUSH(specializer->arena, whole.withheld, slot);
    }

    struct context *ways[WAY_LIMIT];
    uint32_t way_count = split_call(solution, instruction, ways);
    uint32_t first_link = caller->links.count;
    struct link way = whole;
    for (uint32_t i = 0; i < way_count; i++) {
        way.context = ways[i];
        way.probability = 1.0 / way_count;
        add_way(specializer, solution, caller, way, &whole);
    }
    if (caller->links.count == first_link && !solution->function->is_trapping &&
        !solution->function->is_irregular)
        add_observed_ways(specializer, solution, caller, &whole);
    add_link(specializer, solution, caller, whole, may_differ_from_root(call));
}

static void add_callees(struct specializer *specializer, const struct solution *solution,
                        const struct estimate *estimate, struct candidate *candidate)
{
    candidate->benefit = candidate->local_benefit;
    candidate->hope = candidate->local_hope;
    if (candidate->is_root && !solution->function->is_irregular)
        add_observed_ways(specializer, solution, candidate,
                          &(struct link){.instruction = NO_ID,
                                         .frequency = 1,
                                         .optimism = 1,
                                         .context = candidate->context,
                                         .unsplit = candidate->context});
    for (uint32_t id = 0; id < solution->function->instructions.count; id++)
        if (solution->calls[id] && solution->calls[id]->context)
            add_links(specializer, solution, candidate, id, estimate);
}

static bool is_as_good(const struct candidate *trimmed, const struct candidate *full)
{
    return trimmed->is_useful && trimmed->is_fragile <= full->is_fragile &&
           trimmed->benefit >= RETAINED_SHARE * full->benefit &&
           trimmed->rolled_size * RETAINED_SHARE <= full->rolled_size + NEGLIGIBLE_SIZE;
}

/* Any weaker key is safe, since its candidate is solved afresh. */
static struct candidate *find_replacement(struct specializer *specializer,
                                          const struct solution *solution,
                                          const struct estimate *estimate,
                                          struct candidate *candidate)
{
    /* A first activation that differs from all the later ones is not worth a copy. */
    EACH (link, candidate->links) {
        struct candidate *target = link_target(specializer, link);
        if (target && target != candidate &&
            target->context->function == candidate->context->function &&
            context_implies(candidate->context, target->context))
            return target;
    }

    bool wants_all = specializer->options->stress || solution->function->is_requested;
    double negligible =
        specializer->solver.survey.has_observations ? UNWORTHY_OF_GUARD_SHARE : NEGLIGIBLE_SHARE;
    const double thresholds[] = {wants_all ? -1 : candidate->benefit * negligible, 0};
    for (uint32_t i = 0; i < 2; i++) {
        struct context *key = trim_key(specializer, solution, estimate, candidate, thresholds[i]);
        struct candidate *trimmed = key == candidate->context ? NULL : evaluate(specializer, key);
        if (!trimmed)
            return NULL;
        const struct candidate *final = final_candidate(trimmed);
        if (wants_all || !final->is_finished ||
            (final->is_root ? i > 0 : is_as_good(final, candidate)))
            return trimmed;
    }
    return NULL;
}

/* An original that may not be specialized may still call clones. */
static void keep_as_it_is(const struct solution *solution, struct candidate *root)
{
    root->folds.count = root->unrolls.count = root->streams.count = 0;
    root->benefit = root->local_benefit = root->hope = root->local_hope = 0;
    root->size = root->rolled_size;
    root->is_kept = true;
    EACH (link, root->links)
        if (root->reaches_observer && link->instruction != NO_ID && link->callee &&
            !link->callee->reaches_observer && yields_constants(solution, link->instruction))
            link->callee = NULL;
}

static struct candidate **candidate_entry(struct specializer *specializer,
                                          const struct context *context)
{
    while (specializer->candidates.count <= context->id)
        PUSH(specializer->arena, specializer->candidates, NULL);
    return &specializer->candidates.items[context->id];
}

static struct candidate *evaluate_new(struct specializer *specializer, struct context *context,
                                      bool is_root)
{
    struct candidate *candidate = NEW(specializer->arena, struct candidate);
    *candidate = (struct candidate){.context = context, .is_root = is_root, .version = NO_ID};
    *candidate_entry(specializer, context) = candidate;
    if (is_root)
        specializer->functions[context->function].root = candidate;

    struct arena *scratch = arena_create();
    const struct solution *solution = solver_solve(&specializer->solver, context, scratch);
    struct estimate estimate = estimate_candidate(specializer, solution, candidate);
    PUSH(specializer->arena, specializer->stack, context);
    add_callees(specializer, solution, &estimate, candidate);
    MOVE_VECTOR(specializer->arena, candidate->links);
    candidate->borrows = solution_borrows(solution);
    find_observers(specializer, solution, candidate);
    if (is_root && (candidate->reaches_observer || solution->function->obstacle))
        keep_as_it_is(solution, candidate);
    judge_candidate(specializer, candidate);
    specializer->stack.count--;
    candidate->is_finished = true;
    if (!is_root && candidate->is_useful && !candidate->reaches_observer &&
        !candidate->proves_assertion)
        candidate->replacement = find_replacement(specializer, solution, &estimate, candidate);
    arena_destroy(scratch);
    return candidate;
}

static void evaluate_root(struct specializer *specializer, uint32_t function)
{
    struct function_state *state = &specializer->functions[function];
    if (state->root)
        return;
    uint32_t count = specializer->module->functions.items[function]->instructions.count;
    state->root_time = NEW_ARRAY(specializer->arena, float, count);
    state->root_benefit = NEW_ARRAY(specializer->arena, float, count);
    state->is_observed = NEW_ARRAY(specializer->arena, bool, count);
    state->guarded_benefit = NEW_ARRAY(specializer->arena, float, count);
    evaluate_new(specializer, solver_root(&specializer->solver, function), true);
}

/* Null if that would pass a limit. */
static struct candidate *evaluate(struct specializer *specializer, struct context *context)
{
    if (*candidate_entry(specializer, context))
        return *candidate_entry(specializer, context);
    if (specializer->module->functions.items[context->function]->is_small &&
        !specializer->options->stress)
        return NULL;
    if (!solver_admits(&specializer->solver, context->function, specializer->stack.count,
                       &specializer->functions[context->function].evaluated,
                       CANDIDATES_PER_FUNCTION))
        return NULL;
    evaluate_root(specializer, context->function);
    struct candidate *found = *candidate_entry(specializer, context);
    return found ? found : evaluate_new(specializer, context, false);
}

void find_candidates(struct specializer *specializer)
{
    EACH (function, specializer->bottom_up) {
        evaluate_root(specializer, *function);
        solver_tidy(&specializer->solver);
    }
}
