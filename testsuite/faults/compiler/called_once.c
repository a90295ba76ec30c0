/* GCC inlines `once` into its only caller, and each case relies on that.  Two clones of the caller
 * must not end it, and must still be made.
 *
 *   B="gcc -O2 -Werror -D_FORTIFY_SOURCE=2 called_once.c -lm"; R="$(pkg-config --cflags ramet)"
 *   $B -DOVERFLOW && ./a.out 2>&1 | grep "buffer overflow"
 *   $B -DOVERFLOW $R && ./a.out 2>&1 | grep "buffer overflow"
 *   for c in ERROR WARNING UNDEFINED IMMEDIATE ROOT; do $B -D$c && ./a.out >plain && $B -D$c $R && ./a.out | diff plain - && nm a.out | grep run.ramet || exit 1; done
 *   $B -DIMMEDIATE -DLABEL && $B -DIMMEDIATE -DLABEL $R
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#define KEPT __attribute__((noinline)) static
#define TRACE(at, value) (i == (at) ? printf("%u %u %u\n", i, count, value) : 0)

#if defined ERROR
__attribute__((error("they differ")))
#elif defined WARNING
__attribute__((warning("they differ")))
#endif
void differ(void);

struct format {
    unsigned radix;
};

volatile unsigned count = 100;
char source[64];

KEPT void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

static void once(char *to, unsigned a, unsigned b)
{
#if defined OVERFLOW
    memcpy(to, source, count / 11);
#elif defined IMMEDIATE
    __asm__ volatile("# %0" ::"i"(a - b));
#elif defined ROOT
    printf("%a\n", cbrt(a - b + 27));
#else
    if (a != b)
        differ();
#endif
#ifdef LABEL
    __asm__ volatile("marked: nop");
#endif
    for (unsigned i = 0; i < count; i++)
        TRACE(1000, a), TRACE(1001, b), TRACE(1002, a + i), TRACE(1003, b + i), TRACE(1004, a * i);
}

KEPT unsigned run(const struct format *f)
{
    char small[8] = "";
    unsigned sum = 0;
    for (unsigned i = 0, n = count; i < n; i++)
        sum += i % f->radix + i / f->radix;
    unsigned seen = count;
    once(small, seen, seen);
    return sum + strlen(small);
}

int main(void)
{
    struct format a, b;
    init(&a, 10);
    init(&b, 7);
    printf("%u\n", run(&a) + run(&b));
}
