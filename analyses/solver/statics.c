/* Sorts the enclosed globals into those never written, those private to main, and the rest. */
#include "solver/survey.h"

/* Each costs a slot in the contexts of all functions above its users. */
#define STATIC_LIMIT 32

struct global_use {
    bool is_exposed;    /* code outside main's call tree may do more than load from it */
    bool is_lent;       /* it may be written through a parameter */
    bool is_configured; /* something suggests that constants are put into it */
};

static bool may_configure(const struct ir_module *module, const struct ir_function *function,
                          const struct ir_instruction *user)
{
    if (user->opcode == OP_STORE) {
        enum ir_opcode source = ir_operand(function, user, 1)->opcode;
        return source == OP_CONSTANT || source == OP_PARAMETER || source == OP_CALL;
    }
    return user->opcode == OP_MOVE || ir_direct_callee(module, function, user) != NO_ID;
}

/* For `table[count]`, the global that counts the entries; otherwise NO_ID. */
static uint32_t counter_of(const struct ir_function *function, const struct ir_instruction *user)
{
    const struct ir_instruction *index =
        user->opcode == OP_ELEMENT ? ir_operand(function, user, 1) : NULL;
    if (index && index->opcode == OP_CONVERT)
        index = ir_operand(function, index, 0);
    return index && index->opcode == OP_LOAD ? ir_named_global(ir_operand(function, index, 0))
                                             : NO_ID;
}

static struct global_use *find_global_uses(struct arena *scratch, const struct ir_module *module,
                                           const struct survey *survey)
{
    bool runs_once = false;
    EACH (function, module->functions)
        runs_once |= (*function)->is_main && (*function)->is_startup;
    struct global_use *uses = NEW_ARRAY(scratch, struct global_use, survey->global_count);
    for (uint32_t id = 0; id < survey->function_count; id++) {
        const struct ir_function *function = module->functions.items[id];
        EACH (user, function->instructions)
            for (uint32_t i = 0; i < user->operand_count; i++) {
                uint32_t global = ir_named_global(ir_operand(function, user, i));
                if (global == NO_ID)
                    continue;
                unsigned pointer_uses = survey->pointer_uses[id][user->operands[i]];
                survey->is_watched[global] |= survey->is_exposed[id];
                if (!(pointer_uses & POINTER_ALTERS))
                    continue;
                uses[global].is_lent |= (pointer_uses & POINTER_PASSED) != 0;
                survey->is_never_written[global] = false;
                uses[global].is_exposed |= survey->is_exposed[id];
                uses[global].is_configured |= may_configure(module, function, user);
                uint32_t counter = runs_once ? counter_of(function, user) : NO_ID;
                if (counter != NO_ID)
                    uses[global].is_configured = uses[counter].is_configured = true;
            }
    }
    return uses;
}

/* For each function, a bit for each chosen global that it or a callee names. */
static uint32_t *find_mentions(struct arena *scratch, const struct ir_module *module,
                               const struct survey *survey, const uint32_t *bit_of_global)
{
    uint32_t *mentions = NEW_ARRAY(scratch, uint32_t, survey->function_count);
    id_vector pending = {0};
    for (uint32_t id = 0; id < survey->function_count; id++) {
        EACH (instruction, module->functions.items[id]->instructions)
            if (ir_named_global(instruction) != NO_ID)
                mentions[id] |= bit_of_global[ir_named_global(instruction)];
        if (mentions[id])
            PUSH(scratch, pending, id);
    }
    while (pending.count) {
        uint32_t callee = POP(pending);
        EACH (site, survey->callers[callee])
            if (mentions[callee] & ~mentions[site->function]) {
                mentions[site->function] |= mentions[callee];
                PUSH(scratch, pending, site->function);
            }
    }
    return mentions;
}

void survey_statics(struct arena *arena, const struct ir_module *module, struct survey *survey)
{
    survey->statics = NEW_ARRAY(arena, id_vector, survey->function_count);
    survey->is_watched = NEW_ARRAY(arena, bool, survey->global_count);
    survey->is_never_written = NEW_ARRAY(arena, bool, survey->global_count);
    for (uint32_t id = 0; id < survey->global_count; id++)
        survey->is_never_written[id] = module->globals.items[id]->is_enclosed;

    struct arena *scratch = arena_create();
    const struct global_use *uses = find_global_uses(scratch, module, survey);
    uint32_t *bit_of_global = NEW_ARRAY(scratch, uint32_t, survey->global_count);
    bool has_main = false;
    EACH (function, module->functions)
        has_main |= (*function)->is_main;
    id_vector chosen = {0};
    for (uint32_t id = 0; id < survey->global_count && chosen.count < STATIC_LIMIT; id++) {
        const struct ir_global *global = module->globals.items[id];
        /* A parameter that points to a private object is taken to be the only way to it. */
        bool is_owned = global->is_enclosed && !global->is_constant &&
                        !survey->is_never_written[id] && uses[id].is_configured &&
                        !uses[id].is_exposed && !(survey->is_watched[id] && uses[id].is_lent);
        if (survey->frozen_as[id] == NO_ID ? is_owned : has_main && global->guard == NO_ID) {
            bit_of_global[id] = 1U << chosen.count;
            PUSH(scratch, chosen, id);
        }
    }

    const uint32_t *mentions = find_mentions(scratch, module, survey, bit_of_global);
    for (uint32_t id = 0; id < survey->function_count; id++)
        EACH (global, chosen)
            if (mentions[id] & bit_of_global[*global])
                PUSH(arena, survey->statics[id], *global);
    arena_destroy(scratch);
}
