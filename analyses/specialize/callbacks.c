/* Guesses where a call through a pointer goes, from the functions that the program stores in the
 * pointer's field.  A container on the heap is seldom private, yet often has the same callbacks
 * everywhere.  The call tests each guess, so a wrong one costs only time. */
#include "specialize/specializer.h"

#include <sys/param.h>

/* The values that one search may visit. */
#define SOURCE_LIMIT 64

struct field_stores {
    uint32_t field;
    site_vector values;
};

struct search {
    struct instruction_place sources[SOURCE_LIMIT];
    uint32_t source_count;
    struct change found;
};

static hashval_t hash_field(const void *entry)
{
    return ((const struct field_stores *)entry)->field;
}

static int is_same_field(const void *first, const void *second)
{
    return hash_field(first) == hash_field(second);
}

void index_fields(struct specializer *specializer)
{
    specializer->fields = arena_table(specializer->arena, 64, hash_field, is_same_field);
    EACH (id, specializer->costs.bottom_up)
        EACH (store, specializer->module->functions.items[*id]->instructions) {
            if (store->opcode != OP_STORE || !store->field)
                continue;
            struct field_stores key = {.field = store->field};
            void **slot = htab_find_slot(specializer->fields, &key, INSERT);
            if (!*slot)
                *slot = arena_copy(specializer->arena, &key, sizeof key);
            struct field_stores *stores = *slot;
            PUSH(specializer->arena, stores->values, {*id, store->operands[1]});
        }
}

/* This and those below return false if the search must give up. */
static bool add_source(struct search *search, uint32_t function, uint32_t instruction)
{
    for (uint32_t i = 0; i < search->source_count; i++)
        if (search->sources[i].function == function &&
            search->sources[i].instruction == instruction)
            return true;
    if (search->source_count == SOURCE_LIMIT)
        return false;
    search->sources[search->source_count++] = (struct instruction_place){function, instruction};
    return true;
}

static bool add_target(struct change *callback, uint32_t function)
{
    for (uint32_t i = 0; i < callback->target_count; i++)
        if (callback->targets[i] == function)
            return true;
    if (callback->target_count == TARGET_LIMIT)
        return false;
    callback->targets[callback->target_count++] = function;
    return true;
}

static bool trace_source(const struct specializer *specializer, struct search *search,
                         struct instruction_place place)
{
    struct ir_function *const *functions = specializer->module->functions.items;
    const struct ir_instruction *source = ir_at(functions[place.function], place.instruction);
    switch (source->opcode) {
    case OP_CONSTANT:
        return source->constant.kind == VALUE_FUNCTION
                   ? add_target(&search->found, source->constant.symbol)
                   : ir_is_null(source);
    case OP_PHI:
    case OP_CONVERT:
    case OP_SELECT:
        for (uint32_t i = source->opcode == OP_SELECT; i < source->operand_count; i++)
            if (!add_source(search, place.function, source->operands[i]))
                return false;
        return true;
    case OP_PARAMETER:
        EACH (site, specializer->solver.survey.callers[place.function]) {
            const struct ir_instruction *call = ir_at(functions[site->function], site->instruction);
            if (!add_source(search, site->function, call->operands[source->count + 1]))
                return false;
        }
        /* What a program exports is still called mostly by itself, unlike a library's. */
        return !functions[place.function]->is_open || specializer->costs.is_program;
    case OP_LOAD: {
        const struct field_stores *stores =
            htab_find(specializer->fields, &(struct field_stores){.field = source->field});
        if (!stores)
            return false;
        EACH (value, stores->values)
            if (!add_source(search, value->function, value->instruction))
                return false;
        return true;
    }
    default:
        return false;
    }
}

static bool find_targets(const struct specializer *specializer, struct search *search,
                         uint32_t caller, const struct ir_instruction *call)
{
    const struct ir_module *module = specializer->module;
    add_source(search, caller, call->operands[0]);
    for (uint32_t i = 0; i < search->source_count; i++)
        if (!trace_source(specializer, search, search->sources[i]))
            return false;
    for (uint32_t i = 0; i < search->found.target_count; i++) {
        /* C libraries pass a last argument that many of their callbacks do not declare. */
        uint32_t target = search->found.targets[i];
        struct ir_instruction taken = *call;
        taken.operand_count =
            MIN(call->operand_count, module->functions.items[target]->parameters.count + 1);
        if (!ir_call_enters(module, module->functions.items[caller], &taken, target))
            return false;
    }
    return search->found.target_count;
}

void find_callbacks(struct specializer *specializer, const struct solution *solution,
                    struct candidate *candidate, const struct estimate *estimate)
{
    const struct ir_function *function = solution->function;
    /* A later round would test again what the first has ruled out. */
    if (function->is_irregular || function->obstacle || specializer->session->rounds)
        return;
    for (uint32_t id = 0; id < function->instructions.count; id++) {
        const struct ir_instruction *call = ir_at(function, id);
        if (!solution->calls[id] || solution->calls[id]->callee != NO_ID ||
            call->statement == NO_ID || value_is_constant(solution->values[call->operands[0]]))
            continue;
        struct search search = {.found.statement = call->statement};
        if (find_targets(specializer, &search, candidate->context->function, call))
            offer_guess(&specializer->costs, candidate, search.found,
                        estimate->frequency[call->region]);
    }
}
