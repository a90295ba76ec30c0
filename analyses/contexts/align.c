/* Alignment of a function's calls across an edit.
 *
 * An unedited function is recognized at once.  Otherwise a call's old position proves little, since
 * a shift may have put another call of the same callee there.  Calls whose text is unchanged and as
 * frequent as before are paired first, wherever they moved.  The rest are aligned in order, by a
 * weighted longest common subsequence, and a pair is kept only if the best alignments agree on it.
 */
#include "contexts/align.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this many pairs of calls, only those that agree in position or text are paired. */
#define PAIR_LIMIT (1U << 22)

/* Evidence that two calls of one callee are the same call. */
enum { SAME_CALLEE = 8, SAME_TEXT = 16, SAME_COLUMN = 1, SAME_LINE = 1 };

typedef VECTOR(struct placed_call *) call_list;

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

int compare_placed_calls(const void *left, const void *right)
{
    const struct placed_call *a = left, *b = right;
    int order = compare_numbers(a->line_offset, b->line_offset);
    order = order ? order : compare_numbers(a->column, b->column);
    order = order ? order : compare_numbers(a->ordinal, b->ordinal);
    return order ? order : strcmp(a->callee, b->callee);
}

static void pair_up(struct placed_call *recorded, struct placed_call *present)
{
    recorded->partner = present->id;
    present->partner = recorded->id;
}

static void forget_partners(placed_call_vector calls)
{
    EACH (call, calls)
        call->partner = NO_ID;
}

static bool texts_differ(const struct placed_call *a, const struct placed_call *b)
{
    return a->fingerprint && b->fingerprint && a->fingerprint != b->fingerprint;
}

/* Returns whether every recorded call has a partner now. */
static bool pair_by_position(placed_call_vector recorded, placed_call_vector present)
{
    bool is_complete = true;
    uint32_t at = 0;
    EACH (call, recorded) {
        int order = 1;
        while (at < present.count && (order = compare_placed_calls(&present.items[at], call)) < 0)
            at++;
        if (order == 0 && call->partner == NO_ID && present.items[at].partner == NO_ID &&
            !texts_differ(call, &present.items[at]))
            pair_up(call, &present.items[at]);
        is_complete &= call->partner != NO_ID;
    }
    return is_complete;
}

static call_list unpaired(struct arena *arena, placed_call_vector calls)
{
    call_list list = {0};
    EACH (call, calls)
        if (call->partner == NO_ID)
            PUSH(arena, list, call);
    return list;
}

static int compare_texts(const struct placed_call *a, const struct placed_call *b)
{
    int order = compare_numbers(a->fingerprint, b->fingerprint);
    return order ? order : strcmp(a->callee, b->callee);
}

static int compare_texts_then_places(const void *left, const void *right)
{
    const struct placed_call *a = *(struct placed_call *const *)left;
    const struct placed_call *b = *(struct placed_call *const *)right;
    int order = compare_texts(a, b);
    return order ? order : compare_placed_calls(a, b);
}

static uint32_t count_same_text(call_list list, uint32_t begin, const struct placed_call *model)
{
    uint32_t end = begin;
    while (end < list.count && !compare_texts(list.items[end], model))
        end++;
    return end - begin;
}

static void pair_by_text(call_list recorded, call_list present)
{
    if (!recorded.count || !present.count)
        return;
    qsort((void *)recorded.items, recorded.count, sizeof(void *), compare_texts_then_places);
    qsort((void *)present.items, present.count, sizeof(void *), compare_texts_then_places);
    for (uint32_t old = 0, now = 0, count; old < recorded.count; old += count) {
        const struct placed_call *model = recorded.items[old];
        count = count_same_text(recorded, old, model);
        while (now < present.count && compare_texts(present.items[now], model) < 0)
            now++;
        if (model->fingerprint && count_same_text(present, now, model) == count)
            for (uint32_t i = 0; i < count; i++)
                pair_up(recorded.items[old + i], present.items[now + i]);
    }
}

static uint32_t likeness(const struct placed_call *a, const struct placed_call *b)
{
    if (strcmp(a->callee, b->callee) != 0)
        return 0;
    return SAME_CALLEE + (a->fingerprint && a->fingerprint == b->fingerprint ? SAME_TEXT : 0) +
           (a->column == b->column ? SAME_COLUMN : 0) +
           (a->line_offset == b->line_offset ? SAME_LINE : 0);
}

/* Follows one best alignment back through `best`, the scores of all pairs of prefixes.  Of equal
 * choices it takes the one that gives the recorded calls their earliest or their latest partners.
 */
static uint32_t *trace(struct arena *arena, call_list recorded, call_list present,
                       const uint32_t *best, bool earliest)
{
    uint32_t *partners = arena_absent_ids(arena, recorded.count);
    size_t width = (size_t)present.count + 1;
    for (uint32_t old = recorded.count, now = present.count; old && now;) {
        const uint32_t *cell = &best[old * width + now];
        bool may_skip_present = *cell == cell[-1], may_skip_recorded = *cell == *(cell - width);
        uint32_t score = likeness(recorded.items[old - 1], present.items[now - 1]);
        bool may_pair = score && *cell == *(cell - width - 1) + score;
        if (earliest ? may_skip_present : !may_skip_recorded && !may_pair)
            now--;
        else if (earliest ? may_pair : !may_skip_recorded)
            partners[--old] = --now;
        else
            old--;
    }
    return partners;
}

static void pair_in_order(struct arena *arena, call_list recorded, call_list present)
{
    size_t width = (size_t)present.count + 1;
    uint32_t *best = NEW_ARRAY(arena, uint32_t, (recorded.count + 1) * width);
    for (uint32_t old = 1; old <= recorded.count; old++)
        for (uint32_t now = 1; now <= present.count; now++) {
            uint32_t *cell = &best[old * width + now];
            *cell = *(cell - width - 1) + likeness(recorded.items[old - 1], present.items[now - 1]);
            *cell = cell[-1] > *cell ? cell[-1] : *cell;
            *cell = *(cell - width) > *cell ? *(cell - width) : *cell;
        }

    const uint32_t *earliest = trace(arena, recorded, present, best, true);
    const uint32_t *latest = trace(arena, recorded, present, best, false);
    for (uint32_t old = 0; old < recorded.count; old++)
        if (earliest[old] != NO_ID && earliest[old] == latest[old])
            pair_up(recorded.items[old], present.items[earliest[old]]);
}

void align_calls(placed_call_vector recorded, placed_call_vector present, bool may_guess)
{
    forget_partners(recorded);
    forget_partners(present);
    if (pair_by_position(recorded, present))
        return;

    forget_partners(recorded);
    forget_partners(present);
    struct arena *arena = arena_create();
    pair_by_text(unpaired(arena, recorded), unpaired(arena, present));
    call_list old = unpaired(arena, recorded), now = unpaired(arena, present);
    if (may_guess && (uint64_t)old.count * now.count <= PAIR_LIMIT)
        pair_in_order(arena, old, now);
    else
        pair_by_position(recorded, present);
    arena_destroy(arena);
}
