#include "ir/ranges.h"

#include <string.h>
#include <sys/param.h>

#define RANGE_LIMIT 64

bool range_set_add(struct arena *arena, range_set *set, struct range range)
{
    if (range.start >= range.end)
        return false;
    uint32_t first = 0;
    while (first < set->count && set->items[first].end < range.start)
        first++;
    if (first < set->count && range_covers(set->items[first], range))
        return false;
    uint32_t end = first;
    while (end < set->count && set->items[end].start <= range.end)
        end++;
    if (first == end && set->count == RANGE_LIMIT) {
        first -= first == set->count;
        end = first + 1;
    }

    uint32_t later = set->count - end;
    if (first == end)
        PUSH(arena, *set, range);
    else
        range = (struct range){MIN(range.start, set->items[first].start),
                               MAX(range.end, set->items[end - 1].end)};
    memmove(set->items + first + 1, set->items + end, later * sizeof range);
    set->items[first] = range;
    set->count = first + 1 + later;
    return true;
}

bool range_set_overlaps(const range_set *set, struct range range)
{
    EACH (member, *set)
        if (ranges_overlap(*member, range))
            return true;
    return false;
}

bool range_set_covers(const range_set *set, struct range range)
{
    EACH (member, *set)
        if (range_covers(*member, range))
            return true;
    return range.start >= range.end;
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

struct range range_at(struct value pointer, struct range range)
{
    range = range_shift(range, pointer.bits);
    if (pointer.kind != VALUE_INTERIOR)
        return range;
    range.end =
        pointer.symbol == UINT32_MAX ? OFFSET_LIMIT : MIN(range.end + pointer.symbol, OFFSET_LIMIT);
    return range;
}
