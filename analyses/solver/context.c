#include "solver/context.h"

#include <libiberty/hashtab.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static uint64_t mix_value(uint64_t hash, struct value value)
{
    return mix(mix(hash, (uint64_t)value.object << 40 | (uint64_t)value.kind << 32 | value.symbol),
               (uint64_t)value.bits);
}

static uint32_t hash_bindings(const struct context *context)
{
    uint64_t hash = mix(context->expectation, context->function);
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        const struct contents *contents = context->bindings[slot].contents;
        hash = mix(mix_value(hash, context->bindings[slot].value), contents != NULL);
        for (uint32_t i = 0; contents && i < contents->count; i++)
            hash = mix_value(mix(hash, (uint64_t)contents->facts[i].range.start),
                             contents->facts[i].value);
    }
    return (uint32_t)hash;
}

static hashval_t stored_hash(const void *context)
{
    return ((const struct context *)context)->hash;
}

static int same_bindings(const void *first, const void *second)
{
    const struct context *a = first, *b = second;
    if (a->hash != b->hash || a->function != b->function || a->slot_count != b->slot_count ||
        a->expectation != b->expectation)
        return false;
    for (uint32_t slot = 0; slot < a->slot_count; slot++)
        if (!value_equal(a->bindings[slot].value, b->bindings[slot].value) ||
            !contents_equal(a->bindings[slot].contents, b->bindings[slot].contents))
            return false;
    return true;
}

void context_table_begin(struct arena *arena, struct context_table *table)
{
    *table = (struct context_table){.arena = arena,
                                    .index = htab_create(256, stored_hash, same_bindings, NULL)};
}

void context_table_end(struct context_table *table)
{
    htab_delete(table->index);
}

static struct context *intern(struct context_table *table, uint32_t function,
                              const struct binding *bindings, uint32_t slot_count,
                              uint32_t expectation)
{
    struct context wanted = {.id = table->all.count,
                             .function = function,
                             .slot_count = slot_count,
                             .bindings = bindings,
                             .expectation = expectation,
                             .rests_on = NO_ID};
    wanted.hash = hash_bindings(&wanted);
    void **entry = htab_find_slot_with_hash(table->index, &wanted, wanted.hash, INSERT);
    if (!*entry) {
        struct binding *kept = arena_copy(table->arena, bindings, slot_count * sizeof *bindings);
        for (uint32_t slot = 0; slot < slot_count; slot++)
            kept[slot].contents = contents_keep(table->arena, bindings[slot].contents);
        wanted.bindings = kept;
        *entry = arena_copy(table->arena, &wanted, sizeof wanted);
        PUSH(table->arena, table->all, *entry);
    }
    return *entry;
}

struct context *context_intern(struct context_table *table, uint32_t function,
                               const struct binding *bindings, uint32_t slot_count)
{
    return intern(table, function, bindings, slot_count, 0);
}

struct context *context_expecting(struct context_table *table, const struct context *base,
                                  uint32_t expectation)
{
    return intern(table, base->function, base->bindings, base->slot_count, expectation);
}

/* Lines up the objects of two contexts, from the slots that they have in common. */
struct matcher {
    const struct context *specific, *general;
    uint32_t *slots;
};

/* The slot of the general context that stands for an object of the specific one, or NO_ID. */
static uint32_t counterpart(const struct matcher *matcher, uint32_t object)
{
    for (uint32_t slot = 0; slot < matcher->general->slot_count; slot++)
        if (matcher->slots[slot] == object && matcher->general->bindings[slot].contents)
            return slot;
    return NO_ID;
}

static bool match_value(const struct matcher *matcher, struct value have, struct value need)
{
    if (value_is_followed(need) && value_is_followed(have)) {
        if (matcher->slots[need.object] == NO_ID && counterpart(matcher, have.object) == NO_ID)
            matcher->slots[need.object] = have.object;
        if (matcher->slots[need.object] != have.object)
            return false;
        have.object = need.object;
    } else if (value_is_followed(need)) {
        return false;
    }
    return value_implies(have, need);
}

static bool match_contents(const struct matcher *matcher, const struct contents *have,
                           const struct contents *need)
{
    if (!have || have->is_escaped != need->is_escaped)
        return false;
    EACH (hole, have->holes)
        if (!range_set_covers(&need->holes, *hole))
            return false;
    for (uint32_t i = 0; i < need->count; i++) {
        struct fact fact = need->facts[i];
        if (!match_value(matcher, contents_read(have, fact.range), fact.value))
            return false;
        const struct fact *found = contents_find(have, fact.range);
        if ((found->access && found->access != fact.access) ||
            (fact.is_typed && fact_may_be_number(found)))
            return false;
    }
    return true;
}

/* The pointers that lead into the matched objects, counted by slots and facts. */
static uint32_t count_pointers(const struct matcher *matcher, const struct context *context)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        const struct binding *binding = &context->bindings[slot];
        for (uint32_t i = 0; i <= (binding->contents ? binding->contents->count : 0); i++) {
            struct value value = i ? binding->contents->facts[i - 1].value : binding->value;
            count += value_is_followed(value) &&
                     (context == matcher->general || counterpart(matcher, value.object) != NO_ID);
        }
    }
    return count;
}

bool context_match(const struct context *specific, const struct context *general, uint32_t *slots)
{
    struct matcher matcher = {specific, general, slots};
    for (uint32_t slot = 0; slot < general->slot_count; slot++)
        slots[slot] = is_nested(&general->bindings[slot]) ? NO_ID : slot;
    for (uint32_t slot = 0; slot < general->slot_count; slot++) {
        const struct binding *need = &general->bindings[slot];
        if (slots[slot] == NO_ID)
            return false;
        const struct binding *have = &specific->bindings[slots[slot]];
        if (!match_value(&matcher, have->value, need->value) ||
            (need->contents && !match_contents(&matcher, have->contents, need->contents)))
            return false;
    }
    return count_pointers(&matcher, specific) == count_pointers(&matcher, general);
}

bool context_implies(const struct context *specific, const struct context *general)
{
    uint32_t *slots = XNEWVEC(uint32_t, general->slot_count + 1);
    bool implies = context_match(specific, general, slots);
    free(slots);
    return implies;
}

/* Whether two pointers lead to different places in one object, as the ends of a vector do. */
static bool context_has_span(const struct context *context)
{
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        const struct binding *binding = &context->bindings[slot];
        for (uint32_t i = 0; i <= (binding->contents ? binding->contents->count : 0); i++) {
            struct value value = i ? binding->contents->facts[i - 1].value : binding->value;
            if (is_exact(value) && value.bits && value.object != slot)
                return true;
        }
    }
    return false;
}

bool context_has_constants(const struct context *context)
{
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        const struct binding *binding = &context->bindings[slot];
        if (value_is_portable(binding->value))
            return true;
        for (uint32_t i = 0; binding->contents && i < binding->contents->count; i++)
            if (value_is_portable(binding->contents->facts[i].value))
                return true;
    }
    return context_has_span(context);
}
