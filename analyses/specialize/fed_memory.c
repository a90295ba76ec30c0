#include "specialize/fed_memory.h"

#include <string.h>
#include <sys/param.h>

static uint64_t kind_of(const struct ir_instruction *value)
{
    if (value->type.kind == IR_POINTER)
        return POINTER_KIND;
    return UINT64_C(1) << (MIN(value->type.bits / 8, 30) + (value->type.kind >= IR_FLOAT ? 32 : 0));
}

/* An access of no one type, as to a union, and one to a vector or a complex number, may overlap a
 * number of any kind.  A member of type char is taken at its word. */
static uint64_t kinds_of(const struct ir_instruction *access, const struct ir_instruction *value)
{
    uint64_t kind = kind_of(value);
    bool is_typed = access->access != ACCESS_ANY || (access->field && kind == BYTE_KIND);
    return is_typed || kind == POINTER_KIND ? kind : ~POINTER_KIND;
}

/* A number for the global that an access names; otherwise 0. */
static uint32_t global_of(const struct flow *flow, const struct ir_instruction *access)
{
    struct value address = value_at(flow, access->operands[0]);
    return address.kind == VALUE_GLOBAL ? ~address.symbol : 0;
}

/* Whether all other accesses to its place show the same field or global, or else show none. */
static bool is_named(const struct flow *flow, const struct ir_instruction *access)
{
    uint32_t global = global_of(flow, access);
    return access->field ||
           (global && flow->specializer->module->globals.items[~global]->is_unaliased);
}

bool is_constant_data(const struct flow *flow, uint32_t id)
{
    const struct solver *solver = &flow->specializer->solver;
    return survey_constant_data(solver->module, &solver->survey, value_at(flow, id));
}

static void add_fed_place(struct flow *flow, uint32_t place)
{
    struct pair_map *places = &flow->specializer->fed_places;
    if (place && !pair_find(places, place, 0)) {
        pair_add(places, place, 0, 0);
        flow->has_changed = true;
    }
}

/* A pointer counts too, since it may come to lead to constant data. */
static void add_fed_load(struct flow *flow, const struct ir_instruction *load)
{
    uint64_t kinds = load->opcode == OP_LOAD ? kinds_of(load, load) : BYTE_KIND;
    flow->specializer->fed_loads |= kinds;
    add_bits(flow, &flow->state->fed_loads, kinds);
    if (!is_named(flow, load) || kinds == ~POINTER_KIND)
        add_bits(flow, &flow->specializer->unnamed_loads, kinds);
    add_fed_place(flow, load->field);
    add_fed_place(flow, global_of(flow, load));
}

static void push_sources(const struct flow *flow, const struct ir_instruction *value,
                         struct arena *arena, id_vector *pending)
{
    /* An index matters only in a table whose entries GCC may know. */
    bool takes_numbers =
        value->type.kind != IR_POINTER ||
        (value->operand_count && (is_constant_data(flow, value->operands[0]) ||
                                  ir_operand(flow->function, value, 0)->opcode == OP_LOCAL));
    for (uint32_t i = value->opcode == OP_CALL; i < value->operand_count; i++)
        if (takes_numbers || ir_operand(flow->function, value, i)->type.kind == IR_POINTER)
            PUSH(arena, *pending, value->operands[i]);
}

static void find_fed_loads(struct flow *flow, struct arena *arena)
{
    bool *is_seen = NEW_ARRAY(arena, bool, flow->function->instructions.count);
    id_vector pending = {0};
    for (uint32_t id = 0; id < flow->function->instructions.count; id++) {
        const struct ir_instruction *value = ir_at(flow->function, id);
        /* A comparison of strings gets another magnitude only from constant data, not from stores.
         */
        if (flow->is_fed[id] || (value->is_sensitive && value->opcode != OP_SCAN))
            PUSH(arena, pending, id);
        else if (value->is_sensitive)
            push_sources(flow, value, arena, &pending);
    }
    while (pending.count) {
        uint32_t id = POP(pending);
        const struct ir_instruction *source = ir_at(flow->function, id);
        if (is_seen[id])
            continue;
        is_seen[id] = true;
        flow->state->has_fed_routine |= source->routine && source->type.kind != IR_POINTER;
        if ((source->opcode == OP_LOCAL || source->opcode == OP_ALLOCATE) &&
            !flow->state->has_fed_object)
            flow->state->has_fed_object = flow->has_changed = true;
        if (ir_has(source, READS_MEMORY))
            add_fed_load(flow, source);
        push_sources(flow, source, arena, &pending);
    }
}

/* Zero does not count: it is what most failures return, and libm is exact there. */
static bool is_nonzero_literal(const struct ir_instruction *value)
{
    return value->opcode == OP_CONSTANT && value->type.kind != IR_POINTER &&
           (value->constant.bits || value->type.kind == IR_OTHER);
}

/* Whether it is one on some way into a merge. */
static bool may_be_literal(const struct ir_function *function, const struct ir_instruction *value)
{
    bool is_literal = is_nonzero_literal(value);
    for (uint32_t i = 0; value->opcode == OP_PHI && i < value->operand_count; i++)
        is_literal |= is_nonzero_literal(ir_operand(function, value, i));
    return is_literal;
}

bool may_return_literal(const struct ir_function *function)
{
    for (uint32_t region = 0; region < function->regions.count; region++) {
        const struct ir_instruction *last = ir_terminator(function, region);
        if (last && last->opcode == OP_RETURN && last->operand_count &&
            (may_be_literal(function, ir_operand(function, last, 0)) ||
             ir_operand(function, last, 0)->routine))
            return true;
    }
    return false;
}

bool names_fed_place(const struct flow *flow, const struct ir_instruction *access)
{
    const struct pair_map *places = &flow->specializer->fed_places;
    return flow->specializer->is_every_place_fed || pair_find(places, access->field, 0) ||
           pair_find(places, global_of(flow, access), 0);
}

uint64_t fed_kinds_of(const struct flow *flow, const struct ir_instruction *write)
{
    if (write->opcode != OP_STORE)
        return UINT64_MAX;
    const struct ir_instruction *stored = ir_operand(flow->function, write, 1);
    uint64_t kinds = kinds_of(write, stored);
    bool is_fed =
        !is_named(flow, write) || kinds != kind_of(stored) || names_fed_place(flow, write);
    return is_fed ? kinds : kinds & flow->specializer->unnamed_loads;
}

static bool is_write(const struct ir_instruction *write)
{
    return write->opcode == OP_STORE || write->opcode == OP_MOVE || write->opcode == OP_FILL;
}

bool writes_constant(const struct ir_function *function, const struct ir_instruction *write)
{
    return is_write(write) && ir_operand(function, write, 1)->opcode == OP_CONSTANT &&
           ir_operand(function, write, 1)->type.kind != IR_POINTER;
}

/* Even zero counts in a place that is known to be loaded, since it may be added to. */
bool writes_literal(const struct flow *flow, const struct ir_instruction *write)
{
    if (!is_write(write))
        return false;
    const struct ir_instruction *stored = ir_operand(flow->function, write, 1);
    if (stored->type.kind == IR_POINTER)
        return stored->opcode == OP_CONSTANT && is_constant_data(flow, write->operands[1]);
    return may_be_literal(flow->function, stored) ||
           (writes_constant(flow->function, write) && names_fed_place(flow, write));
}

/* Of each value: it is constant only if an earlier store was, however it comes about. */
static const bool *find_reloaded_values(const struct flow *flow, struct arena *arena)
{
    bool *is_reloaded = NEW_ARRAY(arena, bool, flow->function->instructions.count);
    for (uint32_t id = 0; id < flow->function->instructions.count; id++) {
        const struct ir_instruction *value = ir_at(flow->function, id);
        uint32_t count = 0;
        for (uint32_t i = 0; i < value->operand_count; i++)
            count += is_reloaded[value->operands[i]] || flow->needs[value->operands[i]] == NEVER;
        is_reloaded[id] = value->opcode == OP_LOCAL || value->opcode == OP_ALLOCATE ||
                          (value->opcode == OP_PHI || value->opcode == OP_SELECT
                               ? count == value->operand_count
                               : value->opcode != OP_CALL && count > 0);
    }
    return is_reloaded;
}

static void add_stores(struct flow *flow, struct stores more)
{
    struct stores joined = join_stores(flow->state->stores, more);
    flow->has_changed |= memcmp(&joined, &flow->state->stores, sizeof joined) != 0;
    flow->state->stores = joined;
}

static void add_write(struct flow *flow, const struct ir_instruction *write,
                      const bool *is_reloaded)
{
    uint32_t id = write->operands[1];
    const struct ir_instruction *stored = ir_at(flow->function, id);
    bool is_number = stored->type.kind != IR_POINTER && !write->is_implicit;
    bool is_literal =
        writes_literal(flow, write) || (is_number && may_be_constant(flow, id) && !is_reloaded[id]);
    struct stores own = {0};
    *(write->opcode == OP_MOVE && !is_literal ? &own.copies : &own.constants) =
        fed_kinds_of(flow, write);
    own.literals = is_literal ? own.constants : 0;
    /* Nearly every function clears something, and libm is exact at zero. */
    if (is_literal && (stored->opcode != OP_CONSTANT || writes_literal(flow, write)))
        own.sources = write->opcode == OP_STORE ? kinds_of(write, stored) : UINT64_MAX;
    add_stores(flow, own);
}

void summarize_memory(struct flow *flow, struct arena *scratch)
{
    const bool *is_reloaded = find_reloaded_values(flow, scratch);
    EACH (instruction, flow->function->instructions) {
        const struct function_state *callee = callee_state(flow, instruction);
        if (callee) {
            add_stores(flow, callee->stores);
            add_bits(flow, &flow->state->fed_loads, callee->fed_loads);
        } else if (is_write(instruction) && flow->needs[instruction->operands[1]] != NEVER) {
            add_write(flow, instruction, is_reloaded);
        }
    }
    find_fed_loads(flow, scratch);
}
