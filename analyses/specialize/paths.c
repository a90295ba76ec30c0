/* Finds the few tuples of constants that a call's arguments, or the fields behind them, take on
 * different paths.  They come from phis, selects, and lookups in small constant tables, which is
 * what GCC turns a switch into.
 *
 * The tuples need be neither complete nor all possible: each is tested for when the call is made.
 */
#include "specialize/specializer.h"

#include <math.h>

#define CHOICE_LIMIT 4
#define EXPRESSION_DEPTH_LIMIT 6
#define STEP_DEPTH_LIMIT 48
#define WAY_SEARCH_LIMIT 64

/* Either which edge entered a region, or what an integer is. */
struct choice {
    bool is_edge;
    uint32_t subject, alternatives, chosen;
};

/* What one argument is on the paths so far. */
struct origins {
    struct value latest, global;
    bool has_offset, has_several, has_unknown;
};

struct splitter {
    struct evaluator evaluator;
    uint32_t depth; /* of the value being evaluated */
    const struct solution *solution;
    uint32_t instruction;
    const struct ir_instruction *site;
    const struct context *whole;
    struct choice choices[CHOICE_LIMIT];
    uint32_t choice_count;
    struct choice wanted;    /* what would tell more, if it has alternatives */
    struct origins *origins; /* of each parameter */
    struct context **ways;
    double *shares; /* of the calls that go each way; NAN unless they were counted */
    uint32_t way_count, path_count;
};

/* The alternative in force, or NO_ID after asking for one. */
static uint32_t chosen(struct splitter *splitter, bool is_edge, uint32_t subject,
                       uint32_t alternatives)
{
    for (uint32_t i = 0; i < splitter->choice_count; i++)
        if (splitter->choices[i].is_edge == is_edge && splitter->choices[i].subject == subject)
            return splitter->choices[i].chosen;
    if (!splitter->wanted.alternatives && alternatives <= 2 * WAY_LIMIT)
        splitter->wanted = (struct choice){is_edge, subject, alternatives, 0};
    return NO_ID;
}

static uint32_t before_conversions(const struct ir_function *function, uint32_t id)
{
    while (ir_at(function, id)->opcode == OP_CONVERT)
        id = ir_at(function, id)->operands[0];
    return id;
}

/* The incoming edge in force, or NO_ID.  Iterations of a loop are not paths. */
static uint32_t way_into(struct splitter *splitter, uint32_t region)
{
    if (is_loop_header(&splitter->solution->shape->forest, region))
        return NO_ID;
    return chosen(splitter, true, region,
                  splitter->solution->function->regions.items[region].incoming.count);
}

/* A small integer that would make the instruction a constant is worth trying each way. */
static void ask_for_operand(struct splitter *splitter, uint32_t id)
{
    const struct solution *solution = splitter->solution;
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    const uint32_t *operands = instruction->operands;
    bool is_flag = splitter->depth && instruction->opcode == OP_CONVERT &&
                   ir_at(solution->function, operands[0])->type.bits == 1;
    if (is_flag || instruction->opcode == OP_SELECT)
        chosen(splitter, false, operands[0], 2);
    if (splitter->depth && instruction->opcode == OP_AND &&
        value_equal(solution->values[operands[1]], value_integer(1)))
        chosen(splitter, false, id, 2);
    if (instruction->opcode == OP_ELEMENT &&
        survey_constant_data(solution->solver->module, &solution->solver->survey,
                             solution->values[operands[0]]))
        chosen(splitter, false, before_conversions(solution->function, operands[1]),
               instruction->count);
}

static struct value value_on_path(struct splitter *splitter, uint32_t id)
{
    struct value value = splitter->solution->values[id];
    if ((value.kind != VALUE_UNKNOWN && value.kind != VALUE_RELATIVE && value.kind != VALUE_BITS) ||
        splitter->depth > EXPRESSION_DEPTH_LIMIT)
        return value_is_constant(value) ? value : value_unknown();
    uint32_t integer = chosen(splitter, false, id, 0);
    if (integer != NO_ID)
        return fold_wrap(value_integer(integer), ir_at(splitter->solution->function, id)->type);
    splitter->depth++;
    value = evaluate(&splitter->evaluator, id);
    splitter->depth--;
    if (value_is_constant(value))
        return value;
    ask_for_operand(splitter, id);
    return value_unknown();
}

static struct value operand_of(struct evaluator *splitter, const struct ir_instruction *user,
                               uint32_t index)
{
    return user->opcode == OP_COMPUTE
               ? value_unknown()
               : value_on_path((struct splitter *)splitter, user->operands[index]);
}

static struct value look_up(struct evaluator *splitter, uint32_t id)
{
    const struct ir_instruction *load = ir_at(splitter->function, id);
    return read_constant_data(((struct splitter *)splitter)->solution->solver, load,
                              operand_of(splitter, load, 0));
}

static bool is_on_path(struct evaluator *splitter, uint32_t edge)
{
    uint32_t region = splitter->function->edges.items[edge].to;
    uint32_t way = way_into((struct splitter *)splitter, region);
    return way != NO_ID && splitter->function->regions.items[region].incoming.items[way] == edge;
}

static const struct contents *contents_in(const struct memory *memory, uint32_t object)
{
    return memory && memory_contents(memory, object) ? memory->objects[object] : &contents_unknown;
}

static uint32_t count_constants(const struct contents *contents)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < contents->count; i++)
        count += value_is_constant(contents->facts[i].value);
    return count;
}

/* The edge to look back along for the object's facts, or NO_ID. */
static uint32_t edge_back(struct splitter *splitter, uint32_t region, uint32_t object)
{
    const struct solution *solution = splitter->solution;
    const id_vector *incoming = &solution->function->regions.items[region].incoming;
    const struct contents *met = contents_in(solution->entry_memory[region], object);
    uint32_t first = NO_ID;
    EACH (edge, *incoming) {
        if (!solution->edge_memory[*edge])
            continue;
        if (count_constants(contents_in(solution->edge_memory[*edge], object)) >
            count_constants(met)) {
            uint32_t way = way_into(splitter, region);
            return way == NO_ID ? NO_ID : incoming->items[way];
        }
        first = first == NO_ID ? *edge : first;
    }
    return first;
}

static bool may_write(const struct call *call, uint32_t object)
{
    for (uint32_t slot = 0; call && call->summary && slot < call->context->slot_count; slot++)
        if (call->placements[slot].object == object && call->summary->effects[slot].writes.count)
            return true;
    return false;
}

/* An object after a step, or with NO_ID on entry to the region, looking back through stores to
 * where paths met. */
static const struct contents *contents_on_path(struct splitter *splitter, uint32_t region,
                                               uint32_t step, uint32_t object, uint32_t depth)
{
    const struct solution *solution = splitter->solution;
    const struct contents *known = contents_in(
        step == NO_ID ? solution->entry_memory[region] : solution->memory[step], object);
    if (depth == STEP_DEPTH_LIMIT)
        return known;
    if (step == NO_ID) {
        uint32_t edge = edge_back(splitter, region, object);
        if (edge == NO_ID || !solution->edge_memory[edge])
            return known;
        uint32_t from = solution->function->edges.items[edge].from;
        return contents_on_path(splitter, from, solution->shape->last_step[from], object,
                                depth + 1);
    }
    const struct ir_instruction *store = ir_at(solution->function, step);
    struct value place =
        store->opcode == OP_STORE ? solution->values[store->operands[0]] : value_unknown();
    bool is_plain = is_exact(place) && place.object == object && !store->is_bits;
    if (!is_plain && (!contents_equal(known, contents_in(memory_before(solution, step), object)) ||
                      may_write(solution->calls[step], object)))
        return known;
    struct value value = is_plain ? value_on_path(splitter, store->operands[1]) : value_unknown();
    known = contents_on_path(splitter, region, solution->shape->steps[step].previous, object,
                             depth + 1);
    return is_plain ? contents_write(solution->arena, known,
                                     range_at(place, (struct range){0, store->size}), value)
                    : known;
}

/* Only a local is safe to read on every path. */
static const struct contents *slot_on_path(struct splitter *splitter, uint32_t slot)
{
    const struct solution *solution = splitter->solution;
    const struct call *call = solution->calls[splitter->instruction];
    const struct contents *known = splitter->whole->bindings[slot].contents;
    struct placement placement = call->placements[slot];
    if (solution->objects->items[placement.object].kind != OBJECT_LOCAL ||
        !is_exact(call->pointers[slot]) || call->pointers[slot].nullness != NEVER_NULL ||
        known->is_escaped)
        return known;
    const struct contents *on_path = contents_on_path(
        splitter, splitter->site->region, solution->shape->steps[splitter->instruction].previous,
        placement.object, 0);
    for (uint32_t i = 0; i < on_path->count && known->count < FACT_LIMIT; i++) {
        struct fact fact = on_path->facts[i];
        struct range range = range_shift(fact.range, -placement.origin);
        const struct fact *old = contents_find(known, range);
        int64_t size = range.end - range.start;
        if (range.start >= 0 && size <= 8 && !(size & (size - 1)) &&
            value_is_constant(fact.value) && fact.value.kind != VALUE_GLOBAL &&
            (!old || (old->value.kind == VALUE_BITS && range_equal(old->range, range))))
            known = contents_write(solution->arena, known, range, fact.value);
    }
    return known;
}

/* An edge from a branch has what the branch's other targets leave. */
static double edge_weight(const struct ir_function *function, uint32_t edge)
{
    const struct ir_region *from = &function->regions.items[function->edges.items[edge].from];
    double weight = from->weight;
    EACH (other, from->outgoing) {
        const struct ir_region *to = &function->regions.items[function->edges.items[*other].to];
        if (*other != edge)
            weight -= to->incoming.count == 1 ? to->weight : NAN;
    }
    return weight;
}

static double share_of_path(const struct splitter *splitter)
{
    const struct ir_function *function = splitter->solution->function;
    double share = function->is_profiled ? 1 : NAN;
    for (uint32_t i = 0; i < splitter->choice_count; i++) {
        struct choice choice = splitter->choices[i];
        const struct ir_region *join =
            &function->regions.items[choice.is_edge ? choice.subject : 0];
        share *= choice.is_edge
                     ? edge_weight(function, join->incoming.items[choice.chosen]) / join->weight
                     : NAN;
    }
    return share;
}

static void add_way(struct splitter *splitter, const struct binding *bindings)
{
    const struct context *whole = splitter->whole;
    struct context *way = context_intern(&splitter->solution->solver->contexts, whole->function,
                                         bindings, whole->slot_count);
    for (uint32_t i = 0; i < splitter->way_count && i < WAY_LIMIT; i++)
        if (splitter->ways[i] == way) {
            splitter->shares[i] += share_of_path(splitter);
            return;
        }
    if (way != whole && splitter->way_count++ < WAY_LIMIT) {
        splitter->ways[splitter->way_count - 1] = way;
        splitter->shares[splitter->way_count - 1] = share_of_path(splitter);
    }
}

static bool is_possible(const struct solution *solution, struct choice choice)
{
    return !choice.is_edge ||
           solution->is_live_edge[solution->function->regions.items[choice.subject]
                                      .incoming.items[choice.chosen]];
}

static void note_origin(struct origins *seen, bool is_last_path)
{
    struct value value = seen->latest;
    seen->has_unknown |= is_last_path || !value_is_constant(value);
    if (value.kind != VALUE_GLOBAL)
        return;
    seen->has_offset |= value.bits != 0;
    seen->has_several |= seen->global.kind == VALUE_GLOBAL && seen->global.symbol != value.symbol;
    seen->global = value;
}

/* The end of one object may equal the start of the next, so a test cannot tell which of them a
 * pointer belongs to.  That matters unless the callee only reads onwards from a start. */
static bool may_be_neighbour(const struct splitter *splitter, uint32_t slot, unsigned uses)
{
    const struct origins *seen = &splitter->origins[slot];
    return seen->latest.kind == VALUE_GLOBAL &&
           (seen->has_unknown || (seen->has_several && seen->has_offset)) &&
           (seen->latest.bits || (uses & (POINTER_LOWERED | POINTER_ALTERS)));
}

static void explore(struct splitter *splitter, struct binding *bindings)
{
    const struct solution *solution = splitter->solution;
    const struct context *whole = splitter->whole;
    const struct ir_function *callee = solution->solver->module->functions.items[whole->function];
    const id_vector *callee_users = solver_shape(solution->solver, whole->function)->users;
    const uint8_t *uses = solution->solver->survey.pointer_uses[whole->function];
    splitter->wanted.alternatives = 0;
    for (uint32_t slot = 0; slot < callee->parameters.count; slot++) {
        bindings[slot] = whole->bindings[slot];
        if (bindings[slot].contents)
            bindings[slot].contents = slot_on_path(splitter, slot);
        if (bindings[slot].value.kind == VALUE_INTERIOR ||
            value_is_constant(bindings[slot].value) ||
            !callee_users[callee->parameters.items[slot]].count ||
            value_is_constant(solution_operand(solution, splitter->site, slot + 1)))
            continue;
        struct value value = value_on_path(splitter, splitter->site->operands[slot + 1]);
        splitter->origins[slot].latest = value;
        if (may_be_neighbour(splitter, slot, uses[callee->parameters.items[slot]]))
            continue;
        /* A null pointer leads to an early exit, which is quick already. */
        if (value_is_constant(value) &&
            (ir_operand(solution->function, splitter->site, slot + 1)->type.kind != IR_POINTER ||
             value.kind != VALUE_INTEGER))
            bindings[slot] = bind_constant(solution->solver, whole->function, slot, value);
    }

    struct choice next = splitter->wanted;
    if (!next.alternatives || splitter->choice_count == CHOICE_LIMIT) {
        splitter->path_count++;
        for (uint32_t slot = 0; slot < callee->parameters.count; slot++)
            note_origin(&splitter->origins[slot], splitter->path_count == WAY_SEARCH_LIMIT);
        if (splitter->choice_count)
            add_way(splitter, bindings);
        return;
    }
    for (; next.chosen < next.alternatives && splitter->path_count < WAY_SEARCH_LIMIT;
         next.chosen++)
        if (is_possible(solution, next)) {
            splitter->choices[splitter->choice_count++] = next;
            explore(splitter, bindings);
            splitter->choice_count--;
        }
}

uint32_t split_call(const struct solution *solution, uint32_t instruction,
                    struct context *ways[WAY_LIMIT], double shares[WAY_LIMIT])
{
    struct splitter splitter = {.evaluator = {solution->solver->module, solution->function,
                                              operand_of, look_up, is_on_path},
                                .solution = solution,
                                .instruction = instruction,
                                .site = ir_at(solution->function, instruction),
                                .whole = solution->calls[instruction]->context,
                                .ways = ways,
                                .shares = shares};
    /* A call that can be left by a jump has no single place to resume at. */
    if (solution->function->is_irregular || splitter.site->threads ||
        solution->calls[instruction]->thunk.kind == VALUE_FUNCTION)
        return 0;
    uint32_t slot_count = splitter.whole->slot_count;
    struct binding *bindings =
        arena_copy(solution->arena, splitter.whole->bindings, slot_count * sizeof *bindings);
    splitter.origins = NEW_ARRAY(solution->arena, struct origins, slot_count);
    explore(&splitter, bindings);
    /* Only now are all the origins known. */
    if (splitter.way_count) {
        splitter.way_count = splitter.path_count = 0;
        explore(&splitter, bindings);
    }
    return splitter.way_count <= WAY_LIMIT ? splitter.way_count : 0;
}
