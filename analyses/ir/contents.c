#include "ir/contents.h"

#include <stdlib.h>
#include <sys/param.h>

const struct contents contents_unknown = {false, NO_ID, NO_ID, 0, NULL};
const struct contents contents_escaped = {true, NO_ID, NO_ID, 0, NULL};

/* Facts in order; those past the limit are forgotten. */
struct builder {
    struct fact facts[FACT_LIMIT];
    uint32_t count;
};

static bool is_zero(struct value value)
{
    return value_equal(value, value_integer(0));
}

static int64_t shift_end(int64_t end, int64_t distance)
{
    if (end <= -OFFSET_LIMIT || end >= OFFSET_LIMIT)
        return end;
    return MAX(-OFFSET_LIMIT, MIN(end + distance, OFFSET_LIMIT));
}

struct range range_shift(struct range range, int64_t distance)
{
    return (struct range){shift_end(range.start, distance), shift_end(range.end, distance)};
}

struct fact fact_make(struct range range, struct value value)
{
    int64_t size = range.end - range.start;
    if (value.kind == VALUE_INTEGER && size < 8)
        value.bits &= ((int64_t)1 << 8 * size) - 1;
    if (value.kind == VALUE_FLOAT && !value.bits)
        value = value_integer(0);
    return (struct fact){range, value};
}

static void add(struct builder *builder, struct fact fact)
{
    if (builder->count < FACT_LIMIT && fact.range.start < fact.range.end)
        builder->facts[builder->count++] = fact;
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
         builder->count < FACT_LIMIT;
         i++) {
        struct fact fact = contents->facts[i];
        if (is_zero(fact.value))
            fact.range = (struct range){MAX(fact.range.start, window.start),
                                        MIN(fact.range.end, window.end)};
        if (range_covers(window, fact.range))
            add(builder, (struct fact){range_shift(fact.range, distance), fact.value});
    }
}

static const struct contents *finish(struct arena *arena, const struct builder *builder,
                                     const struct contents *before)
{
    struct contents built = {false, NO_ID, NO_ID, builder->count, builder->facts};
    if (contents_equal(&built, before))
        return before;
    if (!builder->count)
        return &contents_unknown;
    built.facts = arena_copy(arena, builder->facts, builder->count * sizeof *builder->facts);
    return arena_copy(arena, &built, sizeof built);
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
    struct contents made = {false, NO_ID, NO_ID, 0, facts};
    for (uint32_t i = 0; i < count; i++)
        if (!made.count || facts[made.count - 1].range.end <= facts[i].range.start)
            facts[made.count++] = facts[i];
    return arena_copy(arena, &made, sizeof made);
}

const struct contents *contents_escape(struct arena *arena, const struct contents *contents,
                                       uint32_t function, uint32_t statement)
{
    struct contents escaped = {true, function, statement, 0, NULL};
    return contents->is_escaped ? contents : arena_copy(arena, &escaped, sizeof escaped);
}

struct value contents_read(const struct contents *contents, struct range range)
{
    uint32_t i = first_after(contents, range.start);
    if (i == contents->count)
        return value_unknown();
    const struct fact *fact = &contents->facts[i];
    bool is_whole = range_covers(range, fact->range) || is_zero(fact->value);
    return is_whole && range_covers(fact->range, range) ? fact->value : value_unknown();
}

const struct contents *contents_move(struct arena *arena, const struct contents *contents,
                                     struct range range, const struct contents *source,
                                     int64_t distance)
{
    if (contents->is_escaped || range.start >= range.end || (!contents->count && !source->count))
        return contents;
    struct builder builder;
    builder.count = 0;
    add_window(&builder, contents, (struct range){-OFFSET_LIMIT, range.start}, 0);
    add_window(&builder, source, range_shift(range, -distance), distance);
    add_window(&builder, contents, (struct range){range.end, OFFSET_LIMIT}, 0);
    return finish(arena, &builder, contents);
}

const struct contents *contents_write(struct arena *arena, const struct contents *contents,
                                      struct range range, struct value value)
{
    struct fact fact = {range, value};
    struct contents written = {false, NO_ID, NO_ID, value_is_constant(value), &fact};
    if (written.count && range.start < range.end)
        fact = fact_make(range, value);
    return contents_move(arena, contents, range, &written, 0);
}

const struct contents *contents_meet(struct arena *arena, const struct contents *a,
                                     const struct contents *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    if (a->is_escaped || b->is_escaped)
        return a->is_escaped ? a : b;

    struct builder builder;
    builder.count = 0;
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
        struct fact left = a->facts[i], right = b->facts[j];
        bool is_same_range =
            range_covers(left.range, right.range) && range_covers(right.range, left.range);
        if (value_equal(left.value, right.value) && (is_same_range || is_zero(left.value)))
            add(&builder, (struct fact){{MAX(left.range.start, right.range.start),
                                         MIN(left.range.end, right.range.end)},
                                        left.value});
        i += left.range.end <= right.range.end;
        j += right.range.end <= left.range.end;
    }
    return finish(arena, &builder, a);
}

bool contents_equal(const struct contents *a, const struct contents *b)
{
    if (a == b || !a || !b)
        return a == b;
    if (a->is_escaped != b->is_escaped || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->facts[i].range.start != b->facts[i].range.start ||
            a->facts[i].range.end != b->facts[i].range.end ||
            !value_equal(a->facts[i].value, b->facts[i].value))
            return false;
    return true;
}
