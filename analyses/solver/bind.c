/* Carries constants and objects into a callee. */
#include "solver/transfer.h"

#include <sys/param.h>

/* How often a team is solved again with what it writes left out, before all escapes. */
#define TEAM_ROUNDS 4

/* A callee is busy once it has been solved this often, and for this many instructions in all. */
#define BUSY_CONTEXTS 24
#define BUSY_INSTRUCTIONS 2000

struct binder {
    struct arena *arena;
    const struct memory *memory;
    struct bound *bound;
    int64_t floor; /* of the object being translated: no pointer leads exactly to what is below */
};

static uint32_t slot_of(const struct bound *bound, uint32_t object)
{
    for (uint32_t slot = 0; slot < bound->placements.count; slot++)
        if (bound->placements.items[slot].object == object)
            return slot;
    return NO_ID;
}

static struct placement place(struct value pointer)
{
    return (struct placement){pointer.object, pointer.bits > -OFFSET_LIMIT ? pointer.bits : 0};
}

/* A pointer in the callee's terms; unknown if its object stays behind. */
static struct value translate(const struct bound *bound, struct value value)
{
    if (!value_is_followed(value))
        return value;
    uint32_t slot = slot_of(bound, value.object);
    if (slot == NO_ID)
        return value_unknown();
    value.object = (uint16_t)slot;
    return fold_offset(value, -bound->placements.items[slot].origin);
}

static bool translate_fact(const void *owner, struct fact *fact)
{
    const struct binder *binder = owner;
    if (!value_is_followed(fact->value)) {
        if (value_equal(fact->value, value_integer(0)))
            fact->range.start = MAX(fact->range.start, binder->floor);
        return fact->range.start >= binder->floor;
    }
    bool is_private = memory_is_private(binder->memory, fact->value.object);
    fact->value = translate(binder->bound, fact->value);
    return is_private;
}

static void lower_floor(const struct bound *bound, int64_t *floors, struct value pointer)
{
    uint32_t slot = is_exact(pointer) ? slot_of(bound, pointer.object) : NO_ID;
    if (slot != NO_ID)
        floors[slot] = MIN(floors[slot], pointer.bits);
}

/* An object that has escaped is worth taking along only for its facts. */
static bool is_worth_binding(const struct memory *memory, struct value pointer)
{
    const struct contents *contents =
        value_is_followed(pointer) ? memory_contents(memory, pointer.object) : NULL;
    return contents && (!contents->is_escaped ||
                        (is_exact(pointer) &&
                         contents_find(contents, (struct range){pointer.bits, OFFSET_LIMIT})));
}

uint32_t bind_memory(struct arena *arena, const struct memory *memory, const struct value *values,
                     uint32_t slot_count, struct bound *bound)
{
    *bound = (struct bound){0};
    RESERVE_EMPTY(arena, bound->placements, slot_count);
    bool has_objects = false;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        bool is_first =
            is_worth_binding(memory, values[slot]) && slot_of(bound, values[slot].object) == NO_ID;
        PUSH(arena, bound->placements,
             is_first ? place(values[slot]) : (struct placement){NO_ID, 0});
        has_objects |= is_first;
    }
    int64_t *floors = NEW_ARRAY(arena, int64_t, has_objects ? slot_count + NESTED_OBJECT_LIMIT : 0);
    for (uint32_t slot = 0; has_objects && slot < slot_count + NESTED_OBJECT_LIMIT; slot++)
        floors[slot] = OFFSET_LIMIT;
    for (uint32_t slot = 0; has_objects && slot < bound->placements.count; slot++) {
        if (slot < slot_count)
            lower_floor(bound, floors, values[slot]);
        const struct contents *held = memory_contents(memory, bound->placements.items[slot].object);
        for (uint32_t i = 0; held && held->pointer_count && i < held->count; i++) {
            struct value pointer = held->facts[i].value;
            if (!value_is_followed(pointer) || !memory_is_private(memory, pointer.object))
                continue;
            if (slot_of(bound, pointer.object) == NO_ID) {
                if (bound->placements.count == slot_count + NESTED_OBJECT_LIMIT)
                    return pointer.object;
                PUSH(arena, bound->placements, place(pointer));
            }
            lower_floor(bound, floors, pointer);
        }
    }

    RESERVE_EMPTY(arena, bound->bindings, bound->placements.count);
    for (uint32_t slot = 0; slot < bound->placements.count; slot++) {
        struct placement placement = bound->placements.items[slot];
        const struct contents *contents = memory_contents(memory, placement.object);
        if (contents) {
            struct binder binder = {arena, memory, bound, floors[slot]};
            contents = contents_shift(arena, contents_map(arena, contents, translate_fact, &binder),
                                      -placement.origin);
        }
        PUSH(arena, bound->bindings,
             {slot < slot_count ? translate(bound, values[slot]) : value_unknown(), contents});
    }
    return NO_ID;
}

/* Whether the known bits are just the zeros that a conversion adds. */
static bool is_only_narrow(struct value value)
{
    return !value.bits &&
           (value.symbol == ~(uint32_t)UINT8_MAX || value.symbol == ~(uint32_t)UINT16_MAX);
}

struct binding bind_constant(const struct solver *solver, uint32_t callee, uint32_t slot,
                             struct value argument)
{
    const struct ir_function *function = solver->module->functions.items[callee];
    uint32_t parameter = function->parameters.items[slot];
    bool is_usable =
        argument.kind == VALUE_BITS
            ? solver->survey.pointer_uses[callee][parameter] & BITS_TESTED &&
                  !is_only_narrow(argument)
            : value_is_portable(argument) && survey_may_substitute(solver->module, &solver->survey,
                                                                   callee, parameter, argument);
    return (struct binding){
        is_usable ? fold_wrap(argument, ir_at(function, parameter)->type) : value_unknown(), NULL};
}

static bool has_destination(const struct solution *solution, uint32_t call)
{
    uint32_t previous = solution->shape->steps[call].previous;
    return previous != NO_ID && ir_at(solution->function, previous)->opcode == OP_DESTINATION;
}

/* The place for the call's result, or unknown. */
static struct value destination_of(const struct solution *solution, uint32_t call)
{
    uint32_t previous = solution->shape->steps[call].previous;
    return has_destination(solution, call)
               ? solution_operand(solution, ir_at(solution->function, previous), 0)
               : value_unknown();
}

/* An argument as the callee gets it. */
static struct value past_thunk(const struct solver *solver, const struct call *call, uint32_t slot,
                               struct value argument)
{
    return slot || call->thunk.kind != VALUE_FUNCTION
               ? argument
               : fold_offset(argument,
                             solver->module->functions.items[call->thunk.symbol]->thunk_offset);
}

/* Statics are handed only to a callee that is named: one that is called through a pointer does no
 * more than load from them. */
static void find_slots(struct update *update, uint32_t id, struct call *call)
{
    const struct solution *solution = update->solution;
    const struct solver *solver = solution->solver;
    const struct ir_instruction *site = ir_at(solution->function, id);
    uint32_t slot = 0;
    call->pointers =
        NEW_ARRAY(solution->arena, struct value, solver_fixed_slots(solver, call->callee));
    for (; slot + 1 < site->operand_count; slot++)
        call->pointers[slot] =
            past_thunk(solver, call, slot, solution_operand(solution, site, slot + 1));
    bool takes_statics =
        ir_names_callee(solution->function, site) && site->threads != THREADS_OTHER;
    EACH (global, solver->survey.statics[call->callee]) {
        struct value address = takes_statics ? static_address(solution, *global) : value_unknown();
        bool is_lost =
            value_is_followed(address) && !memory_is_private(update->memory, address.object);
        call->pointers[slot++] = is_lost ? value_unknown() : address;
    }
    if (solver->survey.has_result[call->callee]) {
        call->pointers[slot] = destination_of(solution, id);
    } else if (has_destination(solution, id)) {
        update_lose(update, destination_of(solution, id));
        update_share(update, 1U << ACCESS_ANY);
    }
}

/* The values of the fixed slots.  Shared memory is of use only to a callee that reads it soon. */
static const struct value *slot_values(const struct update *update,
                                       const struct ir_instruction *site, const struct call *call)
{
    const struct solution *solution = update->solution;
    const struct solver *solver = solution->solver;
    const id_vector *parameters = &solver->module->functions.items[call->callee]->parameters;
    uint32_t count = solver_fixed_slots(solver, call->callee);
    struct value *values = arena_copy(solution->arena, call->pointers, count * sizeof *values);
    for (uint32_t slot = 0; slot < count; slot++) {
        struct value *value = &values[slot];
        if (value_is_followed(*value) && memory_is_private(update->memory, value->object))
            continue;
        if (slot >= parameters->count) {
            *value =
                value_is_portable(*value) && !value_is_constant(*value) ? *value : value_unknown();
            continue;
        }
        struct value pointer =
            past_thunk(solver, call, slot, solution_pointer(solution, site, slot + 1));
        bool is_wanted =
            update->memory->has_shared_facts &&
            solver->survey.pointer_uses[call->callee][parameters->items[slot]] & POINTER_READ_FIRST;
        uint32_t object = is_wanted ? object_behind(solution, pointer, false) : NO_ID;
        if (object != NO_ID && pointer.kind != VALUE_INTERIOR)
            pointer = value_pointer(object, pointer.bits, MAY_BE_NULL);
        *value = object != NO_ID && is_worth_binding(update->memory, pointer)
                     ? pointer
                     : bind_constant(solver, call->callee, slot, *value).value;
    }
    return values;
}

/* A recursion may go on adding to a chain of objects, or walking through one that holds pointers.
 * Returns such an object, or NO_ID. */
static uint32_t find_runaway(const struct solver *solver, uint32_t function,
                             const struct bound *bound)
{
    uint32_t activations;
    const struct context *last = solver_activations(&solver->stack, function, &activations);
    if (last && bound->bindings.count > last->slot_count &&
        is_nested(&last->bindings[last->slot_count - 1]))
        return LAST(bound->placements).object;
    for (uint32_t slot = bound->bindings.count;
         activations >= DISTINCT_ACTIVATIONS && slot-- > 0;) {
        const struct contents *now = bound->bindings.items[slot].contents,
                              *then =
                                  slot < last->slot_count ? last->bindings[slot].contents : NULL;
        if (now && (now->pointer_count || now->holes.count) && !contents_equal(now, then) &&
            (!then || now->count >= then->count))
            return bound->placements.items[slot].object;
    }
    return NO_ID;
}

/* Whether the function has been solved in so many contexts, and at such cost, that it is unlikely
 * to gain from what sets one more apart. */
static bool is_busy(const struct solver *solver, uint32_t function, uint32_t times)
{
    uint64_t contexts = solver->summarized[function] / times;
    return contexts >= BUSY_CONTEXTS &&
           contexts * solver->module->functions.items[function]->instructions.count >=
               BUSY_INSTRUCTIONS;
}

static bool is_address(const void *owner, struct fact *fact)
{
    (void)owner;
    return !value_mask(fact->value) && fact->value.kind != VALUE_FLOAT;
}

/* The context to summarize.  For a busy callee it has no new numbers in memory, and unless there is
 * a result to find, none as arguments. */
static struct context *summarized_context(const struct solution *solution, const struct call *call,
                                          struct bound *bound, bool has_result)
{
    struct solver *solver = solution->solver;
    if (call->context->state != CONTEXT_NEW || !is_busy(solver, call->callee, 1))
        return call->context;
    EACH (binding, bound->bindings) {
        if (binding->contents)
            binding->contents = contents_map(solution->arena, binding->contents, is_address, NULL);
        if (!has_result && (value_mask(binding->value) || binding->value.kind == VALUE_GLOBAL))
            binding->value = value_unknown();
    }
    return context_intern(&solver->contexts, call->callee, bound->bindings.items,
                          bound->bindings.count);
}

/* Sets the call's context, and its summary if anything depends on that.  Returns false if more had
 * to escape first. */
static bool enter_callee(struct update *update, uint32_t id, struct call *call)
{
    const struct solution *solution = update->solution;
    struct solver *solver = solution->solver;
    const struct ir_instruction *site = ir_at(solution->function, id);
    struct bound bound;
    uint32_t slot_count = solver_fixed_slots(solver, call->callee);
    uint32_t excess = bind_memory(solution->arena, update->memory, slot_values(update, site, call),
                                  slot_count, &bound);
    if (excess == NO_ID) {
        bool *is_literal = NEW_ARRAY(solution->arena, bool, bound.bindings.count);
        for (uint32_t i = 1; i < site->operand_count; i++)
            is_literal[i - 1] = ir_operand(solution->function, site, i)->opcode == OP_CONSTANT;
        solver_generalize(solution->arena, &solver->stack, call->callee, bound.bindings.items,
                          is_literal);
        excess = find_runaway(solver, call->callee, &bound);
    }
    if (excess != NO_ID) {
        update_lose(update, value_pointer(excess, 0, MAY_BE_NULL));
        return false;
    }
    call->placements = bound.placements.items;
    bool has_private = false, has_result = site->type.kind != IR_VOID;
    EACH (binding, bound.bindings)
        has_private |= binding->contents && !binding->contents->is_escaped;
    call->context =
        context_intern(&solver->contexts, call->callee, bound.bindings.items, bound.bindings.count);
    call->summary = NULL;
    if (!has_private && !has_result)
        return true;
    struct context *summarized = summarized_context(solution, call, &bound, has_result);
    if (summarized->state == CONTEXT_NEW && is_busy(solver, call->callee, 2) && has_private &&
        is_nested(&LAST(bound.bindings))) {
        update_lose(update, value_pointer(LAST(bound.placements).object, 0, MAY_BE_NULL));
        return false;
    }
    call->summary = solver_summarize(solver, summarized);
    if (call->summary || !has_private)
        return true;
    for (uint32_t slot = 0; slot < slot_count; slot++)
        update_lose(update, call->pointers[slot]);
    return false;
}

/* One thread of a team cannot rely on what another may write or give away.  Returns whether the
 * context has none of that. */
static bool isolate_team(struct update *update, const struct call *call, bool gives_up)
{
    const struct memory *before = update->memory;
    update->draft = NULL;
    for (uint32_t slot = 0; call->summary && slot < call->context->slot_count; slot++) {
        const struct effect *effect = &call->summary->effects[slot];
        struct placement placement = call->placements[slot];
        if (placement.object == NO_ID)
            continue;
        if (effect->capture || effect->is_stored || gives_up)
            update_lose(update, value_pointer(placement.object, 0, MAY_BE_NULL));
        const range_set *changed[] = {&effect->writes, &effect->strays, &effect->holes};
        for (uint32_t i = 0; i < 3; i++)
            EACH (range, *changed[i])
                update_expose(update, placement.object, range_shift(*range, placement.origin));
    }
    update_share(update, 1U << ACCESS_ANY);
    return memory_equal(before, update->memory);
}

/* Whether the objects that the callee makes can all be followed here. */
static bool has_room(const struct solution *solution, uint32_t id, const struct call *call)
{
    for (uint32_t i = 0; i < call->summary->outcome_count; i++)
        for (uint32_t made = call->summary->outcomes[i].object_count - call->context->slot_count;
             made-- > 0;)
            if (find_object(solution, (struct object){OBJECT_FRESH, id, made}, true) == NO_ID)
                return false;
    return true;
}

struct call *resolve_call(struct solution *solution, uint32_t instruction)
{
    const struct ir_instruction *site = ir_at(solution->function, instruction);
    struct update update = {solution, memory_before(solution, instruction), NULL,
                            &solution->journal, site->statement};
    if (find_object(solution, (struct object){OBJECT_FRESH, instruction, 0}, false) != NO_ID)
        update_retire(&update, instruction);

    struct call *call = NEW(solution->arena, struct call);
    struct value target = solution_operand(solution, site, 0);
    const struct ir_module *module = solution->solver->module;
    if (target.kind == VALUE_FUNCTION && !ir_names_callee(solution->function, site) &&
        site->operand_count > 1 && module->functions.items[target.symbol]->thunk_target != NO_ID) {
        call->thunk = target;
        target.symbol = module->functions.items[target.symbol]->thunk_target;
    }
    bool enters = target.kind == VALUE_FUNCTION &&
                  ir_call_enters(module, solution->function, site, target.symbol);
    call->callee = enters ? target.symbol : NO_ID;
    update_lose(&update, target);
    if (!enters || site->threads == THREADS_OTHER) {
        for (uint32_t i = 1; i < site->operand_count; i++)
            update_lose(&update, solution_operand(solution, site, i));
        update_lose(&update, destination_of(solution, instruction));
    }
    if (site->threads)
        update_share(&update, 1U << ACCESS_ANY);
    if (enters) {
        find_slots(&update, instruction, call);
        for (uint32_t round = 0; !enter_callee(&update, instruction, call) ||
                                 (site->threads == THREADS_TEAM &&
                                  !isolate_team(&update, call, ++round >= TEAM_ROUNDS));)
            ;
        /* Only a call by name is sure to be sent to the copy that values are borrowed from. */
        bool is_sure = ir_names_callee(solution->function, site) ||
                       !module->functions.items[call->callee]->is_replaceable;
        if (call->summary && !site->threads && is_sure && has_room(solution, instruction, call))
            call->outcome_count = call->summary->outcome_count;
    }
    call->memory = update.memory;
    return call;
}
