/* Walks a callee from its entry as it runs for one tuple, and notes each test that the caller needs
 * to be sure of that walk: the observed values as they are loaded, and the conditions of branches
 * that they do not decide, such as that a loop is entered at all.  The walk ends wherever the path
 * is no longer certain, and values not met by then are not guarded. */
#include "values/walker.h"

#define WALK_LIMIT 1000
#define WALK_DEPTH_LIMIT 4
#define DIAMOND_LIMIT 32

/* Returns whether the walk can go on past an instruction that is not evaluated. */
static bool pass_effects(struct walker *walker, const struct frame *frame,
                         const struct ir_instruction *instruction)
{
    bool is_call = instruction->opcode == OP_CALL || instruction->opcode == OP_OPAQUE;
    if (instruction->opcode == OP_RELEASE || (is_call && instruction->access == ACCESS_ANY))
        return false;
    bool writes = is_call && instruction->access != ACCESS_NONE;
    if (ir_has(instruction, WRITES_MEMORY))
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
    uint32_t way = 0, count = ir_phi_count(frame->function, region);
    while (way < entered->incoming.count && entered->incoming.items[way] != edge)
        way++;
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

static bool walk_instruction(struct walker *walker, struct frame *frame, uint32_t id,
                             uint32_t depth)
{
    const struct ir_instruction *instruction = ir_at(frame->function, id);
    struct term *result = &frame->terms[id];
    *result = nothing;
    if (ir_has(instruction, IS_COMPUTED))
        *result = fold_term(frame, id);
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

/* Returns whether the function is sure to return.  If its loads may throw, a guard must not make
 * them early. */
static bool walk(struct walker *walker, uint32_t function, const struct term *arguments,
                 uint32_t depth, struct term *result)
{
    const struct ir_function *body = walker->solver->module->functions.items[function];
    struct frame frame = {{walker->solver->module, body, .operand = term_value},
                          body,
                          solver_shape(walker->solver, function),
                          NEW_ARRAY(walker->scratch, struct term, body->instructions.count),
                          NEW_ARRAY(walker->scratch, bool, body->regions.count)};
    for (uint32_t region = 0;
         region != NO_ID && walker->budget && !body->is_irregular && !body->is_trapping;
         walker->budget -= walker->budget > 0) {
        EACH (id, body->regions.items[region].instructions) {
            const struct ir_instruction *instruction = ir_at(body, *id);
            walker->budget -= walker->budget > 0;
            if (instruction->opcode == OP_PARAMETER) {
                frame.terms[*id] = passed_term(arguments[instruction->count], instruction->type);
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

struct guard_chain make_chain(struct solver *solver, struct context *known,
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
    walker.chain.context = context == known || walker.is_refuted ? NULL : context;
    arena_destroy(scratch);
    return walker.chain;
}

static bool is_in_key(const struct chain_step *step, const struct context *key)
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

void chain_guards(struct arena *arena, const struct guard_chain *chain, const struct context *key,
                  struct route *route)
{
    /* The way matters only up to the last read of memory that the key needs. */
    uint32_t way_end = 0;
    for (uint32_t i = 0; i < chain->steps.count; i++)
        if (is_in_key(&chain->steps.items[i], key) &&
            chain->steps.items[i].guard.subject != GUARD_ARGUMENT)
            way_end = i;
    for (uint32_t i = 0; i < chain->steps.count; i++)
        if (is_in_key(&chain->steps.items[i], key) ||
            (i < way_end && chain->steps.items[i].is_on_way))
            PUSH(arena, route->guards, chain->steps.items[i].guard);
}
