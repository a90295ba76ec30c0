/* Finds the loops that load the same in each trip, only because their stores might have changed it.
 * A copy behind a test for overlap keeps those values in registers.  Nothing here is proof: whoever
 * writes the copy keeps only what the tests cover. */
#include "cost/candidate.h"
#include "values/values.h"

#include <sys/param.h>

/* The steps that are followed from an address. */
#define DEPTH_LIMIT 12

/* Of one loop: its instructions that touch memory, and the tests of two buffers. */
#define ACCESS_LIMIT 128
#define PAIR_LIMIT 16

/* A load is cheap, unless it must wait for a store of the trip before. */
#define RELOAD_TIME 1
#define FORWARDING_TIME 7

/* Of counting the trips, and of each test. */
#define COUNTING_TIME 8
#define OVERLAP_TEST_TIME 4

enum course { STEADY, LINEAR, IRREGULAR };

struct buffer_pair {
    uint32_t loaded, stored;
};

struct search {
    const struct solution *solution;
    const struct ir_function *function;
    const bool *stays;
    uint32_t loop;
    id_vector loads, writers;
    VECTOR(struct buffer_pair) pairs;
    bool keeps_pointer;
    uint32_t exits; /* that a counter decides */
};

static bool is_inside(const struct search *search, uint32_t region)
{
    return region != NO_ID && loop_contains(&search->solution->shape->forest, search->loop, region);
}

static bool is_stored(const struct search *search, const struct ir_instruction *load)
{
    EACH (id, search->writers)
        if (ir_at(search->function, *id)->opcode == OP_STORE &&
            is_same_expression(search->function, ir_at(search->function, *id)->operands[0],
                               load->operands[0]))
            return true;
    return false;
}

/* How a value goes from trip to trip, if no store hits what is not its own.  Inner loops are
 * unrolled, so their counters go as their first values do. */
static enum course course_of(const struct search *search, uint32_t id, uint32_t depth)
{
    const struct ir_instruction *value = ir_at(search->function, id);
    const struct loop_forest *forest = &search->solution->shape->forest;
    if (!is_inside(search, value->region) || value_is_known(search->solution->values[id]))
        return STEADY;
    if (value->opcode == OP_PHI && !is_loop_header(forest, value->region))
        return IRREGULAR;
    if (value->opcode == OP_PHI && forest->innermost[value->region] == search->loop)
        return counter_increment(search->function, id) != NO_ID ? LINEAR : IRREGULAR;
    if (value->opcode == OP_PHI && depth)
        return course_of(search, value->operands[0], depth - 1);
    if (!depth || !ir_has(value, IS_COMPUTED | IS_LOOKUP) || value->opcode == OP_COMPUTE ||
        value->opcode == OP_SELECT)
        return IRREGULAR;
    enum course course = STEADY;
    for (uint32_t i = 0; i < value->operand_count && course != IRREGULAR; i++) {
        enum course part = course_of(search, value->operands[i], depth - 1);
        course = MAX(course, part);
    }
    switch (value->opcode) {
    case OP_LOAD:
        return course == STEADY && !is_stored(search, value) ? STEADY : IRREGULAR;
    case OP_SHIFT_LEFT:
        return course_of(search, value->operands[1], depth - 1) == STEADY ? course : IRREGULAR;
    case OP_CONVERT:
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_OFFSET:
    case OP_ELEMENT:
        return course;
    default:
        return course == STEADY || ir_has(value, IS_COMPARISON) ? course : IRREGULAR;
    }
}

/* The pointer that an address is an offset from. */
static uint32_t buffer_of(const struct ir_function *function, uint32_t address)
{
    while (ir_at(function, address)->opcode == OP_OFFSET ||
           ir_at(function, address)->opcode == OP_ELEMENT)
        address = ir_at(function, address)->operands[0];
    return address;
}

/* Whether GCC can tell by itself that no other pointer leads there. */
static bool is_unshared(const struct search *search, const struct ir_instruction *access)
{
    struct value address = search->solution->values[access->operands[0]];
    uint32_t global =
        ir_named_global(ir_at(search->function, buffer_of(search->function, access->operands[0])));
    if (global != NO_ID && search->solution->solver->module->globals.items[global]->is_unaliased)
        return true;
    return is_own_object(search->solution, address) &&
           memory_is_private(search->solution->entry_memory[access->region], address.object);
}

static bool is_variable(const struct ir_instruction *buffer)
{
    return buffer->opcode == OP_LOCAL || buffer->opcode == OP_CONSTANT;
}

static bool may_overlap(const struct search *search, const struct ir_instruction *load,
                        uint32_t writer)
{
    const struct ir_function *function = search->function;
    const struct ir_instruction *store = ir_at(function, writer);
    if (store->opcode != OP_STORE)
        return access_classes_conflict(solution_footprint(search->solution, writer).shared_classes,
                                       1U << load->access);
    uint32_t loaded = buffer_of(function, load->operands[0]),
             stored = buffer_of(function, store->operands[0]);
    return access_classes_conflict(1U << store->access, 1U << load->access) &&
           !(load->field && store->field && load->field != store->field) &&
           !is_same_expression(function, loaded, stored) && !is_unshared(search, store) &&
           !(is_variable(ir_at(function, loaded)) && is_variable(ir_at(function, stored)));
}

static void add_pair(struct search *search, uint32_t load, uint32_t store)
{
    const struct ir_function *function = search->function;
    struct buffer_pair added = {buffer_of(function, ir_at(function, load)->operands[0]),
                                buffer_of(function, ir_at(function, store)->operands[0])};
    EACH (pair, search->pairs)
        if (is_same_expression(function, pair->loaded, added.loaded) &&
            is_same_expression(function, pair->stored, added.stored))
            return;
    if (search->pairs.count <= PAIR_LIMIT)
        PUSH(search->solution->arena, search->pairs, added);
}

/* What keeping this load's value saves each time that it would have run. */
static double weigh_load(struct search *search, uint32_t id)
{
    const struct ir_instruction *load = ir_at(search->function, id);
    if (course_of(search, load->operands[0], DEPTH_LIMIT) != STEADY || is_unshared(search, load))
        return 0;
    id_vector tested = {0};
    EACH (writer, search->writers) {
        const struct ir_instruction *store = ir_at(search->function, *writer);
        if (!may_overlap(search, load, *writer))
            continue;
        if (store->opcode != OP_STORE || store->is_bits ||
            course_of(search, store->operands[0], DEPTH_LIMIT) > (search->exits ? LINEAR : STEADY))
            return 0;
        PUSH(search->solution->arena, tested, *writer);
    }
    search->keeps_pointer |= tested.count && load->type.kind == IR_POINTER;
    EACH (store, tested)
        add_pair(search, id, *store);
    return !tested.count ? 0 : is_stored(search, load) ? FORWARDING_TIME : RELOAD_TIME;
}

/* Returns false unless the loop is small, and has no other in it once unrolling is done. */
static bool find_accesses(struct search *search)
{
    const struct solution *solution = search->solution;
    const struct loop_forest *forest = &solution->shape->forest;
    EACH (region, forest->loops.items[search->loop].regions) {
        if (!solution->is_live_region[*region])
            continue;
        if (forest->innermost[*region] != search->loop && search->stays[forest->innermost[*region]])
            return false;
        EACH (id, search->function->regions.items[*region].instructions) {
            const struct ir_instruction *step = ir_at(search->function, *id);
            if (step->opcode == OP_LOAD && !step->is_bits && !step->is_implicit &&
                !value_is_known(solution->values[*id]))
                PUSH(solution->arena, search->loads, *id);
            else if (!ir_has(step, IS_PURE | IS_LOOKUP | IS_TERMINATOR | IS_FREE))
                PUSH(solution->arena, search->writers, *id);
        }
    }
    return search->loads.count && search->writers.count &&
           search->loads.count + search->writers.count <= ACCESS_LIMIT;
}

static void count_exits(struct search *search)
{
    const struct ir_function *function = search->function;
    EACH (region, search->solution->shape->forest.loops.items[search->loop].regions) {
        const struct ir_instruction *last = ir_terminator(function, *region);
        EACH (edge, function->regions.items[*region].outgoing)
            search->exits += last && last->opcode == OP_BRANCH &&
                             !is_inside(search, function->edges.items[*edge].to) &&
                             course_of(search, last->operands[0], DEPTH_LIMIT) == LINEAR;
    }
}

/* Whether GCC may come to know the value: it needs no load that the copy still makes. */
static bool may_be_revealed(const struct search *search, uint32_t id, uint32_t depth)
{
    const struct ir_instruction *value = ir_at(search->function, id);
    if (!is_inside(search, value->region) || !depth || value->opcode == OP_PHI ||
        value->opcode == OP_SELECT)
        return true;
    if (value->opcode == OP_LOAD)
        return search->keeps_pointer ||
               course_of(search, value->operands[0], DEPTH_LIMIT) == STEADY;
    bool may_be = true;
    for (uint32_t i = 0; may_be && i < MIN(value->operand_count, 2); i++)
        may_be = may_be_revealed(search, value->operands[i], depth - 1);
    return may_be;
}

struct cost weigh_promotion(const struct solution *solution, const struct estimate *estimate,
                            const bool *stays, uint32_t loop, bool *stores_kept)
{
    struct search search = {solution, solution->function, stays, .loop = loop};
    if (!find_accesses(&search))
        return (struct cost){0, 0};
    count_exits(&search);
    double saving = 0;
    EACH (load, search.loads)
        saving +=
            estimate->frequency[ir_at(search.function, *load)->region] * weigh_load(&search, *load);
    if (!search.pairs.count || search.pairs.count > PAIR_LIMIT)
        return (struct cost){0, 0};
    EACH (writer, search.writers)
        *stores_kept |=
            ir_at(search.function, *writer)->opcode != OP_STORE ||
            may_be_revealed(&search, ir_at(search.function, *writer)->operands[1], DEPTH_LIMIT);
    double tests = COUNTING_TIME + OVERLAP_TEST_TIME * search.pairs.count;
    uint32_t header = solution->shape->forest.loops.items[loop].header;
    return (struct cost){
        .size = tests,
        .time = saving - tests * estimate->frequency[enclosing_dominator(solution->shape, header)]};
}
