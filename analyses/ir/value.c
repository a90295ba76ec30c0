#include "ir/value.h"

#include <sys/param.h>

static int64_t last_offset(struct value pointer)
{
    return pointer.symbol == UINT32_MAX ? OFFSET_LIMIT : pointer.bits + pointer.symbol;
}

static bool lies_within(struct value place, struct value span)
{
    return span.bits <= place.bits && last_offset(place) <= last_offset(span);
}

/* A pointer that steps upwards keeps its lower bound. */
static struct value meet_places(struct value a, struct value b)
{
    a.nullness = b.nullness = MAX(a.nullness, b.nullness);
    if (lies_within(b, a) || (!a.symbol && lies_within(a, b)))
        return lies_within(b, a) ? a : b;
    if (a.symbol && b.symbol && b.bits < a.bits)
        return value_anywhere(a);
    a.bits = MIN(a.bits, b.bits);
    a.symbol = UINT32_MAX;
    return a;
}

struct value value_meet(struct value a, struct value b)
{
    if (a.kind == VALUE_PENDING)
        return b;
    if (b.kind == VALUE_PENDING || value_equal(a, b))
        return a;
    if (a.kind == VALUE_INTERIOR && value_points_into(b, a.object))
        return meet_places(a, b);
    struct value pointer = a.kind == VALUE_INTERIOR ? a : b;
    if (pointer.kind != VALUE_INTERIOR)
        return value_bits(value_mask(a) & value_mask(b) & ~(uint32_t)(a.bits ^ b.bits), a.bits);
    pointer.nullness = MAY_BE_NULL;
    return value_equal(a, value_integer(0)) || value_equal(b, value_integer(0)) ? pointer
                                                                                : value_unknown();
}
