/* Trims a context to the constants that its gains depend on, so that callers share clones.
 *
 * Need spreads backwards from each gain: to an instruction's constant operands, and from a load
 * along its reaching definitions to the stores and calls that made the value.  The lanes that end
 * up live on entry are the memory part of the key. */
#include "solver/lanes.h"
#include "specialize/specializer.h"

#include <sys/param.h>

struct trimmer {
    const struct solution *solution;
    struct lanes lanes;
    bool *is_needed;          /* of each instruction */
    bool *is_loop_needed;     /* as a whole */
    bool *is_kept;            /* of each object */
    id_vector needed_statics; /* globals */
    uint32_t *key_slots;      /* of each slot that the key has */
    enum nullness nullness;   /* the weakest that decides the needed tests of pointers */
    id_vector instructions;   /* needed, and not yet followed */
    id_vector definitions;    /* likewise */
};

static void need_loop(struct trimmer *trimmer, uint32_t loop);

static void need(struct trimmer *trimmer, uint32_t id)
{
    if (!trimmer->is_needed[id]) {
        trimmer->is_needed[id] = true;
        PUSH(trimmer->solution->arena, trimmer->instructions, id);
    }
}

static bool is_informative(struct value value)
{
    return value.kind != VALUE_PENDING && value.kind != VALUE_UNKNOWN;
}

static void need_operand(struct trimmer *trimmer, const struct ir_instruction *user, uint32_t index)
{
    const struct solution *solution = trimmer->solution;
    struct value value = solution->values[user->operands[index]];
    if (value.kind == VALUE_INTERIOR &&
        (ir_has(user, IS_COMPARISON) || user->opcode == OP_DISTANCE)) {
        bool tests_null = ir_is_null(ir_operand(solution->function, user, !index));
        trimmer->nullness = MIN(trimmer->nullness, tests_null ? NEVER_NULL : NULL_IF_ABSENT);
        if (value_is_followed(value))
            trimmer->is_kept[value.object] = true;
    }
    if (is_informative(value))
        need(trimmer, user->operands[index]);
    else if (is_informative(solution_operand(solution, user, index)))
        need_loop(trimmer, solution->exit_values[user->operands[index]].loop);
}

static void need_operands(struct trimmer *trimmer, uint32_t id)
{
    const struct ir_instruction *user = ir_at(trimmer->solution->function, id);
    for (uint32_t i = 0; i < user->operand_count; i++)
        need_operand(trimmer, user, i);
}

static void need_loop(struct trimmer *trimmer, uint32_t loop)
{
    const struct solution *solution = trimmer->solution;
    if (trimmer->is_loop_needed[loop])
        return;
    trimmer->is_loop_needed[loop] = true;
    EACH (region, solution->shape->forest.loops.items[loop].regions)
        if (solution->is_live_region[*region])
            EACH (id, solution->function->regions.items[*region].instructions)
                if (ir_has(ir_at(solution->function, *id), IS_PURE | IS_LOOKUP | IS_TERMINATOR))
                    need_operands(trimmer, *id);
}

static void need_lanes(struct trimmer *trimmer, uint32_t access, lane_mask lanes)
{
    trimmer->is_kept[ssa_at(trimmer->lanes.flow.ssa, access)->object] = true;
    dataflow_mark_live(&trimmer->lanes.flow, access, lanes, &trimmer->definitions);
}

/* All that an instruction's result, or what it writes, is computed from. */
static void need_inputs(struct trimmer *trimmer, uint32_t id)
{
    uint32_t global = ir_named_global(ir_at(trimmer->solution->function, id));
    if (global != NO_ID)
        id_set_add(trimmer->solution->arena, &trimmer->needed_statics, global);
    need_operands(trimmer, id);
    struct node_span nodes = trimmer->lanes.nodes[id];
    for (uint32_t node = nodes.first; node < nodes.end; node++)
        if (trimmer->lanes.flow.lanes[node].reads)
            need_lanes(trimmer, node, trimmer->lanes.flow.lanes[node].reads);
}

/* With `only_cuts`, this merely tells the lanes where the callee's fields are. */
static void need_callee_key(struct trimmer *trimmer, const struct link *link,
                            const struct context *key, bool only_cuts)
{
    const struct solution *solution = trimmer->solution;
    const struct ir_instruction *site = ir_at(solution->function, link->instruction);
    const struct call *call = solution->calls[link->instruction];
    uint32_t *slots = arena_absent_ids(solution->arena, key->slot_count);
    if (!context_match(link->context, key, slots))
        return;
    if (!only_cuts)
        need_operand(trimmer, site, 0);
    for (uint32_t slot = 0; slot < key->slot_count; slot++) {
        const struct binding *binding = &key->bindings[slot];
        if (!only_cuts && slot + 1 < site->operand_count && is_informative(binding->value))
            need_operand(trimmer, site, slot + 1);
        if (binding->value.kind == VALUE_INTERIOR)
            trimmer->nullness = MIN(trimmer->nullness, binding->value.nullness);
        if (value_is_portable(binding->value))
            id_set_add(solution->arena, &trimmer->needed_statics,
                       solver_slot_global(solution->solver, key->function, slot));
        if (!binding->contents)
            continue;
        struct placement placement = call->placements[slots[slot]];
        lane_mask lanes = 0;
        for (uint32_t i = 0; i < binding->contents->count; i++) {
            struct fact fact = binding->contents->facts[i];
            struct range range = range_shift(fact.range, placement.origin);
            if (fact.value.kind == VALUE_INTERIOR)
                trimmer->nullness = MIN(trimmer->nullness, fact.value.nullness);
            if (only_cuts)
                lanes_cut(&trimmer->lanes, placement.object, range);
            else
                lanes |= lanes_touched(&trimmer->lanes, placement.object, range);
        }
        uint32_t access = lanes_access(&trimmer->lanes, link->instruction, placement.object);
        if (!only_cuts && access != NO_ID)
            need_lanes(trimmer, access, lanes);
    }
}

static void need_callee_keys(struct trimmer *trimmer, const struct costs *costs,
                             const struct candidate *candidate, double threshold, bool only_cuts)
{
    EACH (link, candidate->links) {
        const struct candidate *target = link_target(costs, link);
        if (target && target != candidate &&
            (!target->is_finished || link_gain(costs, candidate, link) > threshold))
            need_callee_key(trimmer, link, target->context, only_cuts);
    }
}

/* A threshold below 0 takes every use of a constant for a gain. */
static void need_gains(struct trimmer *trimmer, const struct estimate *estimate, double threshold)
{
    const struct solution *solution = trimmer->solution;
    for (uint32_t id = 0; id < solution->function->instructions.count; id++) {
        const struct ir_instruction *instruction = ir_at(solution->function, id);
        if (ir_has(instruction, IS_ORIGIN) || !solution->is_live_region[instruction->region] ||
            estimate->saving[id] <= threshold)
            continue;
        if (value_is_constant(solution->values[id]) && instruction->opcode != OP_CALL)
            need(trimmer, id);
        else if (instruction->opcode == OP_CALL && !instruction->routine && threshold >= 0)
            need_operand(trimmer, instruction, 0);
        else
            need_operands(trimmer, id);
    }
    for (uint32_t loop = 0; loop < solution->shape->forest.loops.count; loop++)
        if (estimate->loop_saving[loop] > 0 && estimate->loop_saving[loop] > threshold)
            need_loop(trimmer, loop);
}

/* A branch may save little time, and yet take much of the body with it. */
static void need_decisions(struct trimmer *trimmer)
{
    const struct solution *solution = trimmer->solution;
    const struct cfg *cfg = &solution->shape->cfg;
    EACH (edge, solution->function->edges) {
        const struct ir_instruction *last = ir_terminator(solution->function, edge->from);
        if (last && solution->is_live_region[edge->from] && !solution->is_live_region[edge->to] &&
            cfg->tree_end[edge->to] - cfg->tree_position[edge->to] >=
                default_model.margin * cfg->order.count + 2)
            need_operand(trimmer, last, 0);
    }
}

static void spread_need(struct trimmer *trimmer)
{
    while (trimmer->instructions.count || trimmer->definitions.count) {
        if (trimmer->instructions.count) {
            need_inputs(trimmer, POP(trimmer->instructions));
            continue;
        }
        uint32_t writer = ssa_at(trimmer->lanes.flow.ssa, POP(trimmer->definitions))->instruction;
        if (writer == NO_ID)
            continue;
        need(trimmer, writer);
        const struct solution *solution = trimmer->solution;
        uint32_t loop =
            solution->shape->forest.innermost[ir_at(solution->function, writer)->region];
        if (loop != NO_ID && solution->exit_memory && solution->unrollings[loop].trips)
            need_loop(trimmer, loop);
    }
}

/* A key has every pointer into its objects, and so the objects that hold those.  Stores to a
 * private object that it left out would end the facts of a shared one. */
static void keep_holders(struct trimmer *trimmer)
{
    const struct solution *solution = trimmer->solution;
    const struct context *full = solution->context;
    bool has_shared = false;
    for (uint32_t slot = 0; slot < full->slot_count; slot++)
        has_shared |= trimmer->is_kept[slot] && full->bindings[slot].contents &&
                      full->bindings[slot].contents->is_escaped;
    EACH (entry, solution->journal.entries)
        trimmer->is_kept[entry->object] |=
            has_shared && (entry->effect.writes.count || entry->effect.strays.count);
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (uint32_t slot = 0; slot < full->slot_count; slot++) {
            const struct contents *held = full->bindings[slot].contents;
            for (uint32_t i = 0; held && !trimmer->is_kept[slot] && i < held->count; i++)
                if (value_is_followed(held->facts[i].value) &&
                    trimmer->is_kept[held->facts[i].value.object])
                    goes_on = trimmer->is_kept[slot] = true;
        }
    }
}

/* The value as the key has it, given whether it is needed for its own sake. */
static struct value trim_value(const struct trimmer *trimmer, struct value value, bool is_needed)
{
    if (value_is_followed(value) ? !trimmer->is_kept[value.object] : !is_needed)
        return value_unknown();
    if (value.kind == VALUE_INTERIOR)
        value.nullness = MAX(value.nullness, trimmer->nullness);
    if (value_is_followed(value))
        value.object = (uint16_t)trimmer->key_slots[value.object];
    return value;
}

static bool keeps_fact(const void *trimmer, struct fact *fact)
{
    fact->value = trim_value(trimmer, fact->value, true);
    return true;
}

static const struct contents *live_contents(const struct trimmer *trimmer, uint32_t object,
                                            const struct contents *all)
{
    struct arena *arena = trimmer->solution->arena;
    VECTOR(struct fact) kept = {0};
    for (uint32_t i = 0; i < all->count; i++) {
        struct fact fact = all->facts[i];
        lane_mask lanes =
            trimmer->lanes.flow.live[object] & lanes_touched(&trimmer->lanes, object, fact.range);
        bool is_zero = value_equal(fact.value, value_integer(0));
        fact.value = trim_value(trimmer, fact.value, lanes);
        if (!is_zero && fact.value.kind != VALUE_UNKNOWN)
            PUSH(arena, kept, fact);
        /* Of a run of zeros, only the live part. */
        for (struct range run = fact.range; is_zero && lanes; lanes &= lanes - 1) {
            struct range lane =
                lane_range(&trimmer->lanes, object, (uint32_t)__builtin_ctzll(lanes));
            fact.range = (struct range){MAX(lane.start, run.start), MIN(lane.end, run.end)};
            PUSH(arena, kept, fact);
        }
    }
    if (kept.count > FACT_LIMIT)
        return contents_map(arena, all, keeps_fact, trimmer);
    struct contents trimmed = *all;
    trimmed.facts = kept.items;
    trimmed.count = kept.count;
    trimmed.pointer_count = 0;
    EACH (fact, kept)
        trimmed.pointer_count += value_is_followed(fact->value);
    return arena_copy(arena, &trimmed, sizeof trimmed);
}

struct context *trim_key(const struct costs *costs, const struct solution *solution,
                         const struct estimate *estimate, const struct candidate *candidate,
                         double threshold)
{
    struct arena *arena = solution->arena;
    struct trimmer trimmer = {
        .solution = solution,
        .is_needed = NEW_ARRAY(arena, bool, solution->function->instructions.count),
        .is_loop_needed = NEW_ARRAY(arena, bool, solution->shape->forest.loops.count),
        .is_kept = NEW_ARRAY(arena, bool, solution->objects->count),
        .key_slots = arena_absent_ids(arena, solution->context->slot_count),
        .nullness = MAY_BE_NULL};
    lanes_begin(solution, &trimmer.lanes);
    need_callee_keys(&trimmer, costs, candidate, threshold, true);
    lanes_finish(&trimmer.lanes);

    need_callee_keys(&trimmer, costs, candidate, threshold, false);
    need_gains(&trimmer, estimate, threshold);
    EACH (block, candidate->edits->scratch)
        for (uint32_t id = 0; id < solution->function->instructions.count; id++)
            if (ir_at(solution->function, id)->statement == block->statement)
                need_operands(&trimmer, id);
    if (candidate->own_saving > 0)
        need_decisions(&trimmer);
    spread_need(&trimmer);
    if (candidate->own_saving > 0)
        EACH (slot, candidate->edits->exclusive)
            trimmer.is_kept[*slot] = true;
    keep_holders(&trimmer);

    const struct context *full = solution->context;
    const id_vector *parameters = &solution->function->parameters;
    struct binding *key = NEW_ARRAY(arena, struct binding, full->slot_count);
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < full->slot_count; slot++)
        if (!is_nested(&full->bindings[slot]) || trimmer.is_kept[slot])
            trimmer.key_slots[slot] = count++;
    for (uint32_t slot = 0; slot < full->slot_count; slot++) {
        struct binding binding = full->bindings[slot];
        bool is_needed = slot < parameters->count && trimmer.is_needed[parameters->items[slot]];
        EACH (global, trimmer.needed_statics)
            is_needed |= solver_static_slot(solution->solver, full->function, *global) == slot;
        if (trimmer.key_slots[slot] != NO_ID)
            key[trimmer.key_slots[slot]] =
                (struct binding){trim_value(&trimmer, binding.value, is_needed),
                                 binding.contents && trimmer.is_kept[slot]
                                     ? live_contents(&trimmer, slot, binding.contents)
                                     : NULL};
    }
    return context_intern(&solution->solver->contexts, full->function, key, count);
}
