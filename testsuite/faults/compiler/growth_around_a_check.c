/* In each case _FORTIFY_SOURCE needs a function inlined that Ramet could enlarge or keep apart.
 *
 *   B="gcc -O2 -D_FORTIFY_SOURCE=2 growth_around_a_check.c"; R="$(pkg-config --cflags ramet)"
 *   stops() { $B "$@" && ./a.out 2>&1 | grep "buffer overflow"; }
 *   for c in WRAPPER SCRATCH LONG_LOOP HINTS; do stops -DCASE=$c $R || ! stops -DCASE=$c || exit 1; done
 *   $B -DCASE=GUARDS $R -fplugin-arg-ramet-profile-generate=prof $(pkg-config --libs ramet-profile)
 *   ./a.out train
 *   stops -DCASE=GUARDS $R -fplugin-arg-ramet-profile-use=prof $(pkg-config --libs ramet) || ! stops -DCASE=GUARDS
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline)) static
#define MERGED __attribute__((always_inline)) static inline
#define TRACE (count == 7 ? printf("%u", count) : 0)
#define EIGHT_TRACES TRACE, TRACE, TRACE, TRACE, TRACE, TRACE, TRACE, TRACE

enum { WRAPPER, SCRATCH, LONG_LOOP, HINTS, GUARDS };
#ifndef CASE
#define CASE WRAPPER
#endif

struct format {
    unsigned radix;
};

static volatile unsigned count = 1, length = 1, total, turn, divisors[] = {3, 5};
char source[64], small[8], large[64], *volatile last;

APART void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

MERGED void mix(const struct format *f, unsigned rounds)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < f->radix * rounds; i++)
        sum += (count + i) / f->radix + (count ^ i) % f->radix;
    total = sum + count + count + count;
}

static inline void fill(char *to)
{
    memcpy(to, source, length);
    total = count + count + count + count;
}

static inline void apply(void (*step)(char *), const struct format *f, char *to)
{
    step(to);
    mix(f, 1);
}

static inline char *make_with_scratch(const struct format *f)
{
    unsigned char *scratch = malloc((size_t)f->radix * 8);
    if (!scratch)
        abort();
    for (unsigned i = 0, end = count; i <= end; i++)
        scratch[i] = count;
    total = scratch[count] + count;
    free(scratch);
    return malloc(8);
}

static inline char *make_slowly(const struct format *f)
{
    mix(f, 20);
    return malloc(8);
}

/* A known loop and the __builtin_constant_p in tolower make GCC inline this at any size. */
static inline void fill_with_hints(const struct format *f, char *to, unsigned trips, int letter)
{
    total = tolower(letter);
    for (unsigned i = 0; i < trips; i++)
        total = count;
    memcpy(to, source, length);
    mix(f, 1);
    EIGHT_TRACES, EIGHT_TRACES, EIGHT_TRACES, EIGHT_TRACES;
}

APART unsigned divide(unsigned a, unsigned b, unsigned c)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 50; i++)
        sum += (count + i) / a + (count ^ i) % b + (count * i) / c;
    return sum;
}

MERGED void divide_in_turn(void)
{
    unsigned divisor = divisors[turn++ & 1];
    total = divide(divisor, divisor + 2, divisor + 6);
}

static inline void fill_and_divide(char *to)
{
    memcpy(to, source, length);
    divide_in_turn(), divide_in_turn(), divide_in_turn();
}

MERGED void step(const struct format *f, char *to, unsigned trips)
{
    if (CASE == WRAPPER)
        apply(fill, f, to);
    if (CASE == SCRATCH || CASE == LONG_LOOP)
        free(last =
                 memcpy(CASE == SCRATCH ? make_with_scratch(f) : make_slowly(f), source, length));
    if (CASE == HINTS)
        fill_with_hints(f, to, trips, 'A' + (int)trips);
    if (CASE == GUARDS)
        fill_and_divide(to);
}

int main(int argc, char **argv)
{
    struct format a, b;
    init(&a, 14);
    init(&b, 15);
    for (int i = 0; i < 10000; i++)
        step(&b, large, 21), step(&b, large + 8, 21), step(&a, small, 20), step(&a, large, 20);
    length = argc > 1 && argv[1] ? 1 : 9;
    for (int i = 0; i < 2000; i++)
        step(&a, small, 20);
    return 0;
}
