/* A callee gives a check its operand, size or buffer, but only as long as GCC inlines it.
 *
 *   B="gcc -O2 -D_FORTIFY_SOURCE=2 suppliers_of_a_check.c"; R="$(pkg-config --cflags ramet)"
 *   for c in OPERAND ASSERTION; do $B -DCASE=$c $R || ! $B -DCASE=$c || exit 1; done
 *   stops() { $B "$@" && ./a.out 2>&1 | grep "buffer overflow"; }
 *   for c in SIZE OUTPUT CALLBACK CHOICE FEW_CALLS; do stops -DCASE=$c $R || ! stops -DCASE=$c || exit 1; done
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline)) static
#define MERGED __attribute__((always_inline)) static inline
#define TRACE printf("%u\n", count)
#define TRACES TRACE, TRACE, TRACE, TRACE, TRACE, TRACE

enum { OPERAND, ASSERTION, SIZE, OUTPUT, CALLBACK, CHOICE, FEW_CALLS };
#ifndef CASE
#define CASE SIZE
#endif

struct format {
    unsigned radix;
};

static volatile unsigned count = 1, length = 1, total, failure;
char source[64], first[8], second[8], *volatile last;

__attribute__((error("the width is not 8"))) void wrong_width(void);

APART void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

/* Unrolled, this makes a small function large. */
MERGED void mix(const struct format *f)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < f->radix; i++)
        sum += count / f->radix + (count ^ i) % f->radix + count * i;
    total = sum + count + count + count;
}

static inline size_t width(const struct format *f)
{
    mix(f);
    return 8;
}

static inline char *make(const struct format *f)
{
    mix(f);
    return malloc(8);
}

static inline void get(const struct format *f, char **buffer)
{
    *buffer = make(f);
    total = count + count + count + count + count + count + count + count;
}

static inline char *apply(char *(*maker)(const struct format *), const struct format *f)
{
    char *buffer = maker(f);
    total = count + count + count + count + count + count + count + count;
    return buffer;
}

static inline char *choose(const struct format *f)
{
    mix(f);
    return failure ? first : second;
}

static char *make_either(int way)
{
    if (!way)
        TRACES, TRACES;
    else if (count == 5)
        TRACES, TRACES;
    return malloc(8);
}

APART void call_twice(const struct format *f)
{
    mix(f);
    if (length > 1)
        free(last = memcpy(make_either(1), source, length));
    if (failure)
        free(last = make_either(0));
}

MERGED void step(const struct format *f)
{
    char *buffer = NULL;
    if (CASE == OPERAND)
        __asm__ volatile("# %0" : : "i"(CASE == OPERAND ? width(f) : 0));
    if (CASE == ASSERTION && width(f) != 8)
        wrong_width();
    if (CASE == OUTPUT)
        get(f, &buffer);
    if (CASE == SIZE || CASE == CALLBACK)
        buffer = CASE == SIZE ? malloc(width(f)) : apply(make, f);
    if (CASE == SIZE || CASE == OUTPUT || CASE == CALLBACK)
        free(last = memcpy(buffer, source, length));
    if (CASE == CHOICE)
        last = memcpy(choose(f), source, length);
    if (CASE == FEW_CALLS)
        call_twice(f);
}

int main(void)
{
    struct format a, b;
    init(&a, 14);
    init(&b, 15);
    for (int i = 0; i < 10000; i++)
        step(&b), step(&b), step(&a), step(&a);
    length = 9;
    for (int i = 0; i < 2000; i++)
        step(&a);
    return 0;
}
