#include "solver/lanes.h"

#include <string.h>

#define CUT_LIMIT 63

void lanes_begin(const struct solution *solution, struct lanes *lanes)
{
    lanes->solution = solution;
    lanes->cuts = NEW_ARRAY(solution->arena, cut_vector, solution->shape->objects.all.count);
    dataflow_begin(solution->arena, &solution->shape->objects.ssa, solution->is_live_edge,
                   &lanes->flow);
}

static void add_cut(struct arena *arena, cut_vector *cuts, int64_t offset)
{
    uint32_t at = 0;
    while (at < cuts->count && cuts->items[at] < offset)
        at++;
    if (cuts->count == CUT_LIMIT || (at < cuts->count && cuts->items[at] == offset) ||
        offset <= -OFFSET_LIMIT || offset >= OFFSET_LIMIT)
        return;
    PUSH(arena, *cuts, offset);
    memmove(cuts->items + at + 1, cuts->items + at, (cuts->count - 1 - at) * sizeof offset);
    cuts->items[at] = offset;
}

void lanes_cut(struct lanes *lanes, uint32_t object, struct range range)
{
    add_cut(lanes->solution->arena, &lanes->cuts[object], range.start);
    add_cut(lanes->solution->arena, &lanes->cuts[object], range.end);
}

struct range lane_range(const struct lanes *lanes, uint32_t object, uint32_t lane)
{
    const cut_vector *cuts = &lanes->cuts[object];
    return (struct range){lane ? cuts->items[lane - 1] : -OFFSET_LIMIT,
                          lane < cuts->count ? cuts->items[lane] : OFFSET_LIMIT};
}

static lane_mask select_lanes(const struct lanes *lanes, uint32_t object, struct range range,
                              bool (*relates)(struct range, struct range))
{
    lane_mask mask = 0;
    for (uint32_t lane = 0; lane <= lanes->cuts[object].count; lane++)
        mask |= (lane_mask)relates(range, lane_range(lanes, object, lane)) << lane;
    return mask;
}

lane_mask lanes_touched(const struct lanes *lanes, uint32_t object, struct range range)
{
    return select_lanes(lanes, object, range, ranges_overlap);
}

void lanes_finish(struct lanes *lanes)
{
    const struct solution *solution = lanes->solution;
    const struct memory_ssa *ssa = &solution->shape->objects.ssa;
    struct footprint *footprints = NEW_ARRAY(solution->arena, struct footprint, ssa->nodes.count);
    for (uint32_t node = ssa->object_count; node < ssa->nodes.count; node++) {
        if (!solution->is_live_region[ssa_at(ssa, node)->region])
            continue;
        footprints[node] = solution_footprint(solution, node);
        EACH (range, footprints[node].reads)
            lanes_cut(lanes, ssa_at(ssa, node)->object, *range);
        EACH (range, footprints[node].writes)
            lanes_cut(lanes, ssa_at(ssa, node)->object, *range);
    }
    for (uint32_t node = ssa->object_count; node < ssa->nodes.count; node++) {
        uint32_t object = ssa_at(ssa, node)->object;
        struct node_lanes *masks = &lanes->flow.lanes[node];
        EACH (range, footprints[node].reads)
            masks->reads |= lanes_touched(lanes, object, *range);
        EACH (range, footprints[node].writes)
            masks->writes |= lanes_touched(lanes, object, *range);
        if (footprints[node].writes.count)
            masks->kills = select_lanes(lanes, object, footprints[node].kills, range_covers);
    }
}
