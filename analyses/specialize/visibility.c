/* Keeps our constants from the sensitive operations of feeding.h.  We cannot tell what plain GCC
 * would see, so a function in which a sensitive operand may turn constant is left alone, and so is
 * all that the constant comes through. */
#include "specialize/feeding.h"

#include "library/routines.h"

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

/* Whether it stores a callback, or a table of them. */
static bool stores_callback(const struct flow *flow)
{
    EACH (store, flow->function->instructions)
        if (store->opcode == OP_STORE && !is_dead(flow, store) &&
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
    /* GCC need not know a pointer to forward a store through it. */
    return needs == NEVER ? fed_kinds_of(flow, store) & flow->state->fed_loads & ~POINTER_KIND
                          : needs & flow->state->feeding;
}

/* Whether an operand that is no literal is known here, or may be in each trip of a counted loop. */
static bool is_worked_out(const struct flow *flow, const struct ir_instruction *user, uint32_t i)
{
    const struct solution *solution = flow->solution;
    const struct ir_instruction *operand = ir_operand(flow->function, user, i);
    uint32_t loop =
        operand->region == NO_ID ? NO_ID : solution->shape->forest.innermost[operand->region];
    return operand->opcode != OP_CONSTANT &&
           (value_is_known(solution_operand(solution, user, i)) ||
            (loop != NO_ID && solution->unrollings[loop].trips && ir_is_integer(operand->type) &&
             may_be_constant(flow, user->operands[i])));
}

/* With its address known, GCC may find a literal that the solver has lost sight of. */
static bool picks_stored_literal(const struct flow *flow, const struct ir_instruction *load)
{
    uint64_t kinds = flow->state->stores.literals & flow->state->fed_loads & ~POINTER_KIND;
    return kinds && load->opcode == OP_LOAD && is_worked_out(flow, load, 0) &&
           !is_constant_data(flow, load->operands[0]) &&
           (names_fed_place(flow, load) || kinds & flow->specializer->unnamed_loads);
}

/* Once the call is direct, GCC may compute isdigit or strcmp itself. */
static bool may_change_magnitude(const struct flow *flow, uint32_t id)
{
    const struct ir_instruction *call = ir_at(flow->function, id);
    const struct ir_function *callee = callee_of(flow, call);
    return callee && callee->is_vague && !ir_names_callee(flow->function, call) &&
           !is_only_tested(flow, id);
}

static bool is_guarded_by_constant(const struct flow *flow, uint32_t region)
{
    const uint32_t *dominator = flow->solution->shape->cfg.dominator;
    while ((region = dominator[region]) != NO_ID) {
        const struct ir_instruction *last = ir_terminator(flow->function, region);
        if (last && last->operand_count && may_be_constant(flow, last->operands[0]))
            return true;
    }
    return false;
}

/* With this call folded away, all the others may pass literals, which GCC then carries in. */
static bool may_leave_only_literals(const struct flow *flow, uint32_t id)
{
    const struct ir_module *module = flow->specializer->module;
    const struct ir_instruction *call = ir_at(flow->function, id);
    uint32_t callee = ir_direct_callee(module, flow->function, call);
    if (callee == NO_ID || module->functions.items[callee]->is_open)
        return false;
    for (uint32_t i = 1; i < call->operand_count; i++)
        if (flow->specializer->functions[callee].literals & parameter_bit(i - 1) &&
            ir_operand(flow->function, call, i)->opcode != OP_CONSTANT)
            return is_guarded_by_constant(flow, call->region);
    return false;
}

/* What the source itself writes at a call by name, GCC sees with or without us. */
static bool may_show_constant(const struct flow *flow, const struct candidate *candidate,
                              uint32_t id)
{
    const struct ir_instruction *user = ir_at(flow->function, id);
    if (is_dead(flow, user))
        return false;
    if (user->opcode == OP_STORE)
        return is_worked_out(flow, user, 1) && is_fed_place(flow, user);
    if (user->opcode == OP_RETURN)
        return flow->state->is_result_fed && user->operand_count &&
               may_be_constant(flow, user->operands[0]);
    for (uint32_t i = 0; i < user->operand_count; i++) {
        bool is_shown = is_sensitive_argument(flow, user, i)
                            ? may_be_constant(flow, user->operands[i]) &&
                                  !(ir_names_callee(flow->function, user) &&
                                    ir_operand(flow->function, user, i)->opcode == OP_CONSTANT)
                            : is_helping_argument(flow, user, i) && is_worked_out(flow, user, i);
        if (is_shown && !is_cleared(flow, candidate, id, i - 1))
            return true;
    }
    return (user->is_sensitive && may_be_constant(flow, id)) || may_change_magnitude(flow, id) ||
           picks_stored_literal(flow, user) || shows_deep_facts(flow, candidate, id);
}

/* The kinds of number that are loaded for a sensitive operand wherever GCC may put this function's
 * code: in it, in its callees, and in the callers that it may be inlined into. */
static uint64_t nearby_fed_loads(const struct flow *flow)
{
    uint64_t fed_loads = flow->state->fed_loads;
    EACH (call, flow->function->instructions)
        fed_loads |= callee_state(flow, call) ? callee_state(flow, call)->fed_loads : 0;
    return fed_loads | flow->state->outer_loads;
}

/* Whether these loads may find a literal that the stores write, or one that they pass on. */
static bool may_load_literal(struct stores stores, uint64_t sources, uint64_t loads)
{
    bool has_source = sources & POINTER_KIND || (sources && loads & ~POINTER_KIND);
    return (has_source ? stores.constants | stores.copies : stores.literals) & loads;
}

/* Once a call is direct, GCC may inline it.  Its callee may then leave a literal in memory for
 * code nearby, pass on one that this function stores, or load one.  The call may lie further down.
 */
static bool may_join_store_and_load(const struct flow *flow, const struct candidate *caller,
                                    const struct link *link, uint64_t fed_loads)
{
    const struct function_state *callee = &flow->specializer->functions[link->context->function];
    const struct edits *own = caller->edits, *below = link->callee ? link->callee->edits : NULL;
    struct stores added = below ? below->stores : (struct stores){0};
    uint64_t loads = below ? below->fed_loads : 0;
    if (is_indirect(flow->function, link)) {
        added = join_stores(added, callee->stores);
        loads |= callee->fed_loads;
    } else {
        added.constants &= ~callee->stores.constants;
        added.literals &= ~callee->stores.literals;
        added.copies &= ~callee->stores.copies;
        loads &= ~callee->fed_loads;
    }
    return may_load_literal(added, own->stores.sources, fed_loads | own->fed_loads) ||
           may_load_literal(own->stores, own->stores.sources, loads);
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
        return ((callee->stores.constants & fed_loads) |
                (flow->state->stores.constants & callee->fed_loads)) &
               ~POINTER_KIND;
    if (!callee && user->opcode != OP_STORE)
        return false;
    for (uint32_t i = 1; i < user->operand_count; i++) {
        const struct ir_instruction *operand = ir_operand(flow->function, user, i);
        bool is_constant = operand->type.kind >= IR_FLOAT ? may_be_constant(flow, user->operands[i])
                           : operand->type.kind == IR_POINTER && !callee
                               ? is_constant_data(flow, user->operands[i])
                               : is_worked_out(flow, user, i);
        /* Only a small callee is sure to be inlined, and any other is judged as a clone. */
        bool is_small = callee && is_sure_to_be_inlined(callee_of(flow, user));
        uint64_t stores = is_small ? callee->stores.constants
                          : callee ? 0
                                   : fed_kinds_of(flow, user);
        if (is_constant && operand->opcode != OP_CONSTANT && (stores & fed_loads))
            return true;
    }
    return false;
}

static bool is_in_frame(const struct flow *flow, uint32_t address)
{
    const struct solution *solution = flow->solution;
    struct value place = value_at(flow, address);
    return is_own_object(solution, place) &&
           ir_at(flow->function, solution->objects->items[place.object].origin)->opcode == OP_LOCAL;
}

/* A clone may be so small that GCC inlines it where it did not inline the
 * original, and then the original behind it.  So the caller may see the literals of any path. */
static bool may_show_literal(const struct flow *flow, uint64_t fed_loads)
{
    EACH (store, flow->function->instructions)
        if ((writes_literal(flow, store) || writes_constant(flow->function, store)) &&
            fed_kinds_of(flow, store) & fed_loads && !is_in_frame(flow, store->operands[0]))
            return true;
    return flow->state->is_result_fed && may_return_literal(flow->function);
}

/* Inlined, a clone may show a literal to its caller, or add a large frame to those of a recursion.
 * It can be kept out of line if the function was, but with a small one there is no telling. */
static void keep_apart(const struct flow *flow, struct candidate *clone, uint64_t fed_loads)
{
    const struct ir_function *function = flow->function;
    bool recurs = false;
    EACH (link, clone->links)
        recurs |= link->context->function == clone->context->function;
    bool shows_literal = (recurs || !function->is_absorbed) && may_show_literal(flow, fed_loads);
    clone->edits->stays_apart = shows_literal || has_frame_apart(function);
    if (shows_literal && !recurs && is_sure_to_be_inlined(function) && !clone->obstacle)
        clone->obstacle = REASON_SENSITIVE;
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
            may_show_constant(&flow, candidate, id) || may_leave_only_literals(&flow, id) ||
            (candidate->context->guess && may_leave_constant(&flow, id, fed_loads));
    }
    edits->stores = flow.state->stores;
    edits->fed_loads = flow.state->fed_loads;
    EACH (link, candidate->links) {
        const struct function_state *callee = &specializer->functions[link->context->function];
        edits->stores = join_stores(edits->stores, callee->stores);
        if (link->callee)
            edits->stores = join_stores(edits->stores, link->callee->edits->stores);
        edits->fed_loads |= callee->fed_loads | (link->callee ? link->callee->edits->fed_loads : 0);
    }
    bool has_stored = stores_callback(&flow);
    EACH (link, candidate->links)
        edits->shows_constant |= shows_callback(&flow, link, has_stored) ||
                                 may_join_store_and_load(&flow, candidate, link, fed_loads);
    if (candidate->context->guess && candidate->context->expectation)
        edits->shows_constant |= may_show_literal(&flow, fed_loads);
    else if (!candidate->is_root)
        keep_apart(&flow, candidate, fed_loads);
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
