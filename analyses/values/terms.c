/* What the walk knows of each value, and the steps that let a caller know the same. */
#include "solver/clobbers.h"
#include "values/walker.h"

/* A term has a bit for each step. */
#define STEP_LIMIT 32

static uint32_t slot_of(const struct walker *walker, struct subject subject)
{
    if (subject.kind != SUBJECT_GLOBAL)
        return subject.index;
    const id_vector *statics = &walker->solver->survey.statics[walker->known->function];
    for (uint32_t i = 0; i < statics->count; i++)
        if (statics->items[i] == subject.index)
            return walker->callee->parameters.count + i;
    return NO_ID;
}

static struct value observed(const struct walker *walker, struct subject subject,
                             struct scalar_type type)
{
    return observed_as(observed_value(walker->tuple, subject), type);
}

static struct guard guard_on(struct subject subject, struct value value)
{
    static const enum guard_subject kinds[] = {GUARD_ARGUMENT, GUARD_FIELD, GUARD_GLOBAL};
    struct guard guard = guard_equal(kinds[subject.kind], subject.index, value);
    guard.offset = subject.offset;
    guard.size = subject.size;
    return guard;
}

static struct term add_step(struct walker *walker, struct guard guard, uint32_t slot,
                            struct value value)
{
    PUSH(walker->solver->arena, walker->chain.steps, {guard, slot, slot == NO_ID});
    return (struct term){.value = value, .steps = 1U << (walker->chain.steps.count - 1)};
}

static bool keeps_value(struct scalar_type from, struct scalar_type to)
{
    if (from.kind == IR_POINTER && to.kind == IR_POINTER)
        return true;
    return ir_is_integer(from) && ir_is_integer(to) &&
           (from.kind == to.kind ? to.bits >= from.bits
                                 : from.kind == IR_UNSIGNED && to.bits > from.bits);
}

struct term parameter_term(struct walker *walker, uint32_t slot)
{
    struct scalar_type type = ir_at(walker->callee, walker->callee->parameters.items[slot])->type;
    struct binding *binding = &walker->bindings[slot];
    struct subject subject = {SUBJECT_ARGUMENT, slot, .size = argument_size(type.bits)};
    struct value value = observed(walker, subject, type);
    if (value_is_constant(binding->value)) {
        walker->is_refuted |= value_is_constant(value) && !value_equal(value, binding->value);
        return (struct term){.value = binding->value};
    }
    if (value_is_constant(value) && !binding->contents && walker->chain.steps.count < STEP_LIMIT) {
        binding->value = value;
        return add_step(walker, guard_on(subject, value), slot, value);
    }
    return (struct term){value_unknown(),         0,       type.kind != IR_OTHER,
                         type.kind == IR_POINTER, subject, type};
}

struct term passed_term(struct term argument, struct scalar_type parameter)
{
    argument.value = fold_wrap(argument.value, parameter);
    argument.is_named &= keeps_value(argument.type, parameter);
    return argument;
}

struct term operand_term(const struct frame *frame, const struct ir_instruction *user,
                         uint32_t index)
{
    const struct ir_instruction *operand = ir_operand(frame->function, user, index);
    return operand->opcode == OP_CONSTANT ? (struct term){.value = operand->constant}
                                          : frame->terms[user->operands[index]];
}

/* The step that tested this field already, as a set. */
static uint32_t steps_behind(const struct walker *walker, uint32_t slot, struct range range)
{
    uint32_t steps = 0;
    for (uint32_t i = 0; i < walker->chain.steps.count; i++) {
        const struct chain_step *step = &walker->chain.steps.items[i];
        if (step->slot == slot &&
            ranges_overlap(
                range, (struct range){step->guard.offset, step->guard.offset + step->guard.size}))
            steps |= 1U << i;
    }
    return steps;
}

static struct term guard_field(struct walker *walker, struct subject field, uint32_t slot,
                               struct value value)
{
    struct range range = {field.offset, field.offset + field.size};
    const struct contents *before = walker->bindings[slot].contents;
    bool is_shared = !before || before->is_guarded;
    const struct contents *after = contents_write(
        walker->scratch, contents_as_private(walker->scratch, before ? before : &contents_unknown),
        range, value);
    walker->bindings[slot].contents =
        is_shared ? contents_as_guarded(walker->scratch, after) : after;
    return add_step(walker, guard_on(field, fact_make(range, value).value), slot, value);
}

struct term load_term(struct walker *walker, const struct ir_instruction *load, struct term pointer)
{
    struct value constant = read_constant_data(walker->solver, load, pointer.value);
    if (value_is_constant(constant))
        return (struct term){.value = constant, .steps = pointer.steps};
    struct subject field = {SUBJECT_FIELD, pointer.subject.index, pointer.subject.offset,
                            load->size, .is_pointer = false};
    if (pointer.value.kind == VALUE_GLOBAL && !pointer.steps)
        field = (struct subject){SUBJECT_GLOBAL, pointer.value.symbol, pointer.value.bits,
                                 load->size, .is_pointer = false};
    else if (!pointer.is_place)
        return nothing;
    uint32_t slot = slot_of(walker, field);
    if (slot >= GUARDED_SLOT_LIMIT || field.offset < 0 || load->type.kind == IR_OTHER ||
        load->size > 8 || (load->size & (load->size - 1)))
        return nothing;

    struct range range = {field.offset, field.offset + field.size};
    if (!walker->is_in_doubt && range.end > walker->read_end[slot])
        walker->read_end[slot] = range.end;
    /* Once the path is in doubt, only a field before one that was surely read is safe to test, or a
     * global that is sure to exist. */
    bool is_safe = range.end <= walker->read_end[slot] ||
                   (field.kind == SUBJECT_GLOBAL &&
                    walker->solver->module->globals.items[field.index]->is_nonnull);
    bool may_have_changed = access_classes_conflict(walker->stored, 1U << load->access);

    const struct contents *contents = walker->bindings[slot].contents;
    struct term loaded = {
        .value = fold_reinterpret(contents_read(contents ? contents : &contents_unknown, range),
                                  load->type),
        .steps = steps_behind(walker, slot, range)};
    struct value value = observed(walker, field, load->type);
    if (!value_is_constant(loaded.value) && value_is_constant(value) && is_safe && !loaded.steps &&
        walker->chain.steps.count < STEP_LIMIT)
        loaded = guard_field(walker, field, slot, value);
    if (value_is_constant(loaded.value)) {
        walker->is_refuted |= value_is_constant(value) && !value_equal(value, loaded.value);
        walker->is_in_doubt |= may_have_changed;
        return loaded;
    }
    bool is_named = is_safe && !may_have_changed && load->type.bits == 8 * load->size;
    return (struct term){value_unknown(), 0, is_named, false, field, load->type};
}

struct value term_value(struct evaluator *frame, const struct ir_instruction *user, uint32_t index)
{
    return operand_term((struct frame *)frame, user, index).value;
}

struct term fold_term(struct frame *frame, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(frame->function, id);
    if (instruction->opcode == OP_COMPUTE)
        return nothing;
    struct term first = operand_term(frame, instruction, 0);
    struct term result = {.value = evaluate(&frame->evaluator, id)};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        result.steps |= operand_term(frame, instruction, i).steps;
    if (value_is_constant(result.value))
        return result;
    struct scalar_type from = ir_operand(frame->function, instruction, 0)->type;
    if (instruction->opcode == OP_CONVERT && keeps_value(from, instruction->type))
        return first;
    if (instruction->opcode != OP_OFFSET || !first.is_place || result.steps)
        return nothing;
    struct value distance = operand_term(frame, instruction, 1).value;
    if (distance.kind != VALUE_INTEGER || distance.bits < 0 || distance.bits > INT32_MAX)
        return nothing;
    first.is_named = false;
    first.subject.offset += distance.bits;
    return first;
}

static enum relation relation_of(enum ir_opcode opcode, bool holds, bool is_swapped)
{
    if (opcode == OP_EQUAL || opcode == OP_UNEQUAL)
        return (opcode == OP_EQUAL) == holds ? RELATION_EQUAL : RELATION_UNEQUAL;
    bool is_strict = (opcode == OP_LESS) == holds;
    if (holds != is_swapped)
        return is_strict ? RELATION_LESS : RELATION_AT_MOST;
    return is_strict ? RELATION_GREATER : RELATION_AT_LEAST;
}

void rely_on(struct walker *walker, uint32_t steps)
{
    for (; steps; steps &= steps - 1)
        walker->chain.steps.items[__builtin_ctz(steps)].is_on_way = true;
}

bool add_condition(struct walker *walker, const struct frame *frame,
                   const struct ir_instruction *branch, bool holds)
{
    const struct ir_instruction *test = ir_operand(frame->function, branch, 0);
    if (branch->opcode != OP_BRANCH || !ir_has(test, IS_COMPARISON) ||
        ir_operand(frame->function, test, 0)->type.kind == IR_FLOAT ||
        test->region != branch->region || walker->chain.steps.count == STEP_LIMIT)
        return false;
    bool is_swapped = !operand_term(frame, test, 0).is_named;
    struct term left = operand_term(frame, test, is_swapped),
                right = operand_term(frame, test, !is_swapped);
    struct guard guard = guard_on(left.subject, right.value);
    guard.relation = relation_of(test->opcode, holds, is_swapped);
    guard.is_signed = left.type.kind == IR_SIGNED;
    if (right.is_named && left.subject.kind == SUBJECT_ARGUMENT &&
        right.subject.kind == SUBJECT_ARGUMENT && left.type.kind == right.type.kind &&
        left.type.bits == right.type.bits)
        guard.other_argument = right.subject.index;
    else if (right.value.kind != VALUE_INTEGER ||
             !value_equal(fold_wrap(right.value, left.type), right.value))
        return false;
    if (!left.is_named)
        return false;
    rely_on(walker, right.steps);
    add_step(walker, guard, NO_ID, value_unknown());
    return true;
}
