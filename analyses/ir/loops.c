/* Natural loops, found from the innermost outwards. */
#include "ir/cfg.h"

static uint32_t outermost_so_far(uint32_t *merged_into, uint32_t loop)
{
    while (merged_into[loop] != NO_ID) {
        if (merged_into[merged_into[loop]] != NO_ID)
            merged_into[loop] = merged_into[merged_into[loop]];
        loop = merged_into[loop];
    }
    return loop;
}

static void push_predecessors(struct arena *scratch, const struct cfg *cfg, uint32_t region,
                              uint32_t header, id_vector *pending)
{
    EACH (edge, cfg->function->regions.items[region].incoming) {
        uint32_t from = cfg->function->edges.items[*edge].from;
        if (cfg_dominates(cfg, header, from))
            PUSH(scratch, *pending, from);
    }
}

static void find_bodies(struct arena *arena, struct arena *scratch, const struct cfg *cfg,
                        struct loop_forest *forest)
{
    uint32_t *merged_into = arena_absent_ids(scratch, cfg->order.count);
    id_vector pending = {0};
    for (uint32_t i = cfg->order.count; i-- > 0;) {
        uint32_t header = cfg->order.items[i], id = forest->loops.count;
        push_predecessors(scratch, cfg, header, header, &pending);
        if (!pending.count)
            continue;
        struct loop_shape loop = {.header = header, .parent = NO_ID, .region_count = 1};
        forest->innermost[header] = id;
        while (pending.count) {
            uint32_t region = POP(pending);
            if (forest->innermost[region] == NO_ID) {
                forest->innermost[region] = id;
                loop.region_count++;
            } else {
                uint32_t inner = outermost_so_far(merged_into, forest->innermost[region]);
                if (inner == id)
                    continue;
                merged_into[inner] = forest->loops.items[inner].parent = id;
                loop.region_count += forest->loops.items[inner].region_count;
                region = forest->loops.items[inner].header;
            }
            push_predecessors(scratch, cfg, region, header, &pending);
        }
        PUSH(arena, forest->loops, loop);
    }
}

/* A loop's places are as many as its regions, which is room enough for the loops within. */
static void number_tree(struct arena *scratch, struct loop_forest *forest)
{
    uint32_t *next_inside = NEW_ARRAY(scratch, uint32_t, forest->loops.count);
    uint32_t next_outside = 0;
    for (uint32_t id = forest->loops.count; id-- > 0;) {
        struct loop_shape *loop = &forest->loops.items[id];
        uint32_t *next = loop->parent == NO_ID ? &next_outside : &next_inside[loop->parent];
        loop->tree_position = *next;
        loop->tree_end = *next += loop->region_count;
        next_inside[id] = loop->tree_position + 1;
    }
}

static bool is_entered_from_below(const struct cfg *cfg, uint32_t region)
{
    EACH (edge, cfg->function->regions.items[region].incoming) {
        uint32_t from = cfg->function->edges.items[*edge].from;
        if (cfg_reaches(cfg, from) && cfg->position[from] >= cfg->position[region] &&
            !cfg_dominates(cfg, region, from))
            return true;
    }
    return false;
}

static void list_regions(struct arena *arena, const struct cfg *cfg, struct loop_forest *forest)
{
    EACH (region, cfg->order) {
        if (forest->innermost[*region] == NO_ID || is_entered_from_below(cfg, *region))
            continue;
        for (uint32_t id = forest->innermost[*region];
             id != NO_ID && forest->loops.items[id].region_count <= LOOP_REGION_LIMIT;
             id = forest->loops.items[id].parent)
            PUSH(arena, forest->loops.items[id].regions, *region);
    }
    EACH (loop, forest->loops)
        if (loop->regions.count != loop->region_count)
            loop->regions.count = 0;
}

void loops_find(struct arena *arena, const struct cfg *cfg, struct loop_forest *forest)
{
    *forest =
        (struct loop_forest){.innermost = arena_absent_ids(arena, cfg->function->regions.count)};
    struct arena *scratch = arena_create();
    find_bodies(arena, scratch, cfg, forest);
    number_tree(scratch, forest);
    list_regions(arena, cfg, forest);
    arena_destroy(scratch);
}
