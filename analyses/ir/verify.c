/* Checks all that the analyses take for granted about a function. */
#include "ir/cfg.h"
#include "ir/text.h"

static bool is_pointer(const struct ir_instruction *instruction)
{
    return instruction->type.kind == IR_POINTER;
}

static const char *check_switch(const struct ir_function *function,
                                const struct ir_instruction *instruction, uint32_t edge_count)
{
    if (instruction->operand_count % 2 == 0 || edge_count != (instruction->operand_count + 1) / 2)
        return "a switch needs a default edge, and two bounds and an edge for each case";
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        const struct ir_instruction *bound = ir_operand(function, instruction, i);
        if (bound->opcode != OP_CONSTANT || bound->constant.kind != VALUE_INTEGER)
            return "the bounds of a case must be integer constants";
    }
    return NULL;
}

static const char *check_form(const struct ir_function *function,
                              const struct ir_instruction *instruction)
{
    const struct ir_region *region = &function->regions.items[instruction->region];
    int wanted = ir_opcodes[instruction->opcode].operand_count;
    if (wanted != IR_ANY_COUNT && instruction->operand_count != (uint32_t)wanted)
        return "it has the wrong number of operands";

    switch (instruction->opcode) {
    case OP_CONSTANT:
        return "constants are written as operands";
    case OP_PARAMETER:
    case OP_LOCAL:
    case OP_RESULT:
        if (instruction->opcode != OP_PARAMETER && !is_pointer(instruction))
            return "its result must be a pointer";
        return instruction->region ? "it belongs in the entry region" : NULL;
    case OP_PHI:
        return instruction->operand_count == region->incoming.count
                   ? NULL
                   : "a phi needs one operand for each incoming edge";
    case OP_OFFSET:
    case OP_ELEMENT:
    case OP_ALLOCATE:
        return is_pointer(instruction) ? NULL : "its result must be a pointer";
    case OP_LOAD:
    case OP_STORE:
    case OP_EXPOSE:
        return instruction->size ? NULL : "it needs a size";
    case OP_CALL:
        return instruction->operand_count ? NULL : "a call needs a callee";
    case OP_BRANCH:
        return region->outgoing.count == 2 ? NULL : "a branch needs two edges";
    case OP_SWITCH:
        return check_switch(function, instruction, region->outgoing.count);
    case OP_RETURN:
        return instruction->operand_count <= 1 && !region->outgoing.count
                   ? NULL
                   : "a return has at most one operand, and no edges";
    default:
        return NULL;
    }
}

/* `is_defined` marks what precedes the instruction in its region. */
static const char *check_operands(const struct cfg *cfg, const struct ir_instruction *instruction,
                                  const bool *is_defined)
{
    const struct ir_function *function = cfg->function;
    const id_vector *incoming = &function->regions.items[instruction->region].incoming;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const struct ir_instruction *operand = ir_operand(function, instruction, i);
        if (operand->opcode == OP_CONSTANT)
            continue;
        bool is_phi = instruction->opcode == OP_PHI;
        uint32_t place =
            is_phi ? function->edges.items[incoming->items[i]].from : instruction->region;
        if (!cfg_reaches(cfg, place))
            continue;
        if (!cfg_dominates(cfg, operand->region, place) ||
            (!is_phi && operand->region == place && !is_defined[instruction->operands[i]]))
            return "an operand's definition does not dominate it";
    }
    return NULL;
}

static const char *check_place(const struct ir_function *function, const struct ir_region *region,
                               const uint32_t *id)
{
    enum ir_opcode opcode = ir_at(function, *id)->opcode;
    if (opcode == OP_PHI && id != region->instructions.items &&
        ir_at(function, id[-1])->opcode != OP_PHI)
        return "phis come first in their region";
    if (opcode == OP_DESTINATION &&
        (id == &LAST(region->instructions) || ir_at(function, id[1])->opcode != OP_CALL))
        return "a call must follow it";
    if (ir_has(ir_at(function, *id), IS_TERMINATOR) && id != &LAST(region->instructions))
        return "it must end its region";
    return NULL;
}

static const char *check_regions(const struct ir_module *module, const struct ir_function *function,
                                 struct arena *scratch)
{
    if (function->regions.items[0].incoming.count)
        return "no edge may lead to the entry region";
    struct cfg cfg;
    cfg_build(scratch, function, &cfg);
    bool *is_defined = NEW_ARRAY(scratch, bool, function->instructions.count);
    EACH (region, function->regions)
        EACH (id, region->instructions) {
            const struct ir_instruction *instruction = ir_at(function, *id);
            const char *fault = check_form(function, instruction);
            fault = fault ? fault : check_place(function, region, id);
            fault = fault ? fault : check_operands(&cfg, instruction, is_defined);
            if (fault)
                return arena_format(module->arena, "%s %s%s in region %u: %s",
                                    ir_opcodes[instruction->opcode].spelling,
                                    instruction->name ? "%" : "instruction",
                                    instruction->name ? instruction->name : "", instruction->region,
                                    fault);
            is_defined[*id] = true;
        }
    return NULL;
}

const char *ir_verify(const struct ir_module *module, const struct ir_function *function)
{
    if (!function->regions.count)
        return NULL;
    struct arena *scratch = arena_create();
    const char *fault = check_regions(module, function, scratch);
    arena_destroy(scratch);
    return fault;
}
