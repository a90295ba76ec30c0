/* Dominators, frontiers, loops, memory SSA and lane data flow against searches over paths, on
 * random graphs that may be irreducible and have duplicate edges and unreachable cycles. */
#include "ssa/dataflow.h"
#include "unit.h"

#include <string.h>

#define GRAPHS 1500
#define MOST_REGIONS 12
#define MOST_NODES 128
#define OBJECTS 2
#define LANES 3

struct sample {
    struct ir_module module;
    struct ir_function *function;
    uint32_t count;
    struct cfg cfg;
    struct memory_ssa ssa;
    struct dataflow flow;
};

static void make_graph(struct sample *sample, uint64_t *seed)
{
    *sample = (struct sample){.module.arena = arena_create(),
                              .count = 1 + random_below(seed, MOST_REGIONS)};
    sample->function = ir_add_function(&sample->module, "f");
    for (uint32_t i = 0; i < sample->count; i++)
        ir_add_region(&sample->module, sample->function, 1);
    for (uint32_t from = 0; from < sample->count && sample->count > 1; from++)
        for (uint32_t edges = random_below(seed, 3) + !from; edges > 0; edges--)
            ir_add_edge(&sample->module, sample->function, from,
                        1 + random_below(seed, sample->count - 1), false);
    cfg_build(sample->module.arena, sample->function, &sample->cfg);
}

static void make_sample(struct sample *sample, uint64_t *seed)
{
    static const enum node_kind kinds[] = {NODE_USE, NODE_USE, NODE_PARTIAL, NODE_PARTIAL,
                                           NODE_WHOLE};
    make_graph(sample, seed);
    ssa_begin(sample->module.arena, &sample->cfg, OBJECTS, &sample->ssa);
    EACH (region, sample->cfg.order)
        for (uint32_t accesses = random_below(seed, 4); accesses > 0; accesses--)
            ssa_add(&sample->ssa, kinds[random_below(seed, 5)], random_below(seed, OBJECTS),
                    *region, 0);
    ssa_finish(&sample->ssa);
    dataflow_begin(sample->module.arena, &sample->ssa, NULL, &sample->flow);
    for (uint32_t id = 0; id < sample->ssa.nodes.count; id++) {
        enum node_kind kind = ssa_at(&sample->ssa, id)->kind;
        struct node_lanes *lanes = &sample->flow.lanes[id];
        if (kind == NODE_USE || kind == NODE_PARTIAL)
            lanes->reads = random_below(seed, 1 << LANES);
        if (kind == NODE_PARTIAL) {
            lanes->writes = random_below(seed, 1 << LANES);
            lanes->kills = lanes->writes & random_below(seed, 1 << LANES);
        }
    }
}

static bool has_path(const struct sample *sample, uint32_t from, uint32_t to, uint32_t avoided)
{
    uint32_t reached = from == avoided ? 0 : 1U << from;
    for (uint32_t round = 0; round < sample->count; round++)
        EACH (edge, sample->function->edges)
            if (reached >> edge->from & 1 && edge->to != avoided)
                reached |= 1U << edge->to;
    return reached >> to & 1;
}

static bool dominates(const struct sample *sample, uint32_t above, uint32_t below)
{
    return has_path(sample, 0, below, NO_ID) && !has_path(sample, 0, below, above);
}

static uint32_t occurrences(const id_vector *ids, uint32_t id)
{
    uint32_t count = 0;
    EACH (member, *ids)
        count += *member == id;
    return count;
}

START_TEST(dominators_frontiers_and_loops_match_their_definitions)
{
    uint64_t seed = 1;
    for (uint32_t graph = 0; graph < GRAPHS; graph++) {
        struct sample sample;
        make_graph(&sample, &seed);
        const struct cfg *cfg = &sample.cfg;
        const id_vector *frontiers = cfg_frontiers(sample.module.arena, cfg);
        struct loop_forest forest;
        loops_find(sample.module.arena, cfg, &forest);
        bool agrees = true;
        for (uint32_t region = 0; region < sample.count; region++)
            agrees &= cfg_reaches(cfg, region) == has_path(&sample, 0, region, NO_ID);
        EACH (a, cfg->order)
            EACH (b, cfg->order) {
                bool above = dominates(&sample, *a, *b), is_frontier = false, in_loop = false;
                EACH (edge, sample.function->edges) {
                    if (!dominates(&sample, *a, edge->from))
                        continue;
                    is_frontier |= edge->to == *b && (!above || *a == *b);
                    in_loop |=
                        edge->to == *a && (*a == *b || has_path(&sample, *b, edge->from, *a));
                }
                uint32_t loop = forest.innermost[*a];
                bool is_header = loop != NO_ID && forest.loops.items[loop].header == *a;
                agrees &= cfg_dominates(cfg, *a, *b) == above && (!above || a <= b) &&
                          occurrences(&frontiers[*a], *b) == is_frontier &&
                          (is_header && loop_contains(&forest, loop, *b)) == in_loop;
            }
        ck_assert_msg(agrees, "graph %u", graph);
        arena_destroy(sample.module.arena);
    }
}

/* Walks back from before access `index` of a region, over every path, marking the definitions met.
 * With `lane` 0 any definition ends a path; otherwise only one that overwrites the lane. */
static void search_back(const struct sample *sample, uint32_t object, lane_mask lane,
                        uint32_t region, uint32_t index, bool *is_found)
{
    uint32_t pending = 0, visited = 0;
    for (;;) {
        bool is_stopped = false;
        while (index > 0 && !is_stopped) {
            uint32_t id = sample->ssa.accesses[region].items[--index];
            if (ssa_at(&sample->ssa, id)->object != object ||
                ssa_at(&sample->ssa, id)->kind == NODE_USE)
                continue;
            is_found[id] |= !lane || (sample->flow.lanes[id].writes & lane);
            is_stopped = !lane || (sample->flow.lanes[id].kills & lane);
        }
        is_found[object] |= !is_stopped && !region;
        EACH (edge, sample->function->edges)
            if (!is_stopped && edge->to == region && cfg_reaches(&sample->cfg, edge->from))
                pending |= 1U << edge->from;
        if (!(pending & ~visited))
            return;
        region = (uint32_t)__builtin_ctz(pending & ~visited);
        visited |= 1U << region;
        index = sample->ssa.accesses[region].count;
    }
}

/* Marks the nodes behind a definition, phis included. */
static void look_through_phis(const struct sample *sample, uint32_t definition, bool *is_found)
{
    is_found[definition] = true;
    for (uint32_t round = 0; round < MOST_REGIONS; round++)
        for (uint32_t id = 0; id < sample->ssa.nodes.count; id++) {
            const struct memory_node *node = ssa_at(&sample->ssa, id);
            for (uint32_t i = 0; is_found[id] && node->kind == NODE_PHI &&
                                 i < sample->function->regions.items[node->region].incoming.count;
                 i++)
                if (node->operands[i] != NO_ID)
                    is_found[node->operands[i]] = true;
        }
}

static bool access_agrees(struct sample *sample, uint32_t region, uint32_t index,
                          const id_vector *reached, id_vector *newly_live, bool *is_live)
{
    uint32_t use = sample->ssa.accesses[region].items[index];
    const struct memory_node *node = ssa_at(&sample->ssa, use);
    if (node->kind == NODE_WHOLE)
        return true;
    lane_mask reads = sample->flow.lanes[use].reads;
    bool nearest[MOST_NODES] = {0}, renamed[MOST_NODES] = {0}, writers[MOST_NODES] = {0};
    search_back(sample, node->object, 0, region, index, nearest);
    look_through_phis(sample, node->reaching, renamed);
    for (lane_mask lane = 1; lane < 1 << LANES; lane <<= 1)
        if (reads & lane)
            search_back(sample, node->object, lane, region, index, writers);

    id_vector reaching = {0}, direct = {0};
    dataflow_reaching_definitions(&sample->flow, use, reads, true, &reaching);
    dataflow_reaching_definitions(&sample->flow, use, reads, false, &direct);
    dataflow_mark_live(&sample->flow, use, reads, newly_live);
    bool agrees = cfg_dominates(&sample->cfg, ssa_at(&sample->ssa, node->reaching)->region, region);
    for (uint32_t id = 0; id < sample->ssa.nodes.count; id++) {
        if (ssa_at(&sample->ssa, id)->kind == NODE_PHI) {
            /* A use that meets a phi first is one of its real uses. */
            agrees &= !occurrences(&direct, id) || occurrences(&reached[id], use) == 1;
            continue;
        }
        is_live[id] |= writers[id];
        agrees &= nearest[id] == renamed[id] && occurrences(&reaching, id) == writers[id] &&
                  occurrences(&reached[id], use) == writers[id] &&
                  occurrences(&direct, id) <= writers[id];
    }
    return agrees;
}

START_TEST(definitions_and_uses_match_a_search_over_paths)
{
    uint64_t seed = 2;
    for (uint32_t graph = 0; graph < GRAPHS; graph++) {
        struct sample sample;
        make_sample(&sample, &seed);
        id_vector reached[MOST_NODES] = {0}, newly_live = {0};
        bool is_live[MOST_NODES] = {0}, agrees = true;
        for (uint32_t id = 0; id < sample.ssa.nodes.count; id++)
            dataflow_reached_uses(&sample.flow, id, &reached[id]);
        EACH (region, sample.cfg.order)
            for (uint32_t i = 0; i < sample.ssa.accesses[*region].count; i++)
                agrees &= access_agrees(&sample, *region, i, reached, &newly_live, is_live);
        for (uint32_t id = 0; id < sample.ssa.nodes.count; id++)
            agrees &= occurrences(&newly_live, id) == is_live[id];
        ck_assert_msg(agrees, "graph %u", graph);
        arena_destroy(sample.module.arena);
    }
}

START_TEST(live_ins_match_plain_iteration)
{
    uint64_t seed = 3;
    for (uint32_t graph = 0; graph < GRAPHS; graph++) {
        struct sample sample;
        make_sample(&sample, &seed);
        lane_mask expected[MOST_REGIONS] = {0};
        for (uint32_t round = 0; round <= MOST_REGIONS; round++)
            EACH (region, sample.cfg.order) {
                lane_mask live = 0;
                EACH (edge, sample.function->regions.items[*region].outgoing)
                    live |= expected[sample.function->edges.items[*edge].to];
                for (uint32_t i = sample.ssa.accesses[*region].count; i-- > 0;) {
                    uint32_t id = sample.ssa.accesses[*region].items[i];
                    if (ssa_at(&sample.ssa, id)->object == 1)
                        live = (live & ~sample.flow.lanes[id].kills) | sample.flow.lanes[id].reads;
                }
                expected[*region] = live;
            }
        ck_assert_mem_eq(dataflow_live_ins(&sample.flow, 1), expected,
                         sample.count * sizeof *expected);
        arena_destroy(sample.module.arena);
    }
}

START_TEST(the_nearest_reference_is_the_last_that_dominates)
{
    uint64_t seed = 4;
    for (uint32_t graph = 0; graph < GRAPHS; graph++) {
        struct sample sample;
        make_sample(&sample, &seed);
        bool agrees = true;
        /* Accesses were added in an order that puts dominators first. */
        for (uint32_t use = OBJECTS;
             use < sample.ssa.nodes.count && ssa_at(&sample.ssa, use)->kind != NODE_PHI; use++) {
            uint32_t expected = NO_ID;
            for (uint32_t id = OBJECTS; id < use; id++)
                if (ssa_at(&sample.ssa, id)->object == ssa_at(&sample.ssa, use)->object &&
                    ((sample.flow.lanes[id].reads | sample.flow.lanes[id].writes) & 2) &&
                    dominates(&sample, ssa_at(&sample.ssa, id)->region,
                              ssa_at(&sample.ssa, use)->region))
                    expected = id;
            agrees &= dataflow_nearest_reference(&sample.flow, use, 2) == expected;
        }
        ck_assert_msg(agrees, "graph %u", graph);
        arena_destroy(sample.module.arena);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, dominators_frontiers_and_loops_match_their_definitions);
    tcase_add_test(tests, definitions_and_uses_match_a_search_over_paths);
    tcase_add_test(tests, live_ins_match_plain_iteration);
    tcase_add_test(tests, the_nearest_reference_is_the_last_that_dominates);
}
