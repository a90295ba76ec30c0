/* Semi-pruned SSA construction: find the objects that cross regions, give them phis on the
 * iterated frontier of their definitions, and rename along the dominator tree. */
#include "ssa/ssa.h"

static uint32_t add_node(struct memory_ssa *ssa, enum node_kind kind, uint32_t object,
                         uint32_t region, uint32_t instruction)
{
    PUSH(ssa->scratch, ssa->nodes,
         {.kind = kind,
          .object = object,
          .region = region,
          .instruction = instruction,
          .reaching = NO_ID});
    return ssa->nodes.count - 1;
}

void ssa_begin(struct arena *arena, const struct cfg *cfg, uint32_t object_count,
               struct memory_ssa *ssa)
{
    uint32_t region_count = cfg->function->regions.count;
    *ssa = (struct memory_ssa){.arena = arena,
                               .scratch = arena_create(),
                               .cfg = cfg,
                               .object_count = object_count,
                               .phis = NEW_ARRAY(arena, id_vector, region_count),
                               .accesses = NEW_ARRAY(arena, id_vector, region_count),
                               .is_global = NEW_ARRAY(arena, bool, object_count)};
    for (uint32_t object = 0; object < object_count; object++)
        add_node(ssa, NODE_ENTRY, object, 0, NO_ID);
}

uint32_t ssa_add(struct memory_ssa *ssa, enum node_kind kind, uint32_t object, uint32_t region,
                 uint32_t instruction)
{
    uint32_t node = add_node(ssa, kind, object, region, instruction);
    PUSH(ssa->scratch, ssa->accesses[region], node);
    return node;
}

uint32_t ssa_exposed_definition(const struct memory_ssa *ssa, uint32_t region, uint32_t object)
{
    const id_vector *accesses = &ssa->accesses[region];
    for (uint32_t i = accesses->count; i-- > 0;) {
        const struct memory_node *node = ssa_at(ssa, accesses->items[i]);
        if (node->object == object && node->kind != NODE_USE)
            return accesses->items[i];
    }
    return NO_ID;
}

/* Sets is_global, and returns the regions that define each object. */
static id_vector *find_global_names(struct memory_ssa *ssa, struct arena *scratch)
{
    id_vector *defining = NEW_ARRAY(scratch, id_vector, ssa->object_count);
    uint32_t *created_in = arena_absent_ids(scratch, ssa->object_count);
    EACH (region, ssa->cfg->order)
        EACH (access, ssa->accesses[*region]) {
            const struct memory_node *node = ssa_at(ssa, *access);
            id_vector *regions = &defining[node->object];
            if (node->kind == NODE_WHOLE)
                created_in[node->object] = *region;
            else if (created_in[node->object] != *region)
                ssa->is_global[node->object] = true;
            if (node->kind != NODE_USE && !(regions->count && LAST(*regions) == *region))
                PUSH(scratch, *regions, *region);
        }
    return defining;
}

static void place_phis(struct memory_ssa *ssa, struct arena *scratch)
{
    const struct ir_function *function = ssa->cfg->function;
    id_vector *defining = find_global_names(ssa, scratch);
    const id_vector *frontiers = NULL;
    uint32_t *has_phi_for = arena_absent_ids(scratch, function->regions.count);
    for (uint32_t object = 0; object < ssa->object_count; object++) {
        id_vector pending = defining[object];
        if (!ssa->is_global[object] || !pending.count)
            continue;
        if (!frontiers)
            frontiers = cfg_frontiers(scratch, ssa->cfg);
        while (pending.count) {
            uint32_t region = POP(pending);
            EACH (join, frontiers[region]) {
                if (has_phi_for[*join] == object)
                    continue;
                has_phi_for[*join] = object;
                uint32_t phi = add_node(ssa, NODE_PHI, object, *join, NO_ID);
                ssa_at(ssa, phi)->operands =
                    arena_absent_ids(ssa->arena, function->regions.items[*join].incoming.count);
                PUSH(ssa->scratch, ssa->phis[*join], phi);
                PUSH(scratch, pending, *join);
            }
        }
    }
}

/* The definitions in scope while the dominator tree is walked in pre-order. */
struct scope {
    uint32_t *current;  /* of each object */
    uint32_t *shadowed; /* by each definition */
};

static uint32_t look_up(const struct memory_ssa *ssa, struct scope *scope, uint32_t object,
                        uint32_t region)
{
    uint32_t *current = &scope->current[object];
    while (!cfg_dominates(ssa->cfg, ssa_at(ssa, *current)->region, region))
        *current = scope->shadowed[*current];
    return *current;
}

static void visit(struct memory_ssa *ssa, struct scope *scope, uint32_t id)
{
    struct memory_node *node = ssa_at(ssa, id);
    uint32_t previous = look_up(ssa, scope, node->object, node->region);
    if (node->kind != NODE_PHI && node->kind != NODE_WHOLE) {
        node->reaching = previous;
        PUSH(ssa->scratch, ssa_at(ssa, previous)->users, id);
    }
    if (node->kind != NODE_USE) {
        scope->shadowed[id] = previous;
        scope->current[node->object] = id;
    }
}

static void rename_objects(struct memory_ssa *ssa, struct arena *scratch)
{
    const struct ir_function *function = ssa->cfg->function;
    struct scope scope = {arena_absent_ids(scratch, ssa->object_count),
                          arena_absent_ids(scratch, ssa->nodes.count)};
    for (uint32_t object = 0; object < ssa->object_count; object++)
        scope.current[object] = object;

    uint32_t *pre_order = arena_absent_ids(scratch, ssa->cfg->order.count);
    uint32_t *operand_index = arena_absent_ids(scratch, function->edges.count);
    EACH (region, ssa->cfg->order) {
        pre_order[ssa->cfg->tree_position[*region]] = *region;
        const id_vector *incoming = &function->regions.items[*region].incoming;
        for (uint32_t i = 0; i < incoming->count; i++)
            operand_index[incoming->items[i]] = i;
    }

    for (uint32_t i = 0; i < ssa->cfg->order.count; i++) {
        uint32_t region = pre_order[i];
        EACH (phi, ssa->phis[region])
            visit(ssa, &scope, *phi);
        EACH (access, ssa->accesses[region])
            visit(ssa, &scope, *access);
        EACH (edge, function->regions.items[region].outgoing)
            EACH (phi, ssa->phis[function->edges.items[*edge].to]) {
                uint32_t leaving = look_up(ssa, &scope, ssa_at(ssa, *phi)->object, region);
                ssa_at(ssa, *phi)->operands[operand_index[*edge]] = leaving;
                PUSH(ssa->scratch, ssa_at(ssa, leaving)->users, *phi);
            }
    }
}

void ssa_finish(struct memory_ssa *ssa)
{
    if (ssa->nodes.count > ssa->object_count) {
        place_phis(ssa, ssa->scratch);
        rename_objects(ssa, ssa->scratch);
    }
    MOVE_VECTOR(ssa->arena, ssa->nodes);
    EACH (node, ssa->nodes)
        MOVE_VECTOR(ssa->arena, node->users);
    EACH (region, ssa->cfg->order) {
        MOVE_VECTOR(ssa->arena, ssa->phis[*region]);
        MOVE_VECTOR(ssa->arena, ssa->accesses[*region]);
    }
    arena_destroy(ssa->scratch);
}
