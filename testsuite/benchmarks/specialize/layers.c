/* Number formatting: radix, width and flags pass through three wrapper layers. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t rng_state;

static uint32_t rng(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(rng_state >> 32);
}

enum { ZERO_PAD = 1, UPPER = 2, GROUP = 4 };
struct buffer {
    char *data;
    size_t len, cap;
};

/* Writes backwards from `end` and returns the first character. */
static char *to_digits(char *end, uint64_t v, unsigned radix, unsigned flags)
{
    const char *digits = flags & UPPER ? "0123456789ABCDEF" : "0123456789abcdef";
    int run = 0;
    do {
        if ((flags & GROUP) && run++ == 3) {
            *--end = ',';
            run = 1;
        }
        *--end = digits[v % radix];
        v /= radix;
    } while (v);
    return end;
}

static void append_number(struct buffer *b, uint64_t v, unsigned radix, size_t width,
                          unsigned flags)
{
    char tmp[96], *end = tmp + sizeof tmp;
    if (radix < 2 || radix > 16 || width > sizeof tmp)
        abort();
    char *p = to_digits(end, v, radix, flags);
    while ((size_t)(end - p) < width)
        *--p = flags & ZERO_PAD ? '0' : ' ';
    size_t n = (size_t)(end - p);
    if (n > b->cap - b->len)
        abort();
    memcpy(b->data + b->len, p, n);
    b->len += n;
}

static void append_char(struct buffer *b, char c)
{
    if (b->len == b->cap)
        abort();
    b->data[b->len++] = c;
}

static void append_field(struct buffer *b, uint64_t v, unsigned radix, size_t width, unsigned flags)
{
    if (radix == 16 || radix == 8)
        append_char(b, '0');
    if (radix == 16)
        append_char(b, 'x');
    append_number(b, v, radix, width, flags);
    append_char(b, ' ');
}

static void append_row(struct buffer *b, const uint64_t *v, int n, unsigned radix, size_t width,
                       unsigned flags)
{
    append_char(b, '[');
    for (int i = 0; i < n; i++)
        append_field(b, v[i], radix, width, flags);
    append_char(b, ']');
    append_char(b, '\n');
}

/* The caller. */

enum { N = 64 };
static char text[N * 128];

int main(int argc, char **argv)
{
    (void)argv;
    rng_state = (uint64_t)argc;
    uint64_t sum = 0, values[N];
    for (int r = 0; r < 35000; r++) {
        struct buffer b = {text, 0, sizeof text};
        int n = N - (int)(rng() % 8);
        for (int i = 0; i < n; i++)
            values[i] = (uint64_t)rng() * 1000;
        append_row(&b, values, n, 10, 0, GROUP);
        append_row(&b, values, n, 16, 12, ZERO_PAD | UPPER);
        append_row(&b, values, n, 8, 0, 0);
        for (size_t i = (size_t)r % 53; i < b.len; i += 53)
            sum = sum * 31 + (unsigned char)text[i];
    }
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
