/* Finds the objects and tags the pointers, whatever the calling context. */
#include "ssa/objects.h"

/* A tag that may still become any object's. */
#define TAG_PENDING (NO_ID - 1)

bool carries_pointer(const struct ir_instruction *instruction, uint32_t operand)
{
    if (instruction->type.kind != IR_POINTER)
        return false;
    switch (instruction->opcode) {
    case OP_PHI:
        return true;
    case OP_SELECT:
        return operand > 0;
    case OP_CONVERT:
    case OP_OFFSET:
    case OP_ELEMENT:
        return operand == 0;
    default:
        return false;
    }
}

static bool is_derived_pointer(const struct ir_instruction *instruction)
{
    return instruction->operand_count &&
           carries_pointer(instruction, instruction->opcode == OP_SELECT);
}

uint32_t object_of_static(const struct objects *objects, uint32_t global)
{
    for (uint32_t i = 0; i < objects->all.count && objects->all.items[i].kind == OBJECT_STATIC; i++)
        if (objects->all.items[i].origin == global)
            return i;
    return NO_ID;
}

bool is_own_object(const struct objects *objects, uint32_t object)
{
    if (object == NO_ID || objects->all.items[object].kind < OBJECT_LOCAL)
        return false;
    return ir_at(objects->ssa.cfg->function, objects->all.items[object].origin)->opcode != OP_CALL;
}

static bool may_be_fresh(const struct ir_module *module, const struct ir_function *function,
                         const struct ir_instruction *instruction)
{
    if (instruction->opcode != OP_CALL)
        return instruction->opcode == OP_ALLOCATE;
    return !ir_names_callee(function, instruction) ||
           ir_direct_callee(module, function, instruction) != NO_ID;
}

static void add_objects(struct arena *arena, const struct ir_module *module, const struct cfg *cfg,
                        enum object_kind kind, struct objects *objects)
{
    const struct ir_function *function = cfg->function;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        const struct ir_instruction *instruction = ir_at(function, id);
        bool is_origin = kind == OBJECT_PARAMETER ? instruction->opcode == OP_PARAMETER
                         : kind == OBJECT_LOCAL   ? instruction->opcode == OP_LOCAL
                                                  : may_be_fresh(module, function, instruction);
        if (is_origin && instruction->type.kind == IR_POINTER &&
            objects->all.count < OBJECT_LIMIT && cfg_reaches(cfg, instruction->region)) {
            objects->tags[id] = objects->all.count;
            PUSH(arena, objects->all, {kind, id});
        }
    }
}

static uint32_t merged_tag(const struct cfg *cfg, const struct objects *objects,
                           const struct ir_instruction *instruction)
{
    bool is_merge = instruction->opcode == OP_PHI || instruction->opcode == OP_SELECT;
    uint32_t merged = TAG_PENDING;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        uint32_t tag = objects->tags[instruction->operands[i]];
        if (!carries_pointer(instruction, i) || tag == TAG_PENDING ||
            (is_merge && ir_is_null(ir_operand(cfg->function, instruction, i))))
            continue;
        merged = merged == TAG_PENDING || merged == tag ? tag : NO_ID;
    }
    if (merged >= TAG_PENDING || instruction->opcode != OP_PHI)
        return merged;

    /* Only a phi above an allocation can keep an earlier result alive while it runs again. */
    const struct object *object = &objects->all.items[merged];
    bool may_be_earlier =
        object->kind == OBJECT_FRESH &&
        cfg_dominates(cfg, instruction->region, ir_at(cfg->function, object->origin)->region);
    return may_be_earlier ? NO_ID : merged;
}

static void propagate_tags(struct arena *scratch, const struct cfg *cfg, const id_vector *users,
                           struct objects *objects)
{
    const struct ir_function *function = cfg->function;
    uint32_t *tags = objects->tags;
    id_vector pending = {0};
    for (uint32_t id = function->instructions.count; id-- > 0;)
        if (tags[id] == NO_ID && is_derived_pointer(ir_at(function, id))) {
            tags[id] = TAG_PENDING;
            PUSH(scratch, pending, id);
        }
    while (pending.count) {
        uint32_t id = POP(pending);
        uint32_t tag = merged_tag(cfg, objects, ir_at(function, id));
        if (tags[id] == NO_ID || tag == tags[id])
            continue;
        tags[id] = tags[id] == TAG_PENDING ? tag : NO_ID;
        EACH (user, users[id])
            if (tags[*user] != NO_ID && is_derived_pointer(ir_at(function, *user)))
                PUSH(scratch, pending, *user);
    }
    /* What is still pending can only be null, or computed from it. */
    for (uint32_t id = 0; id < function->instructions.count; id++)
        if (tags[id] == TAG_PENDING)
            tags[id] = NO_ID;
}

void objects_find(struct arena *arena, const struct ir_module *module, uint32_t function,
                  const struct cfg *cfg, const id_vector *users, const id_vector *statics,
                  struct objects *objects)
{
    const struct ir_function *body = cfg->function;
    *objects = (struct objects){.tags = arena_absent_ids(arena, body->instructions.count)};
    EACH (global, statics[function])
        PUSH(arena, objects->all, {OBJECT_STATIC, *global});
    for (uint32_t id = 0; id < body->instructions.count; id++) {
        const struct ir_instruction *instruction = ir_at(body, id);
        if (instruction->opcode == OP_CONSTANT && instruction->constant.kind == VALUE_GLOBAL)
            objects->tags[id] = object_of_static(objects, instruction->constant.symbol);
    }
    add_objects(arena, module, cfg, OBJECT_PARAMETER, objects);
    add_objects(arena, module, cfg, OBJECT_LOCAL, objects);
    add_objects(arena, module, cfg, OBJECT_FRESH, objects);

    struct arena *scratch = arena_create();
    propagate_tags(scratch, cfg, users, objects);
    arena_destroy(scratch);
    objects_add_accesses(arena, module, cfg, statics, objects);
}
