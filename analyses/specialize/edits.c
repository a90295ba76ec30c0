/* What a solution allows to be changed in its function. */
#include "specialize/specializer.h"

#include <sys/param.h>

/* The most that one block, and all of a function's, may add to its frame. */
#define SCRATCH_BLOCK_LIMIT 1024
#define SCRATCH_FRAME_LIMIT 2048

static bool is_substituted(const struct solution *solution, uint32_t id)
{
    const struct solver *solver = solution->solver;
    return value_is_known(solution->values[id]) &&
           (ir_at(solution->function, id)->opcode == OP_CONSTANT ||
            survey_may_substitute(solver->module, &solver->survey, solution->context->function, id,
                                  solution->values[id]));
}

/* GCC does the arithmetic on constants, but not that on known bits or related pointers. */
static bool is_beyond_gcc(const struct solution *solution, const struct ir_instruction *instruction)
{
    switch (instruction->opcode) {
    case OP_AND:
    case OP_OR:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_CONVERT:
    case OP_DISTANCE:
        break;
    default:
        if (!ir_has(instruction, IS_COMPARISON))
            return ir_has(instruction, IS_LOOKUP) || instruction->opcode == OP_CALL;
    }
    bool has_all = true;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        has_all &= is_substituted(solution, instruction->operands[i]);
    return !has_all && !instruction->is_implicit && instruction->type.kind != IR_POINTER;
}

static void add_fold(struct specializer *specializer, const struct solution *solution,
                     struct candidate *candidate, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    if (instruction->statement != NO_ID && value_is_constant(solution->values[id]) &&
        is_beyond_gcc(solution, instruction) && is_substituted(solution, id))
        PUSH(specializer->arena, candidate->edits->folds,
             {instruction->statement, solution->values[id]});
}

/* GCC does not see through the copy of a struct.  Once the loop is unrolled, it may read several
 * such copies back as one vector, which stalls the processor. */
static void add_word_move(struct specializer *specializer, const struct solution *solution,
                          struct candidate *candidate, const struct ir_instruction *move)
{
    if (move->opcode != OP_MOVE || !solution->is_live_region[move->region] ||
        solution->shape->forest.innermost[move->region] == NO_ID)
        return;
    struct value size = solution_operand(solution, move, 2);
    if (size.kind == VALUE_INTEGER && (size.bits == 2 || size.bits == 4 || size.bits == 8))
        PUSH(specializer->arena, candidate->edits->word_moves, move->statement);
}

/* Whether the function, and all that it calls, get at the slot's object only through the slot. */
static bool is_only_way(const struct solution *solution, uint32_t object)
{
    const struct context *context = solution->context;
    const struct contents *contents = context->bindings[object].contents;
    const struct journal_entry *entry = journal_find(&solution->journal, object);
    if (!contents || contents->is_escaped || contents->holes.count || !entry ||
        entry->effect.capture || entry->effect.holes.count || entry->effect.is_stored)
        return false;
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        const struct binding *other = &context->bindings[slot];
        if (slot != object && value_points_into(other->value, object))
            return false;
        for (uint32_t i = 0; other->contents && i < other->contents->count; i++)
            if (value_points_into(other->contents->facts[i].value, object))
                return false;
    }
    for (uint32_t id = 0; id < solution->function->instructions.count; id++)
        if (!ir_has(ir_at(solution->function, id), IS_PURE) &&
            value_points_into(solution->values[id], object))
            return false;
    return true;
}

/* That a pointer has no alias lets GCC keep values in registers across the stores of a loop, and
 * vectorize without testing for overlap. */
static void find_exclusive(struct specializer *specializer, const struct solution *solution,
                           struct candidate *candidate)
{
    const struct ir_function *function = solution->function;
    const struct shape *shape = solution->shape;
    bool stores_in_loop = false;
    EACH (instruction, function->instructions)
        stores_in_loop |= instruction->opcode == OP_STORE &&
                          solution->is_live_region[instruction->region] &&
                          shape->forest.innermost[instruction->region] != NO_ID;
    if (!stores_in_loop && !is_exhaustive(specializer->costs.model))
        return;

    bool *is_accessed = NEW_ARRAY(solution->arena, bool, solution->objects->count);
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        const struct ir_instruction *access = ir_at(function, id);
        if (!ir_is_access(access) || !solution->is_live_region[access->region] ||
            !value_is_followed(solution->values[access->operands[0]]))
            continue;
        is_accessed[solution->values[access->operands[0]].object] |=
            !value_is_constant(solution->values[id]) &&
            (shape->forest.innermost[access->region] != NO_ID ||
             is_exhaustive(specializer->costs.model));
    }
    for (uint32_t slot = 0; slot < function->parameters.count; slot++)
        if (is_accessed[slot] && is_only_way(solution, slot))
            PUSH(specializer->arena, candidate->edits->exclusive, slot);
}

/* Through direct calls, or through code that is called in some other way. */
static bool may_recur(const struct solution *solution)
{
    const struct survey *survey = &solution->solver->survey;
    if (survey->is_exposed[solution->context->function] &&
        survey->may_call_back[solution->context->function])
        return true;
    bool *is_above = NEW_ARRAY(solution->arena, bool, survey->function_count);
    survey_mark_callers(solution->arena, survey, solution->context->function, is_above);
    return is_above[solution->context->function];
}

/* How many statements free the block by its own name; NO_ID if anything else may free it. */
static uint32_t count_releases(const struct solution *solution, uint32_t allocation)
{
    uint32_t object = solution->values[allocation].object, count = 0;
    for (uint32_t id = 0; id < solution->function->instructions.count; id++) {
        const struct ir_instruction *instruction = ir_at(solution->function, id);
        const struct call *call = solution->calls[id];
        for (uint32_t slot = 0; call && call->summary && slot < call->context->slot_count; slot++)
            if (call->placements[slot].object == object && call->summary->effects[slot].is_released)
                return NO_ID;
        if (instruction->opcode != OP_RELEASE)
            continue;
        if (instruction->operands[0] == allocation && instruction->is_removable)
            count++;
        else if (value_points_into(solution->values[instruction->operands[0]], object))
            return NO_ID;
    }
    return count;
}

/* Unknown if calloc would find that its product overflows. */
static struct value block_size(const struct solution *solution,
                               const struct ir_instruction *allocation)
{
    const struct ir_instruction *size = ir_operand(solution->function, allocation, 0);
    for (uint32_t i = 0; size->statement == allocation->statement && i < size->operand_count; i++)
        if ((uint64_t)solution_operand(solution, size, i).bits > SCRATCH_BLOCK_LIMIT)
            return value_unknown();
    return solution_operand(solution, allocation, 0);
}

/* A small block that the call alone uses can be a local, once its size is a constant. */
static void find_scratch(struct specializer *specializer, const struct solution *solution,
                         struct candidate *candidate)
{
    if (solution->function->is_always_inlined ||
        specializer->functions[solution->context->function].relies_on_inlining)
        return;
    int64_t room = SCRATCH_FRAME_LIMIT;
    EACH (entry, solution->journal.entries) {
        uint32_t id = solution->objects->items[entry->object].origin;
        const struct ir_instruction *allocation =
            entry->is_born ? ir_at(solution->function, id) : NULL;
        const struct effect *effect = &entry->effect;
        if (!allocation || !allocation->is_removable || effect->capture || effect->is_stored ||
            effect->is_returned || effect->holes.count ||
            ir_operand(solution->function, allocation, 0)->opcode == OP_CONSTANT)
            continue;
        struct value size = block_size(solution, allocation);
        if (size.kind != VALUE_INTEGER || size.bits <= 0)
            continue;
        /* A block may be shorter than its struct, but GCC takes no variable to be. */
        size.bits = MAX(size.bits, effect->type_size);
        if (size.bits > MIN(SCRATCH_BLOCK_LIMIT, room))
            continue;
        uint32_t releases = count_releases(solution, id);
        if (releases == NO_ID || !releases || may_recur(solution))
            continue;
        room -= size.bits;
        PUSH(specializer->arena, candidate->edits->scratch,
             {allocation->statement, (uint32_t)size.bits, releases});
        double saving =
            2 * solution->function->regions.items[allocation->region].weight *
            instruction_cost(specializer->module, solution->function, id, solution->values).time;
        candidate->own_saving += saving;
        candidate->time = MAX(candidate->time - saving, 1);
    }
}

void find_edits(struct specializer *specializer, const struct solution *solution,
                struct candidate *candidate)
{
    candidate->obstacle = solution->function->obstacle;
    candidate->edits->borrows = solution_borrows(solution);
    for (uint32_t id = 0; id < solution->function->instructions.count; id++) {
        add_fold(specializer, solution, candidate, id);
        add_word_move(specializer, solution, candidate, ir_at(solution->function, id));
    }
    find_exclusive(specializer, solution, candidate);
    find_scratch(specializer, solution, candidate);
    if (solution->function->obstacle)
        candidate->changes.count = 0;
}
