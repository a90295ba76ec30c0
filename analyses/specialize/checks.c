/* A check is what works only once GCC has inlined enough around it: a test of _FORTIFY_SOURCE, an
 * assertion, or an "i" operand.  This finds the functions that hold one or supply its operands, and
 * keeps those that GCC inlines for being small from growing. */
#include "specialize/specializer.h"

bool is_frame_in_way_of_check(const struct specializer *specializer, uint32_t function)
{
    return specializer->functions[function].holds_check &&
           has_frame_apart(specializer->module->functions.items[function]);
}

bool awaits_dead_calls(const struct specializer *specializer, uint32_t id)
{
    const struct ir_function *function = specializer->module->functions.items[id];
    return specializer->functions[id].holds_assertion && function->is_inlined_if_alone &&
           !ir_may_be_inlined(function);
}

void note_reliance_of_link(struct specializer *specializer, uint32_t caller,
                           const struct link *link)
{
    struct ir_function *const *functions = specializer->module->functions.items;
    struct function_state *from = &specializer->functions[caller],
                          *to = &specializer->functions[link->context->function];
    /* A size check may rely on GCC's passing on an address that all callers agree on. */
    to->needs_address |= link->withheld.count && to->relies_on_inlining;
    to->is_fragile |= to->needs_address;
    /* Having inlined a wrapper, GCC may find its callback and inline that too. */
    if (ir_operand(functions[caller], ir_at(functions[caller], link->instruction), 0)->opcode !=
            OP_PARAMETER ||
        !functions[link->context->function]->is_inlinable)
        return;
    from->holds_check |= to->holds_check && ir_may_be_inlined(functions[caller]);
    id_set_add(specializer->arena, &from->callbacks, link->context->function);
}

static bool names_assertion(const struct ir_module *module, const struct ir_function *function)
{
    EACH (value, function->instructions)
        if (value->opcode == OP_CONSTANT && value->constant.kind == VALUE_FUNCTION &&
            module->functions.items[value->constant.symbol]->is_assertion)
            return true;
    return false;
}

static void find_holders(struct specializer *specializer)
{
    struct function_state *states = specializer->functions;
    EACH (id, specializer->costs.bottom_up) {
        const struct ir_function *function = specializer->module->functions.items[*id];
        struct function_state *state = &states[*id];
        state->holds_check |= function->is_dependent;
        state->holds_assertion |= function->is_asserting;
        state->relies_on_inlining |= state->holds_check || state->feeding || state->is_result_fed;
        state->may_fail_link |= names_assertion(specializer->module, function);
        bool is_merged = ir_may_be_inlined(function) || awaits_dead_calls(specializer, *id);
        EACH (site, specializer->solver.survey.callers[*id]) {
            struct function_state *caller = &states[site->function];
            caller->holds_check |= state->holds_check && is_merged;
            caller->holds_assertion |= state->holds_assertion && is_merged;
            caller->may_fail_link |=
                state->may_fail_link && (is_merged || function->is_inlined_if_alone);
            caller->relies_on_inlining |= state->relies_on_inlining;
        }
    }
}

/* A search for the functions that give checks their operands once GCC has inlined them. */
struct search {
    struct specializer *specializer;
    bool is_for_assertions; /* which any value may decide; a size check needs a buffer or a size */
    bool *may_supply;       /* of each function that has not been reached yet */
    id_vector pending;
};

/* A status or a message is neither. */
static bool may_be_buffer_or_size(const struct ir_module *module,
                                  const struct ir_instruction *constant)
{
    if (constant->constant.kind == VALUE_GLOBAL)
        return !module->globals.items[constant->constant.symbol]->is_constant;
    return ir_is_integer(constant->type) && constant->constant.bits > 1;
}

/* Whether GCC may come to know the value, or its object.  What a loop computes, or what lies behind
 * two pointers, is taken to be out of its reach. */
static bool is_plain(const struct search *search, const struct ir_function *function,
                     const struct ir_instruction *value, const bool *are_plain)
{
    const struct ir_module *module = search->specializer->module;
    uint32_t callee = ir_direct_callee(module, function, value), count = 0;
    if (callee != NO_ID)
        return search->may_supply[callee];
    if (value->opcode == OP_CALL || value->opcode == OP_ALLOCATE)
        return value->type.kind == IR_POINTER || search->is_for_assertions;
    if (value->opcode == OP_CONSTANT)
        return search->is_for_assertions || may_be_buffer_or_size(module, value);
    if (value->opcode == OP_OPAQUE || (ir_has(value, IS_COMPARISON) && !search->is_for_assertions))
        return false;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const struct ir_instruction *operand = ir_operand(function, value, i);
        bool is_carried =
            value->opcode == OP_PHI && operand->region != NO_ID && operand->region >= value->region;
        if (is_carried || (value->type.kind == IR_POINTER && operand->opcode == OP_LOAD))
            return false;
        count += are_plain[value->operands[i]] ||
                 (operand->opcode == OP_CONSTANT && value->opcode != OP_PHI);
    }
    return value->opcode == OP_PHI || value->opcode == OP_SELECT ? count > 0
                                                                 : count == value->operand_count;
}

static const bool *find_plain(const struct search *search, const struct ir_function *function,
                              struct arena *arena)
{
    bool *are_plain = NEW_ARRAY(arena, bool, function->instructions.count);
    for (uint32_t id = 0; id < function->instructions.count; id++)
        if (ir_at(function, id)->opcode == OP_CONSTANT)
            are_plain[id] = is_plain(search, function, ir_at(function, id), are_plain);
    EACH (region, function->regions)
        EACH (id, region->instructions)
            are_plain[*id] = is_plain(search, function, ir_at(function, *id), are_plain);
    return are_plain;
}

/* Whether it returns or stores such a value, or has a callee inlined that does.  An update of a
 * counter does not count. */
static bool may_supply(const struct search *search, const struct ir_function *function)
{
    struct arena *scratch = arena_create();
    const bool *are_plain = find_plain(search, function, scratch);
    bool supplies = false;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        const struct ir_instruction *user = ir_at(function, id);
        if (user->opcode == OP_RETURN && user->operand_count)
            supplies |= are_plain[user->operands[0]];
        if (user->opcode == OP_STORE && are_plain[user->operands[0]] &&
            are_plain[user->operands[1]])
            supplies |= ir_operand(function, user, 1)->type.kind == IR_POINTER ||
                        !ir_operand(function, user, 1)->operand_count || search->is_for_assertions;
        supplies |=
            are_plain[id] && ir_direct_callee(search->specializer->module, function, user) != NO_ID;
    }
    arena_destroy(scratch);
    return supplies;
}

static void reach_supplier(struct search *search, uint32_t id)
{
    if (id != NO_ID && search->may_supply[id]) {
        search->may_supply[id] = false;
        PUSH(search->specializer->arena, search->pending, id);
    }
}

static void find_suppliers(struct specializer *specializer, bool is_for_assertions)
{
    const struct ir_module *module = specializer->module;
    struct search search = {specializer, .is_for_assertions = is_for_assertions};
    EACH (id, specializer->costs.bottom_up)
        if (is_for_assertions ? specializer->functions[*id].holds_assertion
                              : specializer->functions[*id].holds_check)
            PUSH(specializer->arena, search.pending, *id);
    if (!search.pending.count)
        return;
    search.may_supply =
        NEW_ARRAY(specializer->arena, bool, specializer->solver.survey.function_count);
    EACH (id, specializer->costs.bottom_up)
        search.may_supply[*id] = ir_may_be_inlined(module->functions.items[*id]) &&
                                 may_supply(&search, module->functions.items[*id]);
    while (search.pending.count) {
        uint32_t id = POP(search.pending);
        specializer->functions[id].is_checked = true;
        EACH (call, module->functions.items[id]->instructions)
            reach_supplier(&search, ir_direct_callee(module, module->functions.items[id], call));
        EACH (callback, specializer->functions[id].callbacks)
            reach_supplier(&search, *callback);
    }
}

void find_checks(struct specializer *specializer)
{
    find_holders(specializer);
    find_suppliers(specializer, false);
    find_suppliers(specializer, true);
}

/* The ways of a call come just before its whole, which takes their share back. */
static void drop_guards(struct candidate *version)
{
    uint32_t kept = 0;
    double frequency = 0;
    EACH (link, version->links) {
        frequency += link->instruction == NO_ID ? 0 : link->frequency;
        if (link->unsplit)
            continue;
        link->frequency = frequency;
        frequency = 0;
        version->links.items[kept++] = *link;
    }
    version->links.count = kept;
}

/* A function that is called once adds to its caller's size. */
static const bool *find_small(const struct specializer *specializer)
{
    const id_vector *order = &specializer->costs.bottom_up;
    bool *is_small = NEW_ARRAY(specializer->arena, bool, specializer->solver.survey.function_count);
    for (uint32_t i = order->count; i-- > 0;) {
        uint32_t id = order->items[i];
        const struct ir_function *function = specializer->module->functions.items[id];
        is_small[id] = specializer->functions[id].is_checked && function->is_inlinable &&
                       !function->is_always_inlined &&
                       (!is_inlined_once(specializer, id) ||
                        is_small[specializer->solver.survey.callers[id].items[0].function]);
    }
    return is_small;
}

void keep_checks_small(struct specializer *specializer)
{
    const bool *is_small = find_small(specializer);
    EACH (entry, specializer->costs.candidates) {
        struct candidate *version = *entry;
        if (!version)
            continue;
        uint32_t id = version->context->function;
        const struct function_state *state = &specializer->functions[id];
        bool must_not_grow = state->must_keep_calls || is_small[id];
        if (state->is_checked)
            version->edits->scratch.count = 0;
        if (must_not_grow) {
            version->changes.count = 0;
            drop_guards(version);
        }
        if (!version->obstacle &&
            ((must_not_grow &&
              version->size > specializer->costs.functions[id].root->rolled_size) ||
             (!version->is_root && is_frame_in_way_of_check(specializer, id))))
            version->obstacle = REASON_INLINED_CHECK;
    }
}
