#include "ir/contents.h"

#include <stdlib.h>
#include <sys/param.h>

const struct contents contents_unknown = {false, false, NO_ID, NO_ID, .count = 0};
const struct contents contents_blank = {false, true, NO_ID, NO_ID, .count = 0};
const struct contents contents_escaped = {true, false, NO_ID, NO_ID, .count = 0};

/* Facts in order; those past the limit are forgotten. */
struct builder {
    struct contents built;
    struct fact facts[FACT_LIMIT];
};

static bool is_zero(struct value value)
{
    return value.kind == VALUE_INTEGER && !value.bits;
}

struct fact fact_make(struct range range, struct value value)
{
    int64_t size = range.end - range.start, all = size < 8 ? ((int64_t)1 << 8 * size) - 1 : -1;
    if (value.kind == VALUE_BITS)
        value = size <= 4 && !(all & ~(int64_t)value.symbol)
                    ? value_integer(value.bits)
                    : value_bits(value.symbol & all, value.bits);
    if (value.kind == VALUE_INTEGER)
        value.bits &= all;
    if (value.kind == VALUE_FLOAT && !value.bits)
        value = value_integer(0);
    return (struct fact){range, value, .is_flags = value.kind == VALUE_BITS};
}

static void begin(struct builder *builder, const struct contents *like)
{
    builder->built = *like;
    builder->built.is_blank = false;
    builder->built.count = builder->built.pointer_count = 0;
    builder->built.facts = builder->facts;
}

static void append(struct builder *builder, struct fact fact)
{
    struct contents *built = &builder->built;
    bool is_followed = value_is_followed(fact.value);
    if (built->count == FACT_LIMIT || fact.range.start >= fact.range.end ||
        (is_followed ? built->is_escaped : !value_is_portable(fact.value)))
        return;
    builder->facts[built->count++] = fact;
    built->pointer_count += is_followed;
}

/* Only a run of zeros goes on around a hole. */
static void add(struct builder *builder, struct fact fact)
{
    EACH (hole, builder->built.holes) {
        if (!ranges_overlap(*hole, fact.range))
            continue;
        if (!is_zero(fact.value))
            return;
        struct fact part = fact;
        part.range.end = hole->start;
        append(builder, part);
        fact.range.start = hole->end;
    }
    append(builder, fact);
}

/* The index of the first fact that ends after `offset`. */
static uint32_t first_after(const struct contents *contents, int64_t offset)
{
    uint32_t low = 0, high = contents->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (contents->facts[middle].range.end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Adds what `contents` says about `window`, moved by `distance`. */
static void add_window(struct builder *builder, const struct contents *contents,
                       struct range window, int64_t distance)
{
    for (uint32_t i = first_after(contents, window.start);
         i < contents->count && contents->facts[i].range.start < window.end &&
         builder->built.count < FACT_LIMIT;
         i++) {
        struct fact fact = contents->facts[i];
        if (is_zero(fact.value))
            fact.range = (struct range){MAX(fact.range.start, window.start),
                                        MIN(fact.range.end, window.end)};
        if (!range_covers(window, fact.range))
            continue;
        fact.range = range_shift(fact.range, distance);
        add(builder, fact);
    }
}

static const struct contents *finish(struct arena *arena, struct builder *builder,
                                     const struct contents *before)
{
    struct contents *built = &builder->built;
    if (contents_equal(built, before))
        return before;
    if (contents_equal(built, &contents_unknown))
        return &contents_unknown;
    built->facts = arena_copy(arena, builder->facts, built->count * sizeof *builder->facts);
    return arena_copy(arena, built, sizeof *built);
}

static int compare_facts(const void *a, const void *b)
{
    int64_t first = ((const struct fact *)a)->range.start;
    int64_t second = ((const struct fact *)b)->range.start;
    return (first > second) - (first < second);
}

const struct contents *contents_make(struct arena *arena, struct fact *facts, uint32_t count)
{
    if (!count)
        return &contents_unknown;
    qsort(facts, count, sizeof *facts, compare_facts);
    struct contents made = contents_unknown;
    made.facts = facts;
    for (uint32_t i = 0; i < count; i++)
        if (!made.count || facts[made.count - 1].range.end <= facts[i].range.start)
            facts[made.count++] = facts[i];
    return arena_copy(arena, &made, sizeof made);
}

const struct contents *contents_keep(struct arena *arena, const struct contents *contents)
{
    if (!contents || contents == &contents_unknown || contents == &contents_escaped)
        return contents;
    struct contents copy = *contents;
    copy.facts = arena_copy(arena, contents->facts, contents->count * sizeof *contents->facts);
    MOVE_VECTOR(arena, copy.holes);
    return arena_copy(arena, &copy, sizeof copy);
}

const struct fact *contents_find(const struct contents *contents, struct range range)
{
    uint32_t i = first_after(contents, range.start);
    return i < contents->count && contents->facts[i].range.start < range.end ? &contents->facts[i]
                                                                             : NULL;
}

bool contents_has_pointer(const struct contents *contents, struct range range)
{
    for (uint32_t i = first_after(contents, range.start);
         i < contents->count && contents->facts[i].range.start < range.end; i++)
        if (value_is_followed(contents->facts[i].value))
            return true;
    return false;
}

struct value contents_read(const struct contents *contents, struct range range)
{
    const struct fact *fact = contents_find(contents, range);
    return fact && range_covers(fact->range, range) &&
                   (range_covers(range, fact->range) || is_zero(fact->value))
               ? fact->value
               : value_unknown();
}

const struct contents *contents_map(struct arena *arena, const struct contents *contents,
                                    fact_adjuster *adjust, const void *owner)
{
    struct builder builder;
    begin(&builder, contents);
    for (uint32_t i = 0; i < contents->count; i++) {
        struct fact fact = contents->facts[i];
        if (adjust(owner, &fact))
            append(&builder, fact);
    }
    return finish(arena, &builder, contents);
}

static range_set shift_holes(struct arena *arena, range_set holes, int64_t distance)
{
    MOVE_VECTOR(arena, holes);
    EACH (hole, holes)
        *hole = range_shift(*hole, distance);
    return holes;
}

/* For a builder that has its flags and holes. */
static const struct contents *refill(struct arena *arena, struct builder *builder,
                                     const struct contents *contents, int64_t distance)
{
    add_window(builder, contents, range_everything(), distance);
    return finish(arena, builder, contents);
}

const struct contents *contents_shift(struct arena *arena, const struct contents *contents,
                                      int64_t distance)
{
    if (!distance)
        return contents;
    struct builder builder;
    begin(&builder, contents);
    builder.built.holes = shift_holes(arena, contents->holes, distance);
    return refill(arena, &builder, contents, distance);
}

const struct contents *contents_escape(struct arena *arena, const struct contents *contents,
                                       uint32_t function, uint32_t statement)
{
    if (contents->is_escaped)
        return contents;
    struct builder builder;
    begin(&builder, &(struct contents){true, false, function, statement, .count = 0});
    return refill(arena, &builder, contents, 0);
}

const struct contents *contents_expose(struct arena *arena, const struct contents *contents,
                                       struct range range)
{
    if (contents->is_escaped || range_set_covers(&contents->holes, range))
        return contents;
    struct builder builder;
    begin(&builder, contents);
    MOVE_VECTOR(arena, builder.built.holes);
    range_set_add(arena, &builder.built.holes, range);
    return refill(arena, &builder, contents, 0);
}

const struct contents *contents_move(struct arena *arena, const struct contents *contents,
                                     struct range range, const struct contents *source,
                                     int64_t distance)
{
    if (range.start >= range.end ||
        (!contents->is_blank && !source->count && !contents_find(contents, range)))
        return contents;
    struct builder builder;
    begin(&builder, contents);
    add_window(&builder, contents, (struct range){-OFFSET_LIMIT, range.start}, 0);
    add_window(&builder, source, range_shift(range, -distance), distance);
    add_window(&builder, contents, (struct range){range.end, OFFSET_LIMIT}, 0);
    return finish(arena, &builder, contents);
}

const struct contents *contents_write(struct arena *arena, const struct contents *contents,
                                      struct range range, struct value value)
{
    if (range.start >= range.end)
        return contents;
    struct fact fact = fact_make(range, value);
    return contents_move(arena, contents, range, &(struct contents){.count = 1, .facts = &fact}, 0);
}

static void add_common(struct builder *builder, const struct fact *a, const struct fact *b)
{
    struct range both = {MAX(a->range.start, b->range.start), MIN(a->range.end, b->range.end)};
    if (both.start >= both.end || !(is_zero(a->value) || range_equal(a->range, both)) ||
        !(is_zero(b->value) || range_equal(b->range, both)))
        return;
    struct fact met = fact_make(both, value_meet(a->value, b->value));
    met.access = MAX(a->access, b->access);
    met.is_flags = a->is_flags || b->is_flags;
    met.is_typed = value_is_followed(met.value) && !fact_may_be_number(a) && !fact_may_be_number(b);
    if ((met.is_flags || met.value.kind != VALUE_BITS) &&
        (!a->access || !b->access || a->access == b->access))
        add(builder, met);
}

/* A program may copy or test bytes that it never wrote, but it cannot follow them as a pointer. */
static bool survives_blank(const void *owner, struct fact *fact)
{
    (void)owner;
    fact->value.nullness = MAY_BE_NULL;
    return value_is_followed(fact->value);
}

const struct contents *contents_meet(struct arena *arena, const struct contents *a,
                                     const struct contents *b)
{
    if (a == b)
        return a;
    if (a->is_blank || b->is_blank)
        return contents_map(arena, a->is_blank ? b : a, survives_blank, NULL);

    struct builder builder;
    begin(&builder, b->is_escaped && !a->is_escaped ? b : a);
    if (!builder.built.is_escaped && b->holes.count) {
        MOVE_VECTOR(arena, builder.built.holes);
        EACH (hole, b->holes)
            range_set_add(arena, &builder.built.holes, *hole);
    }
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
        const struct fact *left = &a->facts[i], *right = &b->facts[j];
        add_common(&builder, left, right);
        i += left->range.end <= right->range.end;
        j += right->range.end <= left->range.end;
    }
    return finish(arena, &builder, a);
}

bool contents_equal(const struct contents *a, const struct contents *b)
{
    if (a == b || !a || !b)
        return a == b;
    if (a->is_escaped != b->is_escaped || a->is_blank != b->is_blank || a->count != b->count ||
        a->holes.count != b->holes.count)
        return false;
    for (uint32_t i = 0; i < a->holes.count; i++)
        if (!range_equal(a->holes.items[i], b->holes.items[i]))
            return false;
    for (uint32_t i = 0; i < a->count; i++) {
        const struct fact *left = &a->facts[i], *right = &b->facts[i];
        if (!range_equal(left->range, right->range) || !value_equal(left->value, right->value) ||
            left->access != right->access || left->is_flags != right->is_flags ||
            left->is_typed != right->is_typed)
            return false;
    }
    return true;
}
