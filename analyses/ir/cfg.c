/* Dominators by Lengauer and Tarjan's simple algorithm, which stays near linear on the long chains
 * and wide joins that make the iterative one quadratic. */
#include "ir/cfg.h"

/* Everything here but `region` is indexed by, and holds, depth-first numbers. */
struct search {
    id_vector region;
    uint32_t *number; /* of each region */
    uint32_t *parent, *semidominator, *ancestor, *lowest;
    id_vector path;
};

static void search_depth_first(struct arena *scratch, struct cfg *cfg, struct search *search)
{
    const struct ir_function *function = cfg->function;
    uint32_t *next_edge = NEW_ARRAY(scratch, uint32_t, function->regions.count);
    id_vector stack = {0}, finished = {0};
    search->number[0] = 0;
    PUSH(scratch, search->region, 0);
    PUSH(scratch, stack, 0);
    while (stack.count) {
        uint32_t region = LAST(stack);
        const id_vector *outgoing = &function->regions.items[region].outgoing;
        if (next_edge[region] == outgoing->count) {
            PUSH(scratch, finished, POP(stack));
            continue;
        }
        uint32_t successor = function->edges.items[outgoing->items[next_edge[region]++]].to;
        if (search->number[successor] == NO_ID) {
            search->number[successor] = search->region.count;
            search->parent[search->region.count] = search->number[region];
            PUSH(scratch, search->region, successor);
            PUSH(scratch, stack, successor);
        }
    }
    while (finished.count) {
        cfg->position[LAST(finished)] = cfg->order.count;
        cfg->order.items[cfg->order.count++] = POP(finished);
    }
}

/* The node of least semidominator on the linked path above `node`; compresses that path. */
static uint32_t lowest_above(struct arena *scratch, struct search *search, uint32_t node)
{
    uint32_t *ancestor = search->ancestor, *lowest = search->lowest;
    for (uint32_t at = node; ancestor[at] != NO_ID && ancestor[ancestor[at]] != NO_ID;
         at = ancestor[at])
        PUSH(scratch, search->path, at);
    while (search->path.count) {
        uint32_t at = POP(search->path);
        if (search->semidominator[lowest[ancestor[at]]] < search->semidominator[lowest[at]])
            lowest[at] = lowest[ancestor[at]];
        ancestor[at] = ancestor[ancestor[at]];
    }
    return lowest[node];
}

static void find_dominators(struct arena *scratch, struct cfg *cfg, struct search *search)
{
    const struct ir_function *function = cfg->function;
    uint32_t count = search->region.count;
    uint32_t *semidominator = search->semidominator;
    uint32_t *dominator = arena_absent_ids(scratch, count);
    uint32_t *bucket = arena_absent_ids(scratch, count), *next = arena_absent_ids(scratch, count);
    for (uint32_t node = 0; node < count; node++)
        semidominator[node] = search->lowest[node] = node;

    for (uint32_t node = count; node-- > 1;) {
        EACH (edge, function->regions.items[search->region.items[node]].incoming) {
            uint32_t from = search->number[function->edges.items[*edge].from];
            if (from == NO_ID)
                continue;
            uint32_t candidate = semidominator[lowest_above(scratch, search, from)];
            if (candidate < semidominator[node])
                semidominator[node] = candidate;
        }
        next[node] = bucket[semidominator[node]];
        bucket[semidominator[node]] = node;

        uint32_t parent = search->ancestor[node] = search->parent[node];
        for (uint32_t waiting = bucket[parent]; waiting != NO_ID; waiting = next[waiting]) {
            uint32_t lowest = lowest_above(scratch, search, waiting);
            dominator[waiting] = semidominator[lowest] < semidominator[waiting] ? lowest : parent;
        }
        bucket[parent] = NO_ID;
    }
    for (uint32_t node = 1; node < count; node++) {
        if (dominator[node] != semidominator[node])
            dominator[node] = dominator[dominator[node]];
        cfg->dominator[search->region.items[node]] = search->region.items[dominator[node]];
    }
}

/* Dominators come first in the order, so sizes add up backwards and places are dealt forwards. */
static void number_tree(struct arena *scratch, struct cfg *cfg)
{
    uint32_t *size = NEW_ARRAY(scratch, uint32_t, cfg->function->regions.count);
    for (uint32_t i = cfg->order.count; i-- > 0;) {
        uint32_t region = cfg->order.items[i];
        size[region]++;
        if (i)
            size[cfg->dominator[region]] += size[region];
    }
    EACH (region, cfg->order) {
        uint32_t place = 0;
        if (*region) {
            place = cfg->tree_end[cfg->dominator[*region]];
            cfg->tree_end[cfg->dominator[*region]] += size[*region];
        }
        cfg->tree_position[*region] = place;
        cfg->tree_end[*region] = place + 1;
    }
}

void cfg_build(struct arena *arena, const struct ir_function *function, struct cfg *cfg)
{
    uint32_t count = function->regions.count;
    *cfg = (struct cfg){.function = function,
                        .order = {NEW_ARRAY(arena, uint32_t, count), 0, count},
                        .position = arena_absent_ids(arena, count),
                        .dominator = arena_absent_ids(arena, count),
                        .tree_position = arena_absent_ids(arena, count),
                        .tree_end = NEW_ARRAY(arena, uint32_t, count)};

    struct arena *scratch = arena_create();
    struct search search = {.number = arena_absent_ids(scratch, count),
                            .parent = arena_absent_ids(scratch, count),
                            .semidominator = arena_absent_ids(scratch, count),
                            .ancestor = arena_absent_ids(scratch, count),
                            .lowest = arena_absent_ids(scratch, count)};
    search_depth_first(scratch, cfg, &search);
    find_dominators(scratch, cfg, &search);
    number_tree(scratch, cfg);
    arena_destroy(scratch);
}

id_vector *cfg_frontiers(struct arena *arena, const struct cfg *cfg)
{
    const struct ir_function *function = cfg->function;
    id_vector *frontiers = NEW_ARRAY(arena, id_vector, function->regions.count);
    EACH (join, cfg->order)
        EACH (edge, function->regions.items[*join].incoming) {
            uint32_t at = function->edges.items[*edge].from;
            if (!cfg_reaches(cfg, at))
                continue;
            /* Above a region that has the join already, an earlier climb did the rest. */
            for (; at != cfg->dominator[*join] &&
                   !(frontiers[at].count && LAST(frontiers[at]) == *join);
                 at = cfg->dominator[at])
                PUSH(arena, frontiers[at], *join);
        }
    return frontiers;
}
