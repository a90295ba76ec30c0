/* Guesses an object's callbacks from the call that made it, as in `cache->index = table_new(hash,
 * equal)`.  The tables of one program share their code and their type, but not where they are kept.
 */
#include "specialize/specializer.h"

/* The wrappers that a literal is followed through. */
#define WRAPPER_LIMIT 3

/* The stores to the place where the object is kept. */
#define MAKER_LIMIT 8

static bool is_behavior(const struct solver *solver, const struct ir_instruction *argument)
{
    struct value value = argument->constant;
    return argument->opcode == OP_CONSTANT &&
           (value.kind == VALUE_FUNCTION ||
            (survey_constant_data(solver->module, &solver->survey, value) &&
             !solver->module->globals.items[value.symbol]->is_string));
}

struct trace {
    struct solver *solver;
    struct arena *arena;
    struct sampled_call *found;
    struct observation seen; /* but for its offset */
};

static void follow_argument(struct trace *trace, const struct ir_function *caller,
                            const struct ir_instruction *call, uint32_t index, uint32_t depth);

static void follow_value(struct trace *trace, uint32_t function, uint32_t id, uint32_t depth)
{
    const struct ir_function *body = trace->solver->module->functions.items[function];
    EACH (each, solver_shape(trace->solver, function)->users[id]) {
        const struct ir_instruction *user = ir_at(body, *each);
        if (user->opcode == OP_STORE && user->operands[1] == id) {
            address_base(body, user->operands[0], &trace->seen.subject.offset);
            trace->seen.subject.size = user->size;
            if (!value_is_constant(observed_value(trace->found, trace->seen.subject)))
                PUSH(trace->arena, trace->found->observations, trace->seen);
        }
        /* A null callback often stands for a default. */
        if (depth && (user->opcode == OP_PHI || user->opcode == OP_SELECT))
            follow_value(trace, function, *each, depth - 1);
        for (uint32_t i = 1; depth && user->opcode == OP_CALL && i < user->operand_count; i++)
            if (user->operands[i] == id)
                follow_argument(trace, body, user, i - 1, depth - 1);
    }
}

static void follow_argument(struct trace *trace, const struct ir_function *caller,
                            const struct ir_instruction *call, uint32_t index, uint32_t depth)
{
    struct value callee = ir_operand(caller, call, 0)->constant;
    if (!ir_names_callee(caller, call) || callee.kind != VALUE_FUNCTION)
        return;
    const struct ir_function *body = trace->solver->module->functions.items[callee.symbol];
    if (body->regions.count && index < body->parameters.count)
        follow_value(trace, callee.symbol, body->parameters.items[index], depth);
}

/* What the instruction, if it is a call, is likely to leave in the object that it returns. */
static struct sampled_call made_by(const struct solution *solution, struct instruction_place maker,
                                   uint32_t argument)
{
    const struct ir_function *function = solution->solver->module->functions.items[maker.function];
    const struct ir_instruction *call = ir_at(function, maker.instruction);
    struct sampled_call found = {0};
    for (uint32_t i = 1; call->opcode == OP_CALL && i < call->operand_count; i++)
        if (is_behavior(solution->solver, ir_operand(function, call, i)))
            follow_argument(&(struct trace){solution->solver,
                                            solution->arena,
                                            &found,
                                            {{SUBJECT_FIELD, argument, .is_pointer = true},
                                             ir_operand(function, call, i)->constant}},
                            function, call, i - 1, WRAPPER_LIMIT);
    return found;
}

struct sampled_call guess_from_makers(struct specializer *specializer,
                                      const struct solution *solution,
                                      const struct ir_instruction *call, uint32_t argument)
{
    struct instruction_place passed = {solution->context->function, call->operands[argument + 1]};
    const struct ir_instruction *pointer = ir_at(solution->function, passed.instruction);
    if (pointer->opcode != OP_LOAD || pointer->type.kind != IR_POINTER)
        return made_by(solution, passed, argument);
    site_vector makers = stored_in_place(specializer, solution->function, pointer);
    struct sampled_call agreed = {0};
    bool is_first = true;
    for (uint32_t i = 0; i < makers.count && makers.count <= MAKER_LIMIT; i++) {
        struct instruction_place maker = makers.items[i];
        if (ir_is_null(
                ir_at(specializer->module->functions.items[maker.function], maker.instruction)))
            continue;
        struct sampled_call made = made_by(solution, maker, argument);
        uint32_t kept = 0;
        EACH (seen, made.observations)
            if (is_first || value_equal(observed_value(&agreed, seen->subject), seen->value))
                made.observations.items[kept++] = *seen;
        made.observations.count = kept;
        agreed = made;
        is_first = false;
    }
    return agreed;
}
