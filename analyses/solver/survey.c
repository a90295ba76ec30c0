#include "solver/survey.h"

#include <stdlib.h>

#define ORIGIN_STEPS 8

struct spreading {
    struct arena *scratch;
    struct survey *survey;
    site_vector pending; /* values whose uses have grown */
    id_vector tested_fields;
    uint32_t *first_unknown_call; /* of each function: one that it makes on every path, or NO_ID */
};

static void add_uses(struct spreading *spreading, uint32_t function, uint32_t value, unsigned uses)
{
    uint8_t *known = &spreading->survey->pointer_uses[function][value];
    if (uses & ~*known) {
        *known |= uses;
        PUSH(spreading->scratch, spreading->pending, {function, value});
    }
}

static bool is_step_from(const struct ir_function *function, uint32_t id, uint32_t phi)
{
    return ir_at(function, id)->opcode == OP_OFFSET && ir_at(function, id)->operands[0] == phi;
}

/* What a pointer was derived from, as far as a short walk tells. */
static uint32_t origin_of(const struct ir_function *function, uint32_t id)
{
    for (uint32_t steps = 0; steps < ORIGIN_STEPS; steps++) {
        const struct ir_instruction *pointer = ir_at(function, id);
        if (!pointer->operand_count || !ir_carries_pointer(pointer, 0))
            break;
        if (pointer->opcode != OP_PHI) {
            id = pointer->operands[0];
            continue;
        }
        if (pointer->operand_count != 2)
            break;
        bool first_steps = is_step_from(function, pointer->operands[0], id);
        if (!first_steps && !is_step_from(function, pointer->operands[1], id))
            break;
        id = pointer->operands[first_steps];
    }
    return id;
}

static bool is_foreign_comparison(const struct ir_function *function,
                                  const struct ir_instruction *test)
{
    return !ir_is_null(ir_operand(function, test, 0)) &&
           !ir_is_null(ir_operand(function, test, 1)) &&
           origin_of(function, test->operands[0]) != origin_of(function, test->operands[1]);
}

static bool may_step_back(const struct ir_function *function, const struct ir_instruction *step)
{
    if (step->opcode != OP_OFFSET && step->opcode != OP_ELEMENT)
        return false;
    const struct ir_instruction *distance = ir_operand(function, step, 1);
    if (distance->opcode != OP_CONSTANT || distance->constant.kind != VALUE_INTEGER)
        return step->opcode == OP_OFFSET || !step->count;
    return (uint64_t)distance->constant.bits > INT32_MAX;
}

static unsigned direct_use(const struct ir_function *function,
                           const struct ir_instruction *instruction, bool is_direct_call,
                           uint32_t operand)
{
    if (ir_carries_pointer(instruction, operand))
        return may_step_back(function, instruction) ? POINTER_LOWERED : 0;
    if (instruction->read_operand && operand == instruction->read_operand)
        return 0;
    if (instruction->opcode == OP_CALL)
        return is_direct_call ? POINTER_PASSED : POINTER_PASSED | POINTER_ALTERS;
    if (ir_has(instruction, IS_COMPARISON))
        return !is_foreign_comparison(function, instruction) ? 0
               : ir_has(instruction, IS_EQUALITY)            ? POINTER_EQUATED
                                                             : POINTER_ORDERED;
    if (instruction->opcode == OP_DISTANCE && origin_of(function, instruction->operands[0]) ==
                                                  origin_of(function, instruction->operands[1]))
        return 0;
    if ((instruction->opcode == OP_STORE && operand) || instruction->opcode == OP_DESTINATION ||
        instruction->opcode == OP_RETURN)
        return POINTER_PASSED | POINTER_ALTERS;
    bool reads =
        ir_has(instruction, READS_MEMORY) && (!ir_has(instruction, WRITES_MEMORY) || operand == 1);
    return reads ? 0 : POINTER_ALTERS;
}

static bool carries_bits(const struct ir_instruction *instruction, uint32_t operand)
{
    switch (instruction->opcode) {
    case OP_SELECT:
        return operand;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_MULTIPLY:
        return !operand;
    case OP_PHI:
    case OP_CONVERT:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return true;
    default:
        return false;
    }
}

/* Whether the value picks some bits of an integer. */
static bool is_masked(const struct ir_instruction *value)
{
    return value->opcode == OP_AND || (value->opcode == OP_CONVERT && value->type.bits == 1);
}

static bool keeps_place(const struct ir_function *function, const struct ir_instruction *derived)
{
    return derived->opcode == OP_CONVERT ||
           (derived->opcode == OP_OFFSET &&
            ir_operand(function, derived, 1)->opcode == OP_CONSTANT);
}

/* A use of a derived pointer, or of a parameter, is a use of what it came from. */
static void spread_to_sources(const struct ir_module *module, struct spreading *spreading,
                              struct instruction_place value)
{
    const struct ir_function *function = module->functions.items[value.function];
    const struct ir_instruction *instruction = ir_at(function, value.instruction);
    unsigned uses = spreading->survey->pointer_uses[value.function][value.instruction];
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (ir_carries_pointer(instruction, i))
            add_uses(spreading, value.function, instruction->operands[i],
                     keeps_place(function, instruction) ? uses : uses & ~POINTER_READ_FIRST);
        else if (carries_bits(instruction, i) &&
                 ir_is_integer(ir_operand(function, instruction, i)->type))
            add_uses(spreading, value.function, instruction->operands[i], uses & BITS_TESTED);
    if (instruction->opcode == OP_LOAD && instruction->field && uses & BITS_TESTED)
        PUSH(spreading->scratch, spreading->tested_fields, instruction->field);
    if (instruction->opcode != OP_PARAMETER)
        return;
    EACH (site, spreading->survey->callers[value.function]) {
        const struct ir_instruction *call =
            ir_at(module->functions.items[site->function], site->instruction);
        bool is_early = site->instruction <= spreading->first_unknown_call[site->function];
        add_uses(spreading, site->function, call->operands[instruction->count + 1],
                 is_early ? uses : uses & ~POINTER_READ_FIRST);
    }
}

/* Only the first regions are sure to run. */
static uint32_t find_unknown_call(const struct ir_module *module,
                                  const struct ir_function *function)
{
    for (uint32_t region = 0; region < function->regions.count; region++) {
        EACH (id, function->regions.items[region].instructions)
            if (ir_at(function, *id)->opcode == OP_CALL &&
                ir_at(function, *id)->access == ACCESS_ANY &&
                ir_direct_callee(module, function, ir_at(function, *id)) == NO_ID)
                return *id;
        if (function->regions.items[region].outgoing.count != 1)
            break;
    }
    return NO_ID;
}

static void add_direct_uses(const struct ir_module *module, struct spreading *spreading,
                            uint32_t owner, uint32_t id)
{
    const struct ir_function *function = module->functions.items[owner];
    const struct ir_instruction *user = ir_at(function, id);
    bool is_direct_call = ir_direct_callee(module, function, user) != NO_ID;
    bool is_test =
        ir_has(user, IS_COMPARISON) || user->opcode == OP_SWITCH || user->opcode == OP_SELECT;
    for (uint32_t i = 0; i < user->operand_count; i++)
        if (ir_operand(function, user, i)->type.kind == IR_POINTER)
            add_uses(spreading, owner, user->operands[i],
                     direct_use(function, user, is_direct_call, i));
        else if (is_test && !i && is_masked(ir_operand(function, user, i)))
            add_uses(spreading, owner, user->operands[i], BITS_TESTED);
    if (user->opcode == OP_LOAD && id < spreading->first_unknown_call[owner])
        add_uses(spreading, owner, user->operands[0], POINTER_READ_FIRST);
    spreading->survey->has_result[owner] |= user->opcode == OP_RESULT;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* What is stored in a field is tested if any load of that field is. */
static void add_stored_flags(const struct ir_module *module, struct spreading *spreading)
{
    id_vector fields = spreading->tested_fields;
    spreading->tested_fields = (id_vector){0};
    if (!fields.count)
        return;
    qsort(fields.items, fields.count, sizeof *fields.items, compare_ids);
    for (uint32_t id = 0; id < spreading->survey->function_count; id++)
        EACH (store, module->functions.items[id]->instructions)
            if (store->opcode == OP_STORE && store->field &&
                ir_is_integer(ir_operand(module->functions.items[id], store, 1)->type) &&
                bsearch(&store->field, fields.items, fields.count, sizeof *fields.items,
                        compare_ids))
                add_uses(spreading, id, store->operands[1], BITS_TESTED);
    while (spreading->pending.count)
        spread_to_sources(module, spreading, POP(spreading->pending));
}

static void find_pointer_uses(struct arena *arena, const struct ir_module *module,
                              struct survey *survey)
{
    struct spreading spreading = {.scratch = arena_create(), .survey = survey};
    spreading.first_unknown_call = arena_absent_ids(spreading.scratch, survey->function_count);
    survey->pointer_uses = NEW_ARRAY(arena, uint8_t *, survey->function_count);
    survey->has_result = NEW_ARRAY(arena, bool, survey->function_count);
    for (uint32_t id = 0; id < survey->function_count; id++) {
        const struct ir_function *function = module->functions.items[id];
        survey->pointer_uses[id] = NEW_ARRAY(arena, uint8_t, function->instructions.count);
        spreading.first_unknown_call[id] = find_unknown_call(module, function);
    }

    for (uint32_t id = 0; id < survey->function_count; id++) {
        for (uint32_t user = 0; user < module->functions.items[id]->instructions.count; user++)
            add_direct_uses(module, &spreading, id, user);
        while (spreading.pending.count)
            spread_to_sources(module, &spreading, POP(spreading.pending));
    }
    add_stored_flags(module, &spreading);
    for (uint32_t id = 0; id < survey->function_count; id++)
        for (uint32_t value = 0; value < module->functions.items[id]->instructions.count; value++)
            if (ir_at(module->functions.items[id], value)->opcode != OP_PARAMETER)
                survey->pointer_uses[id][value] &= ~POINTER_READ_FIRST;
    arena_destroy(spreading.scratch);
}

void survey_module(struct arena *arena, const struct ir_module *module, struct survey *survey)
{
    *survey = (struct survey){.function_count = module->functions.count,
                              .global_count = module->globals.count,
                              .callers = NEW_ARRAY(arena, site_vector, module->functions.count)};
    for (uint32_t caller = 0; caller < survey->function_count; caller++) {
        const struct ir_function *function = module->functions.items[caller];
        for (uint32_t id = 0; id < function->instructions.count; id++) {
            uint32_t callee = ir_direct_callee(module, function, ir_at(function, id));
            if (callee != NO_ID)
                PUSH(arena, survey->callers[callee], {caller, id});
        }
    }
    survey->frozen_as = arena_absent_ids(arena, survey->global_count);
    find_pointer_uses(arena, module, survey);
    survey_reach(arena, module, survey);
    survey_statics(arena, module, survey);
}

bool survey_may_substitute(const struct ir_module *module, const struct survey *survey,
                           uint32_t function, uint32_t instruction, struct value constant)
{
    if (constant.kind != VALUE_GLOBAL)
        return true;
    unsigned uses = survey->pointer_uses[function][instruction] &
                    (POINTER_ALTERS | POINTER_ORDERED | POINTER_EQUATED);
    return module->globals.items[constant.symbol]->is_duplicated ? !uses
                                                                 : !(uses & POINTER_EQUATED);
}

const struct contents *survey_constant_data(const struct ir_module *module,
                                            const struct survey *survey, struct value address)
{
    if (address.kind != VALUE_GLOBAL)
        return NULL;
    bool is_fixed =
        module->globals.items[address.symbol]->is_constant ||
        (address.symbol < survey->global_count && survey->is_never_written[address.symbol]);
    return is_fixed ? ir_initializer(module, address.symbol) : NULL;
}
