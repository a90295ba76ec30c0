#include "solver/clobbers.h"

#include "solver/transfer.h"

static const struct sharing anything = {.writes = 1U << ACCESS_ANY, .is_unbounded = true};

static bool is_guarded(const struct solution *solution, uint32_t object)
{
    return object != NO_ID && solution->contents[object]->is_guarded;
}

/* Memory that no guard has looked at: private, or made during this call. */
static bool is_unshared(const struct solution *solution, uint32_t id)
{
    const struct objects *objects = &solution->shape->objects;
    uint32_t object = solution_tag(solution, ir_at(solution->function, id), 0);
    if (object == NO_ID || is_guarded(solution, object))
        return false;
    return is_own_object(objects, object) ||
           !contents_before(solution, objects_access(objects, id, object))->is_escaped;
}

static bool overlaps_facts(const range_set *ranges, const struct contents *guarded)
{
    EACH (range, *ranges)
        for (uint32_t i = 0; i < guarded->count; i++)
            if (ranges_overlap(*range, guarded->facts[i].range))
                return true;
    return false;
}

static bool reads_facts(const struct solution *solution, uint32_t id, uint32_t operand)
{
    uint32_t object = solution_tag(solution, ir_at(solution->function, id), operand);
    if (!is_guarded(solution, object))
        return false;
    struct footprint footprint =
        solution_footprint(solution, objects_access(&solution->shape->objects, id, object));
    return overlaps_facts(&footprint.reads, solution->contents[object]);
}

static struct sharing call_sharing(const struct solution *solution, uint32_t id)
{
    const struct call *call = solution->calls[id];
    enum access_class declared = ir_at(solution->function, id)->access;
    if (call && call->summary) {
        struct sharing sharing = call->summary->sharing;
        sharing.guarded_reads = call->guarded_reads;
        return sharing;
    }
    return declared == ACCESS_ANY
               ? anything
               : (struct sharing){.writes = declared == ACCESS_NONE ? 0 : 1U << declared};
}

static struct sharing instruction_sharing(const struct solution *solution, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    struct sharing sharing = {0};
    switch (instruction->opcode) {
    case OP_CALL:
    case OP_OPAQUE:
        return call_sharing(solution, id);
    case OP_RELEASE:
        return is_unshared(solution, id) ? sharing : anything;
    case OP_LOAD:
    case OP_LENGTH:
        if (reads_facts(solution, id, 0))
            sharing.guarded_reads = 1U << instruction->access;
        return sharing;
    case OP_MOVE:
    case OP_STORE:
    case OP_FILL:
        if (instruction->opcode == OP_MOVE && reads_facts(solution, id, 1))
            sharing.guarded_reads = 1U << ACCESS_ANY;
        sharing.writes = is_unshared(solution, id) ? 0 : 1U << instruction->access;
        return sharing;
    default:
        return sharing;
    }
}

static bool has_guarded_slot(const struct context *context)
{
    for (uint32_t slot = 0; slot < context->slot_count; slot++)
        if (context->bindings[slot].contents && context->bindings[slot].contents->is_guarded)
            return true;
    return false;
}

/* Whether what we know of the instruction holds only while the guarded facts do. */
static bool relies_on_guarded(const struct solution *solution, uint32_t id)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    const struct call *call = solution->calls[id];
    return instruction_sharing(solution, id).guarded_reads ||
           (instruction->opcode == OP_CALL && call && call->context &&
            has_guarded_slot(call->context));
}

/* For each region, whether reliance may follow it. */
static const bool *find_later_reliance(const struct solution *solution)
{
    const struct ir_function *function = solution->function;
    bool *follows = NEW_ARRAY(solution->arena, bool, function->regions.count);
    id_vector pending = {0};
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        uint32_t region = ir_at(function, id)->region;
        if (region != NO_ID && solution->is_live_region[region] && relies_on_guarded(solution, id))
            PUSH(solution->arena, pending, region);
    }
    while (pending.count) {
        uint32_t region = POP(pending);
        EACH (edge, function->regions.items[region].incoming) {
            uint32_t from = function->edges.items[*edge].from;
            if (solution->is_live_edge[*edge] && !follows[from]) {
                follows[from] = true;
                PUSH(solution->arena, pending, from);
            }
        }
    }
    return follows;
}

/* Two names may be aliases of one variable, unless one of them is known to have none. */
static bool are_distinct_statics(const struct solution *solution, uint32_t first, uint32_t second)
{
    const struct object *objects = solution->shape->objects.all.items;
    struct ir_global *const *globals = solution->solver->module->globals.items;
    return objects[first].kind == OBJECT_STATIC && objects[second].kind == OBJECT_STATIC &&
           (globals[objects[first].origin]->is_enclosed ||
            globals[objects[second].origin]->is_enclosed);
}

static bool misses_facts(const struct solution *solution, uint32_t id, uint32_t object)
{
    const struct objects *objects = &solution->shape->objects;
    uint32_t target = solution_tag(solution, ir_at(solution->function, id), 0);
    if (target != object)
        return target != NO_ID && are_distinct_statics(solution, target, object);
    uint32_t node = objects_access(objects, id, object);
    struct footprint footprint = solution_footprint(solution, node);
    return !solution_node(solution, node)->captures &&
           !overlaps_facts(&footprint.writes, solution->contents[object]);
}

static struct clobber clobber_of(const struct solution *solution, uint32_t id,
                                 unsigned guarded_reads)
{
    const struct ir_instruction *instruction = ir_at(solution->function, id);
    struct sharing sharing = instruction_sharing(solution, id);
    bool is_store = ir_has(instruction, WRITES_MEMORY) && instruction->opcode != OP_RELEASE;
    struct clobber clobber = {id,
                              sharing.is_unbounded ? CHECK_GIVE_UP
                              : is_store           ? CHECK_OVERLAP
                                                   : CHECK_RELOAD,
                              0};
    if (!access_classes_conflict(sharing.writes, guarded_reads))
        return clobber;
    for (uint32_t slot = 0; slot < solution->context->slot_count && slot < GUARDED_SLOT_LIMIT;
         slot++) {
        uint32_t object = solution_slot_object(solution, slot);
        if (is_guarded(solution, object) && !(is_store && misses_facts(solution, id, object)))
            clobber.slots |= (uint64_t)1 << slot;
    }
    return clobber;
}

/* A region that leads nowhere cannot affect a caller that goes on.  Handlers are not followed: a
 * function that has any counts as unbounded. */
static struct sharing gather_sharing(const struct solution *solution)
{
    const struct ir_function *function = solution->function;
    struct sharing all = {0};
    EACH (edge, function->edges)
        if (edge->is_exceptional)
            all = anything;
    EACH (region, solution->shape->cfg.order) {
        if (!solution->is_live_region[*region])
            continue;
        bool goes_on =
            function->regions.items[*region].outgoing.count || ir_terminator(function, *region);
        EACH (id, function->regions.items[*region].instructions) {
            struct sharing one = instruction_sharing(solution, *id);
            all.guarded_reads |= one.guarded_reads;
            all.writes |= goes_on ? one.writes : 0;
            all.is_unbounded |= goes_on && one.is_unbounded;
        }
    }
    return all;
}

clobber_vector find_clobbers(const struct solution *solution)
{
    clobber_vector clobbers = {0};
    if (!has_guarded_slot(solution->context))
        return clobbers;
    const struct ir_function *function = solution->function;
    unsigned guarded_reads = gather_sharing(solution).guarded_reads;
    const bool *follows = find_later_reliance(solution);
    EACH (region, solution->shape->cfg.order) {
        const id_vector *instructions = &function->regions.items[*region].instructions;
        bool matters = follows[*region];
        for (uint32_t i = instructions->count; solution->is_live_region[*region] && i-- > 0;) {
            uint32_t id = instructions->items[i];
            struct clobber clobber = clobber_of(solution, id, guarded_reads);
            /* An exception may come from the middle of a callee that its summary does not cover. */
            if (ir_unwinding_call(function, *region) == id && follows[*region])
                clobber = (struct clobber){id, CHECK_GIVE_UP, UINT64_MAX};
            if (matters && clobber.slots)
                PUSH(solution->arena, clobbers, clobber);
            matters |= relies_on_guarded(solution, id);
        }
    }
    return clobbers;
}

/* A version that knows more than this solution may enter such a call with the guarded facts. */
static bool may_pass_facts_on(const struct solution *solution, uint32_t id)
{
    const struct ir_instruction *site = ir_at(solution->function, id);
    const struct call *call = solution->calls[id];
    if (!call || (call->callee == NO_ID && ir_names_callee(solution->function, site)))
        return false;
    for (uint32_t i = 1; i < site->operand_count; i++)
        if (is_guarded(solution, solution_tag(solution, site, i)) &&
            (call->callee == NO_ID || call->objects[i - 1] == NO_ID))
            return true;
    return call->callee != NO_ID && !call->summary;
}

struct sharing summarize_sharing(const struct solution *solution)
{
    struct sharing sharing = gather_sharing(solution);
    for (uint32_t id = 0; id < solution->function->instructions.count; id++)
        if (may_pass_facts_on(solution, id))
            sharing.guarded_reads |= 1U << ACCESS_ANY;
    sharing.is_speculative = find_clobbers(solution).count > 0;
    return sharing;
}
