/* Names a value by the way to it from the function's arguments or from a global, so that a training
 * run can read it when the function is called. */
#include "ir/variadic.h"
#include "values/values.h"

#define STEP_LIMIT 16

static const struct subject nowhere = {.kind = SUBJECT_ARGUMENT};

static struct subject find_place(const struct ir_function *function, uint32_t id, uint32_t steps)
{
    const struct ir_instruction *pointer = ir_at(function, id);
    if (pointer->type.kind != IR_POINTER || !steps || ir_is_list_parameter(pointer))
        return nowhere;
    if (pointer->opcode == OP_PARAMETER)
        return (struct subject){.kind = SUBJECT_FIELD, .index = pointer->count};
    if (pointer->opcode == OP_CONSTANT && pointer->constant.kind == VALUE_GLOBAL)
        return (struct subject){SUBJECT_GLOBAL, pointer->constant.symbol,
                                .offset = pointer->constant.bits};
    if (pointer->opcode != OP_LOAD && pointer->opcode != OP_OFFSET && pointer->opcode != OP_CONVERT)
        return nowhere;
    struct subject place = find_place(function, pointer->operands[0], steps - 1);
    if (pointer->opcode == OP_OFFSET) {
        const struct ir_instruction *distance = ir_operand(function, pointer, 1);
        if (distance->opcode != OP_CONSTANT || distance->constant.kind != VALUE_INTEGER ||
            (uint64_t)distance->constant.bits > INT32_MAX)
            return nowhere;
        place.offset += distance->constant.bits;
    } else if (pointer->opcode == OP_LOAD) {
        if (place.path.length == SUBJECT_DEPTH_LIMIT)
            return nowhere;
        place.path.offsets[place.path.length++] = (uint32_t)place.offset;
        place.offset = 0;
    }
    return (uint64_t)place.offset > INT32_MAX ? nowhere : place;
}

bool find_subject_at(const struct ir_function *function, uint32_t pointer, struct subject *access)
{
    struct subject place = find_place(function, pointer, STEP_LIMIT);
    place.offset += access->offset;
    place.size = access->size;
    place.is_pointer = access->is_pointer;
    *access = place;
    return place.kind != SUBJECT_ARGUMENT && place.offset >= 0 && place.size <= 8 &&
           !(place.size & (place.size - 1));
}

bool find_subject(const struct ir_function *function, uint32_t id, struct subject *found)
{
    const struct ir_instruction *instruction = ir_at(function, id);
    *found = (struct subject){.is_pointer = instruction->type.kind == IR_POINTER};
    if (instruction->type.kind == IR_VOID || instruction->type.kind == IR_OTHER ||
        ir_is_list_parameter(instruction))
        return false;
    if (instruction->opcode == OP_PARAMETER) {
        found->index = instruction->count;
        found->size = argument_size(instruction->type.bits);
        return true;
    }
    if (instruction->opcode == OP_LOAD) {
        found->size = instruction->size;
        return find_subject_at(function, instruction->operands[0], found);
    }
    struct subject end;
    if (instruction->opcode != OP_DISTANCE ||
        !find_subject(function, instruction->operands[0], &end) ||
        !find_subject(function, instruction->operands[1], found) || found->kind == SUBJECT_ARGUMENT)
        return false;
    end.offset -= end.size;
    bool is_span = subject_equal(end, *found);
    found->path.is_span = true;
    found->is_pointer = false;
    found->size = 8;
    return is_span;
}

bool is_testable(const struct ir_function *function, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(function, id);
    bool is_number_call = instruction->opcode == OP_CALL && ir_is_integer(instruction->type) &&
                          !instruction->routine && ir_names_callee(function, instruction) &&
                          ir_unwinding_call(function, instruction->region) != id;
    return (instruction->opcode == OP_LOAD || instruction->opcode == OP_DISTANCE ||
            is_number_call) &&
           !instruction->is_implicit && instruction->statement != NO_ID &&
           instruction->type.kind != IR_OTHER;
}

struct subject result_subject(const struct ir_function *function, uint32_t id)
{
    const struct ir_instruction *result = ir_at(function, id);
    return (struct subject){SUBJECT_RESULT, result->statement,
                            .size = argument_size(result->type.bits),
                            .is_pointer = result->type.kind == IR_POINTER};
}

bool pass_subject(const struct ir_function *caller, const struct ir_instruction *call,
                  uint32_t argument, struct subject outer, struct subject *inner)
{
    struct subject place = find_place(caller, call->operands[argument + 1], STEP_LIMIT);
    uint32_t depth = place.path.length;
    if (place.kind != outer.kind || place.index != outer.index || depth > outer.path.length ||
        memcmp(place.path.offsets, outer.path.offsets, depth * sizeof *place.path.offsets) != 0)
        return false;
    *inner = (struct subject){
        SUBJECT_FIELD,    argument,
        outer.offset,     outer.size,
        outer.is_pointer, .path = {outer.path.length - depth, .is_span = outer.path.is_span}};
    memcpy(inner->path.offsets, outer.path.offsets + depth,
           inner->path.length * sizeof *place.path.offsets);
    int64_t first = (inner->path.length ? inner->path.offsets[0] : inner->offset) - place.offset;
    if (inner->path.length)
        inner->path.offsets[0] = (uint32_t)first;
    else
        inner->offset = first;
    return first >= 0;
}

struct value observed_as(struct value value, struct scalar_type type)
{
    if (type.kind == IR_OTHER ||
        (type.kind == IR_POINTER && value.kind == VALUE_INTEGER && value.bits))
        return value_unknown();
    if (type.kind == IR_FLOAT && value.kind == VALUE_INTEGER &&
        (type.bits == 64 || !(value.bits >> 32)))
        value.kind = VALUE_FLOAT;
    return fold_reinterpret(value, type);
}
