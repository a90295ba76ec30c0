/* Some code behaves differently once GCC can see its operands.  GCC evaluates cbrt(27) more exactly
 * than the library does, and __builtin_constant_p may set off a compile-time assertion.  Such
 * operations are sensitive.  We cannot tell what plain GCC would see, so a function in which a
 * sensitive operand may turn constant is left alone, and so is all that the constant comes through.
 */
#include "specialize/needs.h"

#include "library/routines.h"

#include <sys/param.h>

/* The steps from a sensitive operand back to a load. */
#define LOAD_DEPTH_LIMIT 8

/* The steps from a stored value back to literals. */
#define LITERAL_DEPTH_LIMIT 4

static bool is_sensitive_argument(const struct flow *flow, const struct ir_instruction *call,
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

#define BYTE_KIND (UINT64_C(1) << 1)

/* A bit for each width of integer and of float, and one for pointers. */
static uint64_t kind_of(const struct ir_instruction *value)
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

static bool is_constant_data(const struct flow *flow, uint32_t id)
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

static bool is_only_tested(const struct flow *flow, uint32_t id)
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

static bool names_fed_place(const struct flow *flow, const struct ir_instruction *store)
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

/* The kinds of constant that a write leaves whatever its function is given, if a sensitive operand
 * may load them. */
static uint64_t literal_of(const struct flow *flow, const struct ir_instruction *write)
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

static bool may_return_literal(const struct ir_function *function)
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

/* GCC can work out such a float, but it is not among the facts that a callee is solved with. */
static bool stores_computed_float(const struct flow *flow)
{
    EACH (store, flow->function->instructions)
        if (store->opcode == OP_STORE &&
            ir_operand(flow->function, store, 1)->type.kind >= IR_FLOAT &&
            may_be_constant(flow, store->operands[1]) &&
            !value_is_constant(value_at(flow, store->operands[1])))
            return true;
    return false;
}

static bool is_harmless(const struct link *link)
{
    return link->callee && link->callee->is_finished && !link->callee->edits->shows_constant;
}

/* The callee was solved with all that is known of this argument, and nothing sensitive came of it.
 */
static bool is_cleared(const struct flow *flow, const struct candidate *caller, uint32_t call,
                       uint32_t slot)
{
    const struct link *link = find_link(caller, call);
    if (!link)
        return false;
    const struct binding *binding = &link->context->bindings[slot];
    if (binding->contents ? stores_computed_float(flow) : !value_is_portable(binding->value))
        return false;
    return (binding->contents && !binding->contents->count) || is_harmless(link);
}

/* Likewise for what lies behind a pointer in an argument, or in shared memory. */
static bool shows_deep_facts(const struct flow *flow, const struct candidate *caller, uint32_t call)
{
    const struct function_state *callee = callee_state(flow, ir_at(flow->function, call));
    const struct link *link = callee && callee->feeding ? find_link(caller, call) : NULL;
    bool is_deep = false;
    for (uint32_t slot = 0; link && slot < link->context->slot_count; slot++) {
        const struct contents *contents = link->context->bindings[slot].contents;
        is_deep |= contents && (contents->is_escaped || contents->pointer_count);
    }
    return is_deep && (stores_computed_float(flow) ||
                       (context_has_constants(link->context) && !is_harmless(link)));
}

/* Whether it stores a callback, or a table of them, that GCC would not have known. */
static bool stores_callback(const struct flow *flow)
{
    EACH (store, flow->function->instructions)
        if (store->opcode == OP_STORE && !is_dead(flow, store) &&
            ir_operand(flow->function, store, 1)->opcode != OP_CONSTANT &&
            (value_at(flow, store->operands[1]).kind == VALUE_FUNCTION ||
             is_constant_data(flow, store->operands[1])))
            return true;
    return false;
}

/* Only its context shows that a callback matters: the callee, or one that it takes from memory. */
static bool shows_callback(const struct flow *flow, const struct link *link, bool has_stored)
{
    return link->callee && link->callee->edits->shows_constant &&
           context_has_constants(link->context) &&
           (has_stored || is_indirect(flow->function, link));
}

/* The solver follows private memory.  In any other, GCC may find what a nearby store has left. */
static bool is_fed_place(const struct flow *flow, const struct ir_instruction *store)
{
    uint64_t needs = flow->needs[store->operands[0]];
    struct value address = value_at(flow, store->operands[0]);
    const struct memory *after = flow->solution->memory[store - flow->function->instructions.items];
    bool is_shared = !value_is_followed(address) || !memory_is_private(after, address.object);
    bool is_data = ir_operand(flow->function, store, 1)->type.kind != IR_POINTER ||
                   is_constant_data(flow, store->operands[1]);
    if (is_shared && is_data && names_fed_place(flow, store))
        return true;
    return needs != NEVER && (needs & flow->state->feeding);
}

/* Once the call is direct, GCC may compute isdigit or strcmp itself. */
static bool may_change_magnitude(const struct flow *flow, uint32_t id)
{
    const struct ir_instruction *call = ir_at(flow->function, id);
    const struct ir_function *callee = callee_of(flow, call);
    return callee && callee->is_vague && !ir_names_callee(flow->function, call) &&
           !is_only_tested(flow, id);
}

/* What the source itself writes at a call by name, GCC sees with or without us. */
static bool may_show_constant(const struct flow *flow, const struct candidate *candidate,
                              uint32_t id)
{
    const struct ir_instruction *user = ir_at(flow->function, id);
    if (is_dead(flow, user))
        return false;
    if (user->opcode == OP_STORE)
        return ir_operand(flow->function, user, 1)->opcode != OP_CONSTANT &&
               value_is_known(value_at(flow, user->operands[1])) && is_fed_place(flow, user);
    if (user->opcode == OP_RETURN)
        return flow->state->is_result_fed && user->operand_count &&
               may_be_constant(flow, user->operands[0]);
    for (uint32_t i = 0; i < user->operand_count; i++)
        if (may_be_constant(flow, user->operands[i]) && is_sensitive_argument(flow, user, i) &&
            !is_cleared(flow, candidate, id, i - 1) &&
            !(ir_names_callee(flow->function, user) &&
              ir_operand(flow->function, user, i)->opcode == OP_CONSTANT))
            return true;
    return (user->is_sensitive && may_be_constant(flow, id)) || may_change_magnitude(flow, id) ||
           shows_deep_facts(flow, candidate, id);
}

uint64_t fed_loads_of_callers(const struct specializer *specializer, uint32_t function)
{
    uint64_t fed_loads = 0;
    EACH (site, specializer->solver.survey.callers[function]) {
        const struct ir_function *caller = specializer->module->functions.items[site->function];
        fed_loads |= caller->is_absorbed || is_sure_to_be_inlined(caller)
                         ? specializer->fed_loads
                         : specializer->functions[site->function].fed_loads;
    }
    return fed_loads;
}

/* The kinds of number that are loaded for a sensitive operand wherever GCC may put this function's
 * code: in it, in its callees, and in the callers that it may be inlined into. */
static uint64_t nearby_fed_loads(const struct flow *flow)
{
    uint64_t fed_loads = flow->state->fed_loads;
    EACH (call, flow->function->instructions)
        fed_loads |= callee_state(flow, call) ? callee_state(flow, call)->fed_loads : 0;
    return fed_loads | fed_loads_of_callers(flow->specializer, flow->solution->context->function);
}

/* Once a call is direct, GCC may inline it.  Its callee may then leave a literal in memory for
 * code nearby, or load one that this function stores.  The call may lie further down. */
static bool may_join_store_and_load(const struct flow *flow, const struct candidate *caller,
                                    const struct link *link, uint64_t fed_loads)
{
    const struct function_state *callee = &flow->specializer->functions[link->context->function];
    uint64_t literals = link->callee ? link->callee->edits->literals & ~callee->literals : 0;
    uint64_t loads = link->callee ? link->callee->edits->fed_loads & ~callee->fed_loads : 0;
    if (is_indirect(flow->function, link)) {
        literals |= callee->literals;
        loads |= callee->fed_loads;
    }
    return (literals & (fed_loads | caller->edits->fed_loads)) || (loads & caller->edits->literals);
}

/* A guess may leave a constant in memory for whatever GCC inlines nearby: by a store, or by a call
 * that it makes direct, whose callee may also load what this function stores. */
static bool may_leave_constant(const struct flow *flow, uint32_t id, uint64_t fed_loads)
{
    const struct ir_instruction *user = ir_at(flow->function, id);
    const struct function_state *callee = callee_state(flow, user);
    if (is_dead(flow, user))
        return false;
    if (callee && !ir_names_callee(flow->function, user))
        return ((callee->stores & fed_loads) | (flow->state->stores & callee->fed_loads)) &
               ~POINTER_KIND;
    if (!callee && user->opcode != OP_STORE)
        return false;
    for (uint32_t i = 1; i < user->operand_count; i++) {
        const struct ir_instruction *operand = ir_operand(flow->function, user, i);
        bool is_constant = operand->type.kind >= IR_FLOAT ? may_be_constant(flow, user->operands[i])
                           : operand->type.kind == IR_POINTER && !callee
                               ? is_constant_data(flow, user->operands[i])
                               : value_is_known(value_at(flow, user->operands[i]));
        /* Only a small callee is sure to be inlined, and any other is judged as a clone. */
        bool is_small = callee && is_sure_to_be_inlined(callee_of(flow, user));
        uint64_t stores = is_small ? callee->stores : callee ? 0 : kind_of(operand);
        if (is_constant && operand->opcode != OP_CONSTANT && (stores & fed_loads))
            return true;
    }
    return false;
}

/* A clone may be so small that GCC inlines it where it did not inline the
 * original, and then the original behind it.  So the caller may see the literals of any path. */
static bool may_show_literal(const struct flow *flow, uint64_t fed_loads)
{
    EACH (store, flow->function->instructions)
        if (literal_of(flow, store) & fed_loads)
            return true;
    return flow->state->is_result_fed && may_return_literal(flow->function);
}

static bool is_inlined_anyway(const struct flow *flow, const struct candidate *candidate)
{
    EACH (link, candidate->links)
        if (link->context->function == candidate->context->function)
            return false;
    return flow->function->is_absorbed || is_sure_to_be_inlined(flow->function);
}

static bool yields_constants(const struct solution *solution, uint32_t call)
{
    const struct memory *after = solution->memory[call];
    for (uint32_t object = 0; object < after->count; object++) {
        const struct contents *now = after->objects[object],
                              *then = memory_contents(memory_before(solution, call), object);
        for (uint32_t i = 0; now && now != then && i < now->count; i++)
            if (value_is_portable(now->facts[i].value) &&
                !(then &&
                  value_equal(contents_read(then, now->facts[i].range), now->facts[i].value)))
                return true;
    }
    return false;
}

/* The kinds of number in which an expansion may store a literal. */
static uint64_t stores_of(const struct library_edit *expansion)
{
    switch (routines[expansion->routine].family) {
    case FAMILY_PRINT:
        return BYTE_KIND;
    case FAMILY_SCAN:
        return ~FLOAT_KINDS;
    case FAMILY_COPY:
        return UINT64_MAX;
    default:
        return 0;
    }
}

/* GCC sees the literals that an expansion returns or stores.  Past a test for overlap, it carries
 * to a kept load whatever was stored there, in the loop or before it.  Either may get to a
 * sensitive operand here, or through memory to one nearby. */
static bool may_reveal(const struct flow *flow, const struct change *change, uint64_t fed_loads)
{
    const struct function_state *state = flow->state;
    if (change->expansion)
        return state->has_fed_routine || stores_of(change->expansion) & fed_loads;
    return is_promotion(change->action) &&
           (state->fed_loads || state->feeding || state->is_result_fed ||
            (change->stores_kept && fed_loads));
}

static void drop_revealing_changes(const struct flow *flow, struct candidate *candidate,
                                   uint64_t fed_loads)
{
    uint32_t kept = 0;
    EACH (change, candidate->changes)
        if (!may_reveal(flow, change, fed_loads))
            candidate->changes.items[kept++] = *change;
    candidate->changes.count = kept;
}

void find_sensitive_calls(struct specializer *specializer, const struct solution *solution,
                          struct candidate *candidate)
{
    struct flow flow =
        find_needs(specializer, solution->arena, candidate->context->function, solution);
    struct edits *edits = candidate->edits;
    uint64_t fed_loads = nearby_fed_loads(&flow);
    for (uint32_t id = 0; id < flow.function->instructions.count; id++) {
        const struct ir_function *callee = callee_of(&flow, ir_at(flow.function, id));
        edits->proves_assertion |=
            callee && callee->is_assertion && !solution->calls[id] && !candidate->is_root;
        edits->shows_constant |=
            may_show_constant(&flow, candidate, id) ||
            (candidate->context->guess && may_leave_constant(&flow, id, fed_loads));
    }
    edits->literals = flow.state->literals;
    edits->fed_loads = flow.state->fed_loads;
    EACH (link, candidate->links) {
        const struct function_state *callee = &specializer->functions[link->context->function];
        edits->literals |= callee->literals | (link->callee ? link->callee->edits->literals : 0);
        edits->fed_loads |= callee->fed_loads | (link->callee ? link->callee->edits->fed_loads : 0);
    }
    bool has_stored = stores_callback(&flow);
    EACH (link, candidate->links)
        edits->shows_constant |= shows_callback(&flow, link, has_stored) ||
                                 may_join_store_and_load(&flow, candidate, link, fed_loads);
    if (candidate->context->guess && candidate->context->expectation)
        edits->shows_constant |= may_show_literal(&flow, fed_loads);
    else if (!candidate->is_root && !is_inlined_anyway(&flow, candidate))
        edits->hides_literal = may_show_literal(&flow, fed_loads);
    EACH (link, candidate->links) {
        if (link->callee && !link->unsplit)
            edits->proves_assertion |= link->callee->edits->proves_assertion && !candidate->is_root;
        /* An original still calls clones, but none that GCC could draw those constants from. */
        if (edits->shows_constant && link->instruction != NO_ID &&
            yields_constants(solution, link->instruction))
            link->callee = NULL;
    }
    drop_revealing_changes(&flow, candidate, fed_loads);
    candidate->needs_own_key = !candidate->is_root && edits->proves_assertion;
    flow.state->is_fragile |= edits->shows_constant && !candidate->context->guess;
    if ((flow.state->is_fragile || edits->shows_constant) && !candidate->obstacle)
        candidate->obstacle = REASON_SENSITIVE;
}

/* With other calls gone to clones, GCC would carry the constant into the original. */
void spare_fragile_functions(struct specializer *specializer)
{
    EACH (entry, specializer->costs.candidates)
        if (*entry && !(*entry)->obstacle &&
            specializer->functions[(*entry)->context->function].is_fragile)
            (*entry)->obstacle = REASON_SENSITIVE;
}
