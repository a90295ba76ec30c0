/* Searches, comparisons, short copies and character classes.  SPDX-License-Identifier: MIT
 *
 * A set is a table of `positions`: for each byte, one more than its first index in the set, or 0.
 * No string is read beyond the byte that decides the result. */
#include "bodies.h"

static inline const char *find_member(const char *const set, const uint8_t *const positions,
                                      const int wanted)
{
    const size_t position = positions[(uint8_t)wanted];
    return position ? set + (position - 1) : 0;
}

/* The library's vectors are faster on a long span.  A limit of 0 is none. */
static inline size_t short_span(const uint8_t *const text, const uint8_t *const positions,
                                const int of_members, const size_t limit)
{
    size_t length = 0;
    while ((positions[text[length]] != 0) == of_members) {
        if (++length == limit && limit)
            use_library();
        /* Three bytes in a trip keep up with the library's own table. */
        if (!limit && ((positions[text[length]] != 0) != of_members ||
                       (positions[text[++length]] != 0) != of_members))
            break;
        length += !limit;
    }
    return length;
}

/* A std::string begins with the address of its text, and its length. */
static inline size_t find_first(const void *const string, size_t from,
                                const uint8_t *const positions, const int is_member)
{
    const uint8_t *const text = *(const uint8_t *const *)string;
    const size_t length = ((const size_t *)string)[1];
    for (; from < length; from++)
        if ((positions[text[from]] != 0) == is_member)
            return from;
    return (size_t)-1;
}

static inline size_t find_last(const void *const string, size_t from,
                               const uint8_t *const positions, const int is_member)
{
    const uint8_t *const text = *(const uint8_t *const *)string;
    const size_t length = ((const size_t *)string)[1];
    if (from >= length)
        from = length - 1;
    while (from != (size_t)-1 && (positions[text[from]] != 0) != is_member)
        from--;
    return from;
}

static inline int is_unequal(const void *const string, const char *const literal,
                             const size_t length)
{
    return ((const size_t *)string)[1] != length ||
           memcmp(*(const char *const *)string, literal, length) != 0;
}

static inline int difference_at(const uint8_t *const a, const uint8_t *const b, const size_t index)
{
    return a[index] - b[index];
}

/* Whether a comparison of `count` bytes, or of strings, must go beyond this index. */
static inline int goes_on(const uint8_t *const a, const uint8_t *const b, const size_t index,
                          const size_t count, const int is_string)
{
    return (a[index] == b[index]) & ((a[index] != 0) | !is_string) & (index + 1 < count);
}

/* Looks at up to three bytes with one branch, since a branch for each is often mispredicted. */
static inline size_t deciding_index(const uint8_t *const a, const uint8_t *const b,
                                    const size_t count, const int is_string, const int depth)
{
    size_t index = 0;
    if (!count)
        use_library();
    if (depth > 1)
        index += goes_on(a, b, index, count, is_string);
    if (depth > 2)
        index += goes_on(a, b, index, count, is_string);
    if (goes_on(a, b, index, count, is_string))
        use_library();
    return index;
}

/* Up to 32 bytes, as pieces that may overlap.  All are read before any is written. */
static inline void move_short(char *const to, const char *const from, const size_t count)
{
    if (count > 16) {
        const uint64_t first = *(const uint64_t *)from;
        const uint64_t second = *(const uint64_t *)(from + 8);
        const uint64_t third = *(const uint64_t *)(from + count - 16);
        const uint64_t last = *(const uint64_t *)(from + count - 8);
        *(uint64_t *)to = first;
        *(uint64_t *)(to + 8) = second;
        *(uint64_t *)(to + count - 16) = third;
        *(uint64_t *)(to + count - 8) = last;
    } else if (count >= 4) {
        const size_t step = count / 8 * 4;
        const uint32_t first = *(const uint32_t *)from;
        const uint32_t second = *(const uint32_t *)(from + step);
        const uint32_t third = *(const uint32_t *)(from + count - 4 - step);
        const uint32_t last = *(const uint32_t *)(from + count - 4);
        *(uint32_t *)to = first;
        *(uint32_t *)(to + step) = second;
        *(uint32_t *)(to + count - 4 - step) = third;
        *(uint32_t *)(to + count - 4) = last;
    } else if (count) {
        const char first = from[0];
        const char middle = from[count / 2];
        const char last = from[count - 1];
        to[0] = first;
        to[count / 2] = middle;
        to[count - 1] = last;
    }
}

/* fputc and fwrite agree only where a byte just goes into the buffer: the stream is not wide, nor
 * flushed at each line or byte, and its write pointer has not reached the end. */
static inline int has_room(void *const stream)
{
    const size_t *const words = (const size_t *)stream;
    return !(*(const int *)stream & 0x202) && words[5] < words[6] && fwide(stream, 0) < 0;
}

/* This uses the table of the thread's locale, as glibc's macros do in C. */
static inline int is_in_class(const int character, const int mask)
{
    return (*(const uint16_t **)__ctype_b_loc())[character] & mask;
}

/* Only for the characters on which all locales agree. */
static inline int change_case(const int character, const int to_upper)
{
    if ((uint32_t)character > 127 || character == (to_upper ? 'i' : 'I'))
        use_library();
    return character ^ (((uint32_t)(character - (to_upper ? 'a' : 'A')) < 26) << 5);
}
