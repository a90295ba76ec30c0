/* Turns each use of a tagged pointer into a node of the memory SSA.  A call is a partial definition
 * of all that it is given; the solver works out, for each context, what it really changes. */
#include "ssa/objects.h"

enum role { ROLE_NONE, ROLE_READ, ROLE_WRITE, ROLE_CAPTURE };

uint32_t objects_end_node(const struct objects *objects, uint32_t instruction)
{
    uint32_t end = objects->first_node[instruction];
    while (end < objects->ssa.nodes.count && ssa_at(&objects->ssa, end)->kind != NODE_REFINE &&
           ssa_at(&objects->ssa, end)->instruction == instruction)
        end++;
    return end;
}

uint32_t objects_access(const struct objects *objects, uint32_t instruction, uint32_t object)
{
    if (object == NO_ID)
        return NO_ID;
    uint32_t end = objects_end_node(objects, instruction);
    for (uint32_t node = objects->first_node[instruction]; node < end; node++)
        if (ssa_at(&objects->ssa, node)->object == object)
            return node;
    return NO_ID;
}

static enum role operand_role(const struct objects *objects, uint32_t id,
                              const struct ir_instruction *instruction, uint32_t operand)
{
    uint32_t tag = objects->tags[instruction->operands[operand]];
    if (carries_pointer(instruction, operand))
        return objects->tags[id] == tag ? ROLE_NONE : ROLE_CAPTURE;
    if (ir_has(instruction, IS_COMPARISON))
        return ROLE_NONE;
    switch (instruction->opcode) {
    case OP_DISTANCE:
        return objects->tags[instruction->operands[!operand]] == tag ? ROLE_NONE : ROLE_CAPTURE;
    case OP_LOAD:
    case OP_LENGTH:
        return ROLE_READ;
    case OP_SCAN:
        return operand < 2 ? ROLE_READ : ROLE_CAPTURE;
    case OP_MOVE:
        return operand == 0 ? ROLE_WRITE : operand == 1 ? ROLE_READ : ROLE_CAPTURE;
    case OP_STORE:
    case OP_FILL:
    case OP_RELEASE:
        return operand == 0 ? ROLE_WRITE : ROLE_CAPTURE;
    case OP_CALL:
        return operand > 0 ? ROLE_WRITE : ROLE_CAPTURE;
    case OP_RETURN:
        return objects->all.items[tag].kind == OBJECT_STATIC ? ROLE_CAPTURE : ROLE_READ;
    default:
        return ROLE_CAPTURE;
    }
}

/* An instruction has one node for each object, which takes the strongest of its roles. */
static void touch(struct objects *objects, uint32_t id, uint32_t object, enum role role)
{
    if (role == ROLE_NONE)
        return;
    struct memory_ssa *ssa = &objects->ssa;
    uint32_t node = objects_access(objects, id, object);
    if (node == NO_ID)
        node = ssa_add(ssa, NODE_USE, object, ir_at(ssa->cfg->function, id)->region, id);
    if (role >= ROLE_WRITE)
        ssa_at(ssa, node)->kind = NODE_PARTIAL;
    ssa_at(ssa, node)->captures |= role == ROLE_CAPTURE;
}

static void add_instruction(const struct ir_module *module, const id_vector *statics,
                            struct objects *objects, uint32_t id)
{
    const struct ir_function *function = objects->ssa.cfg->function;
    const struct ir_instruction *instruction = ir_at(function, id);
    objects->first_node[id] = objects->ssa.nodes.count;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (objects->tags[instruction->operands[i]] != NO_ID)
            touch(objects, id, objects->tags[instruction->operands[i]],
                  operand_role(objects, id, instruction, i));

    uint32_t callee = ir_direct_callee(module, function, instruction);
    if (callee != NO_ID)
        EACH (global, statics[callee])
            touch(objects, id, object_of_static(objects, *global), ROLE_WRITE);
    if (instruction->opcode == OP_RETURN)
        for (uint32_t object = 0;
             object < objects->all.count && objects->all.items[object].kind <= OBJECT_PARAMETER;
             object++)
            touch(objects, id, object, ROLE_READ);
    if ((instruction->opcode == OP_CALL || instruction->opcode == OP_ALLOCATE) &&
        objects->tags[id] != NO_ID)
        ssa_add(&objects->ssa, NODE_WHOLE, objects->tags[id], instruction->region, id);
}

const struct ir_instruction *result_test(const struct ir_function *function, uint32_t region)
{
    const struct ir_instruction *branch = ir_terminator(function, region);
    if (!branch || branch->opcode != OP_BRANCH)
        return NULL;
    const struct ir_instruction *test = ir_operand(function, branch, 0);
    if (!ir_has(test, IS_COMPARISON))
        return NULL;
    enum ir_opcode left = ir_operand(function, test, 0)->opcode;
    enum ir_opcode right = ir_operand(function, test, 1)->opcode;
    return (left == OP_CALL && right == OP_CONSTANT) || (left == OP_CONSTANT && right == OP_CALL)
               ? test
               : NULL;
}

/* The call of which we learn something by entering this region; otherwise NO_ID. */
static uint32_t refined_call(const struct ir_function *function, uint32_t region)
{
    const id_vector *incoming = &function->regions.items[region].incoming;
    if (incoming->count != 1 || function->edges.items[incoming->items[0]].is_exceptional)
        return NO_ID;
    uint32_t from = function->edges.items[incoming->items[0]].from;
    const struct ir_instruction *test = result_test(function, from);
    return test ? test->operands[ir_operand(function, test, 0)->opcode != OP_CALL]
                : ir_unwinding_call(function, from);
}

void objects_add_accesses(struct arena *arena, const struct ir_module *module,
                          const struct cfg *cfg, const id_vector *statics, struct objects *objects)
{
    const struct ir_function *function = cfg->function;
    struct memory_ssa *ssa = &objects->ssa;
    ssa_begin(arena, cfg, objects->all.count, ssa);
    objects->first_node = arena_absent_ids(arena, function->instructions.count);
    EACH (region, cfg->order) {
        uint32_t call = refined_call(function, *region);
        if (call != NO_ID) {
            uint32_t end = objects_end_node(objects, call);
            for (uint32_t node = objects->first_node[call]; node < end; node++)
                ssa_add(ssa, NODE_REFINE, ssa_at(ssa, node)->object, *region, call);
        }
        EACH (id, function->regions.items[*region].instructions)
            add_instruction(module, statics, objects, *id);
    }
    ssa_finish(ssa);
}
