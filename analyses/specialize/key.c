/* Trims a context to the constants that its gains depend on, so that callers share clones.
 *
 * Need spreads backwards from each gain: to an instruction's constant operands, and from a load
 * along its reaching definitions to the stores and calls that made the value.  The lanes that end
 * up live on entry are the memory part of the key. */
#include "solver/lanes.h"
#include "specialize/specializer.h"

struct trimmer {
    const struct solution *solution;
    struct lanes lanes;
    bool *is_needed;        /* of each instruction */
    bool *is_loop_needed;   /* as a whole */
    bool *must_be_private;  /* of each object */
    id_vector instructions; /* needed, and not yet followed */
    id_vector definitions;  /* likewise */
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
    if (is_informative(solution->values[user->operands[index]]))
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
    trimmer->must_be_private[ssa_at(trimmer->lanes.flow.ssa, access)->object] = true;
    dataflow_mark_live(&trimmer->lanes.flow, access, lanes, &trimmer->definitions);
}

/* All that an instruction's result, or what it writes, is computed from. */
static void need_inputs(struct trimmer *trimmer, uint32_t id)
{
    const struct objects *objects = &trimmer->solution->shape->objects;
    need_operands(trimmer, id);
    if (ir_at(trimmer->solution->function, id)->opcode == OP_CONSTANT)
        return;
    uint32_t end = objects_end_node(objects, id);
    for (uint32_t node = objects->first_node[id]; node < end; node++)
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
    if (!only_cuts)
        need_operand(trimmer, site, 0);
    for (uint32_t slot = 0; slot < key->slot_count; slot++) {
        const struct binding *binding = &key->bindings[slot];
        if (!only_cuts && slot + 1 < site->operand_count &&
            (binding->contents || value_is_constant(binding->value)))
            need_operand(trimmer, site, slot + 1);
        if (!binding->contents || call->objects[slot] == NO_ID)
            continue;
        lane_mask lanes = 0;
        for (uint32_t i = 0; i < binding->contents->count; i++) {
            struct range range = range_at(call->pointers[slot], binding->contents->facts[i].range);
            if (only_cuts)
                lanes_cut(&trimmer->lanes, call->objects[slot], range);
            else
                lanes |= lanes_touched(&trimmer->lanes, call->objects[slot], range);
        }
        if (!only_cuts)
            need_lanes(
                trimmer,
                objects_access(&solution->shape->objects, link->instruction, call->objects[slot]),
                lanes);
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
        if (loop != NO_ID && solution->exit_contents && solution->unrollings[loop].trips)
            need_loop(trimmer, loop);
    }
}

static const struct contents *live_contents(const struct trimmer *trimmer, uint32_t object,
                                            const struct contents *all)
{
    struct arena *arena = trimmer->solution->arena;
    const struct contents *kept = &contents_unknown;
    lane_mask live = trimmer->lanes.flow.live[object];
    for (uint32_t i = 0; i < all->count; i++) {
        const struct fact *fact = &all->facts[i];
        lane_mask lanes = live & lanes_touched(&trimmer->lanes, object, fact->range);
        if (lanes && !value_equal(fact->value, value_integer(0))) {
            kept = contents_write(arena, kept, fact->range, fact->value);
            continue;
        }
        /* Of a run of zeros, only the live part. */
        for (; lanes; lanes &= lanes - 1) {
            struct range lane =
                lane_range(&trimmer->lanes, object, (uint32_t)__builtin_ctzll(lanes));
            lane.start = lane.start > fact->range.start ? lane.start : fact->range.start;
            lane.end = lane.end < fact->range.end ? lane.end : fact->range.end;
            kept = contents_write(arena, kept, lane, fact->value);
        }
    }
    return kept;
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
        .must_be_private = NEW_ARRAY(arena, bool, solution->shape->objects.all.count)};
    lanes_begin(solution, &trimmer.lanes);
    need_callee_keys(&trimmer, costs, candidate, threshold, true);
    lanes_finish(&trimmer.lanes);

    need_callee_keys(&trimmer, costs, candidate, threshold, false);
    need_gains(&trimmer, estimate, threshold);
    if (candidate->own_saving > 0)
        need_decisions(&trimmer);
    spread_need(&trimmer);
    if (candidate->own_saving > 0)
        EACH (slot, candidate->edits->exclusive)
            trimmer.must_be_private[solution_slot_object(solution, *slot)] = true;

    const struct context *full = solution->context;
    const id_vector *parameters = &solution->function->parameters;
    struct binding *key = NEW_ARRAY(arena, struct binding, full->slot_count);
    for (uint32_t slot = 0; slot < full->slot_count; slot++) {
        bool is_needed = slot < parameters->count && trimmer.is_needed[parameters->items[slot]];
        key[slot].value = is_needed ? full->bindings[slot].value : value_unknown();
        uint32_t object = solution_slot_object(solution, slot);
        if (full->bindings[slot].contents && object != NO_ID && trimmer.must_be_private[object])
            key[slot].contents = live_contents(&trimmer, object, full->bindings[slot].contents);
    }
    return context_intern(&solution->solver->contexts, full->function, key, full->slot_count);
}
