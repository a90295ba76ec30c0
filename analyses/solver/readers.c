/* Follows pointers forwards through the whole module, whatever the context, to see that they are
 * only read through. */
#include "solver/frozen.h"

#include "support/pairs.h"

/* The values that one search may visit. */
#define VALUE_LIMIT 4096

struct marked {
    struct instruction_place place;
    uint32_t levels; /* the loads through it that may still give a pointer that matters */
};

struct search {
    struct solver *solver;
    struct arena *arena;
    bool may_destroy, is_typed;
    struct pair_map marks; /* the levels of each function's instructions */
    VECTOR(struct marked) pending;
    site_vector distances; /* whose operands must both be among the marked */
};

static void mark(struct search *search, uint32_t function, uint32_t instruction, uint32_t levels)
{
    uint32_t *known = pair_find(&search->marks, function, instruction);
    if (known && *known >= levels)
        return;
    if (known)
        *known = levels;
    else
        pair_add(&search->marks, function, instruction, levels);
    PUSH(search->arena, search->pending, {{function, instruction}, levels});
}

static bool follow_call(struct search *search, struct marked from,
                        const struct ir_instruction *call, uint32_t operand)
{
    /* Another thread may still read while a destructor writes. */
    if (call->threads == THREADS_OTHER)
        return false;
    const struct ir_module *module = search->solver->module;
    uint32_t callee = ir_direct_callee(module, module->functions.items[from.place.function], call);
    if (operand && callee != NO_ID)
        mark(search, callee, module->functions.items[callee]->parameters.items[operand - 1],
             from.levels);
    return !operand || callee != NO_ID || (operand == call->read_operand && !from.levels);
}

static bool follow_use(struct search *search, struct marked from, uint32_t id, uint32_t operand)
{
    uint32_t owner = from.place.function;
    const struct ir_function *function = search->solver->module->functions.items[owner];
    const struct ir_instruction *user = ir_at(function, id);
    if (ir_carries_pointer(user, operand)) {
        mark(search, owner, id, from.levels);
        return true;
    }
    switch (user->opcode) {
    case OP_LOAD:
        if (from.levels && user->type.kind == IR_POINTER)
            mark(search, owner, id, from.levels - (from.levels < UINT8_MAX));
        return !from.levels || user->type.kind == IR_POINTER ||
               (user->type.bits == 1 && !user->is_bits) ||
               (search->is_typed && user->access != ACCESS_ANY && user->access != ACCESS_POINTER);
    case OP_MOVE:
        return operand == 1 && !from.levels;
    case OP_RELEASE:
        return search->may_destroy;
    case OP_FILL: /* the end of a lifetime */
        return search->may_destroy && user->is_implicit &&
               ir_operand(function, user, 2)->opcode == OP_CONSTANT;
    case OP_LENGTH:
    case OP_SCAN:
        return true;
    case OP_DISTANCE:
        PUSH(search->arena, search->distances, {owner, user->operands[!operand]});
        return true;
    case OP_CALL:
        return follow_call(search, from, user, operand);
    case OP_RETURN:
        EACH (site, search->solver->survey.callers[owner])
            mark(search, site->function, site->instruction, from.levels);
        return !search->solver->survey.has_other_callers[owner];
    default:
        return ir_has(user, IS_COMPARISON);
    }
}

static bool follow_all(struct search *search)
{
    while (search->pending.count) {
        struct marked from = POP(search->pending);
        const struct shape *shape = solver_shape(search->solver, from.place.function);
        EACH (id, shape->users[from.place.instruction]) {
            const struct ir_instruction *user = ir_at(shape->cfg.function, *id);
            for (uint32_t i = 0; i < user->operand_count; i++)
                if (user->operands[i] == from.place.instruction &&
                    !follow_use(search, from, *id, i))
                    return false;
        }
        if (htab_elements(search->marks.table) > VALUE_LIMIT)
            return false;
    }
    EACH (other, search->distances)
        if (!pair_find(&search->marks, other->function, other->instruction))
            return false;
    return true;
}

static bool search_from(struct solver *solver, const site_vector *pointers,
                        struct pointer_depth depth, bool may_destroy)
{
    struct search search = {solver, arena_create(), may_destroy, .is_typed = depth.is_typed};
    search.marks = pair_map_create(search.arena);
    EACH (pointer, *pointers)
        mark(&search, pointer->function, pointer->instruction, depth.levels);
    bool is_read = follow_all(&search);
    arena_destroy(search.arena);
    solver_tidy(solver);
    return is_read;
}

bool are_only_read(struct solver *solver, const site_vector *pointers, struct pointer_depth depth)
{
    return search_from(solver, pointers, depth, false);
}

bool only_destroys(struct solver *solver, uint32_t function, struct pointer_depth depth)
{
    const struct ir_function *body = solver->module->functions.items[function];
    if (!body->regions.count || body->is_untrusted)
        return false;
    if (!body->parameters.count)
        return true;
    struct instruction_place object = {function, body->parameters.items[0]};
    return search_from(solver, &(site_vector){&object, 1, 1}, depth, true);
}
