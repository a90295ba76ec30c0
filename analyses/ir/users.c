#include "ir/users.h"

id_vector *users_find(struct arena *arena, const struct ir_function *function)
{
    id_vector *users = NEW_ARRAY(arena, id_vector, function->instructions.count);
    size_t total = 0;
    EACH (user, function->instructions) {
        total += user->operand_count;
        for (uint32_t i = 0; i < user->operand_count; i++)
            users[user->operands[i]].capacity++;
    }
    uint32_t *storage = NEW_ARRAY(arena, uint32_t, total);
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        users[id].items = storage;
        storage += users[id].capacity;
    }
    for (uint32_t id = 0; id < function->instructions.count; id++)
        for (uint32_t i = 0; i < ir_at(function, id)->operand_count; i++)
            PUSH(arena, users[ir_at(function, id)->operands[i]], id);
    return users;
}
