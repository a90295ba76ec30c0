#include "specialize/fed_results.h"

#include "specialize/fed_memory.h"

/* A walk from the fed values back to where they come from. */
struct walk {
    struct flow *flow;
    struct arena *arena;
    id_vector pending;
    bool *is_seen;       /* of each value */
    bool *is_merge_seen; /* of each region */
    uint32_t
        *climber; /* of each region: the merge from which it was last reached, if not the entry */
};

static void visit(struct walk *walk, uint32_t id)
{
    if (!walk->is_seen[id])
        PUSH(walk->arena, walk->pending, id);
    walk->is_seen[id] = true;
}

/* The tests that choose among the ways into a merge lie between it and its dominator.  For a loop's
 * header they are those of the loop. */
static void feed_deciding_tests(struct walk *walk, uint32_t merge)
{
    const struct ir_function *function = walk->flow->function;
    const uint32_t *dominator = shape_of(walk->flow)->cfg.dominator;
    id_vector merges = {0};
    PUSH(walk->arena, merges, merge);
    while (merges.count) {
        uint32_t below = POP(merges), top = dominator[below];
        if (walk->is_merge_seen[below])
            continue;
        walk->is_merge_seen[below] = true;
        EACH (edge, function->regions.items[below].incoming)
            for (uint32_t region = function->edges.items[*edge].from;
                 region != NO_ID && walk->climber[region] != below;
                 region = region == top ? NO_ID : dominator[region]) {
                walk->climber[region] = below;
                const struct ir_instruction *last = ir_terminator(function, region);
                if (last && last->operand_count &&
                    function->regions.items[region].outgoing.count > 1) {
                    walk->flow->is_fed[last->operands[0]] = true;
                    visit(walk, last->operands[0]);
                }
                if (region != top && !walk->is_merge_seen[region])
                    PUSH(walk->arena, merges, region);
            }
    }
}

static bool has_constant_way(const struct flow *flow, const struct ir_instruction *phi)
{
    for (uint32_t i = 0; i < phi->operand_count; i++)
        if (may_be_constant(flow, phi->operands[i]))
            return true;
    return false;
}

void find_fed_results(struct flow *flow, struct arena *arena)
{
    struct walk walk = {flow, arena,
                        .is_seen = NEW_ARRAY(arena, bool, flow->function->instructions.count),
                        .is_merge_seen = NEW_ARRAY(arena, bool, flow->function->regions.count),
                        .climber = NEW_ARRAY(arena, uint32_t, flow->function->regions.count)};
    for (uint32_t id = 0; id < flow->function->instructions.count; id++)
        if (flow->is_fed[id] || ir_at(flow->function, id)->is_sensitive)
            visit(&walk, id);
    while (walk.pending.count) {
        uint32_t id = POP(walk.pending);
        const struct ir_instruction *source = ir_at(flow->function, id);
        struct function_state *callee = callee_state(flow, source);
        if (callee && !callee->is_result_fed &&
            (flow->needs[id] != NEVER || may_return_literal(callee_of(flow, source))))
            callee->is_result_fed = flow->has_changed = true;
        if (source->opcode == OP_PHI && has_constant_way(flow, source))
            feed_deciding_tests(&walk, source->region);
        /* An address matters only if it may pick among literals that are stored nearby. */
        if (source->opcode == OP_LOAD && flow->needs[id] & ELSEWHERE &&
            !(flow->state->stores.literals & flow->state->fed_loads & ~POINTER_KIND))
            continue;
        if (flow->needs[id] == NEVER)
            continue;
        for (uint32_t i = 0; i < source->operand_count; i++)
            visit(&walk, source->operands[i]);
    }
}
