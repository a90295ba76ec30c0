#include "specialize/interpreters.h"

#include "values/values.h"

/* The steps that are followed from a load to an index, or back to the counter. */
#define DEPTH_LIMIT 6

/* The stores of one loop that are compared with its loads. */
#define STORE_LIMIT 64

struct search {
    const struct solution *solution;
    const struct ir_function *function;
    struct interpreter *found;
    id_vector instructions; /* the live ones of the loop */
};

static bool is_inside(const struct search *search, uint32_t id)
{
    uint32_t region = ir_at(search->function, id)->region;
    return region != NO_ID && search->solution->is_live_region[region] &&
           loop_contains(&search->solution->shape->forest, search->found->loop, region);
}

static bool is_steady(const struct search *search, uint32_t id)
{
    return is_invariant(search->function, &search->solution->shape->forest, search->found->loop,
                        id);
}

static void find_cells(struct search *search)
{
    struct interpreter *found = search->found;
    const struct ir_function *function = search->function;
    uint32_t tried = 0;
    EACH (id, search->instructions) {
        const struct ir_instruction *store = ir_at(function, *id);
        if (store->opcode != OP_STORE || found->cell[*id] != NO_ID ||
            found->cells.count == CELL_LIMIT || tried == STORE_LIMIT)
            continue;
        /* One that steps, as a counter or a stack pointer does. */
        const struct ir_instruction *step = ir_operand(function, store, 1);
        const struct ir_instruction *before =
            step->opcode == OP_ADD || step->opcode == OP_SUBTRACT || step->opcode == OP_OFFSET
                ? ir_operand(function, step, 0)
                : step;
        if (before->opcode != OP_LOAD ||
            !is_same_expression(function, before->operands[0], store->operands[0]) ||
            (tried++, !is_steady(search, store->operands[0])))
            continue;
        EACH (other, search->instructions)
            if (ir_is_access(ir_at(function, *other)) &&
                ir_at(function, *other)->size == store->size &&
                is_same_expression(function, ir_at(function, *other)->operands[0],
                                   store->operands[0]))
                found->cell[*other] = found->cells.count;
        PUSH(search->solution->arena, found->cells, store->operands[0]);
    }
}

/* Whether an address is computed from the loop's variables: from any, or only from its counter. */
static bool follows_variable(const struct search *search, uint32_t id, bool of_counter,
                             uint32_t depth)
{
    const struct ir_instruction *instruction = ir_at(search->function, id);
    if (!is_inside(search, id))
        return false;
    if (search->found->cell[id] != NO_ID)
        return !of_counter || search->found->is_counter_cell[search->found->cell[id]];
    if (instruction->opcode == OP_PHI)
        return !of_counter || search->found->is_counter[id];
    for (uint32_t i = 0;
         depth && ir_has(instruction, IS_COMPUTED) && i < instruction->operand_count; i++)
        if (follows_variable(search, instruction->operands[i], of_counter, depth - 1))
            return true;
    return false;
}

static bool is_fetch(const struct search *search, uint32_t id, bool of_counter)
{
    const struct ir_instruction *load = ir_at(search->function, id);
    return load->opcode == OP_LOAD && is_testable(search->function, id) &&
           load->type.kind != IR_FLOAT && search->found->cell[id] == NO_ID &&
           follows_variable(search, load->operands[0], of_counter, DEPTH_LIMIT);
}

static void mark_counter(struct search *search)
{
    struct interpreter *found = search->found;
    id_vector pending = {0};
    PUSH(search->solution->arena, pending, ir_at(search->function, found->dispatch)->operands[0]);
    while (pending.count) {
        uint32_t id = POP(pending), cell = found->cell[id];
        const struct ir_instruction *instruction = ir_at(search->function, id);
        if (found->is_counter[id] || !is_inside(search, id))
            continue;
        found->is_counter[id] = true;
        for (uint32_t i = 0; ir_has(instruction, IS_PURE) && i < instruction->operand_count; i++)
            PUSH(search->solution->arena, pending, instruction->operands[i]);
        if (cell == NO_ID || found->is_counter_cell[cell])
            continue;
        found->is_counter_cell[cell] = true;
        EACH (store, search->instructions)
            if (found->cell[*store] == cell && ir_at(search->function, *store)->opcode == OP_STORE)
                PUSH(search->solution->arena, pending,
                     ir_at(search->function, *store)->operands[1]);
    }
}

/* An operand is worth its test if it is a jump's target, or picks a register or a stack slot. */
static bool is_index(const struct search *search, uint32_t id, uint32_t depth)
{
    EACH (each, search->solution->shape->users[id]) {
        const struct ir_instruction *user = ir_at(search->function, *each);
        if (((user->opcode == OP_ELEMENT || user->opcode == OP_OFFSET) &&
             user->operands[1] == id) ||
            (depth && ir_has(user, IS_COMPUTED) && ir_is_integer(user->type) &&
             is_index(search, *each, depth - 1)))
            return true;
    }
    return false;
}

bool find_interpreter(const struct solution *solution, uint32_t loop, struct interpreter *found)
{
    const struct shape *shape = solution->shape;
    const struct loop_shape *whole = &shape->forest.loops.items[loop];
    const struct ir_function *function = solution->function;
    *found = (struct interpreter){.loop = loop, .dispatch = NO_ID};
    struct search search = {solution, function, .found = found};
    if (!solution->is_live_region[whole->header])
        return false;
    id_vector opcodes = {0};
    for (uint32_t i = shape->cfg.position[whole->header], seen = 0;
         seen < whole->region_count && i < shape->cfg.order.count; i++) {
        uint32_t region = shape->cfg.order.items[i];
        seen += loop_contains(&shape->forest, loop, region);
        if (!solution->is_live_region[region] || shape->forest.innermost[region] != loop)
            continue;
        EACH (id, function->regions.items[region].instructions)
            if (ir_at(function, *id)->opcode == OP_LOAD &&
                count_ways(function, shape->users, *id) >= DISPATCH_WAYS)
                PUSH(solution->arena, opcodes, *id);
    }
    if (!opcodes.count)
        return false;
    for (uint32_t id = 0; id < function->instructions.count; id++)
        if (is_inside(&search, id))
            PUSH(solution->arena, search.instructions, id);
    found->is_counter = NEW_ARRAY(solution->arena, bool, function->instructions.count);
    found->cell = arena_absent_ids(solution->arena, function->instructions.count);
    find_cells(&search);
    EACH (id, opcodes)
        if (found->dispatch == NO_ID && is_fetch(&search, *id, false))
            found->dispatch = *id;
    if (found->dispatch == NO_ID)
        return false;
    mark_counter(&search);
    EACH (id, search.instructions)
        if (is_fetch(&search, *id, true) &&
            (found->is_counter[*id] || count_ways(function, shape->users, *id) ||
             is_index(&search, *id, DEPTH_LIMIT)))
            PUSH(solution->arena, found->fetches, *id);
    return true;
}
