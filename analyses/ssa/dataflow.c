/* Each walk remembers which lanes it has carried through a node, so it ends without a depth limit
 * and visits a node at most once for each lane. */
#include "ssa/dataflow.h"

void dataflow_begin(struct arena *arena, const struct memory_ssa *ssa, const bool *is_live_edge,
                    struct dataflow *flow)
{
    *flow = (struct dataflow){.arena = arena,
                              .ssa = ssa,
                              .is_live_edge = is_live_edge,
                              .lanes = NEW_ARRAY(arena, struct node_lanes, ssa->nodes.count),
                              .live = NEW_ARRAY(arena, lane_mask, ssa->nodes.count),
                              .seen = NEW_ARRAY(arena, lane_mask, ssa->nodes.count)};
    for (uint32_t node = 0; node < ssa->nodes.count; node++) {
        enum node_kind kind = ssa_at(ssa, node)->kind;
        if (kind == NODE_ENTRY || kind == NODE_WHOLE)
            flow->lanes[node] = (struct node_lanes){0, ALL_LANES, ALL_LANES};
    }
}

static bool is_live(const struct dataflow *flow, uint32_t edge)
{
    return !flow->is_live_edge || flow->is_live_edge[edge];
}

static const id_vector *incoming_edges(const struct dataflow *flow, uint32_t region)
{
    return &flow->ssa->cfg->function->regions.items[region].incoming;
}

static void schedule(struct dataflow *flow, uint32_t node, lane_mask lanes)
{
    if (node != NO_ID && lanes)
        PUSH(flow->arena, flow->pending, {node, lanes});
}

/* Takes the next step that carries new lanes; `before` gets those carried there earlier. */
static bool next_step(struct dataflow *flow, lane_mask *carried, struct dataflow_step *step,
                      lane_mask *before)
{
    while (flow->pending.count) {
        *step = POP(flow->pending);
        *before = carried[step->node];
        step->lanes &= ~*before;
        if (!step->lanes)
            continue;
        if (!*before && carried == flow->seen)
            PUSH(flow->arena, flow->seen_nodes, step->node);
        carried[step->node] |= step->lanes;
        return true;
    }
    return false;
}

static void forget_seen(struct dataflow *flow)
{
    while (flow->seen_nodes.count)
        flow->seen[POP(flow->seen_nodes)] = 0;
}

static void walk_up(struct dataflow *flow, lane_mask *carried, bool through_phis, id_vector *found)
{
    struct dataflow_step step;
    lane_mask before;
    while (next_step(flow, carried, &step, &before)) {
        const struct memory_node *node = ssa_at(flow->ssa, step.node);
        if (node->kind == NODE_PHI && through_phis) {
            const id_vector *incoming = incoming_edges(flow, node->region);
            for (uint32_t i = 0; i < incoming->count; i++)
                if (is_live(flow, incoming->items[i]))
                    schedule(flow, node->operands[i], step.lanes);
            continue;
        }
        lane_mask writes = node->kind == NODE_PHI ? ALL_LANES : flow->lanes[step.node].writes;
        if ((step.lanes & writes) && !(before & writes))
            PUSH(flow->arena, *found, step.node);
        schedule(flow, node->reaching, step.lanes & ~flow->lanes[step.node].kills);
    }
}

void dataflow_reaching_definitions(struct dataflow *flow, uint32_t access, lane_mask lanes,
                                   bool through_phis, id_vector *found)
{
    schedule(flow, ssa_at(flow->ssa, access)->reaching, lanes);
    walk_up(flow, flow->seen, through_phis, found);
    forget_seen(flow);
}

void dataflow_mark_live(struct dataflow *flow, uint32_t access, lane_mask lanes, id_vector *found)
{
    schedule(flow, ssa_at(flow->ssa, access)->reaching, lanes);
    walk_up(flow, flow->live, true, found);
}

static bool flows_into(const struct dataflow *flow, uint32_t definition, uint32_t user)
{
    const struct memory_node *node = ssa_at(flow->ssa, user);
    if (node->kind != NODE_PHI || !flow->is_live_edge)
        return true;
    const id_vector *incoming = incoming_edges(flow, node->region);
    for (uint32_t i = 0; i < incoming->count; i++)
        if (node->operands[i] == definition && is_live(flow, incoming->items[i]))
            return true;
    return false;
}

static void schedule_users(struct dataflow *flow, uint32_t definition, lane_mask lanes)
{
    EACH (user, ssa_at(flow->ssa, definition)->users)
        if (flows_into(flow, definition, *user))
            schedule(flow, *user, lanes);
}

void dataflow_reached_uses(struct dataflow *flow, uint32_t definition, id_vector *found)
{
    bool is_phi = ssa_at(flow->ssa, definition)->kind == NODE_PHI;
    schedule_users(flow, definition, is_phi ? ALL_LANES : flow->lanes[definition].writes);
    struct dataflow_step step;
    lane_mask before;
    while (next_step(flow, flow->seen, &step, &before)) {
        const struct node_lanes *lanes = &flow->lanes[step.node];
        if ((step.lanes & lanes->reads) && !(before & lanes->reads))
            PUSH(flow->arena, *found, step.node);
        schedule_users(flow, step.node, step.lanes & ~lanes->kills);
    }
    forget_seen(flow);
}

uint32_t dataflow_nearest_reference(const struct dataflow *flow, uint32_t access, lane_mask lanes)
{
    const struct memory_ssa *ssa = flow->ssa;
    const struct memory_node *start = ssa_at(ssa, access);
    for (uint32_t region = start->region; region != NO_ID; region = ssa->cfg->dominator[region])
        for (uint32_t i = ssa->accesses[region].count; i-- > 0;) {
            uint32_t node = ssa->accesses[region].items[i];
            if ((region != start->region || node < access) &&
                ssa_at(ssa, node)->object == start->object &&
                ((flow->lanes[node].reads | flow->lanes[node].writes) & lanes))
                return node;
        }
    return NO_ID;
}

lane_mask *dataflow_live_ins(struct dataflow *flow, uint32_t object)
{
    const struct memory_ssa *ssa = flow->ssa;
    const struct ir_function *function = ssa->cfg->function;
    lane_mask *killed = NEW_ARRAY(flow->arena, lane_mask, function->regions.count);
    EACH (region, ssa->cfg->order)
        EACH (access, ssa->accesses[*region])
            if (ssa_at(ssa, *access)->object == object) {
                schedule(flow, *region, flow->lanes[*access].reads & ~killed[*region]);
                killed[*region] |= flow->lanes[*access].kills;
            }

    /* Here the steps are regions, not nodes. */
    lane_mask *live_in = NEW_ARRAY(flow->arena, lane_mask, function->regions.count);
    struct dataflow_step step;
    lane_mask before;
    while (next_step(flow, live_in, &step, &before))
        EACH (edge, *incoming_edges(flow, step.node)) {
            uint32_t from = function->edges.items[*edge].from;
            if (is_live(flow, *edge) && cfg_reaches(ssa->cfg, from))
                schedule(flow, from, step.lanes & ~killed[from]);
        }
    return live_in;
}
