/* qsort and qsort_r.  SPDX-License-Identifier: MIT
 *
 * The comparator gets the same calls as from glibc, in the same order and with the same addresses.
 * So the result is glibc's even if the comparator is inconsistent, has effects or never returns.
 * That takes a merge sort which halves from the top, and sorts elements of more than 32 bytes
 * through pointers. */
#include "bodies.h"

static inline int is_after(const char *const a, const char *const b, const int is_indirect,
                           const comparator compare, void *const context)
{
    if (is_indirect)
        return compare(*(char *const *)a, *(char *const *)b, context) > 0;
    return compare(a, b, context) > 0;
}

/* Of two elements or more.  A branch on a comparison is mispredicted half of the time, which only
 * pays where the processor can meanwhile fetch what a slow comparator needs. */
static void merge_sort(char *base, size_t count, char *spare, void *context, const size_t size,
                       const int is_indirect, const comparator compare, const int is_quick)
{
    const size_t half = count / 2;
    char *const middle = base + half * size;
    char *const end = base + count * size;
    if (half > 1)
        merge_sort(base, half, spare, context, size, is_indirect, compare, is_quick);
    if (count > 2)
        merge_sort(middle, count - half, spare, context, size, is_indirect, compare, is_quick);

    const char *left = base;
    const char *right = middle;
    char *out = spare;
    /* In a long array that is nearly in order, branches are right after all. */
    if (is_quick && count >= 32) {
        for (; !is_after(left, right, is_indirect, compare, context); base += size)
            if ((left += size) == middle)
                return;
        memcpy(out, right, size);
        right += size;
        out += size;
    }
    do {
        const size_t takes_right = is_after(left, right, is_indirect, compare, context);
        if (is_quick) {
            memcpy(out, left + (-takes_right & (size_t)(right - left)), size);
            left += (takes_right ^ 1) * size;
            right += takes_right * size;
        } else if (takes_right) {
            memcpy(out, right, size);
            right += size;
        } else {
            memcpy(out, left, size);
            left += size;
        }
        out += size;
    } while ((left != middle) & (right != end));

    if (right == middle)
        return;
    if (count == 2) {
        memcpy(middle, base, size);
        memcpy(base, spare, size);
        return;
    }
    for (; left != middle; left += size) {
        memcpy(out, left, size);
        out += size;
    }
    memcpy(base, spare, out - spare);
}

/* Moves the element at `sources[i]` to place i, one cycle at a time. */
static inline void arrange(char *const base, const size_t count, const size_t size,
                           char **const sources, char *const held)
{
    for (size_t first = 0; first < count; first++) {
        char *const start = base + first * size;
        if (sources[first] == start)
            continue;
        memcpy(held, start, size);
        size_t vacant = first;
        while (sources[vacant] != start) {
            const char *const source = sources[vacant];
            sources[vacant] = base + vacant * size;
            memcpy(base + vacant * size, source, size);
            vacant = (size_t)(source - base) / size;
        }
        sources[vacant] = base + vacant * size;
        memcpy(base + vacant * size, held, size);
    }
}

static inline void sort(char *const base, const size_t count, const size_t size,
                        const comparator compare, void *const context, const int is_quick)
{
    const int is_indirect = size > 32;
    const size_t room_for_each = is_indirect ? 2 * sizeof(char *) : size;
    /* glibc has another order where memory is short. */
    if (count > (64 << 20) / room_for_each)
        use_library();
    if (count < 2)
        return;

    const size_t room = count * room_for_each + (is_indirect ? size : 0);
    char nearby[1024];
    char *spare = nearby;
    if (room >= 1024) {
        int *const error = (int *)__errno_location();
        const int earlier = *error;
        spare = malloc(room);
        *error = earlier;
        if (!spare)
            use_library();
    }
    if (is_indirect) {
        char **const sources = (char **)spare + count;
        for (size_t i = 0; i < count; i++)
            sources[i] = base + i * size;
        merge_sort((char *)sources, count, spare, context, sizeof(char *), 1, compare, 0);
        arrange(base, count, size, sources, (char *)(sources + count));
    } else {
        merge_sort(base, count, spare, context, size, 0, compare, is_quick);
    }
    if (room >= 1024)
        free(spare);
}
