#include "solver/lanes.h"

#include <string.h>

#define CUT_LIMIT 63

static void add_accesses(struct lanes *lanes, uint32_t step)
{
    struct memory_ssa *ssa = &lanes->ssa;
    struct journal journal = solution_footprint(lanes->solution, step);
    lanes->nodes[step].first = ssa->nodes.count;
    EACH (entry, journal.entries) {
        const struct effect *effect = &entry->effect;
        bool defines =
            effect->writes.count || effect->strays.count || effect->holes.count || effect->capture;
        if (entry->object >= ssa->object_count)
            continue;
        uint32_t node =
            ssa_add(ssa,
                    entry->is_born ? NODE_WHOLE
                    : defines      ? NODE_PARTIAL
                                   : NODE_USE,
                    entry->object, ir_at(lanes->solution->function, step)->region, step);
        ssa_at(ssa, node)->captures = effect->capture;
        PUSH(lanes->solution->arena, lanes->footprints, *entry);
    }
    lanes->nodes[step].end = ssa->nodes.count;
}

void lanes_begin(const struct solution *solution, struct lanes *lanes)
{
    struct arena *arena = solution->arena;
    const struct shape *shape = solution->shape;
    *lanes = (struct lanes){
        solution,
        .nodes = NEW_ARRAY(arena, struct node_span, solution->function->instructions.count),
        .cuts = NEW_ARRAY(arena, cut_vector, solution->objects->count)};
    ssa_begin(arena, &shape->cfg, solution->objects->count, &lanes->ssa);
    EACH (region, shape->cfg.order)
        for (uint32_t step = shape->first_step[*region]; step != NO_ID && lanes->ssa.object_count;
             step = shape->steps[step].next)
            add_accesses(lanes, step);
    ssa_finish(&lanes->ssa);
    dataflow_begin(arena, &lanes->ssa, solution->is_live_edge, &lanes->flow);
}

uint32_t lanes_access(const struct lanes *lanes, uint32_t instruction, uint32_t object)
{
    for (uint32_t node = lanes->nodes[instruction].first; node < lanes->nodes[instruction].end;
         node++)
        if (ssa_at(&lanes->ssa, node)->object == object)
            return node;
    return NO_ID;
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

static lane_mask lanes_of_set(const struct lanes *lanes, uint32_t object, const range_set *set)
{
    lane_mask mask = 0;
    EACH (range, *set)
        mask |= lanes_touched(lanes, object, *range);
    return mask;
}

void lanes_finish(struct lanes *lanes)
{
    EACH (entry, lanes->footprints) {
        const range_set *sets[] = {&entry->effect.reads, &entry->effect.writes,
                                   &entry->effect.strays};
        for (uint32_t i = 0; i < 3; i++)
            EACH (range, *sets[i])
                lanes_cut(lanes, entry->object, *range);
    }
    struct node_lanes *masks = lanes->flow.lanes + lanes->ssa.object_count;
    EACH (entry, lanes->footprints) {
        masks->reads = lanes_of_set(lanes, entry->object, &entry->effect.reads);
        masks->writes |= lanes_of_set(lanes, entry->object, &entry->effect.writes) |
                         lanes_of_set(lanes, entry->object, &entry->effect.strays);
        if (entry->kills.start < entry->kills.end)
            masks->kills |= select_lanes(lanes, entry->object, entry->kills, range_covers);
        masks++;
    }
}
