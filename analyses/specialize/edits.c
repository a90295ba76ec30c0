/* What a solution allows to be changed in its function. */
#include "specialize/specializer.h"

static void add_fold(struct specializer *specializer, const struct solution *solution,
                     struct candidate *candidate, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    bool is_beyond_gcc = ir_has(instruction, IS_LOOKUP) || instruction->opcode == OP_CALL;
    if (is_beyond_gcc && instruction->statement != NO_ID &&
        value_is_constant(solution->values[id]) &&
        survey_may_substitute(specializer->module, &specializer->solver.survey,
                              candidate->context->function, id, solution->values[id]))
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

    const struct memory_ssa *ssa = &shape->objects.ssa;
    bool *is_accessed = NEW_ARRAY(solution->arena, bool, ssa->object_count);
    bool *is_escaped = NEW_ARRAY(solution->arena, bool, ssa->object_count);
    for (uint32_t id = 0; id < ssa->nodes.count; id++) {
        const struct memory_node *node = ssa_at(ssa, id);
        is_escaped[node->object] |= solution->contents[id] && solution->contents[id]->is_escaped;
        if (node->instruction == NO_ID || !solution->is_live_region[node->region])
            continue;
        is_accessed[node->object] |= ir_is_access(ir_at(function, node->instruction)) &&
                                     !value_is_constant(solution->values[node->instruction]) &&
                                     (shape->forest.innermost[node->region] != NO_ID ||
                                      is_exhaustive(specializer->costs.model));
    }
    for (uint32_t slot = 0; slot < function->parameters.count; slot++) {
        uint32_t object = solution_slot_object(solution, slot);
        if (object != NO_ID && is_accessed[object] && !is_escaped[object])
            PUSH(specializer->arena, candidate->edits->exclusive, slot);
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
    if (solution->function->obstacle)
        candidate->changes.count = 0;
}
