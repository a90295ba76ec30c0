#include "values/places.h"

#include "ssa/dataflow.h"
#include "values/values.h"

#define PLACE_LIMIT 64

/* The one object, whose id is also that of its definition on entry. */
#define MEMORY 0

struct places {
    const struct solution *solution;
    id_vector loads; /* the first of each place */
    struct memory_ssa ssa;
    struct dataflow flow;
    uint32_t *nodes;        /* of each instruction, or 0; null until the first question */
    bool *is_reached;       /* of each node: from the entry */
    lane_mask *live_locals; /* of each region */
};

struct places *places_create(const struct solution *solution)
{
    return arena_copy(solution->arena, &(struct places){.solution = solution},
                      sizeof(struct places));
}

/* The lane of a load or store, if it has one. */
static lane_mask find_lane(const struct places *places, const struct ir_instruction *access)
{
    const struct ir_function *function = places->solution->function;
    for (uint32_t lane = 0; ir_is_access(access) && lane < places->loads.count; lane++) {
        const struct ir_instruction *load = ir_at(function, places->loads.items[lane]);
        if (load->size == access->size && load->is_bits == access->is_bits &&
            load->first_bit == access->first_bit &&
            is_same_expression(function, load->operands[0], access->operands[0]))
            return (lane_mask)1 << lane;
    }
    return 0;
}

static struct node_lanes lanes_of_step(const struct places *places, uint32_t step)
{
    const struct solution *solution = places->solution;
    const struct ir_instruction *access = ir_at(solution->function, step);
    lane_mask own = find_lane(places, access);
    if (access->opcode == OP_LOAD)
        return (struct node_lanes){.reads = own};
    struct node_lanes lanes = {.writes = own, .kills = own};
    unsigned classes = solution_footprint(solution, step).shared_classes;
    for (uint32_t lane = 0; lane < places->loads.count; lane++)
        if (access_classes_conflict(
                classes, 1U << ir_at(solution->function, places->loads.items[lane])->access))
            lanes.writes |= (lane_mask)1 << lane;
    return lanes;
}

/* Returns the lanes that lie in locals. */
static lane_mask find_places(struct places *places)
{
    const struct solution *solution = places->solution;
    const struct ir_function *function = solution->function;
    lane_mask locals = 0;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        const struct ir_instruction *load = ir_at(function, id);
        if (load->opcode != OP_LOAD || !solution->is_live_region[load->region] ||
            places->loads.count == PLACE_LIMIT || find_lane(places, load))
            continue;
        int64_t offset;
        if (ir_at(function, address_base(function, load->operands[0], &offset))->opcode == OP_LOCAL)
            locals |= (lane_mask)1 << places->loads.count;
        PUSH(solution->arena, places->loads, id);
    }
    return locals;
}

static void trace(struct places *places)
{
    const struct solution *solution = places->solution;
    const struct shape *shape = solution->shape;
    struct arena *arena = solution->arena;
    if (places->nodes)
        return;
    places->nodes = NEW_ARRAY(arena, uint32_t, solution->function->instructions.count);
    lane_mask locals = find_places(places);
    VECTOR(struct node_lanes) accesses = {0};
    ssa_begin(arena, &shape->cfg, 1, &places->ssa);
    EACH (region, shape->cfg.order)
        for (uint32_t step = shape->first_step[*region]; step != NO_ID;
             step = shape->steps[step].next) {
            struct node_lanes lanes = lanes_of_step(places, step);
            if (!(lanes.reads | lanes.writes))
                continue;
            places->nodes[step] = ssa_add(&places->ssa, lanes.writes ? NODE_PARTIAL : NODE_USE,
                                          MEMORY, *region, step);
            PUSH(arena, accesses, lanes);
        }
    ssa_finish(&places->ssa);
    dataflow_begin(arena, &places->ssa, solution->is_live_edge, &places->flow);
    for (uint32_t i = 0; i < accesses.count; i++)
        places->flow.lanes[MEMORY + 1 + i] = accesses.items[i];

    id_vector uses = {0};
    dataflow_reached_uses(&places->flow, MEMORY, &uses);
    places->is_reached = NEW_ARRAY(arena, bool, places->ssa.nodes.count);
    EACH (use, uses)
        places->is_reached[*use] = true;
    places->live_locals = dataflow_live_ins(&places->flow, MEMORY);
    EACH (region, shape->cfg.order)
        places->live_locals[*region] &= locals;
}

/* 0 for all but the loads that have a lane. */
static uint32_t node_of_load(struct places *places, uint32_t id)
{
    if (ir_at(places->solution->function, id)->opcode != OP_LOAD)
        return 0;
    trace(places);
    return places->nodes[id];
}

static id_vector definitions_of(struct places *places, uint32_t node)
{
    id_vector found = {0};
    if (node)
        dataflow_reaching_definitions(&places->flow, node, places->flow.lanes[node].reads, true,
                                      &found);
    return found;
}

bool sees_entry(struct places *places, uint32_t id)
{
    uint32_t node = node_of_load(places, id);
    return !node || places->is_reached[node];
}

/* What merely may write the place is presumed not to. */
bool is_steady_in(struct places *places, uint32_t loop, uint32_t id)
{
    const struct loop_forest *forest = &places->solution->shape->forest;
    if (!is_invariant(places->solution->function, forest, loop, id))
        return false;
    uint32_t node = node_of_load(places, id);
    id_vector definitions = definitions_of(places, node);
    EACH (definition, definitions)
        if (*definition != MEMORY &&
            places->flow.lanes[*definition].kills & places->flow.lanes[node].reads &&
            loop_contains(forest, loop, ssa_at(&places->ssa, *definition)->region))
            return false;
    return true;
}

/* All that reaches the earlier load reaches this one too, so equal numbers mean equal sets. */
uint32_t repeated_load(struct places *places, uint32_t id)
{
    uint32_t node = node_of_load(places, id);
    uint32_t earlier =
        node ? dataflow_nearest_reference(&places->flow, node, places->flow.lanes[node].reads)
             : NO_ID;
    return earlier != NO_ID && ssa_at(&places->ssa, earlier)->kind == NODE_USE &&
                   definitions_of(places, earlier).count == definitions_of(places, node).count
               ? ssa_at(&places->ssa, earlier)->instruction
               : NO_ID;
}

uint32_t count_live_locals(struct places *places, uint32_t region)
{
    trace(places);
    return (uint32_t)__builtin_popcountll(places->live_locals[region]);
}
