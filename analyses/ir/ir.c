/* Builds modules and answers the simplest questions about them. */
#include "ir/ir.h"

#include "ir/variadic.h"

#include <string.h>

#define OPCODE_ROW(enumerator, ...) {__VA_ARGS__},
const struct ir_opcode_row ir_opcodes[OP_COUNT] = {IR_OPCODES(OPCODE_ROW)};

#define REASON_ROW(enumerator, phrase) {#enumerator, phrase},
const struct reason_words reason_words[REASON_COUNT] = {{0}, REASONS(REASON_ROW)};

const char *const access_class_names[] = {"any", "i16", "i32",     "i64",
                                          "f32", "f64", "pointer", "none"};

struct ir_function *ir_add_function(struct ir_module *module, const char *name)
{
    struct ir_function *function = NEW(module->arena, struct ir_function);
    function->name = name;
    function->calls = -1;
    function->thunk_target = NO_ID;
    PUSH(module->arena, module->functions, function);
    return function;
}

struct ir_global *ir_add_global(struct ir_module *module, const char *name)
{
    struct ir_global *global = NEW(module->arena, struct ir_global);
    global->name = name;
    global->guard = NO_ID;
    PUSH(module->arena, module->globals, global);
    return global;
}

uint32_t ir_add_region(struct ir_module *module, struct ir_function *function, double weight)
{
    PUSH(module->arena, function->regions, {.weight = weight});
    return function->regions.count - 1;
}

void ir_add_edge(struct ir_module *module, struct ir_function *function, uint32_t from, uint32_t to,
                 bool is_exceptional)
{
    PUSH(module->arena, function->regions.items[from].outgoing, function->edges.count);
    PUSH(module->arena, function->regions.items[to].incoming, function->edges.count);
    PUSH(module->arena, function->edges, {from, to, is_exceptional});
}

uint32_t ir_add_instruction(struct ir_module *module, struct ir_function *function, uint32_t region,
                            enum ir_opcode opcode, struct scalar_type type,
                            const uint32_t *operands, uint32_t operand_count)
{
    uint32_t id = function->instructions.count;
    struct ir_instruction added = {.opcode = opcode,
                                   .type = type,
                                   .region = region,
                                   .statement = NO_ID,
                                   .operand_count = operand_count};
    if (operand_count)
        added.operands = arena_copy(module->arena, operands, operand_count * sizeof *operands);
    if (opcode == OP_PARAMETER) {
        added.count = function->parameters.count;
        PUSH(module->arena, function->parameters, id);
    }
    PUSH(module->arena, function->instructions, added);
    if (region != NO_ID)
        PUSH(module->arena, function->regions.items[region].instructions, id);
    return id;
}

uint32_t ir_add_constant(struct ir_module *module, struct ir_function *function,
                         struct scalar_type type, struct value value)
{
    uint32_t id = ir_add_instruction(module, function, NO_ID, OP_CONSTANT, type, NULL, 0);
    ir_at(function, id)->constant = value;
    return id;
}

void ir_move_body(struct arena *arena, struct ir_function *function)
{
    MOVE_VECTOR(arena, function->parameters);
    MOVE_VECTOR(arena, function->edges);
    MOVE_VECTOR(arena, function->regions);
    EACH (region, function->regions) {
        MOVE_VECTOR(arena, region->instructions);
        MOVE_VECTOR(arena, region->incoming);
        MOVE_VECTOR(arena, region->outgoing);
    }
    MOVE_VECTOR(arena, function->instructions);
    EACH (instruction, function->instructions) {
        if (instruction->name)
            instruction->name = arena_copy(arena, instruction->name, strlen(instruction->name) + 1);
        if (instruction->operand_count)
            instruction->operands =
                arena_copy(arena, instruction->operands,
                           instruction->operand_count * sizeof *instruction->operands);
    }
}

const struct contents *ir_initializer(const struct ir_module *module, uint32_t global)
{
    struct ir_global *entry = module->globals.items[global];
    if (!entry->initializer && module->source.initializer)
        entry->initializer = module->source.initializer(module->source.owner, global);
    return entry->initializer ? entry->initializer : &contents_unknown;
}

static const char *function_name(const void *module, uint32_t id)
{
    return ((const struct ir_module *)module)->functions.items[id]->name;
}

static const char *global_name(const void *module, uint32_t id)
{
    return ((const struct ir_module *)module)->globals.items[id]->name;
}

struct names ir_names(const struct ir_module *module)
{
    return (struct names){function_name, global_name, module};
}

bool ir_carries_pointer(const struct ir_instruction *instruction, uint32_t operand)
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

uint32_t ir_phi_count(const struct ir_function *function, uint32_t region)
{
    const id_vector *instructions = &function->regions.items[region].instructions;
    uint32_t count = 0;
    while (count < instructions->count &&
           ir_at(function, instructions->items[count])->opcode == OP_PHI)
        count++;
    return count;
}

const struct ir_instruction *ir_terminator(const struct ir_function *function, uint32_t region)
{
    const id_vector *instructions = &function->regions.items[region].instructions;
    if (!instructions->count)
        return NULL;
    const struct ir_instruction *last = ir_at(function, LAST(*instructions));
    return ir_has(last, IS_TERMINATOR) ? last : NULL;
}

uint32_t ir_unwinding_call(const struct ir_function *function, uint32_t region)
{
    bool may_unwind = false;
    EACH (edge, function->regions.items[region].outgoing)
        may_unwind |= function->edges.items[*edge].is_exceptional;
    const id_vector *instructions = &function->regions.items[region].instructions;
    for (uint32_t i = instructions->count; may_unwind && i-- > 0;)
        if (ir_at(function, instructions->items[i])->opcode == OP_CALL)
            return instructions->items[i];
    return NO_ID;
}

static bool same_type(struct scalar_type a, struct scalar_type b)
{
    return a.bits == b.bits && (a.kind == b.kind || (ir_is_integer(a) && ir_is_integer(b)));
}

bool ir_call_enters(const struct ir_module *module, const struct ir_function *caller,
                    const struct ir_instruction *call, uint32_t callee)
{
    const struct ir_function *target = module->functions.items[callee];
    if (!target->regions.count || target->is_untrusted ||
        target->parameters.count != call->operand_count - 1 ||
        (call->type.kind != IR_VOID && !same_type(call->type, target->result)))
        return false;
    for (uint32_t i = 0; i < target->parameters.count; i++) {
        const struct ir_instruction *argument = ir_operand(caller, call, i + 1);
        const struct ir_instruction *parameter = ir_at(target, target->parameters.items[i]);
        struct scalar_type passed = argument->type, taken = parameter->type;
        bool is_promoted =
            ir_is_integer(passed) && ir_is_integer(taken) && taken.bits < passed.bits;
        /* A transparent union may be passed as the pointer that it holds. */
        if ((!is_promoted && !same_type(passed, taken)) ||
            ir_is_by_value(argument) != parameter->is_implicit ||
            ir_is_list_argument(argument) != ir_is_list_parameter(parameter))
            return false;
    }
    return true;
}

uint32_t ir_direct_callee(const struct ir_module *module, const struct ir_function *caller,
                          const struct ir_instruction *instruction)
{
    if (instruction->opcode != OP_CALL)
        return NO_ID;
    const struct ir_instruction *callee = ir_operand(caller, instruction, 0);
    bool is_direct = callee->opcode == OP_CONSTANT && callee->constant.kind == VALUE_FUNCTION &&
                     ir_call_enters(module, caller, instruction, callee->constant.symbol);
    return is_direct ? callee->constant.symbol : NO_ID;
}
