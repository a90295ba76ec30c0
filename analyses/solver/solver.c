/* Remembers summaries, finds their fixed point through recursion, and keeps the work bounded. */
#include "solver/frozen.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

#define STEPS_PER_INSTRUCTION 50
#define STEPS_FOR_ANY_MODULE 1000000
#define CONTEXTS_PER_FUNCTION 500

/* Shapes take more room than the code, and are quick to find again. */
#define SHAPED_INSTRUCTION_LIMIT 30000

/* How often a function is solved again because the values that its loops leave became known. */
#define EXIT_VALUE_ROUNDS 3

/* After this many rounds, whatever a recursion is still adding to is taken to be everything. */
#define ROUNDS_BEFORE_WIDENING 3

void solver_begin(struct arena *arena, const struct ir_module *module, struct solver *solver)
{
    *solver = (struct solver){.arena = arena,
                              .module = module,
                              .shapes = NEW_ARRAY(arena, struct shape *, module->functions.count),
                              .shape_arena = arena_create(),
                              .summarized = NEW_ARRAY(arena, uint32_t, module->functions.count),
                              .limit_met = NEW_ARRAY(arena, enum reason, module->functions.count),
                              .lenders = NEW_ARRAY(arena, id_vector, module->functions.count),
                              .steps_left = STEPS_FOR_ANY_MODULE,
                              .rests_on = NO_ID};
    EACH (function, module->functions)
        solver->steps_left += (int64_t)STEPS_PER_INSTRUCTION * (*function)->instructions.count;
    survey_module(arena, module, &solver->survey);
    context_table_begin(arena, &solver->contexts);

    /* The statics that freeze change the slots, and what is known in each context. */
    solver->may_borrow = true;
    if (find_frozen_statics(solver)) {
        survey_statics(arena, module, &solver->survey);
        context_table_end(&solver->contexts);
        context_table_begin(arena, &solver->contexts);
        solver->summarized = NEW_ARRAY(arena, uint32_t, module->functions.count);
    }
    solver->may_borrow = false;
}

void solver_end(struct solver *solver)
{
    context_table_end(&solver->contexts);
    arena_destroy(solver->shape_arena);
}

void solver_tidy(struct solver *solver)
{
    if (solver->shaped_instructions <= SHAPED_INSTRUCTION_LIMIT)
        return;
    arena_destroy(solver->shape_arena);
    solver->shape_arena = arena_create();
    solver->shaped_instructions = 0;
    assert(!solver->stack.count);
    memset(solver->shapes, 0, solver->survey.function_count * sizeof(struct shape *));
}

const struct shape *solver_shape(struct solver *solver, uint32_t function)
{
    if (!solver->shapes[function]) {
        const struct ir_function *body = solver->module->functions.items[function];
        solver->shaped_instructions += body->instructions.count;
        solver->shapes[function] = NEW(solver->shape_arena, struct shape);
        shape_build(solver->shape_arena, body, solver->shapes[function]);
    }
    return solver->shapes[function];
}

/* Another unit's constructor may have run main before.  So of the initial values, only those hold
 * that a run which starts from them leaves alone, and an address that it keeps has escaped. */
static struct context *settle_statics(struct solver *solver, struct context *context)
{
    for (uint32_t round = 0;; round++) {
        const struct summary *summary =
            round < ROUNDS_BEFORE_WIDENING ? solver_summarize(solver, context) : NULL;
        struct binding *bindings =
            arena_copy(solver->arena, context->bindings, context->slot_count * sizeof *bindings);
        for (uint32_t slot = 0; slot < context->slot_count; slot++) {
            const struct contents **contents = &bindings[slot].contents;
            if (!*contents)
                continue;
            const struct effect *effect = summary ? &summary->effects[slot] : NULL;
            if (!effect || effect->capture || effect->is_stored || effect->holes.count) {
                *contents = &contents_escaped;
                continue;
            }
            EACH (range, effect->writes)
                *contents = contents_move(solver->arena, *contents, *range, &contents_unknown, 0);
            EACH (range, effect->strays)
                *contents = contents_move(solver->arena, *contents, *range, &contents_unknown, 0);
        }
        struct context *next =
            context_intern(&solver->contexts, context->function, bindings, context->slot_count);
        if (next == context)
            return context;
        context = next;
    }
}

const struct contents *initial_contents(struct arena *arena, const struct ir_module *module,
                                        uint32_t global)
{
    return contents_move(arena, &contents_unknown, range_everything(),
                         ir_initializer(module, global), 0);
}

struct context *solver_unknown(struct solver *solver, uint32_t function)
{
    uint32_t slot_count = solver_fixed_slots(solver, function);
    struct binding *bindings = NEW_ARRAY(solver->arena, struct binding, slot_count);
    for (uint32_t slot = 0; slot < slot_count; slot++)
        bindings[slot].value = value_unknown();
    return context_intern(&solver->contexts, function, bindings, slot_count);
}

struct value frozen_address(const struct solver *solver, uint32_t global)
{
    uint32_t object = solver->survey.frozen_as[global];
    return object == NO_ID || (solver->frozen.items[object - FIRST_FROZEN_OBJECT].borrowers.count &&
                               !solver->may_borrow)
               ? value_unknown()
               : value_pointer(object, 0, NEVER_NULL);
}

struct context *solver_root(struct solver *solver, uint32_t function)
{
    const struct ir_function *body = solver->module->functions.items[function];
    const id_vector *statics = &solver->survey.statics[function];
    struct context *root = solver_unknown(solver, function);
    if (!body->is_main || !statics->count || solver->survey.callers[function].count)
        return root;
    struct binding *bindings =
        arena_copy(solver->arena, root->bindings, root->slot_count * sizeof *bindings);
    EACH (global, *statics) {
        uint32_t slot = solver_static_slot(solver, function, *global);
        if (solver->survey.frozen_as[*global] == NO_ID)
            bindings[slot] =
                (struct binding){value_pointer(slot, 0, NEVER_NULL),
                                 initial_contents(solver->arena, solver->module, *global)};
        else if (body->is_startup) /* otherwise it may run before the static is built */
            bindings[slot].value = frozen_address(solver, *global);
    }
    if (body->is_startup)
        return context_intern(&solver->contexts, function, bindings, root->slot_count);
    return settle_statics(solver,
                          context_intern(&solver->contexts, function, bindings, root->slot_count));
}

const struct context *solver_activations(const context_stack *callers, uint32_t function,
                                         uint32_t *count)
{
    const struct context *last = NULL;
    *count = 0;
    EACH (caller, *callers)
        if ((*caller)->function == function) {
            last = *caller;
            ++*count;
        }
    return last;
}

/* A pointer that is followed can only be blurred: its object would escape if it were dropped. */
static struct value generalize_value(struct value value, struct value earlier)
{
    if (!value_is_followed(value))
        return value_equal(value, earlier) ? value : value_unknown();
    return value_points_into(earlier, value.object) ? value_meet(earlier, value) : value;
}

static bool generalize_fact(const void *earlier, struct fact *fact)
{
    const struct fact *known = contents_find(earlier, fact->range);
    struct value null = value_integer(0);
    if (known && value_equal(fact->value, null) && value_equal(known->value, null))
        fact->range = (struct range){MAX(fact->range.start, known->range.start),
                                     MIN(fact->range.end, known->range.end)};
    fact->value = generalize_value(fact->value, contents_read(earlier, fact->range));
    if (known && !fact->access && !value_is_followed(fact->value))
        fact->access = known->access;
    return true;
}

void solver_generalize(struct arena *arena, const context_stack *callers, uint32_t function,
                       struct binding *bindings, const bool *is_literal)
{
    uint32_t activations, count = 0;
    const struct context *last = solver_activations(callers, function, &activations);
    while (last && count < last->slot_count && !is_nested(&last->bindings[count]))
        count++;
    bool may_be_new = activations < DISTINCT_ACTIVATIONS;
    for (uint32_t slot = 0; slot < count; slot++) {
        struct binding *binding = &bindings[slot];
        struct binding earlier = slot < last->slot_count ? last->bindings[slot]
                                                         : (struct binding){value_unknown(), NULL};
        if (!may_be_new ||
            (earlier.value.kind != VALUE_UNKNOWN && !(is_literal && is_literal[slot])))
            binding->value = generalize_value(binding->value, earlier.value);
        if (binding->contents && (earlier.contents || !may_be_new))
            binding->contents =
                contents_map(arena, binding->contents, generalize_fact,
                             earlier.contents ? earlier.contents : &contents_unknown);
        for (uint32_t i = 0; binding->contents && i < binding->contents->count; i++)
            if (value_is_followed(binding->contents->facts[i].value))
                count = MAX(count, binding->contents->facts[i].value.object + 1U);
    }
}

uint32_t solver_static_slot(const struct solver *solver, uint32_t function, uint32_t global)
{
    const id_vector *statics = &solver->survey.statics[function];
    for (uint32_t i = 0; i < statics->count; i++)
        if (statics->items[i] == global)
            return solver->module->functions.items[function]->parameters.count + i;
    return NO_ID;
}

struct value static_address(const struct solution *solution, uint32_t global)
{
    uint32_t slot = solver_static_slot(solution->solver, solution->context->function, global);
    return slot == NO_ID || solution->function->is_irregular
               ? value_unknown()
               : solution->context->bindings[slot].value;
}

struct solution *solver_solve(struct solver *solver, struct context *context,
                              copy_weigher *weigh_copy, struct arena *arena)
{
    struct solution *solution = NEW(arena, struct solution);
    *solution = (struct solution){.arena = arena,
                                  .solver = solver,
                                  .context = context,
                                  .weigh_copy = weigh_copy,
                                  .function = solver->module->functions.items[context->function],
                                  .objects = NEW(arena, object_vector),
                                  .shape = solver_shape(solver, context->function)};
    for (uint32_t slot = 0; slot < context->slot_count; slot++)
        PUSH(arena, *solution->objects, {OBJECT_GIVEN, NO_ID, slot});
    PUSH(solver->arena, solver->stack, context);
    uint32_t round = 0;
    do
        propagate(solution);
    while (run_loops(solution, round++ < EXIT_VALUE_ROUNDS));
    solver->stack.count--;
    return solution;
}

static bool add_ranges(struct arena *arena, range_set *assumed, const range_set *found, bool widens)
{
    bool has_grown = false;
    EACH (range, *found)
        has_grown |= range_set_add(arena, assumed, *range);
    if (has_grown && widens)
        range_set_add(arena, assumed, range_everything());
    return has_grown;
}

/* Returns whether the assumption was too small. */
static bool extend_assumption(struct arena *arena, struct context *context)
{
    const struct summary *found = &context->summary;
    bool widens = context->rounds++ >= ROUNDS_BEFORE_WIDENING;
    bool has_grown = found->shared_classes & ~context->assumed->shared_classes;
    context->assumed->shared_classes |= found->shared_classes;
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        struct effect *assumed = &context->assumed->effects[slot];
        const struct effect *effect = &found->effects[slot];
        has_grown |=
            (effect->capture && !assumed->capture) || effect->is_returned > assumed->is_returned ||
            effect->is_stored > assumed->is_stored || effect->is_released > assumed->is_released ||
            effect->type_size > assumed->type_size ||
            (effect->stray_classes & ~assumed->stray_classes);
        assumed->type_size = MAX(assumed->type_size, effect->type_size);
        assumed->capture = assumed->capture ? assumed->capture : effect->capture;
        assumed->is_returned |= effect->is_returned;
        assumed->is_stored |= effect->is_stored;
        assumed->is_released |= effect->is_released;
        assumed->stray_classes |= effect->stray_classes;
        has_grown |= add_ranges(arena, &assumed->reads, &effect->reads, widens);
        has_grown |= add_ranges(arena, &assumed->writes, &effect->writes, widens);
        has_grown |= add_ranges(arena, &assumed->holes, &effect->holes, widens);
        has_grown |= add_ranges(arena, &assumed->strays, &effect->strays, widens);
    }
    return has_grown;
}

static bool rests_on_caller(const struct solver *solver, uint32_t depth)
{
    return solver->rests_on < depth;
}

/* Recursive calls first assume that the function touches nothing, and then what earlier rounds
 * found, until a round finds no more.  Only the outermost context of a cycle goes round: it forgets
 * what was solved on too small an assumption, but keeps the assumptions. */
static void find_summary(struct solver *solver, struct context *context)
{
    uint32_t depth = solver->stack.count, first_provisional = solver->provisional.count;
    uint32_t callers_rest_on = solver->rests_on;
    bool callers_unsettled = solver->is_unsettled;
    context->state = CONTEXT_SOLVING;
    context->rests_on = depth;

    for (;;) {
        context->was_assumed = solver->is_unsettled = false;
        solver->rests_on = NO_ID;
        struct arena *scratch = arena_create();
        context->summary = summarize_solution(solver_solve(solver, context, NULL, scratch));
        arena_destroy(scratch);
        solver->is_unsettled |= context->was_assumed && extend_assumption(solver->arena, context);
        if (!solver->is_unsettled || rests_on_caller(solver, depth))
            break;
        while (solver->provisional.count > first_provisional)
            POP(solver->provisional)->state = CONTEXT_NEW;
    }

    context->state = CONTEXT_SOLVED;
    PUSH(solver->arena, solver->provisional, context);
    uint32_t rests_on = rests_on_caller(solver, depth) ? solver->rests_on : NO_ID;
    for (uint32_t i = first_provisional; i < solver->provisional.count; i++)
        solver->provisional.items[i]->rests_on = rests_on;
    if (rests_on == NO_ID)
        solver->provisional.count = first_provisional;
    solver->rests_on = callers_rest_on;
    solver->is_unsettled |= callers_unsettled;
}

bool solver_admits(struct solver *solver, uint32_t function, uint32_t depth, uint32_t *tried,
                   uint32_t most)
{
    if (depth >= CALL_DEPTH_LIMIT)
        solver->limit_met[function] = REASON_TOO_DEEP;
    else if (solver->steps_left <= 0)
        solver->limit_met[function] = REASON_TOO_MUCH_WORK;
    else if ((*tried)++ >= most)
        solver->limit_met[function] = REASON_TOO_MANY_CONTEXTS;
    else
        return true;
    return false;
}

const struct summary *solver_summarize(struct solver *solver, struct context *context)
{
    if (context->state == CONTEXT_NEW) {
        if (!solver_admits(solver, context->function, solver->stack.count,
                           &solver->summarized[context->function], CONTEXTS_PER_FUNCTION))
            return NULL;
        find_summary(solver, context);
    }
    solver->rests_on = MIN(solver->rests_on, context->rests_on);
    if (context->state != CONTEXT_SOLVING)
        return &context->summary;
    context->was_assumed = true;
    if (!context->assumed) {
        context->assumed = NEW(solver->arena, struct summary);
        context->assumed->effects = NEW_ARRAY(solver->arena, struct effect, context->slot_count);
    }
    return context->assumed;
}
