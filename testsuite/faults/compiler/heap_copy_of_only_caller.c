/* A copy for heap contexts gives `once` a second caller, and leaves each version of `make` with one.
 * Neither may change what GCC inlines, where a check, the build or a result relies on that.
 *
 *   B="gcc -O2 -D_FORTIFY_SOURCE=2 heap_copy_of_only_caller.c -lm"; R="$(pkg-config --cflags ramet)"
 *   $B $R -fplugin-arg-ramet-profile-generate=prof $(pkg-config --libs ramet-profile) && ./a.out
 *   R="$R -fopt-info-ipa -fplugin-arg-ramet-profile-use=prof $(pkg-config --libs ramet)"
 *   $B $R -DCASE=OVERFLOW 2>remarks && grep make.ramet remarks && ./a.out 9 2>&1 | grep "buffer overflow"
 *   for c in ROOT FIELD; do $B -DCASE=$c -o plain && $B $R -DCASE=$c 2>remarks && grep make.ramet remarks && test "$(./a.out)" = "$(./plain)" || exit 1; done
 *   for c in ERROR IMMEDIATE ARGUMENT TWICE; do $B -DCASE=$c -o plain && $B $R -DCASE=$c && test "$(./a.out)" = "$(./plain)" || exit 1; done
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NONE, OVERFLOW, ERROR, IMMEDIATE, ROOT, ARGUMENT, FIELD, TWICE };
#ifndef CASE
#define CASE NONE
#endif

#define TRACE(at, value) (i == (at) ? printf("%u %u %u\n", i, count, value) : 0)
#define GROW(a, b)                                                                                 \
    for (unsigned i = 0; i < count; i++)                                                           \
    TRACE(1000, a), TRACE(1001, b), TRACE(1002, (a) + i), TRACE(1003, (b) + i), TRACE(1004, (a)*i)

__attribute__((error("they differ"))) void differ(void);

struct cube {
    double volume;
    char name[56];
} * hot[2000], *volatile cold[2000];

volatile unsigned count = 1, length = 1;
char source[64];
double root;

static void once(char *to, unsigned a, unsigned b)
{
    if (CASE == OVERFLOW)
        memcpy(to, source, length);
    if (CASE == ERROR && a != b)
        differ();
    if (CASE == IMMEDIATE)
        __asm__ volatile("# %0" ::"i"(a - b));
    if (CASE == ROOT)
        root = cbrt(a - b + 27);
    GROW(a, b);
}

/* GCC inlines both calls, since that leaves less code. */
static void twice(int way, unsigned a, unsigned b)
{
    if (a != b)
        differ();
    if (way) {
        GROW(a, count);
    } else {
        GROW(count, b);
    }
}

static struct cube *make(double volume)
{
    char small[8] = "";
    unsigned seen = count;
    once(small, seen, seen);
    if (CASE == ARGUMENT)
        root += cbrt(volume);
    if (CASE == TWICE)
        twice(0, seen, seen), twice(1, seen, seen);
    GROW(seen, length);
    struct cube *block = malloc(sizeof *block);
    memcpy(block->name, small, sizeof small);
    block->volume = volume;
    return block;
}

int main(int argc, char **argv)
{
    length = argc > 1 ? atoi(argv[1]) : 1;
    for (int i = 0; i < 2000; i++) {
        root = 0;
        hot[i] = make(27);
        if (CASE == FIELD)
            root = cbrt(hot[i]->volume);
        cold[i] = make(0);
    }
    for (int round = 0; round < 500; round++)
        for (int i = 0; i < 2000; i++)
            ++*(volatile char *)hot[i]->name;
    printf("%a\n", root);
    return 0;
}
