/* export.c with guards on the usual configuration, constant clones and a generic fallback. */
/* Writes tables of numbers as delimited text.  Radix, field width, digit
   grouping and separator are options.  Usage: export [seed [other-dialects]] */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t seed;

static uint32_t next_random(void)
{
    seed = seed * 2862933555777941757ULL + 3037000493ULL;
    return (uint32_t)(seed >> 32);
}

struct writer {
    unsigned radix, digits, group;
    char separator;
    char *text;
    size_t length;
};

static unsigned option(const char *options, const char *name, unsigned otherwise)
{
    const char *at = strstr(options, name);
    return at ? (unsigned)strtoul(at + strlen(name), NULL, 10) : otherwise;
}

static struct writer *writer_open(const char *options)
{
    struct writer *w = malloc(sizeof *w);
    if (!w || !(w->text = malloc(1 << 16)))
        exit(2);
    w->radix = option(options, "radix=", 10);
    w->digits = option(options, "digits=", 10);
    w->group = option(options, "group=", 0);
    w->separator = (char)option(options, "separator=", ',');
    w->length = 0;
    if (w->radix < 2 || w->radix > 16 || w->digits > 16)
        exit(2);
    return w;
}

static inline __attribute__((always_inline)) void
write_number(struct writer *w, uint32_t value, unsigned radix, unsigned digits, unsigned group)
{
    size_t width = digits + (group ? (digits - 1) / group : 0);
    char *p = w->text + w->length + width;
    *p = w->separator;
    for (unsigned i = 0; i < digits; i++, value /= radix) {
        if (group && i && i % group == 0)
            *--p = '_';
        *--p = "0123456789abcdef"[value % radix];
    }
    w->length += width + 1;
}

static inline __attribute__((always_inline)) void row_with(struct writer *w, const uint32_t *values,
                                                           size_t n, unsigned radix,
                                                           unsigned digits, unsigned group)
{
    for (size_t i = 0; i < n; i++)
        write_number(w, values[i], radix, digits, group);
    w->text[w->length - 1] = '\n';
}

static __attribute__((noinline)) void row_report(struct writer *w, const uint32_t *v, size_t n)
{
    row_with(w, v, n, 10, 9, 3);
}
static __attribute__((noinline)) void row_dump(struct writer *w, const uint32_t *v, size_t n)
{
    row_with(w, v, n, 16, 8, 0);
}
static __attribute__((noinline)) void write_row(struct writer *w, const uint32_t *v, size_t n)
{
    row_with(w, v, n, w->radix, w->digits, w->group);
}
#define IS(w, r, d, g) (w->radix == r && w->digits == d && w->group == g)

static uint64_t flush(struct writer *w, uint64_t sum)
{
    for (size_t i = sum % 29; i < w->length; i += 29)
        sum = sum * 31 + (unsigned char)w->text[i];
    w->length = 0;
    return sum;
}

static const char *volatile dialects[2][2] = {
    {"digits=9 group=3 separator=59", "radix=16 digits=8 separator=9"},
    {"digits=9 group=4", "radix=8 digits=11 separator=32"},
};

int main(int argc, char **argv)
{
    struct writer *report = writer_open(dialects[argc > 2][0]),
                  *dump = writer_open(dialects[argc > 2][1]);
    uint32_t values[32];
    uint64_t sum = 0;
    seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    for (int page = 0; page < 2400; page++) {
        for (int row = 0; row < 50; row++) {
            size_t n = 20 + next_random() % 12;
            for (size_t i = 0; i < n; i++)
                values[i] = next_random();
            (IS(report, 10, 9, 3) ? row_report : write_row)(report, values, n);
            (IS(dump, 16, 8, 0) ? row_dump : write_row)(dump, values, n);
        }
        sum = flush(dump, flush(report, sum));
    }
    free(report->text);
    free(dump->text);
    free(report);
    free(dump);
    printf("%016llx\n", (unsigned long long)sum);
    return 0;
}
