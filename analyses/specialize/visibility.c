/* Some code behaves differently once GCC can see its operands.  GCC evaluates cbrt(27) more exactly
 * than the library does, and __builtin_constant_p may set off a compile-time assertion.  Such calls
 * are sensitive, and two rules keep what they see as it is without Ramet:
 *
 * - Where a context is known to give one a constant, nothing is specialized on the way
 *   there.  Plain GCC may or may not find that constant, and is left to do the same.
 * - Wherever else our constants might get to, their arguments are concealed from GCC. */
#include "specialize/specializer.h"

static const struct ir_function *callee_of(const struct ir_module *module, struct value callee)
{
    return callee.kind == VALUE_FUNCTION ? module->functions.items[callee.symbol] : NULL;
}

static const struct ir_function *named_callee(const struct ir_module *module,
                                              const struct ir_function *caller,
                                              const struct ir_instruction *call)
{
    return call->opcode == OP_CALL && ir_names_callee(caller, call)
               ? callee_of(module, ir_operand(caller, call, 0)->constant)
               : NULL;
}

/* What the source itself writes at a call by name, GCC has seen already. */
static bool has_known_argument(const struct solution *solution, const struct ir_instruction *call)
{
    for (uint32_t i = 1; i < call->operand_count; i++)
        if (value_is_known(solution_operand(solution, call, i)) &&
            !(ir_names_callee(solution->function, call) &&
              ir_operand(solution->function, call, i)->opcode == OP_CONSTANT))
            return true;
    return false;
}

static bool yields_constants(const struct solution *solution, uint32_t call)
{
    const struct objects *objects = &solution->shape->objects;
    for (uint32_t node = objects->first_node[call]; node < objects_end_node(objects, call);
         node++) {
        const struct contents *after = solution->contents[node];
        if (after &&
            !contents_equal(contents_meet(solution->arena, after, contents_before(solution, node)),
                            after))
            return true;
    }
    return value_is_constant(solution->values[call]);
}

static void note_reached(struct specializer *specializer, struct candidate *candidate, uint32_t id)
{
    bool *in_root = &specializer->functions[candidate->context->function].is_reached[id];
    candidate->edits->reaches_sensitive_call |= !*in_root;
    *in_root |= candidate->is_root;
}

static bool leads_to_sensitive_call(const struct link *link)
{
    return link->callee && !link->callee->is_root && link->callee->edits->reaches_sensitive_call;
}

void find_sensitive_calls(struct specializer *specializer, const struct solution *solution,
                          struct candidate *candidate)
{
    const struct ir_function *function = solution->function;
    struct edits *edits = candidate->edits;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        const struct ir_instruction *call = ir_at(function, id);
        const struct ir_function *callee =
            solution->calls[id]
                ? callee_of(specializer->module, solution_operand(solution, call, 0))
                : named_callee(specializer->module, function, call);
        if (callee && !solution->calls[id])
            edits->proves_assertion |= callee->is_assertion && !candidate->is_root;
        else if (callee && callee->is_sensitive && has_known_argument(solution, call))
            note_reached(specializer, candidate, id);
    }
    EACH (link, candidate->links)
        if (link->callee && !link->unsplit) {
            edits->proves_assertion |= link->callee->edits->proves_assertion && !candidate->is_root;
            if (leads_to_sensitive_call(link))
                note_reached(specializer, candidate, link->instruction);
        }
    candidate->needs_own_key =
        !candidate->is_root && (edits->reaches_sensitive_call || edits->proves_assertion);
    if (!edits->reaches_sensitive_call)
        return;
    candidate->obstacle = candidate->obstacle ? candidate->obstacle : REASON_SENSITIVE;
    /* An original still calls clones, but none that GCC could draw those constants from. */
    EACH (link, candidate->links)
        if (link->instruction != NO_ID && !leads_to_sensitive_call(link) &&
            yields_constants(solution, link->instruction))
            link->callee = NULL;
}

static void conceal(struct specializer *specializer, struct candidate *candidate)
{
    const struct ir_function *body = body_of(&specializer->costs, candidate);
    EACH (call, body->instructions) {
        const struct ir_function *callee = named_callee(specializer->module, body, call);
        if (callee ? callee->is_sensitive
                   : call->opcode == OP_CALL && call->type.kind == IR_FLOAT &&
                         specializer->has_sensitive_pointer) {
            uint32_t version = version_of(specializer, candidate);
            PUSH(specializer->plan->arena, specializer->plan->versions.items[version].concealed,
                 call->statement);
        }
    }
}

/* GCC may carry the constants of a version into the originals that it calls, and on from there.
 * And with fewer callers, its own original may get constants from them all. */
void conceal_sensitive_calls(struct specializer *specializer, const candidate_vector *versions)
{
    const struct costs *costs = &specializer->costs;
    candidate_vector pending = {0};
    EACH (version, *versions) {
        if ((*version)->is_accepted)
            PUSH(specializer->arena, pending, *version);
        if (!(*version)->is_root && costs_of(costs, *version)->is_live)
            PUSH(specializer->arena, pending, costs_of(costs, *version)->root);
    }
    while (pending.count) {
        struct candidate *candidate = POP(pending);
        bool *is_exposed = &specializer->functions[candidate->context->function].is_exposed;
        if (candidate->is_root && *is_exposed)
            continue;
        *is_exposed |= candidate->is_root;
        conceal(specializer, candidate);
        EACH (link, candidate->links)
            if (!link_destination(costs, link) && !leads_to_sensitive_call(link))
                PUSH(specializer->arena, pending, costs->functions[link->context->function].root);
    }
}
