#include "values/walkers.h"

#include "values/values.h"

static bool reads_node(const struct ir_function *function, uint32_t id, uint32_t node)
{
    int64_t offset;
    return ir_at(function, id)->opcode == OP_LOAD &&
           address_base(function, ir_at(function, id)->operands[0], &offset) == node;
}

/* GCC has made a loop of a call in tail position.  Its first trip is then the node's. */
static uint32_t current_node(const struct ir_function *function, const id_vector *users,
                             uint32_t parameter)
{
    const id_vector *uses = &users[parameter];
    return uses->count == 1 && ir_at(function, uses->items[0])->opcode == OP_PHI ? uses->items[0]
                                                                                 : parameter;
}

static void find_descents(struct arena *arena, const struct ir_module *module, uint32_t id,
                          uint32_t slot, struct walker *walker)
{
    const struct ir_function *function = module->functions.items[id];
    uint32_t children[CHILD_LIMIT];
    for (uint32_t call = 0; call < function->instructions.count; call++) {
        const struct ir_instruction *site = ir_at(function, call);
        if (ir_direct_callee(module, function, site) != id || slot + 1 >= site->operand_count ||
            !reads_node(function, site->operands[slot + 1], walker->node))
            continue;
        uint32_t child = 0;
        while (child < walker->children &&
               !is_same_expression(function, children[child], site->operands[slot + 1]))
            child++;
        if (child == walker->children && child < CHILD_LIMIT)
            children[walker->children++] = site->operands[slot + 1];
        if (child < walker->children)
            PUSH(arena, walker->descents, {call, child + 1});
    }
}

static void find_fetches(struct arena *arena, const struct cfg *cfg, const id_vector *users,
                         uint32_t node, struct walker *walker)
{
    const struct ir_function *function = cfg->function;
    for (uint32_t id = 0; id < function->instructions.count && walker->fetches.count < FETCH_LIMIT;
         id++) {
        const struct ir_instruction *load = ir_at(function, id);
        if (!reads_node(function, id, node) || !is_testable(function, id) ||
            load->type.kind == IR_FLOAT)
            continue;
        /* A test for null tells nothing that training could name. */
        uint32_t least = walker->fetches.count && load->type.kind != IR_POINTER ? 1 : DISPATCH_WAYS;
        if (count_ways(function, users, id) >= least &&
            (!walker->fetches.count ||
             cfg_dominates(cfg, ir_at(function, walker->fetches.items[0])->region, load->region)))
            PUSH(arena, walker->fetches, id);
    }
}

struct walker find_walker(struct arena *arena, const struct ir_module *module, uint32_t id,
                          const struct cfg *cfg, const id_vector *users)
{
    const struct ir_function *function = module->functions.items[id];
    for (uint32_t slot = 0; slot < function->parameters.count; slot++) {
        struct walker walker = {
            .node = current_node(function, users, function->parameters.items[slot])};
        if (ir_at(function, function->parameters.items[slot])->type.kind == IR_POINTER)
            find_descents(arena, module, id, slot, &walker);
        if (walker.children)
            find_fetches(arena, cfg, users, walker.node, &walker);
        if (walker.fetches.count)
            return walker;
    }
    return (struct walker){0};
}

struct observed_site subtrees(struct arena *arena, const struct walker *walker,
                              const struct observed_site *trees, uint32_t child)
{
    struct observed_site below = {SITE_RUN, .statement = trees->statement};
    EACH (tree, trees->samples) {
        struct sampled_call subtree = {.weight = tree->weight};
        EACH (seen, tree->observations) {
            /* The first step from the root is the node's leading digit. */
            int64_t node = seen->subject.offset / FETCH_LIMIT, scale = 1;
            while (node / scale > walker->children)
                scale *= walker->children + 1;
            if (node / scale != child)
                continue;
            PUSH(arena, subtree.observations, *seen);
            LAST(subtree.observations).subject.offset -= child * scale * FETCH_LIMIT;
        }
        if (subtree.observations.count)
            PUSH(arena, below.samples, subtree);
    }
    return below;
}
