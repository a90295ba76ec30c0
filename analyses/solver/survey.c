#include "solver/survey.h"

#include "ssa/objects.h"

#define ORIGIN_STEPS 8

struct spreading {
    struct arena *scratch;
    struct survey *survey;
    site_vector pending; /* values whose uses have grown */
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
        if (!pointer->operand_count || !carries_pointer(pointer, 0))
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
    if (carries_pointer(instruction, operand))
        return may_step_back(function, instruction) ? POINTER_LOWERED : 0;
    if (instruction->read_operand && operand == instruction->read_operand)
        return 0;
    if (instruction->opcode == OP_CALL)
        return is_direct_call ? POINTER_PASSED : POINTER_PASSED | POINTER_ALTERS;
    if (ir_has(instruction, IS_COMPARISON))
        return !is_foreign_comparison(function, instruction) ? 0
               : ir_has(instruction, IS_EQUALITY)            ? POINTER_EQUATED
                                                             : POINTER_ORDERED;
    bool reads =
        ir_has(instruction, READS_MEMORY) && (!ir_has(instruction, WRITES_MEMORY) || operand == 1);
    return reads ? 0 : POINTER_ALTERS;
}

/* A use of a derived pointer, or of a parameter, is a use of what it came from. */
static void spread_to_sources(const struct ir_module *module, struct spreading *spreading,
                              struct instruction_place value)
{
    const struct ir_instruction *instruction =
        ir_at(module->functions.items[value.function], value.instruction);
    unsigned uses = spreading->survey->pointer_uses[value.function][value.instruction];
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (carries_pointer(instruction, i))
            add_uses(spreading, value.function, instruction->operands[i], uses);
    if (instruction->opcode != OP_PARAMETER)
        return;
    EACH (site, spreading->survey->callers[value.function]) {
        const struct ir_instruction *call =
            ir_at(module->functions.items[site->function], site->instruction);
        add_uses(spreading, site->function, call->operands[instruction->count + 1], uses);
    }
}

static void find_pointer_uses(struct arena *arena, const struct ir_module *module,
                              struct survey *survey)
{
    struct spreading spreading = {.scratch = arena_create(), .survey = survey};
    survey->pointer_uses = NEW_ARRAY(arena, uint8_t *, survey->function_count);
    for (uint32_t id = 0; id < survey->function_count; id++)
        survey->pointer_uses[id] =
            NEW_ARRAY(arena, uint8_t, module->functions.items[id]->instructions.count);

    for (uint32_t id = 0; id < survey->function_count; id++) {
        const struct ir_function *function = module->functions.items[id];
        EACH (instruction, function->instructions) {
            bool is_direct_call = ir_direct_callee(module, function, instruction) != NO_ID;
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                if (ir_operand(function, instruction, i)->type.kind == IR_POINTER)
                    add_uses(&spreading, id, instruction->operands[i],
                             direct_use(function, instruction, is_direct_call, i));
        }
        while (spreading.pending.count)
            spread_to_sources(module, &spreading, POP(spreading.pending));
    }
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
    find_pointer_uses(arena, module, survey);
    survey_statics(arena, module, survey);
}

bool survey_may_substitute(const struct ir_module *module, const struct survey *survey,
                           uint32_t function, uint32_t instruction, struct value constant)
{
    if (constant.kind != VALUE_GLOBAL)
        return true;
    unsigned uses =
        survey->pointer_uses[function][instruction] & ~(POINTER_PASSED | POINTER_LOWERED);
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
