/* Some code behaves differently once GCC can see its operands.  GCC evaluates cbrt(27) more exactly
 * than the library does, and __builtin_constant_p may set off a compile-time assertion.  The
 * callees of such calls are observers, and two rules keep what they see as it is without Ramet:
 *
 * - Where a context is known to give an observer a constant, nothing is specialized on the way
 *   there.  Plain GCC may or may not find that constant, and is left to do the same.
 * - Wherever else our constants might get to, the observer's operands are concealed from GCC. */
#include "ir/fold.h"
#include "solver/transfer.h"
#include "specialize/candidate.h"

#define EXPRESSION_DEPTH_LIMIT 6

/* Whether GCC could compute the value.  Without a solution, that is only ruled out by an opaque. */
static bool is_computable(const struct ir_function *function, const struct solution *solution,
                          uint32_t id, uint32_t depth)
{
    const struct ir_instruction *instruction = ir_at(function, id);
    if (solution && value_is_constant(solution->values[id]))
        return true;
    if (depth == EXPRESSION_DEPTH_LIMIT ||
        (!is_foldable(instruction->opcode) && instruction->opcode != OP_COMPUTE))
        return !solution && instruction->opcode != OP_OPAQUE;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!is_computable(function, solution, instruction->operands[i], depth + 1))
            return false;
    return true;
}

static const struct ir_function *function_of(const struct ir_module *module, struct value callee)
{
    return callee.kind == VALUE_FUNCTION ? module->functions.items[callee.symbol] : NULL;
}

static const struct ir_function *named_callee(const struct ir_module *module,
                                              const struct ir_function *caller,
                                              const struct ir_instruction *call)
{
    return call->opcode == OP_CALL && ir_names_callee(caller, call)
               ? function_of(module, ir_operand(caller, call, 0)->constant)
               : NULL;
}

/* What the source itself writes at a call by name, GCC has seen already. */
static bool has_computable_argument(const struct ir_function *function,
                                    const struct solution *solution,
                                    const struct ir_instruction *call)
{
    for (uint32_t i = 1; i < call->operand_count; i++)
        if ((!ir_names_callee(function, call) ||
             ir_operand(function, call, i)->opcode != OP_CONSTANT) &&
            is_computable(function, solution, call->operands[i], 0))
            return true;
    return false;
}

static void note_observed(struct specializer *specializer, struct candidate *candidate, uint32_t id)
{
    bool *in_root = &specializer->functions[candidate->context->function].is_observed[id];
    candidate->reaches_observer |= !*in_root;
    *in_root |= candidate->is_root;
}

void find_observers(struct specializer *specializer, const struct solution *solution,
                    struct candidate *candidate)
{
    const struct ir_function *function = solution->function;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        const struct ir_instruction *call = ir_at(function, id);
        const struct ir_function *callee =
            solution->calls[id]
                ? function_of(specializer->module, solution_operand(solution, call, 0))
                : named_callee(specializer->module, function, call);
        if (callee && !solution->calls[id])
            candidate->proves_assertion |= callee->is_assertion;
        else if (callee && callee->is_observer && has_computable_argument(function, solution, call))
            note_observed(specializer, candidate, id);
    }
    EACH (link, candidate->links) {
        if (!link->callee || link->callee->is_root || link->is_split)
            continue;
        candidate->proves_assertion |= link->callee->proves_assertion;
        if (link->callee->reaches_observer)
            note_observed(specializer, candidate, link->instruction);
    }
}

bool yields_constants(const struct solution *solution, uint32_t call)
{
    const struct objects *objects = &solution->shape->objects;
    for (uint32_t node = objects->first_node[call]; node < objects_end_node(objects, call);
         node++) {
        const struct contents *after = solution->contents[node];
        if (after &&
            !contents_equal(contents_meet(solution->arena, after, contents_before(solution, node)),
                            after))
            return true;
    }
    return value_is_constant(solution->values[call]);
}

id_vector observers_to_conceal(const struct specializer *specializer, uint32_t function)
{
    const struct ir_function *body = specializer->module->functions.items[function];
    id_vector statements = {0};
    EACH (call, body->instructions) {
        const struct ir_function *callee = named_callee(specializer->module, body, call);
        bool may_observe = callee ? callee->is_observer
                                  : call->opcode == OP_CALL && call->type.kind == IR_FLOAT &&
                                        specializer->has_observer_pointer;
        if (may_observe && has_computable_argument(body, NULL, call))
            PUSH(specializer->plan->arena, statements, call->statement);
    }
    return statements;
}

bool has_observer_pointer(const struct ir_module *module)
{
    EACH (function, module->functions)
        if ((*function)->is_observer && (*function)->is_open)
            return true;
    return false;
}
