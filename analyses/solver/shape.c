/* What a function looks like in every context. */
#include "ir/users.h"
#include "solver/transfer.h"

static bool is_step(const struct ir_function *function, const struct ir_instruction *instruction)
{
    if (!ir_has(instruction, IS_PURE))
        return instruction->opcode != OP_BRANCH && instruction->opcode != OP_SWITCH;
    if (instruction->opcode == OP_PHI || instruction->opcode == OP_SELECT)
        return instruction->type.kind == IR_POINTER;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (ir_operand(function, instruction, i)->type.kind == IR_POINTER &&
            !ir_carries_pointer(instruction, i) && !ir_has(instruction, IS_COMPARISON))
            return true;
    return false;
}

void shape_build(struct arena *arena, const struct ir_function *function, struct shape *shape)
{
    cfg_build(arena, function, &shape->cfg);
    loops_find(arena, &shape->cfg, &shape->forest);
    shape->users = users_find(arena, function);
    shape->steps = NEW_ARRAY(arena, struct step, function->instructions.count);
    shape->first_step = arena_absent_ids(arena, function->regions.count);
    shape->last_step = arena_absent_ids(arena, function->regions.count);
    EACH (region, shape->cfg.order) {
        const id_vector *instructions = &function->regions.items[*region].instructions;
        uint32_t *last = &shape->last_step[*region];
        for (uint32_t rank = 0; rank < instructions->count; rank++) {
            uint32_t id = instructions->items[rank];
            shape->steps[id] =
                (struct step){is_step(function, ir_at(function, id)), rank, *last, NO_ID};
            if (!shape->steps[id].is_step)
                continue;
            *(*last == NO_ID ? &shape->first_step[*region] : &shape->steps[*last].next) = id;
            *last = id;
        }
    }
}
