/* Constant data whose bytes are easy to get wrong. */
#include <stddef.h>
#include <string.h>

static const short ranges[12] = {[2 ... 5] = -7, [9] = 3, 4};
static const char unterminated[4] = "ab\377d", padded[8] = "x";
static const wchar_t wide[] = L"a\x1234";
static const struct __attribute__((packed)) {
    char tag;
    int number;
    unsigned low : 3, high : 13;
} packed = {1, -2, 5, 1000};
static const struct {
    int count;
    short items[];
} flexible = {3, {7, 8, 9}};
static const union {
    char small;
    float real;
    int whole;
} unions[] = {{.real = 1.0f}, {.whole = -1}};

__attribute__((noinline)) static long load(const void *base, long offset, int size)
{
    const char *at = (const char *)base + offset;
    short half;
    int word;
    if (size == 1)
        return *(const signed char *)at;
    if (size == 2)
        return memcpy(&half, at, 2), half;
    return memcpy(&word, at, 4), word;
}

__attribute__((noipa)) static long really_load(const void *base, long offset, int size)
{
    return load(base, offset, size);
}

#define DIFFERS(base, offset, size) (load(base, offset, size) != really_load(base, offset, size))

int main(void)
{
    return DIFFERS(ranges, 2, 2) | DIFFERS(ranges, 10, 2) | DIFFERS(ranges, 10, 4) |
           DIFFERS(ranges, 5, 1) | DIFFERS(ranges + 11, -2, 2) | DIFFERS(ranges, 22, 2) |
           DIFFERS(unterminated, 2, 1) | DIFFERS(unterminated, 0, 4) | DIFFERS(padded, 6, 2) |
           DIFFERS(wide, 4, 4) | DIFFERS(wide, 5, 1) | DIFFERS(&packed, 1, 4) |
           DIFFERS(&packed, 0, 2) | DIFFERS(&packed, 5, 1) | DIFFERS(&packed, 5, 2) |
           DIFFERS(&flexible, 8, 2) | DIFFERS(unions, 0, 4) | DIFFERS(unions, 3, 1) |
           DIFFERS(unions, 6, 2);
}
