#include "solver/context.h"

#include <libiberty/hashtab.h>
#include <libiberty/libiberty.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static uint64_t mix_value(uint64_t hash, struct value value)
{
    return mix(mix(hash, (uint64_t)value.kind << 32 | value.symbol), (uint64_t)value.bits);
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
    if (a->hash != b->hash || a->function != b->function || a->expectation != b->expectation)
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

const struct contents *contents_keep(struct arena *arena, const struct contents *contents)
{
    if (!contents || contents == &contents_unknown || contents == &contents_escaped)
        return contents;
    struct contents copy = *contents;
    copy.facts = arena_copy(arena, contents->facts, contents->count * sizeof *contents->facts);
    return arena_copy(arena, &copy, sizeof copy);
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

bool context_implies(const struct context *specific, const struct context *general)
{
    for (uint32_t slot = 0; slot < general->slot_count; slot++) {
        const struct binding *have = &specific->bindings[slot], *need = &general->bindings[slot];
        if ((value_is_constant(need->value) && !value_equal(have->value, need->value)) ||
            (need->contents && !have->contents))
            return false;
        for (uint32_t i = 0; need->contents && i < need->contents->count; i++)
            if (!value_equal(contents_read(have->contents, need->contents->facts[i].range),
                             need->contents->facts[i].value))
                return false;
    }
    return true;
}

bool context_has_constants(const struct context *context)
{
    for (uint32_t slot = 0; slot < context->slot_count; slot++) {
        const struct binding *binding = &context->bindings[slot];
        if (value_is_constant(binding->value) || (binding->contents && binding->contents->count))
            return true;
    }
    return false;
}
