#include "specialize/appraise.h"

#include <math.h>
#include <stdlib.h>

/* The subjects that one function can tell apart. */
#define TRACKED_LIMIT 64

/* What a known trip count saves in each iteration, beyond the test itself. */
#define TRIP_COUNT_CREDIT 4

static subject_set track(struct appraisal *appraisal, struct subject subject)
{
    for (uint32_t i = 0; i < appraisal->credits.count; i++)
        if (subject_equal(appraisal->credits.items[i].subject, subject))
            return (subject_set)1 << i;
    if (appraisal->credits.count == TRACKED_LIMIT)
        return 0;
    PUSH(appraisal->solution->arena, appraisal->credits,
         {subject, appraisal->credits.count,
          .is_local = subject.path.length || subject.path.is_span, .instruction = NO_ID});
    return (subject_set)1 << (appraisal->credits.count - 1);
}

static void add_credit(struct appraisal *appraisal, subject_set subjects, double saving)
{
    for (; subjects; subjects &= subjects - 1)
        appraisal->credits.items[__builtin_ctzll(subjects)].saving += saving;
}

/* The subject that is accessed at some offset from a pointer, as a set. */
static subject_set track_access(struct appraisal *appraisal, uint32_t pointer,
                                struct subject access)
{
    return find_subject_at(appraisal->solution->function, pointer, &access)
               ? track(appraisal, access)
               : 0;
}

/* Whether the load or parameter may well give a vtable, a descriptor or the like. */
static bool finds_constant_data(struct specializer *specializer, const struct solution *solution,
                                const struct ir_instruction *source)
{
    const struct solver *solver = &specializer->solver;
    value_vector values =
        stored_values(specializer, source->opcode == OP_LOAD ? source->field : 0, false);
    if (source->opcode == OP_PARAMETER)
        EACH (site, solver->survey.callers[solution->context->function]) {
            const struct ir_function *caller = solver->module->functions.items[site->function];
            const struct ir_instruction *call = ir_at(caller, site->instruction);
            if (source->count + 1 < call->operand_count &&
                ir_operand(caller, call, source->count + 1)->opcode == OP_CONSTANT)
                PUSH(solution->arena, values,
                     ir_operand(caller, call, source->count + 1)->constant);
        }
    EACH (value, values)
        if (survey_constant_data(solver->module, &solver->survey, *value) &&
            !solver->module->globals.items[value->symbol]->is_string)
            return true;
    return false;
}

static struct value operand_of(struct evaluator *appraisal, const struct ir_instruction *user,
                               uint32_t index)
{
    return ((struct appraisal *)appraisal)->values[user->operands[index]];
}

/* Whether a value that has no name outside the function is likely to be a setting, and not data. */
static bool may_be_setting(struct specializer *specializer, const struct solution *solution,
                           uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    if (!is_testable(solution->function, id))
        return false;
    if (instruction->type.kind != IR_POINTER)
        return ir_is_integer(instruction->type) &&
               (instruction->opcode != OP_LOAD || instruction->field);
    EACH (user, solution->shape->users[id])
        if (ir_at(solution->function, *user)->opcode == OP_CALL &&
            ir_at(solution->function, *user)->operands[0] == id)
            return true;
    return finds_constant_data(specializer, solution, instruction);
}

static subject_set track_result(struct appraisal *appraisal, uint32_t id, struct subject subject)
{
    const struct solution *solution = appraisal->solution;
    EACH (credit, appraisal->credits)
        if (credit->subject.kind == SUBJECT_RESULT &&
            is_same_expression(solution->function, credit->instruction, id))
            subject = credit->subject;
    subject_set tracked = track(appraisal, subject);
    struct credit *credit = tracked ? &appraisal->credits.items[__builtin_ctzll(tracked)] : NULL;
    if (credit) {
        credit->instruction = credit->instruction == NO_ID ? id : credit->instruction;
        credit->used_bits |= used_bits(solution->function, solution->shape->users, id);
    }
    return tracked;
}

static subject_set find_sources(struct appraisal *appraisal, uint32_t id)
{
    const struct ir_function *function = appraisal->solution->function;
    const struct ir_instruction *instruction = ir_at(function, id);
    bool is_pointer = instruction->type.kind == IR_POINTER;
    struct subject subject;
    if (find_subject(function, id, &subject))
        return track_result(appraisal, id, subject);
    if (may_be_setting(appraisal->specializer, appraisal->solution, id))
        return track_result(appraisal, id, result_subject(function, id));
    if (is_pointer || !value_is_known(evaluate(&appraisal->evaluator, id)))
        return 0;
    subject_set sources = 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        sources |= appraisal->sources[instruction->operands[i]];
    return sources;
}

static void mark_written(struct appraisal *appraisal, subject_set subjects)
{
    for (; subjects; subjects &= subjects - 1)
        appraisal->credits.items[__builtin_ctzll(subjects)].is_written = true;
}

static void inherit_credits(struct appraisal *appraisal, uint32_t id, double frequency)
{
    const struct call *call = appraisal->solution->calls[id];
    if (!call || call->callee == NO_ID)
        return;
    const uint32_t *arguments = ir_at(appraisal->solution->function, id)->operands + 1;
    double most = 0;
    EACH (credit, appraisal->callees[call->callee]) {
        struct subject subject = credit->subject;
        if (credit->is_local)
            continue;
        subject_set sources = subject.kind == SUBJECT_GLOBAL ? track(appraisal, subject)
                              : subject.kind == SUBJECT_FIELD
                                  ? track_access(appraisal, arguments[subject.index], subject)
                                  : appraisal->sources[arguments[subject.index]];
        add_credit(appraisal, sources, frequency * credit->saving);
        most = fmax(most, sources ? frequency * credit->saving : 0);
    }
    appraisal->total += most;
}

static bool bounds_counter(const struct appraisal *appraisal, const struct ir_instruction *user,
                           uint32_t operand)
{
    const struct loop_forest *forest = &appraisal->solution->shape->forest;
    uint32_t loop = forest->innermost[user->region];
    if (loop == NO_ID || (user->opcode == OP_PHI && !is_loop_header(forest, user->region)))
        return false;
    return ir_is_integer(ir_operand(appraisal->solution->function, user, operand)->type) &&
           (user->opcode == OP_PHI || ir_has(user, IS_COMPARISON));
}

static void appraise_instruction(struct appraisal *appraisal, uint32_t id)
{
    const struct solution *solution = appraisal->solution;
    const struct ir_module *module = appraisal->specializer->module;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    double frequency = solution->function->regions.items[instruction->region].weight;
    if (value_is_known(solution->values[id]))
        return;
    /* The address of the data tells all that is in it. */
    if (instruction->operand_count && appraisal->is_constant_data[instruction->operands[0]] &&
        instruction->opcode != OP_PHI && ir_has(instruction, IS_PURE | IS_LOOKUP)) {
        appraisal->is_constant_data[id] = true;
        return;
    }
    if (instruction->opcode == OP_STORE)
        mark_written(appraisal, track_access(appraisal, instruction->operands[0],
                                             (struct subject){.size = instruction->size}));

    subject_set sources = appraisal->sources[id] = find_sources(appraisal, id);
    /* A pointer is worth something only as a callee. */
    if (sources && instruction->type.kind != IR_POINTER)
        appraisal->values[id] = value_make(VALUE_KNOWN, id, 0);
    double time = instruction_cost(module, solution->function, id, solution->values).time;
    double saving = time - instruction_cost(module, solution->function, id, appraisal->values).time;
    appraisal->time += frequency * time;
    /* What is read through such a pointer may decide anything. */
    if (sources && finds_constant_data(appraisal->specializer, solution, instruction)) {
        appraisal->credits.items[__builtin_ctzll(sources)].is_local = true;
        appraisal->is_constant_data[id] = true;
        saving += appraisal->specializer->costs.model->long_call_time;
    }
    /* Likewise, an index into a table of descriptors. */
    if (indexed_table(module, solution->function, instruction) != NO_ID &&
        appraisal->sources[instruction->operands[1]])
        saving += appraisal->specializer->costs.model->long_call_time;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        subject_set behind = appraisal->sources[instruction->operands[i]];
        if (instruction->opcode == OP_CALL && i == 0 && behind)
            saving += time;
        else if (instruction->opcode == OP_CALL ||
                 !value_is_known(appraisal->values[instruction->operands[i]]))
            continue;
        else if (behind && !appraisal->sources[id] && bounds_counter(appraisal, instruction, i))
            saving += TRIP_COUNT_CREDIT;
        sources |= behind;
    }
    add_credit(appraisal, sources, frequency * saving);
    appraisal->total += sources ? frequency * saving : 0;
    inherit_credits(appraisal, id, frequency);
}

static int by_saving(const void *a, const void *b)
{
    const struct credit *first = a, *second = b;
    if (first->saving != second->saving)
        return first->saving < second->saving ? 1 : -1;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

struct appraisal appraise_subjects(struct specializer *specializer, const struct solution *solution,
                                   const credit_vector *callees)
{
    const struct ir_function *body = solution->function;
    uint32_t count = body->instructions.count;
    struct appraisal appraisal = {
        .evaluator = {specializer->module, body, .operand = operand_of},
        .specializer = specializer,
        .callees = callees,
        .solution = solution,
        .is_constant_data = NEW_ARRAY(solution->arena, bool, count),
        .sources = NEW_ARRAY(solution->arena, subject_set, count),
        .values = arena_copy(solution->arena, solution->values, count * sizeof(struct value))};
    EACH (region, solution->shape->cfg.order)
        if (solution->is_live_region[*region])
            EACH (id, body->regions.items[*region].instructions)
                appraise_instruction(&appraisal, *id);

    if (appraisal.credits.count)
        qsort(appraisal.credits.items, appraisal.credits.count, sizeof(struct credit), by_saving);
    return appraisal;
}
