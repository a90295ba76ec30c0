#include "specialize/feeding.h"

#include <sys/param.h>

/* The steps from a sensitive operand back to a load. */
#define LOAD_DEPTH_LIMIT 8

/* The steps from a stored value back to literals. */
#define LITERAL_DEPTH_LIMIT 4

bool is_sensitive_argument(const struct flow *flow, const struct ir_instruction *call,
                           uint32_t operand)
{
    const struct ir_function *callee = callee_of(flow, call);
    const struct function_state *state = callee_state(flow, call);
    if (call->opcode != OP_CALL || !operand)
        return false;
    return state    ? state->feeding & parameter_bit(operand - 1)
           : callee ? callee->is_sensitive
                    : flow->specializer->has_sensitive_pointer && call->type.kind >= IR_FLOAT;
}

static void add_bits(struct flow *flow, uint64_t *set, uint64_t bits)
{
    flow->has_changed |= (bits & ~*set) != 0;
    *set |= bits;
}

uint64_t kind_of(const struct ir_instruction *value)
{
    if (value->type.kind == IR_POINTER)
        return POINTER_KIND;
    return UINT64_C(1) << (MIN(value->type.bits / 8, 30) + (value->type.kind >= IR_FLOAT ? 32 : 0));
}

/* An access of no one type, as to a union, may take an integer for a float or the reverse. */
static uint64_t kinds_of(const struct ir_instruction *access, const struct ir_instruction *value)
{
    uint64_t kind = kind_of(value);
    return access->access == ACCESS_ANY && kind != POINTER_KIND ? kind | kind << 32 | kind >> 32
                                                                : kind;
}

/* A number for the field or the global that an access names; otherwise 0. */
static uint32_t place_of(const struct flow *flow, const struct ir_instruction *access)
{
    struct value address = value_at(flow, access->operands[0]);
    return access->field ? access->field : address.kind == VALUE_GLOBAL ? ~address.symbol : 0;
}

bool is_constant_data(const struct flow *flow, uint32_t id)
{
    const struct solver *solver = &flow->specializer->solver;
    return survey_constant_data(solver->module, &solver->survey, value_at(flow, id));
}

/* A pointer counts too, since it may come to lead to constant data. */
static void add_fed_loads(struct flow *flow, uint32_t id, uint32_t depth)
{
    const struct ir_instruction *source = ir_at(flow->function, id);
    flow->state->has_fed_routine |= source->routine && source->type.kind != IR_POINTER;
    if (ir_has(source, READS_MEMORY)) {
        uint64_t kinds = source->opcode == OP_LOAD ? kinds_of(source, source) : BYTE_KIND;
        flow->specializer->fed_loads |= kinds;
        add_bits(flow, &flow->state->fed_loads, kinds);
        if (!place_of(flow, source))
            add_bits(flow, &flow->specializer->unnamed_loads, kinds);
        id_vector *places = &flow->specializer->fed_places;
        uint32_t count = places->count;
        if (place_of(flow, source))
            id_set_add(flow->specializer->arena, places, place_of(flow, source));
        flow->has_changed |= places->count != count;
    }
    /* An index matters only in constant data. */
    bool takes_numbers = source->type.kind != IR_POINTER ||
                         (source->operand_count && is_constant_data(flow, source->operands[0]));
    for (uint32_t i = source->opcode == OP_CALL; depth && i < MIN(source->operand_count, 3); i++)
        if (takes_numbers || ir_operand(flow->function, source, i)->type.kind == IR_POINTER)
            add_fed_loads(flow, source->operands[i], depth - 1);
}

static void feed(struct flow *flow, uint32_t id)
{
    flow->is_fed[id] = true;
    uint64_t needs = flow->needs[id];
    if (needs != NEVER)
        add_bits(flow, &flow->state->feeding,
                 needs & ELSEWHERE      ? ELSEWHERE
                 : needs & OR_ELSEWHERE ? (needs ^ OR_ELSEWHERE) | ELSEWHERE
                                        : needs);
}

bool is_only_tested(const struct flow *flow, uint32_t id)
{
    uint32_t function = (uint32_t)(flow->state - flow->specializer->functions);
    EACH (user, solver_shape(&flow->specializer->solver, function)->users[id]) {
        const struct ir_instruction *test = ir_at(flow->function, *user);
        if (!ir_has(test, IS_COMPARISON) || !(ir_is_null(ir_operand(flow->function, test, 0)) ||
                                              ir_is_null(ir_operand(flow->function, test, 1))))
            return false;
    }
    return true;
}

/* Whether it is an indirect call that may behave otherwise once GCC knows the target, or
 * leave a constant for a sensitive operand to load.  A target in memory is left to the contexts. */
static bool has_sensitive_target(const struct flow *flow, uint32_t id)
{
    const struct specializer *specializer = flow->specializer;
    const struct ir_instruction *call = ir_at(flow->function, id);
    if (call->opcode != OP_CALL || ir_names_callee(flow->function, call) ||
        flow->needs[call->operands[0]] & ELSEWHERE)
        return false;
    for (uint32_t i = 1; i < call->operand_count; i++)
        if ((is_sensitive_argument(flow, call, i) ||
             specializer->open_feeding & parameter_bit(i - 1)) &&
            flow->needs[call->operands[i]] != NEVER)
            return true;
    return flow->state->fed_loads || (specializer->has_vague_pointer && ir_is_integer(call->type) &&
                                      !is_only_tested(flow, id));
}

/* Zero does not count: it is what most failures return, and libm is exact there. */
static bool is_nonzero_literal(const struct ir_instruction *value)
{
    return value->opcode == OP_CONSTANT && value->type.kind != IR_POINTER && value->constant.bits;
}

/* Whether it is one on some way into a merge. */
static bool may_be_literal(const struct ir_function *function, const struct ir_instruction *value)
{
    bool is_literal = is_nonzero_literal(value);
    for (uint32_t i = 0; value->opcode == OP_PHI && i < value->operand_count; i++)
        is_literal |= is_nonzero_literal(ir_operand(function, value, i));
    return is_literal;
}

bool names_fed_place(const struct flow *flow, const struct ir_instruction *store)
{
    struct value address = value_at(flow, store->operands[0]);
    EACH (place, flow->specializer->fed_places)
        if (*place == store->field || (address.kind == VALUE_GLOBAL && *place == ~address.symbol))
            return true;
    return false;
}

/* Whether it is made of literals alone, on some way through its merges. */
static bool is_made_of_literals(const struct ir_function *function,
                                const struct ir_instruction *value, uint32_t depth)
{
    if (value->opcode == OP_CONSTANT)
        return value->type.kind != IR_POINTER;
    bool is_merge = value->opcode == OP_PHI;
    if (!depth || !(is_merge || ir_has(value, IS_COMPUTED)))
        return false;
    for (uint32_t i = 0; i < MIN(value->operand_count, 3); i++)
        if (is_made_of_literals(function, ir_operand(function, value, i), depth - 1) == is_merge)
            return is_merge;
    return !is_merge;
}

uint64_t literal_of(const struct flow *flow, const struct ir_instruction *write)
{
    if (write->opcode != OP_STORE && write->opcode != OP_MOVE && write->opcode != OP_FILL)
        return 0;
    const struct ir_instruction *stored = ir_operand(flow->function, write, 1);
    bool is_literal =
        stored->type.kind == IR_POINTER
            ? stored->opcode == OP_CONSTANT && is_constant_data(flow, write->operands[1])
            : may_be_literal(flow->function, stored) ||
                  (!flow->solution && !write->is_implicit &&
                   is_made_of_literals(flow->function, stored, LITERAL_DEPTH_LIMIT));
    if (!is_literal || write->opcode != OP_STORE)
        return is_literal ? UINT64_MAX : 0;
    uint64_t kinds = kinds_of(write, stored);
    bool is_fed =
        !place_of(flow, write) || kinds != kind_of(stored) || names_fed_place(flow, write);
    return is_fed ? kinds : kinds & flow->specializer->unnamed_loads;
}

static void summarize_instruction(struct flow *flow, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(flow->function, id);
    struct function_state *callee = callee_state(flow, instruction);
    if (instruction->is_sensitive) {
        feed(flow, id);
        add_fed_loads(flow, id, LOAD_DEPTH_LIMIT);
    }
    /* There is no telling what such code takes its constants from. */
    if (instruction->is_sensitive && instruction->opcode == OP_OPAQUE)
        add_bits(flow, &flow->state->feeding, ELSEWHERE | PARAMETERS);
    if (has_sensitive_target(flow, id))
        feed(flow, instruction->operands[0]);
    if (callee) {
        add_bits(flow, &flow->state->feeding, callee->feeding & ELSEWHERE);
        add_bits(flow, &flow->state->stores, callee->stores);
        add_bits(flow, &flow->state->literals, callee->literals);
        add_bits(flow, &flow->state->fed_loads, callee->fed_loads);
    }
    add_bits(flow, &flow->state->literals, literal_of(flow, instruction));
    if (instruction->opcode == OP_STORE && flow->needs[instruction->operands[1]] != NEVER)
        add_bits(flow, &flow->state->stores,
                 kinds_of(instruction, ir_operand(flow->function, instruction, 1)));
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        uint32_t operand = instruction->operands[i];
        if (instruction->opcode == OP_RETURN) {
            uint64_t needs = either_need(flow->state->result_needs, flow->needs[operand]);
            flow->has_changed |= needs != flow->state->result_needs;
            flow->state->result_needs = needs;
            flow->is_fed[operand] |= flow->state->is_result_fed;
            if (flow->state->is_result_fed)
                add_fed_loads(flow, operand, LOAD_DEPTH_LIMIT);
        }
        if (!is_sensitive_argument(flow, instruction, i))
            continue;
        feed(flow, operand);
        add_fed_loads(flow, operand, LOAD_DEPTH_LIMIT);
        if (callee && !(flow->needs[operand] & ~OR_ELSEWHERE) &&
            !value_is_constant(value_at(flow, operand)) &&
            ir_at(flow->function, operand)->type.kind != IR_POINTER)
            add_bits(flow, &callee->given, parameter_bit(i - 1));
    }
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

/* A clone's result may turn constant in the caller that it is inlined into. */
static void find_fed_results(struct flow *flow, struct arena *arena)
{
    id_vector pending = {0};
    for (uint32_t id = 0; id < flow->function->instructions.count; id++)
        if (flow->is_fed[id])
            PUSH(arena, pending, id);
    while (pending.count) {
        uint32_t id = POP(pending);
        const struct ir_instruction *source = ir_at(flow->function, id);
        struct function_state *callee = callee_state(flow, source);
        if (callee && !callee->is_result_fed &&
            (flow->needs[id] != NEVER || may_return_literal(callee_of(flow, source))))
            callee->is_result_fed = flow->has_changed = true;
        if (flow->needs[id] == NEVER || (source->opcode == OP_LOAD && flow->needs[id] & ELSEWHERE))
            continue;
        for (uint32_t i = 0; i < source->operand_count; i++)
            if (!flow->is_fed[source->operands[i]]) {
                flow->is_fed[source->operands[i]] = true;
                PUSH(arena, pending, source->operands[i]);
            }
    }
}

void find_sensitive_parameters(struct specializer *specializer)
{
    EACH (function, specializer->costs.bottom_up)
        specializer->functions[*function].result_needs = NEVER;
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        EACH (function, specializer->costs.bottom_up) {
            struct arena *scratch = arena_create();
            struct flow flow = find_needs(specializer, scratch, *function, NULL);
            for (uint32_t id = 0; id < flow.function->instructions.count; id++)
                summarize_instruction(&flow, id);
            find_fed_results(&flow, scratch);
            if (flow.function->is_open)
                add_bits(&flow, &specializer->open_feeding, flow.state->feeding & PARAMETERS);
            goes_on |= flow.has_changed;
            arena_destroy(scratch);
        }
    }
}
