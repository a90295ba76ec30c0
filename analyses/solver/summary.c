/* Condenses a solution into what its callers need, in terms of slots only, so that recursive
 * activations are never confused. */
#include "solver/transfer.h"

/* The returns with one result, still in the terms of the solution. */
struct exit {
    struct value result;
    const struct memory *memory;
};

struct exits {
    const struct solution *solution;
    uint32_t count;
    struct exit all[OUTCOME_LIMIT];
};

/* Paths that never return count too: the caller may catch an exception, or be long-jumped to. */
static struct effect *find_effects(const struct solution *solution)
{
    struct arena *arena = solution->solver->arena;
    uint32_t count = solution->context->slot_count;
    struct effect *effects = NULL;
    EACH (entry, solution->journal.entries) {
        if (entry->object >= count)
            continue;
        effects = effects ? effects : NEW_ARRAY(arena, struct effect, count);
        struct effect *effect = &effects[entry->object];
        *effect = entry->effect;
        MOVE_VECTOR(arena, effect->reads);
        MOVE_VECTOR(arena, effect->writes);
        MOVE_VECTOR(arena, effect->holes);
        MOVE_VECTOR(arena, effect->strays);
        effect->capture = contents_keep(arena, effect->capture);
    }
    if (!effects && solution->solver->no_effects.capacity <= count)
        RESERVE_EMPTY(arena, solution->solver->no_effects, 2 * count + 1);
    return effects ? effects : solution->solver->no_effects.items;
}

static void add_exit(struct exits *exits, struct value result, const struct memory *memory)
{
    if (value_is_followed(result) ? !memory_is_private(memory, result.object)
                                  : !value_is_portable(result) || result.kind == VALUE_BITS)
        result = value_unknown();
    uint32_t i = 0;
    while (i < exits->count && !value_equal(exits->all[i].result, result))
        i++;
    if (i == exits->count && i < OUTCOME_LIMIT) {
        exits->all[exits->count++] = (struct exit){result, memory};
        return;
    }
    struct exit *merged = &exits->all[i < OUTCOME_LIMIT ? i : OUTCOME_LIMIT - 1];
    struct update update = {exits->solution, merged->memory, .statement = NO_ID};
    update_meet(&update, memory);
    struct value met = value_meet(merged->result, result);
    if (met.kind != VALUE_INTERIOR) {
        update_lose(&update, merged->result);
        update_lose(&update, result);
    }
    *merged = (struct exit){met, update.memory};
}

/* The state at the end of a region that has no call, if it was entered by this edge. */
static const struct memory *replay(const struct solution *solution, uint32_t edge)
{
    const struct memory *memory = solution->edge_memory[edge];
    for (uint32_t step = solution->shape->first_step[solution->function->edges.items[edge].to];
         step != NO_ID; step = solution->shape->steps[step].next)
        memory = transfer_step(solution, step, memory, NULL);
    return memory;
}

/* A returned phi is taken apart, so that a failed init does not spoil what a successful one set. */
static void add_returns(struct exits *exits, uint32_t region)
{
    const struct solution *solution = exits->solution;
    const struct ir_region *last = &solution->function->regions.items[region];
    const struct ir_instruction *exit = ir_terminator(solution->function, region);
    const struct ir_instruction *result =
        exit->operand_count ? ir_operand(solution->function, exit, 0) : NULL;
    bool is_merged = result && result->opcode == OP_PHI && result->region == region;
    EACH (id, last->instructions)
        is_merged &= !solution->calls[*id];
    if (!is_merged)
        add_exit(exits, result ? solution_operand(solution, exit, 0) : value_unknown(),
                 memory_leaving(solution, region));
    for (uint32_t way = 0; is_merged && way < last->incoming.count; way++)
        if (solution->edge_memory[last->incoming.items[way]])
            add_exit(exits, solution_operand(solution, result, way),
                     replay(solution, last->incoming.items[way]));
}

/* Numbers the objects of an outcome: those of the slots, then the fresh ones that they lead to. */
struct numbering {
    const struct solution *solution;
    const struct memory *memory;
    const struct effect *effect; /* on the object being renumbered, if it is a slot's */
    id_vector objects;
};

static bool is_written(const struct numbering *numbering, const struct fact *fact)
{
    return !numbering->effect || range_set_overlaps(&numbering->effect->writes, fact->range);
}

static struct value renumber(const struct numbering *numbering, struct value value)
{
    if (!value_is_followed(value))
        return value;
    for (uint32_t i = 0; i < numbering->objects.count; i++)
        if (numbering->objects.items[i] == value.object &&
            memory_is_private(numbering->memory, value.object)) {
            value.object = (uint16_t)i;
            return value;
        }
    return value_unknown();
}

static bool renumber_fact(const void *numbering, struct fact *fact)
{
    fact->value = renumber(numbering, fact->value);
    return is_written(numbering, fact);
}

/* Returns false if the object is one too many.  A local is dead by now. */
static bool number_pointee(struct numbering *numbering, struct value pointer)
{
    const struct solution *solution = numbering->solution;
    if (value_is_followed(pointer) && memory_is_private(numbering->memory, pointer.object) &&
        solution->objects->items[pointer.object].kind == OBJECT_FRESH)
        id_set_add(solution->arena, &numbering->objects, pointer.object);
    return numbering->objects.count <= solution->context->slot_count + NESTED_OBJECT_LIMIT;
}

static bool number_objects(struct numbering *numbering, const struct effect *effects,
                           struct value result)
{
    uint32_t slot_count = numbering->solution->context->slot_count;
    numbering->objects.count = 0;
    for (uint32_t slot = 0; slot < slot_count; slot++)
        PUSH(numbering->solution->arena, numbering->objects, slot);
    number_pointee(numbering, result);
    for (uint32_t i = 0; i < numbering->objects.count; i++) {
        const struct contents *held =
            memory_contents(numbering->memory, numbering->objects.items[i]);
        numbering->effect = i < slot_count ? &effects[i] : NULL;
        for (uint32_t j = 0; held && held->pointer_count && j < held->count; j++)
            if (is_written(numbering, &held->facts[j]) &&
                !number_pointee(numbering, held->facts[j].value))
                return false;
    }
    return true;
}

/* It lives in the solver's arena. */
static struct outcome make_outcome(const struct solution *solution, const struct effect *effects,
                                   struct exit exit)
{
    struct numbering numbering = {solution, .memory = exit.memory};
    while (!number_objects(&numbering, effects, exit.result)) {
        struct update update = {solution, numbering.memory, .statement = NO_ID};
        update_lose(&update, value_pointer(LAST(numbering.objects), 0, MAY_BE_NULL));
        numbering.memory = update.memory;
    }
    struct arena *arena = solution->solver->arena;
    struct outcome outcome = {renumber(&numbering, exit.result), numbering.objects.count,
                              NEW_ARRAY(arena, const struct contents *, numbering.objects.count)};
    for (uint32_t i = 0; i < outcome.object_count; i++) {
        const struct contents *held = memory_contents(numbering.memory, numbering.objects.items[i]);
        numbering.effect = i < solution->context->slot_count ? &effects[i] : NULL;
        if (held)
            outcome.contents[i] = contents_keep(
                arena, contents_map(solution->arena, held, renumber_fact, &numbering));
    }
    return outcome;
}

static bool has_values(const struct outcome *outcome)
{
    bool has_any = outcome->result.kind != VALUE_UNKNOWN;
    for (uint32_t i = 0; i < outcome->object_count; i++)
        has_any |= outcome->contents[i] && outcome->contents[i]->count;
    return has_any;
}

bool solution_borrows(const struct solution *solution)
{
    id_vector *lenders = &solution->solver->lenders[solution->context->function];
    bool borrows = false;
    for (uint32_t id = 0; id < solution->function->instructions.count; id++) {
        const struct call *call = solution->calls[id];
        if (call && call->outcome_count && call->summary->is_borrowed) {
            borrows = true;
            id_set_add(solution->solver->arena, lenders, call->callee);
        }
        struct value value = solution->values[id];
        if (value.kind == VALUE_INTERIOR && !value_is_followed(value))
            EACH (builder,
                  solution->solver->frozen.items[value.object - FIRST_FROZEN_OBJECT].borrowers) {
                borrows = true;
                id_set_add(solution->solver->arena, lenders, *builder);
            }
    }
    return borrows;
}

/* What the object held on entry; null unless it was given. */
static const struct contents *given_contents(const struct solution *solution, uint32_t object)
{
    const struct context *context = solution->context;
    return object < context->slot_count ? context->bindings[object].contents : NULL;
}

/* As std::copy does with a new block: it writes there, and returns how far it got. */
static bool fills_object(const struct solution *solution, const struct journal_entry *entry)
{
    const struct contents *given = given_contents(solution, entry->object);
    return given && !given->count && entry->effect.writes.count && entry->effect.is_returned;
}

/* Whether it sets up an object: as a constructor, as its result, from parts that it allocates, or
 * by filling it. */
static bool builds_object(const struct solution *solution)
{
    bool builds = solution->function->is_constructor ||
                  solution->solver->survey.has_result[solution->context->function];
    EACH (entry, solution->journal.entries)
        builds |=
            entry->effect.is_stored || fills_object(solution, entry) ||
            (entry->is_born && entry->effect.is_returned && !is_temporary(solution, entry->object));
    return builds;
}

/* As a destructor does.  Without an outcome, the caller would let those pointers escape. */
static bool overwrites_pointers(const struct solution *solution)
{
    EACH (entry, solution->journal.entries) {
        const struct contents *given = given_contents(solution, entry->object);
        EACH (range, entry->effect.writes)
            if (given && contents_has_pointer(given, *range))
                return true;
    }
    return false;
}

struct summary summarize_solution(const struct solution *solution)
{
    const struct ir_function *function = solution->function;
    struct summary summary = {find_effects(solution),
                              .shared_classes = solution->journal.shared_classes};

    /* Another compiler may resolve unspecified behaviour otherwise, so the values that come from a
     * replaceable body hold only if the call is sent to a clone.  Building an object is worth that.
     */
    bool is_borrowed = solution_borrows(solution) || function->is_replaceable;
    bool gives_values =
        !function->is_replaceable || (builds_object(solution) && !function->obstacle &&
                                      !function->is_for_size && solution->solver->may_borrow);
    if (!gives_values && !overwrites_pointers(solution))
        return summary;

    struct exits exits = {.solution = solution};
    EACH (region, solution->shape->cfg.order) {
        const struct ir_instruction *last = ir_terminator(function, *region);
        if (last && last->opcode == OP_RETURN && memory_leaving(solution, *region))
            add_returns(&exits, *region);
    }
    summary.outcome_count = exits.count;
    summary.outcomes = NEW_ARRAY(solution->solver->arena, struct outcome, exits.count);
    for (uint32_t i = 0; i < exits.count; i++) {
        summary.outcomes[i] = make_outcome(solution, summary.effects, exits.all[i]);
        summary.is_borrowed |= is_borrowed && has_values(&summary.outcomes[i]);
    }
    if (!gives_values && summary.is_borrowed)
        return (struct summary){summary.effects, .shared_classes = summary.shared_classes};
    return summary;
}
