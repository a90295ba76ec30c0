/* Walks a callee from its entry as it runs for one tuple, and notes each test that the caller needs
 * to be sure of that walk: the sighted values as they are loaded, and the conditions of branches
 * that they do not decide, such as that a loop is entered at all.  The walk ends wherever the path
 * is no longer certain, and values not met by then are not guarded. */
#include "ir/fold.h"
#include "solver/hazards.h"
#include "solver/transfer.h"
#include "values/guards.h"

#define WALK_LIMIT 1000
#define WALK_DEPTH_LIMIT 4
#define STEP_LIMIT 32
#define DIAMOND_LIMIT 32

/* What the walk knows of a value: a constant, a subject that a guard can name, or neither. */
struct term {
    struct value value;
    uint32_t steps; /* a bit for each step that the constant rests on */
    bool is_named, is_place;
    struct subject subject; /* what it is; or for a place, what it points to */
    struct scalar_type type;
};

struct walker {
    struct solver *solver;
    struct arena *scratch;
    const struct ir_function *callee;
    const struct sampled_call *tuple;
    const struct context *known;
    struct binding *bindings;
    struct probe probe;
    uint32_t budget;
    unsigned stored;   /* a set of access classes */
    bool is_refuted;   /* the tuple differs from what is known */
    bool is_shaky;     /* a store may have changed a field that the path rests on */
    int64_t *read_end; /* how far into each slot the callee has read for certain */
};

struct frame {
    const struct ir_function *function;
    const struct shape *shape;
    struct term *terms;
    bool *was_undecided; /* of each region */
};

static const struct term nothing = {.value = {VALUE_UNKNOWN, 0, 0}};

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

static struct value sighted(const struct walker *walker, struct subject subject,
                            struct scalar_type type)
{
    EACH (sighting, walker->tuple->sightings) {
        struct value value = sighting->value;
        if (!subject_equal(sighting->subject, subject) || type.kind == IR_OTHER ||
            (type.kind == IR_POINTER && value.kind == VALUE_INTEGER && value.bits))
            continue;
        if (type.kind == IR_FLOAT && value.kind == VALUE_INTEGER &&
            (type.bits == 64 || !(value.bits >> 32)))
            value.kind = VALUE_FLOAT;
        return fold_reinterpret(value, type);
    }
    return value_unknown();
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
    PUSH(walker->solver->arena, walker->probe.steps, {guard, slot, slot == NO_ID});
    return (struct term){.value = value, .steps = 1U << (walker->probe.steps.count - 1)};
}

static struct term parameter_term(struct walker *walker, uint32_t slot)
{
    struct scalar_type type = ir_at(walker->callee, walker->callee->parameters.items[slot])->type;
    struct binding *binding = &walker->bindings[slot];
    struct subject subject = {SUBJECT_ARGUMENT, slot, 0, argument_size(type.bits), false};
    struct value value = sighted(walker, subject, type);
    if (value_is_constant(binding->value)) {
        walker->is_refuted |= value_is_constant(value) && !value_equal(value, binding->value);
        return (struct term){.value = binding->value};
    }
    if (value_is_constant(value) && !binding->contents && walker->probe.steps.count < STEP_LIMIT) {
        binding->value = value;
        return add_step(walker, guard_on(subject, value), slot, value);
    }
    return (struct term){value_unknown(),         0,       type.kind != IR_OTHER,
                         type.kind == IR_POINTER, subject, type};
}

static struct term operand_term(const struct frame *frame, const struct ir_instruction *user,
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
    for (uint32_t i = 0; i < walker->probe.steps.count; i++) {
        const struct probe_step *step = &walker->probe.steps.items[i];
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
    bool is_shared = !before || before->is_frozen;
    const struct contents *after = contents_write(
        walker->scratch, contents_thaw(walker->scratch, before ? before : &contents_unknown), range,
        value);
    walker->bindings[slot].contents = is_shared ? contents_freeze(walker->scratch, after) : after;

    return add_step(walker, guard_on(field, fact_make(range, value).value), slot, value);
}

static struct term load_term(struct walker *walker, const struct ir_instruction *load,
                             struct term pointer)
{
    struct value constant = read_constant_data(walker->solver, load, pointer.value);
    if (value_is_constant(constant))
        return (struct term){.value = constant, .steps = pointer.steps};
    struct subject field = {SUBJECT_FIELD, pointer.subject.index, pointer.subject.offset,
                            load->size, false};
    if (pointer.value.kind == VALUE_GLOBAL && !pointer.steps)
        field = (struct subject){SUBJECT_GLOBAL, pointer.value.symbol, pointer.value.bits,
                                 load->size, false};
    else if (!pointer.is_place)
        return nothing;
    uint32_t slot = slot_of(walker, field);
    if (slot >= FROZEN_SLOT_LIMIT || field.offset < 0 || load->type.kind == IR_OTHER ||
        load->size > 8 || (load->size & (load->size - 1)))
        return nothing;

    struct range range = {field.offset, field.offset + field.size};
    if (!walker->is_shaky && range.end > walker->read_end[slot])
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
    struct value value = sighted(walker, field, load->type);
    if (!value_is_constant(loaded.value) && value_is_constant(value) && is_safe && !loaded.steps &&
        walker->probe.steps.count < STEP_LIMIT)
        loaded = guard_field(walker, field, slot, value);
    if (value_is_constant(loaded.value)) {
        walker->is_refuted |= value_is_constant(value) && !value_equal(value, loaded.value);
        walker->is_shaky |= may_have_changed;
        return loaded;
    }
    bool is_named = is_safe && !may_have_changed && load->type.bits == 8 * load->size;
    return (struct term){value_unknown(), 0, is_named, false, field, load->type};
}

static bool keeps_value(struct scalar_type from, struct scalar_type to)
{
    if (from.kind == IR_POINTER && to.kind == IR_POINTER)
        return true;
    return ir_is_integer(from) && ir_is_integer(to) &&
           (from.kind == to.kind ? to.bits >= from.bits
                                 : from.kind == IR_UNSIGNED && to.bits > from.bits);
}

static struct term fold_term(const struct walker *walker, const struct frame *frame,
                             const struct ir_instruction *instruction)
{
    struct term first = operand_term(frame, instruction, 0), result = nothing;
    struct value values[3];
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        values[i] = operand_term(frame, instruction, i).value;
        result.steps |= operand_term(frame, instruction, i).steps;
    }
    result.value = fold_instruction(walker->solver->module, frame->function, instruction, values);
    if (value_is_constant(result.value))
        return result;
    struct scalar_type from = ir_operand(frame->function, instruction, 0)->type;
    if (instruction->opcode == OP_CONVERT && keeps_value(from, instruction->type))
        return first;
    if (instruction->opcode != OP_OFFSET || !first.is_place || values[1].kind != VALUE_INTEGER ||
        result.steps || values[1].bits < 0 || values[1].bits > INT32_MAX)
        return nothing;
    first.is_named = false;
    first.subject.offset += values[1].bits;
    return first;
}

/* Returns whether the walk can go on past an instruction that is not evaluated. */
static bool pass_effects(struct walker *walker, const struct frame *frame,
                         const struct ir_instruction *instruction)
{
    bool is_call = instruction->opcode == OP_CALL || instruction->opcode == OP_OPAQUE;
    if (instruction->opcode == OP_RELEASE || (is_call && instruction->access == ACCESS_ANY))
        return false;
    bool writes = is_call && instruction->access != ACCESS_NONE;
    if (instruction->opcode >= OP_STORE && instruction->opcode <= OP_FILL)
        writes = !is_own_object(&frame->shape->objects,
                                frame->shape->objects.tags[instruction->operands[0]]);
    walker->stored |= writes ? 1U << instruction->access : 0;
    return true;
}

/* The region where all ways from here meet again, if nothing can stop them before; else NO_ID. */
static uint32_t skip_diamond(struct walker *walker, const struct frame *frame, uint32_t region)
{
    const struct ir_function *function = frame->function;
    struct walker trial = *walker;
    id_vector open = {0};
    for (uint32_t expanded = 0; expanded < DIAMOND_LIMIT; expanded++) {
        const id_vector *outgoing = &function->regions.items[region].outgoing;
        if (!outgoing->count || outgoing->count > DIAMOND_LIMIT)
            return NO_ID;
        EACH (edge, *outgoing) {
            if (frame->shape->cfg.position[function->edges.items[*edge].to] <=
                frame->shape->cfg.position[region])
                return NO_ID;
            PUSH(walker->scratch, open,
                 frame->shape->cfg.position[function->edges.items[*edge].to]);
        }
        uint32_t first = NO_ID, kept = 0;
        EACH (position, open)
            first = *position < first ? *position : first;
        for (uint32_t i = 0; i < open.count; i++)
            if (open.items[i] != first)
                open.items[kept++] = open.items[i];
        open.count = kept;
        region = frame->shape->cfg.order.items[first];
        if (!open.count) {
            *walker = trial;
            return region;
        }
        EACH (id, function->regions.items[region].instructions) {
            frame->terms[*id] = nothing;
            if (!pass_effects(&trial, frame, ir_at(function, *id)))
                return NO_ID;
        }
    }
    return NO_ID;
}

static enum relation relation_of(enum ir_opcode opcode, bool holds, bool is_swapped)
{
    if (opcode <= OP_UNEQUAL)
        return (opcode == OP_EQUAL) == holds ? RELATION_EQUAL : RELATION_UNEQUAL;
    bool is_strict = (opcode == OP_LESS) == holds;
    if (holds != is_swapped)
        return is_strict ? RELATION_LESS : RELATION_AT_MOST;
    return is_strict ? RELATION_GREATER : RELATION_AT_LEAST;
}

static void rely_on(struct walker *walker, uint32_t steps)
{
    for (; steps; steps &= steps - 1)
        walker->probe.steps.items[__builtin_ctz(steps)].is_on_way = true;
}

/* Makes a branch's outcome a step, if the caller can test it. */
static bool add_condition(struct walker *walker, const struct frame *frame,
                          const struct ir_instruction *branch, bool holds)
{
    const struct ir_instruction *test = ir_operand(frame->function, branch, 0);
    if (branch->opcode != OP_BRANCH || !ir_is_comparison(test->opcode) ||
        test->region != branch->region || walker->probe.steps.count == STEP_LIMIT)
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

/* The edge that the walk leaves by; or else NO_ID, with `*join` set if it can go on there. */
static uint32_t choose_edge(struct walker *walker, const struct frame *frame, uint32_t region,
                            uint32_t *join)
{
    const struct ir_function *function = frame->function;
    const id_vector *outgoing = &function->regions.items[region].outgoing;
    const struct ir_instruction *last = ir_terminator(function, region);
    if (!last) {
        uint32_t normal = NO_ID, normal_count = 0;
        EACH (edge, *outgoing)
            if (!function->edges.items[*edge].is_exceptional && !normal_count++)
                normal = *edge;
        return normal_count == 1 && outgoing->count == 1 ? normal : NO_ID;
    }
    struct term selector = operand_term(frame, last, 0);
    if (selector.value.kind == VALUE_INTEGER) {
        rely_on(walker, selector.steps);
        return outgoing->items[fold_choice(function, last, selector.value.bits)];
    }
    *join = skip_diamond(walker, frame, region);
    if (*join != NO_ID || frame->was_undecided[region])
        return NO_ID;
    frame->was_undecided[region] = true;
    const struct ir_region *regions = function->regions.items;
    bool holds = regions[function->edges.items[outgoing->items[0]].to].weight >=
                 regions[function->edges.items[LAST(*outgoing)].to].weight;
    return add_condition(walker, frame, last, holds) ? outgoing->items[!holds] : NO_ID;
}

static void enter_region(const struct walker *walker, const struct frame *frame, uint32_t region,
                         uint32_t edge)
{
    const struct ir_region *entered = &frame->function->regions.items[region];
    uint32_t way = 0, count = 0;
    while (way < entered->incoming.count && entered->incoming.items[way] != edge)
        way++;
    while (count < entered->instructions.count &&
           ir_at(frame->function, entered->instructions.items[count])->opcode == OP_PHI)
        count++;
    struct term *terms = NEW_ARRAY(walker->scratch, struct term, count);
    for (uint32_t i = 0; i < count; i++)
        terms[i] =
            edge == NO_ID
                ? nothing
                : operand_term(frame, ir_at(frame->function, entered->instructions.items[i]), way);
    for (uint32_t i = 0; i < count; i++)
        frame->terms[entered->instructions.items[i]] = terms[i];
}

static bool walk(struct walker *walker, uint32_t function, const struct term *arguments,
                 uint32_t depth, struct term *result);

static bool walk_instruction(struct walker *walker, const struct frame *frame, uint32_t id,
                             uint32_t depth)
{
    const struct ir_instruction *instruction = ir_at(frame->function, id);
    struct term *result = &frame->terms[id];
    *result = nothing;
    if (is_foldable(instruction->opcode))
        *result = fold_term(walker, frame, instruction);
    else if (instruction->opcode == OP_LOAD)
        *result = load_term(walker, instruction, operand_term(frame, instruction, 0));
    if (instruction->opcode != OP_CALL)
        return pass_effects(walker, frame, instruction);

    struct term callee = operand_term(frame, instruction, 0);
    if (callee.value.kind != VALUE_FUNCTION || depth == WALK_DEPTH_LIMIT ||
        !ir_call_enters(walker->solver->module, frame->function, instruction, callee.value.symbol))
        return pass_effects(walker, frame, instruction);
    rely_on(walker, callee.steps);
    struct term *arguments = NEW_ARRAY(walker->scratch, struct term, instruction->operand_count);
    for (uint32_t i = 1; i < instruction->operand_count; i++)
        arguments[i - 1] = operand_term(frame, instruction, i);
    return walk(walker, callee.value.symbol, arguments, depth + 1, result);
}

/* Returns whether the function is sure to return. */
static bool walk(struct walker *walker, uint32_t function, const struct term *arguments,
                 uint32_t depth, struct term *result)
{
    const struct ir_function *body = walker->solver->module->functions.items[function];
    struct frame frame = {body, solver_shape(walker->solver, function),
                          NEW_ARRAY(walker->scratch, struct term, body->instructions.count),
                          NEW_ARRAY(walker->scratch, bool, body->regions.count)};
    for (uint32_t region = 0; region != NO_ID && walker->budget && !body->is_irregular;
         walker->budget -= walker->budget > 0) {
        EACH (id, body->regions.items[region].instructions) {
            const struct ir_instruction *instruction = ir_at(body, *id);
            walker->budget -= walker->budget > 0;
            if (instruction->opcode == OP_PARAMETER) {
                frame.terms[*id] = arguments[instruction->count];
                frame.terms[*id].value = fold_wrap(frame.terms[*id].value, instruction->type);
                frame.terms[*id].is_named &= keeps_value(frame.terms[*id].type, instruction->type);
            } else if (instruction->opcode == OP_RETURN) {
                *result =
                    instruction->operand_count ? operand_term(&frame, instruction, 0) : nothing;
                return true;
            } else if (instruction->opcode != OP_PHI &&
                       !walk_instruction(walker, &frame, *id, depth)) {
                return false;
            }
        }
        uint32_t join = NO_ID, edge = choose_edge(walker, &frame, region, &join);
        region = edge == NO_ID ? join : body->edges.items[edge].to;
        if (region != NO_ID)
            enter_region(walker, &frame, region, edge);
    }
    return false;
}

struct probe make_probe(struct solver *solver, struct context *known,
                        const struct sampled_call *tuple)
{
    struct arena *scratch = arena_create();
    struct walker walker = {.solver = solver,
                            .scratch = scratch,
                            .callee = solver->module->functions.items[known->function],
                            .tuple = tuple,
                            .known = known,
                            .bindings = arena_copy(scratch, known->bindings,
                                                   known->slot_count * sizeof(struct binding)),
                            .budget = WALK_LIMIT,
                            .read_end = NEW_ARRAY(scratch, int64_t, known->slot_count)};
    struct term *arguments = NEW_ARRAY(scratch, struct term, walker.callee->parameters.count),
                result;
    for (uint32_t slot = 0; slot < walker.callee->parameters.count; slot++)
        arguments[slot] = parameter_term(&walker, slot);
    walk(&walker, known->function, arguments, 0, &result);

    struct context *context =
        context_intern(&solver->contexts, known->function, walker.bindings, known->slot_count);
    walker.probe.context = context == known || walker.is_refuted ? NULL : context;
    arena_destroy(scratch);
    return walker.probe;
}

static bool is_in_key(const struct probe_step *step, const struct context *key)
{
    if (step->slot == NO_ID)
        return false;
    const struct binding *binding = &key->bindings[step->slot];
    if (step->guard.subject == GUARD_ARGUMENT)
        return value_is_constant(binding->value);
    struct range range = {step->guard.offset, step->guard.offset + step->guard.size};
    for (uint32_t i = 0; binding->contents && i < binding->contents->count; i++)
        if (ranges_overlap(range, binding->contents->facts[i].range))
            return true;
    return false;
}

void probe_guards(struct arena *arena, const struct probe *probe, const struct context *key,
                  struct route *route)
{
    /* The way matters only up to the last read of memory that the key needs. */
    uint32_t way_end = 0;
    for (uint32_t i = 0; i < probe->steps.count; i++)
        if (is_in_key(&probe->steps.items[i], key) &&
            probe->steps.items[i].guard.subject != GUARD_ARGUMENT)
            way_end = i;
    for (uint32_t i = 0; i < probe->steps.count; i++)
        if (is_in_key(&probe->steps.items[i], key) ||
            (i < way_end && probe->steps.items[i].is_on_way))
            PUSH(arena, route->guards, probe->steps.items[i].guard);
}
