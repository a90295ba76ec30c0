/* Finds where control can go other than by the module's direct calls. */
#include "solver/survey.h"

/* A call that names a function, but does not enter it in the ordinary way, is an outside caller. */
static void find_other_callers(const struct ir_module *module, struct survey *survey)
{
    for (uint32_t id = 0; id < survey->function_count; id++) {
        const struct ir_function *function = module->functions.items[id];
        survey->has_other_callers[id] |= function->is_open && !function->is_main;
        EACH (user, function->instructions)
            for (uint32_t i = 0; i < user->operand_count; i++) {
                const struct ir_instruction *operand = ir_operand(function, user, i);
                if (operand->opcode == OP_CONSTANT && operand->constant.kind == VALUE_FUNCTION &&
                    (i || ir_direct_callee(module, function, user) == NO_ID))
                    survey->has_other_callers[operand->constant.symbol] = true;
            }
    }
}

static void find_exposed(struct arena *scratch, const struct ir_module *module,
                         struct survey *survey)
{
    id_vector pending = {0};
    for (uint32_t id = 0; id < survey->function_count; id++)
        if (survey->has_other_callers[id] ||
            (module->functions.items[id]->is_main && survey->callers[id].count))
            PUSH(scratch, pending, id);
    while (pending.count) {
        uint32_t id = POP(pending);
        if (survey->is_exposed[id])
            continue;
        survey->is_exposed[id] = true;
        const struct ir_function *function = module->functions.items[id];
        EACH (instruction, function->instructions) {
            uint32_t callee = ir_direct_callee(module, function, instruction);
            if (callee != NO_ID)
                PUSH(scratch, pending, callee);
        }
    }
}

static bool may_run_others(const struct ir_module *module, const struct ir_function *function,
                           const struct ir_instruction *instruction)
{
    if (instruction->opcode != OP_CALL)
        return instruction->opcode == OP_OPAQUE && instruction->operand_count &&
               !instruction->is_implicit;
    const struct ir_instruction *callee = ir_operand(function, instruction, 0);
    bool is_leaf = callee->opcode == OP_CONSTANT && callee->constant.kind == VALUE_FUNCTION &&
                   module->functions.items[callee->constant.symbol]->is_leaf;
    return !is_leaf && ir_direct_callee(module, function, instruction) == NO_ID;
}

void survey_mark_callers(struct arena *scratch, const struct survey *survey, uint32_t function,
                         bool *is_marked)
{
    id_vector pending = {0};
    PUSH(scratch, pending, function);
    while (pending.count) {
        uint32_t callee = POP(pending);
        EACH (site, survey->callers[callee])
            if (!is_marked[site->function]) {
                is_marked[site->function] = true;
                PUSH(scratch, pending, site->function);
            }
    }
}

static void find_calling_back(struct arena *scratch, const struct ir_module *module,
                              struct survey *survey)
{
    for (uint32_t id = 0; id < survey->function_count; id++)
        EACH (instruction, module->functions.items[id]->instructions)
            if (!survey->may_call_back[id] &&
                may_run_others(module, module->functions.items[id], instruction)) {
                survey->may_call_back[id] = true;
                survey_mark_callers(scratch, survey, id, survey->may_call_back);
            }
}

void survey_reach(struct arena *arena, const struct ir_module *module, struct survey *survey)
{
    survey->has_other_callers = NEW_ARRAY(arena, bool, survey->function_count);
    survey->is_exposed = NEW_ARRAY(arena, bool, survey->function_count);
    survey->may_call_back = NEW_ARRAY(arena, bool, survey->function_count);
    struct arena *scratch = arena_create();
    find_other_callers(module, survey);
    find_exposed(scratch, module, survey);
    find_calling_back(scratch, module, survey);
    arena_destroy(scratch);
}
