/* Contents against plain bytes: whatever they claim to know must be what is really there. */
#include "ir/contents.h"
#include "unit.h"

#include <string.h>

#define SIZE 24

struct object {
    const struct contents *known;
    uint8_t bytes[SIZE];
};

static struct range random_range(uint64_t *seed)
{
    int64_t size = 1 << random_below(seed, 4),
            start = random_below(seed, (uint32_t)(SIZE - size + 1));
    return (struct range){start, start + size};
}

static int64_t load(const uint8_t *bytes, struct range range)
{
    uint64_t bits = 0;
    for (int64_t at = range.start; at < range.end; at++)
        bits = bits << 8 | bytes[at];
    return (int64_t)bits;
}

static bool is_truthful(const struct contents *known, const uint8_t *bytes)
{
    for (int64_t size = 1; size <= 8; size++)
        for (int64_t start = 0; start + size <= SIZE; start++) {
            struct range range = {start, start + size};
            struct value value = contents_read(known, range);
            if (value_is_constant(value) && value.bits != load(bytes, range))
                return false;
        }
    return true;
}

static bool write_at_random(struct arena *arena, struct object *object, uint64_t *seed)
{
    struct range range = random_range(seed);
    int64_t bits =
        random_below(seed, 2) ? 0 : (int64_t)random_below(seed, 3) * 0x0101010101010101 - 1;
    bool is_known = random_below(seed, 4);
    object->known = contents_write(arena, object->known, range,
                                   is_known ? value_integer(bits) : value_unknown());
    for (int64_t at = range.end; at-- > range.start; bits >>= 8)
        object->bytes[at] = (uint8_t)bits;
    return value_is_constant(contents_read(object->known, range)) == is_known;
}

START_TEST(writes_moves_and_meets_stay_truthful)
{
    uint64_t seed = 5;
    struct arena *arena = arena_create();
    struct object objects[2] = {{&contents_unknown, {0}}, {&contents_unknown, {0}}};
    uint32_t common_facts = 0;
    for (uint32_t step = 0; step < 20000; step++) {
        struct object *target = &objects[random_below(&seed, 2)],
                      *source = &objects[random_below(&seed, 2)];
        bool holds = true;
        if (random_below(&seed, 3)) {
            holds = write_at_random(arena, target, &seed);
        } else {
            struct range range = random_range(&seed);
            int64_t size = range.end - range.start,
                    from = random_below(&seed, (uint32_t)(SIZE - size + 1));
            target->known =
                contents_move(arena, target->known, range, source->known, range.start - from);
            memmove(target->bytes + range.start, source->bytes + from, (size_t)size);
        }
        const struct contents *common = contents_meet(arena, objects[0].known, objects[1].known);
        common_facts += common->count;
        holds &= is_truthful(target->known, target->bytes) &&
                 is_truthful(common, objects[0].bytes) && is_truthful(common, objects[1].bytes) &&
                 contents_equal(common, contents_meet(arena, objects[1].known, objects[0].known));
        if (!holds)
            ck_abort_msg("step %u", step);
    }
    ck_assert_uint_gt(common_facts, 1000);
    arena_destroy(arena);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, writes_moves_and_meets_stay_truthful);
}
