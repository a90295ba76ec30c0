/* Evaluates every context that the roots lead to, through wrappers and recursion.  A wrapper gains
 * what its callees gain, so a candidate is finished only after them. */
#include "ir/variadic.h"
#include "specialize/library_calls.h"
#include "specialize/specializer.h"

#include <math.h>

#define CANDIDATES_PER_FUNCTION 200

/* Constants behind less than this share of the saving leave the key, if enough of it stays. */
#define NEGLIGIBLE_SHARE 0.01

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
    struct context_table *table = &specializer->solver.contexts;
    return context_expecting(
        table, context_intern(table, context->function, bindings, context->slot_count),
        context->expectation);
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
    if (!link.is_observed)
        link.context = generalize(specializer, solution, link.context);
    if (is_promising)
        link.callee = find_candidate(specializer, link.context);
    PUSH(solution->arena, caller->links, link);
}

/* Takes the way's share from the whole call, if it is worth keeping. */
static void add_way(struct specializer *specializer, const struct solution *solution,
                    struct candidate *caller, struct link way, struct link *whole)
{
    way.unsplit = whole->context;
    way.frequency *= way.probability;
    add_link(specializer, solution, caller, way, true);
    if (link_target(&specializer->costs, &LAST(caller->links)))
        whole->frequency = fmax(whole->frequency - way.frequency, 0);
    else
        caller->links.count--;
}

static bool is_argument(const void *owner, const struct observation *seen)
{
    (void)owner;
    return seen->subject.kind == SUBJECT_ARGUMENT;
}

/* Null if the tuple contradicts what is known, or adds nothing to it. */
static struct context *with_arguments(struct specializer *specializer, struct arena *scratch,
                                      const struct context *known, const struct sampled_call *tuple)
{
    const struct ir_function *callee = specializer->module->functions.items[known->function];
    struct binding *bindings =
        arena_copy(scratch, known->bindings, known->slot_count * sizeof *bindings);
    EACH (seen, tuple->observations) {
        uint32_t slot = seen->subject.index;
        struct value value =
            observed_as(seen->value, ir_at(callee, callee->parameters.items[slot])->type);
        /* A context must keep every pointer into its private objects. */
        if (bindings[slot].contents || bindings[slot].value.kind == VALUE_INTERIOR ||
            !may_guess(&specializer->solver, known->function, callee->parameters.items[slot],
                       value))
            continue;
        if (value_is_constant(bindings[slot].value) && !value_equal(bindings[slot].value, value))
            return NULL;
        bindings[slot].value = value;
    }
    struct context_table *table = &specializer->solver.contexts;
    struct context *context = context_expecting(
        table, context_intern(table, known->function, bindings, known->slot_count),
        known->expectation);
    return context == known ? NULL : context;
}

/* If one guard fails, the whole clone is lost.  So a size must add much to be among them. */
static struct context *choose_arguments(struct specializer *specializer, struct arena *scratch,
                                        struct context *known, const struct sampled_call *tuple,
                                        bool *tests_size)
{
    struct sampled_call lasting = without_sizes(scratch, tuple);
    struct context *full = with_arguments(specializer, scratch, known, tuple),
                   *safe = with_arguments(specializer, scratch, known, &lasting);
    *tests_size = false;
    if (!full || full == safe || is_exhaustive(specializer->costs.model))
        return full;
    const struct candidate *less =
        final_candidate(find_candidate(specializer, safe ? safe : known));
    const struct candidate *more = final_candidate(find_candidate(specializer, full));
    *tests_size = more && is_worth_guess(&specializer->costs, more, less);
    return *tests_size ? full : safe;
}

static void add_observed_ways(struct specializer *specializer, const struct solution *solution,
                              struct candidate *caller, struct link *whole)
{
    struct link way = *whole;
    way.is_observed = true;
    EACH (site, solution->function->observed) {
        struct sampled_call tuples[TUPLE_LIMIT];
        uint32_t count =
            site->kind == SITE_CALL && site->statement == link_statement(solution->function, whole)
                ? find_tuples(solution->arena, site, is_argument, NULL, tuples)
                : 0;
        for (uint32_t i = 0; i < count; i++) {
            bool tests_size;
            way.context = choose_arguments(specializer, solution->arena, whole->context, &tuples[i],
                                           &tests_size);
            way.probability =
                tuples[i].weight * (tests_size ? specializer->costs.model->guess_odds : 1);
            if (way.context)
                add_way(specializer, solution, caller, way, whole);
        }
    }
}

static void add_links(struct specializer *specializer, const struct solution *solution,
                      struct candidate *caller, uint32_t instruction,
                      const struct estimate *estimate)
{
    const struct call *call = solution->calls[instruction];
    struct context_table *table = &specializer->solver.contexts;
    uint32_t expectation = call_expectation(specializer, solution, instruction);
    struct link whole = {
        instruction, estimate->frequency[ir_at(solution->function, instruction)->region], 1,
        .context = context_expecting(table, call->context, expectation), .thunk = call->thunk};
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
    note_reliance_of_link(specializer, solution->context->function, &whole);

    struct context *ways[WAY_LIMIT];
    double shares[WAY_LIMIT];
    uint32_t way_count = split_call(solution, instruction, ways, shares);
    uint32_t first_link = caller->links.count;
    struct link way = whole;
    for (uint32_t i = 0; i < way_count; i++) {
        way.context = context_expecting(table, ways[i], expectation);
        way.probability = isnan(shares[i]) ? 1.0 / way_count : shares[i];
        uint32_t count = caller->links.count;
        if (way.probability > 0 || is_exhaustive(specializer->costs.model))
            add_way(specializer, solution, caller, way, &whole);
        if (caller->links.count > count && isnan(shares[i]))
            link_target(&specializer->costs, &LAST(caller->links))->edits->has_guessed_way = true;
    }
    if (caller->links.count == first_link && !solution->function->is_trapping &&
        !solution->function->is_irregular)
        add_observed_ways(specializer, solution, caller, &whole);
    add_link(specializer, solution, caller, whole, expectation || may_differ_from_root(call));
}

static void add_callees(struct specializer *specializer, const struct solution *solution,
                        const struct estimate *estimate, struct candidate *candidate)
{
    if (candidate->is_root && !solution->function->is_irregular &&
        !ir_is_variadic(solution->function))
        add_observed_ways(specializer, solution, candidate,
                          &(struct link){NO_ID, 1, 1, .context = candidate->context});
    for (uint32_t id = 0; id < solution->function->instructions.count; id++)
        if (solution->calls[id] && solution->calls[id]->context)
            add_links(specializer, solution, candidate, id, estimate);
}

static bool is_as_good(const struct candidate *trimmed, const struct candidate *full)
{
    double kept = 1 - default_model.margin;
    return trimmed->obstacle <= full->obstacle && trimmed->saving >= kept * full->saving &&
           trimmed->rolled_size * kept <= full->rolled_size;
}

static uint32_t needed_expectation(const struct specializer *specializer,
                                   const struct candidate *candidate)
{
    bool is_needed = candidate->edits->uses_expectation;
    EACH (link, candidate->links) {
        const struct candidate *target = link_target(&specializer->costs, link);
        is_needed |= target && target->context->expectation &&
                     link_gain(&specializer->costs, candidate, link) > 0;
    }
    return is_needed ? candidate->context->expectation : 0;
}

/* Any weaker key is safe, since its candidate is solved afresh. */
static struct candidate *find_replacement(struct specializer *specializer,
                                          const struct solution *solution,
                                          const struct estimate *estimate,
                                          struct candidate *candidate)
{
    /* A first activation that differs from all the later ones is not worth a copy. */
    EACH (link, candidate->links) {
        struct candidate *target = link_target(&specializer->costs, link);
        if (target && target != candidate &&
            target->context->function == candidate->context->function &&
            is_served_by(candidate->context, target->context))
            return target;
    }

    bool wants_all = is_exhaustive(model_of(&specializer->costs, candidate));
    const double thresholds[] = {wants_all ? -1 : candidate->saving * NEGLIGIBLE_SHARE, 0};
    for (uint32_t i = 0; i < 2; i++) {
        struct context *key =
            trim_key(&specializer->costs, solution, estimate, candidate, thresholds[i]);
        key = context_expecting(&specializer->solver.contexts, key,
                                needed_expectation(specializer, candidate));
        struct candidate *trimmed =
            key == candidate->context ? NULL : find_candidate(specializer, key);
        if (!trimmed)
            return NULL;
        const struct candidate *final = final_candidate(trimmed);
        if (wants_all || !final->is_finished ||
            (final->is_root ? i > 0 && !candidate->edits->needs_program
                            : is_as_good(final, candidate)))
            return trimmed;
    }
    return NULL;
}

static struct candidate **candidate_entry(struct specializer *specializer,
                                          const struct context *context)
{
    while (specializer->costs.candidates.count <= context->id)
        PUSH(specializer->arena, specializer->costs.candidates, NULL);
    return &specializer->costs.candidates.items[context->id];
}

const struct solution *solve_candidate(struct specializer *specializer, struct candidate *candidate,
                                       struct arena *scratch, struct estimate *estimate)
{
    const struct solution *solution =
        estimate_candidate(&specializer->costs, candidate, scratch, estimate);
    candidate->saving = candidate->own_saving; /* until it is judged */
    if (!candidate->context->guess) {
        find_edits(specializer, solution, candidate);
        offer_casts(specializer, solution, candidate, estimate);
        offer_expansions(specializer, solution, candidate, estimate);
        find_variadic_edits(specializer, solution, candidate);
    }
    PUSH(specializer->arena, specializer->stack, candidate->context);
    add_callees(specializer, solution, estimate, candidate);
    specializer->stack.count--;
    find_sensitive_calls(specializer, solution, candidate);
    return solution;
}

static struct candidate *evaluate_new(struct specializer *specializer, struct context *context,
                                      bool is_root)
{
    struct candidate *candidate = NEW(specializer->arena, struct candidate);
    *candidate =
        (struct candidate){context, is_root, .edits = NEW(specializer->arena, struct edits)};
    candidate->edits->version = NO_ID;
    *candidate_entry(specializer, context) = candidate;

    struct arena *scratch = arena_create();
    struct estimate estimate;
    const struct solution *solution = solve_candidate(specializer, candidate, scratch, &estimate);
    peel_iterators(specializer, solution, candidate, &estimate);
    unfold_interpreter(specializer, solution, candidate, &estimate);
    if (context->expectation)
        speculate(specializer, solution, candidate, &estimate);
    judge_candidate(&specializer->costs, candidate);
    candidate->is_finished = true;
    if (!is_root && candidate->saving > 0 && !candidate->needs_own_key)
        candidate->replacement = find_replacement(specializer, solution, &estimate, candidate);
    if (is_root || (candidate->saving > 0 && !candidate->replacement && !context->expectation))
        speculate(specializer, solution, candidate, &estimate);
    /* Most candidates cannot be chosen, and their links would be most of the memory. */
    if (!is_root && (candidate->saving <= 0 || candidate->replacement))
        candidate->links.count = 0;
    MOVE_VECTOR(specializer->arena, candidate->links);
    arena_destroy(scratch);
    return candidate;
}

static void evaluate_root(struct specializer *specializer, uint32_t function)
{
    if (specializer->costs.functions[function].root)
        return;
    evaluate_new(specializer, solver_root(&specializer->solver, function), true);
}

struct candidate *find_candidate(struct specializer *specializer, struct context *context)
{
    if (*candidate_entry(specializer, context))
        return *candidate_entry(specializer, context);
    if (specializer->module->functions.items[context->function]->is_for_size &&
        !is_exhaustive(specializer->costs.model))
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
    EACH (function, specializer->costs.bottom_up) {
        evaluate_root(specializer, *function);
        solver_tidy(&specializer->solver);
    }
}
