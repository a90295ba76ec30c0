/* Collects the few values that the program stores in a field, in any object of its type.  An object
 * on the heap is seldom private, yet its callbacks, its vtable and its settings often come from a
 * handful of literals.  These are only guesses, so the set need not be complete. */
#include "specialize/specializer.h"

#include <stdlib.h>

/* The values that one search may visit. */
#define SOURCE_LIMIT 64

/* A value on its way to a field.  Those that are set together have the same origin: the call that
 * passes them, or else the function that stores them. */
struct source {
    struct instruction_place place, origin;
};

struct origin_of_value {
    struct value value;
    struct instruction_place origin;
};

typedef VECTOR(struct origin_of_value) origin_vector;

struct field_stores {
    uint32_t field;
    site_vector stored;
    bool is_searched;
    value_vector values; /* once it is */
    origin_vector origins;
    bool is_whole; /* the search lost track of none */
};

struct search {
    struct specializer *specializer;
    struct source sources[SOURCE_LIMIT];
    uint32_t source_count;
    value_vector found;
    origin_vector origins;
};

static hashval_t hash_field(const void *entry)
{
    return ((const struct field_stores *)entry)->field;
}

static int is_same_field(const void *first, const void *second)
{
    return hash_field(first) == hash_field(second);
}

/* A field's own number, or for a global outside any struct, one from the other end; otherwise 0. */
static uint32_t place_number(const struct ir_function *function,
                             const struct ir_instruction *access)
{
    const struct ir_instruction *address = ir_operand(function, access, 0);
    bool is_global = address->opcode == OP_CONSTANT && address->constant.kind == VALUE_GLOBAL &&
                     !address->constant.bits;
    return access->field || !is_global ? access->field : UINT32_MAX - address->constant.symbol;
}

void index_fields(struct specializer *specializer)
{
    specializer->fields = arena_table(specializer->arena, 64, hash_field, is_same_field);
    EACH (id, specializer->costs.bottom_up)
        EACH (store, specializer->module->functions.items[*id]->instructions) {
            struct field_stores key = {
                .field = store->opcode == OP_STORE
                             ? place_number(specializer->module->functions.items[*id], store)
                             : 0};
            if (!key.field)
                continue;
            void **slot = htab_find_slot(specializer->fields, &key, INSERT);
            if (!*slot)
                *slot = arena_copy(specializer->arena, &key, sizeof key);
            struct field_stores *stores = *slot;
            PUSH(specializer->arena, stores->stored, {*id, store->operands[1]});
        }
}

site_vector stored_in_place(struct specializer *specializer, const struct ir_function *function,
                            const struct ir_instruction *load)
{
    const struct field_stores *stores = htab_find(
        specializer->fields, &(struct field_stores){.field = place_number(function, load)});
    return stores ? stores->stored : (site_vector){0};
}

static bool is_same_place(struct instruction_place a, struct instruction_place b)
{
    return a.function == b.function && a.instruction == b.instruction;
}

/* This and those below return false if they lose track of a value. */
static bool add_source(struct search *search, struct source source)
{
    for (uint32_t i = 0; i < search->source_count; i++)
        if (is_same_place(search->sources[i].place, source.place) &&
            is_same_place(search->sources[i].origin, source.origin))
            return true;
    if (search->source_count == SOURCE_LIMIT)
        return false;
    search->sources[search->source_count++] = source;
    return true;
}

static bool add_value(struct search *search, struct value literal, struct instruction_place origin)
{
    PUSH(search->specializer->arena, search->origins, {literal, origin});
    EACH (known, search->found)
        if (value_equal(*known, literal))
            return true;
    /* One more than is ever guessed, since an abstract base's vtable is often among them. */
    if (search->found.count > STORED_GUESS_LIMIT || !value_is_constant(literal))
        return false;
    PUSH(search->specializer->arena, search->found, literal);
    return true;
}

static bool add_stores(struct search *search, uint32_t field)
{
    const struct field_stores *stores =
        htab_find(search->specializer->fields, &(struct field_stores){.field = field});
    if (!stores)
        return false;
    EACH (value, stores->stored)
        if (!add_source(search, (struct source){*value, {value->function, NO_ID}}))
            return false;
    return true;
}

uint32_t indexed_table(const struct ir_module *module, const struct ir_function *function,
                       const struct ir_instruction *pointer)
{
    if (pointer->opcode != OP_ELEMENT && pointer->opcode != OP_OFFSET)
        return NO_ID;
    const struct ir_instruction *base = ir_operand(function, pointer, 0);
    uint32_t table = ir_named_global(base);
    for (uint32_t i = 0; base->opcode == OP_PHI && table == NO_ID && i < base->operand_count; i++)
        table = ir_named_global(ir_operand(function, base, i));
    return table != NO_ID && module->globals.items[table]->entry_count ? table : NO_ID;
}

static bool add_entries(struct search *search, uint32_t table, struct instruction_place origin)
{
    const struct ir_global *global =
        table == NO_ID ? NULL : search->specializer->module->globals.items[table];
    bool is_whole = global;
    for (uint32_t i = 0; is_whole && i < global->entry_count; i++)
        is_whole = add_value(
            search, value_make(VALUE_GLOBAL, table, (int64_t)i * global->entry_size), origin);
    return is_whole;
}

static bool add_results(struct search *search, uint32_t callee, struct instruction_place origin)
{
    const struct ir_function *body =
        callee == NO_ID ? NULL : search->specializer->module->functions.items[callee];
    for (uint32_t region = 0; body && region < body->regions.count; region++) {
        const struct ir_instruction *last = ir_terminator(body, region);
        if (last && last->opcode == OP_RETURN && last->operand_count &&
            !add_source(search, (struct source){{callee, last->operands[0]}, origin}))
            return false;
    }
    return body;
}

static bool trace_source(struct search *search, struct instruction_place place,
                         struct instruction_place origin)
{
    const struct specializer *specializer = search->specializer;
    struct ir_function *const *functions = specializer->module->functions.items;
    const struct ir_instruction *source = ir_at(functions[place.function], place.instruction);
    switch (source->opcode) {
    case OP_CONSTANT:
        return (source->type.kind == IR_POINTER && ir_is_null(source)) ||
               add_value(search, source->constant, origin);
    case OP_ELEMENT:
    case OP_OFFSET:
        return add_entries(
            search, indexed_table(specializer->module, functions[place.function], source), origin);
    case OP_CALL:
        return source->type.kind == IR_POINTER &&
               add_results(search,
                           ir_direct_callee(specializer->module, functions[place.function], source),
                           origin);
    case OP_PHI:
    case OP_CONVERT:
    case OP_SELECT:
        for (uint32_t i = source->opcode == OP_SELECT; i < source->operand_count; i++)
            if (!add_source(search, (struct source){{place.function, source->operands[i]}, origin}))
                return false;
        return true;
    case OP_PARAMETER:
        EACH (site, specializer->solver.survey.callers[place.function]) {
            const struct ir_instruction *call = ir_at(functions[site->function], site->instruction);
            if (!add_source(
                    search,
                    (struct source){{site->function, call->operands[source->count + 1]}, *site}))
                return false;
        }
        /* What a program exports is still called mostly by itself, unlike a library's. */
        return !functions[place.function]->is_open || specializer->costs.is_program;
    case OP_LOAD:
        return add_stores(search, source->field);
    default:
        return false;
    }
}

/* Null if nothing is stored there. */
static const struct field_stores *search_field(struct specializer *specializer, uint32_t field)
{
    struct field_stores *stores =
        htab_find(specializer->fields, &(struct field_stores){.field = field});
    if (stores && !stores->is_searched) {
        struct search search = {.specializer = specializer};
        stores->is_whole = add_stores(&search, field);
        for (uint32_t i = 0; i < search.source_count; i++)
            stores->is_whole &=
                trace_source(&search, search.sources[i].place, search.sources[i].origin);
        stores->values = search.found;
        stores->origins = search.origins;
        stores->is_searched = true;
    }
    return stores;
}

value_vector stored_values(struct specializer *specializer, uint32_t field, bool must_be_whole)
{
    const struct field_stores *stores = search_field(specializer, field);
    return stores && (stores->is_whole || !must_be_whole) ? stores->values : (value_vector){0};
}

struct value stored_beside(struct specializer *specializer, uint32_t field, struct value value,
                           uint32_t other_field)
{
    if (field == other_field)
        return value;
    const struct field_stores *first = search_field(specializer, field),
                              *other = search_field(specializer, other_field);
    struct value met = value_make(VALUE_PENDING, 0, 0);
    if (other && other->is_whole)
        EACH (own, first->origins)
            EACH (beside, other->origins)
                if (value_equal(own->value, value) && is_same_place(own->origin, beside->origin))
                    met = value_meet(met, beside->value);
    return value_is_constant(met) ? met : value_unknown();
}

static int by_address(const void *a, const void *b)
{
    const struct value *first = a, *second = b;
    return first->symbol != second->symbol
               ? (first->symbol > second->symbol) - (first->symbol < second->symbol)
               : (first->bits > second->bits) - (first->bits < second->bits);
}

const value_vector *stored_addresses(struct specializer *specializer)
{
    if (specializer->addresses)
        return specializer->addresses;
    value_vector *all = specializer->addresses = NEW(specializer->arena, value_vector);
    EACH (function, specializer->module->functions)
        EACH (store, (*function)->instructions) {
            const struct ir_instruction *stored =
                store->opcode == OP_STORE ? ir_operand(*function, store, 1) : store;
            if (stored != store && stored->opcode == OP_CONSTANT &&
                stored->constant.kind == VALUE_GLOBAL)
                PUSH(specializer->arena, *all, stored->constant);
        }
    if (all->count)
        qsort(all->items, all->count, sizeof *all->items, by_address);
    uint32_t kept = 0;
    EACH (address, *all)
        if (!kept || !value_equal(*address, all->items[kept - 1]))
            all->items[kept++] = *address;
    all->count = kept;
    return all;
}
