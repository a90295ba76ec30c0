/* Carries a callee's summary back into its caller. */
#include "solver/transfer.h"

#include <sys/param.h>

struct site {
    const struct solution *solution;
    uint32_t instruction;
    const struct call *call;
};

/* Where one of an outcome's objects is in the caller. */
static struct placement placement_of(const struct site *site, uint32_t object)
{
    uint32_t slot_count = site->call->context->slot_count;
    if (object < slot_count)
        return site->call->placements[object];
    struct object made = {OBJECT_FRESH, site->instruction, object - slot_count};
    return (struct placement){find_object(site->solution, made, false), 0};
}

static struct value translate(const struct site *site, struct value value)
{
    if (!value_is_followed(value))
        return value;
    struct placement placement = placement_of(site, value.object);
    value.object = (uint16_t)placement.object;
    return fold_offset(value, placement.origin);
}

static bool translate_fact(const void *site, struct fact *fact)
{
    fact->value = translate(site, fact->value);
    return true;
}

struct value outcome_result(const struct solution *solution, uint32_t instruction, uint32_t index)
{
    struct site site = {solution, instruction, solution->calls[instruction]};
    return fold_wrap(translate(&site, site.call->summary->outcomes[index].result),
                     ir_at(solution->function, instruction)->type);
}

struct value call_result(const struct solution *solution, uint32_t instruction)
{
    const struct call *call = solution->calls[instruction];
    if (!call->outcome_count || ir_at(solution->function, instruction)->type.kind == IR_VOID)
        return value_unknown();
    struct value result = outcome_result(solution, instruction, 0);
    for (uint32_t i = 1; i < call->outcome_count; i++)
        result = value_meet(result, outcome_result(solution, instruction, i));
    return result;
}

/* The writes to one slot's object.  `written` has what they leave, if that is known. */
static void apply_writes(struct update *update, const struct effect *effect,
                         struct placement placement, const struct contents *written)
{
    EACH (range, effect->holes)
        update_expose(update, placement.object, range_shift(*range, placement.origin));
    EACH (range, effect->strays)
        update_blur(update, placement.object, range_shift(*range, placement.origin),
                    effect->stray_classes);
    EACH (range, effect->writes) {
        struct range placed = range_shift(*range, placement.origin);
        if (written)
            update_write(update, placement.object, placed, written, placement.origin,
                         1U << ACCESS_ANY);
        else
            update_blur(update, placement.object, placed, 1U << ACCESS_ANY);
    }
}

static void apply_outcome(struct update *update, const struct site *site, uint32_t index)
{
    struct arena *arena = site->solution->arena;
    const struct summary *summary = site->call->summary;
    const struct outcome *outcome = &summary->outcomes[index];
    uint32_t slot_count = site->call->context->slot_count;
    for (uint32_t object = outcome->object_count; object-- > 0;) {
        const struct contents *contents = outcome->contents[object];
        if (!contents)
            continue;
        struct placement placement = placement_of(site, object);
        if (contents->pointer_count)
            contents = contents_map(arena, contents, translate_fact, site);
        if (object < slot_count) {
            apply_writes(update, &summary->effects[object], placement, contents);
            continue;
        }
        update_set(update, placement.object, contents);
        struct journal_entry *note = update_note(update, placement.object);
        if (note)
            note->is_born = true;
    }
    for (uint32_t slot = 0; slot < slot_count; slot++)
        if (outcome->contents[slot] && outcome->contents[slot]->is_escaped)
            update_capture(update, site->call->placements[slot].object, outcome->contents[slot]);

    struct value result = outcome_result(site->solution, site->instruction, index);
    if (ir_at(site->solution->function, site->instruction)->type.kind != IR_VOID &&
        !value_points_into(site->solution->values[site->instruction], result.object))
        update_lose(update, result);
}

/* Without an outcome, there is no telling where the callee has left a pointer. */
static void apply_effects(struct update *update, const struct site *site)
{
    const struct call *call = site->call;
    bool has_result = ir_at(site->solution->function, site->instruction)->type.kind != IR_VOID;
    for (uint32_t slot = 0; slot < call->context->slot_count; slot++) {
        const struct effect *effect = &call->summary->effects[slot];
        uint32_t object = call->placements[slot].object;
        if (object == NO_ID)
            continue;
        apply_writes(update, effect, call->placements[slot], NULL);
        if (effect->capture)
            update_capture(update, object, effect->capture);
        else if (effect->is_stored || (effect->is_returned && has_result))
            update_lose(update, value_pointer(object, 0, MAY_BE_NULL));
    }
}

/* What the outcomes do not show: reads, and what happens if the call throws. */
static void note_effects(struct update *update, const struct site *site)
{
    const struct call *call = site->call;
    bool may_publish = false;
    for (uint32_t slot = 0; slot < call->context->slot_count; slot++)
        may_publish |= call->summary->effects[slot].writes.count &&
                       !is_temporary(site->solution, call->placements[slot].object);
    for (uint32_t slot = 0; slot < call->context->slot_count; slot++) {
        const struct effect *effect = &call->summary->effects[slot];
        struct placement placement = call->placements[slot];
        struct journal_entry *note = update_note(update, placement.object);
        if (!note)
            continue;
        EACH (range, effect->reads)
            range_set_add(site->solution->arena, &note->effect.reads,
                          range_shift(*range, placement.origin));
        note->kills = (struct range){0, 0};
        note->effect.type_size = MAX(note->effect.type_size, effect->type_size);
        note->effect.is_released |= effect->is_released;
        note->effect.is_stored |= effect->is_stored && may_publish;
        if (effect->is_overwritten) {
            note->effect.is_overwritten = true;
            note->effect.overwrite = effect->overwrite;
        }
        if (!note->effect.capture)
            note->effect.capture = effect->capture;
    }
}

const struct memory *after_call(const struct solution *solution, uint32_t instruction,
                                unsigned outcomes, struct journal *journal)
{
    const struct ir_instruction *statement = ir_at(solution->function, instruction);
    const struct call *call = solution->calls[instruction];
    struct site site = {solution, instruction, call};
    struct update all = {solution, NULL, NULL, journal, statement->statement};
    for (uint32_t i = 0; i < call->outcome_count; i++)
        if (outcomes & 1U << i) {
            struct update one = {solution, call->memory, NULL, journal, statement->statement};
            apply_outcome(&one, &site, i);
            update_meet(&all, one.memory);
        }
    if (!all.memory) {
        all.memory = call->memory;
        if (call->summary)
            apply_effects(&all, &site);
    }
    if (call->summary && journal)
        note_effects(&all, &site);
    for (uint32_t slot = 0; call->context && !call->summary && slot < call->context->slot_count;
         slot++) {
        struct journal_entry *note = update_note(&all, call->placements[slot].object);
        if (note)
            range_set_add(solution->arena, &note->effect.reads, range_everything());
    }
    bool is_pure = statement->access == ACCESS_NONE;
    update_share(&all, call->summary && !is_pure && !statement->threads
                           ? call->summary->shared_classes
                           : 1U << statement->access);

    /* The copies of structs that were passed by value end with the call. */
    for (uint32_t i = 1; i < statement->operand_count; i++) {
        struct value copy = solution->values[statement->operands[i]];
        if (ir_is_by_value(ir_operand(solution->function, statement, i)) && value_is_followed(copy))
            update_set(&all, copy.object, NULL);
    }
    return all.memory;
}
