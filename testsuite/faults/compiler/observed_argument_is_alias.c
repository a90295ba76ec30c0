/* Training saw a constant for an argument that elsewhere points into a private object.
 *
 *   B="gcc -O2 observed_argument_is_alias.c"
 *   $B -o plain
 *   R="$B $(pkg-config --cflags ramet) -fplugin-arg-ramet"
 *   $R-profile-generate=prof $(pkg-config --libs ramet-profile) && RAMET_SAMPLE_BYTES=1 ./a.out
 *   $R-profile-use=prof $(pkg-config --libs ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#include <stdlib.h>
struct style {
    unsigned radix;
};
static const unsigned origin[2] = {3, 4};
volatile int is_writable;
__attribute__((noinline)) static unsigned work(struct style *s, const unsigned *mark, unsigned n)
{
    unsigned sum = *mark;
    if (is_writable)
        *(unsigned *)mark = 7;
    for (; n; n /= s->radix)
        sum += n % s->radix + (sum ^ n) % s->radix + (sum + n) / s->radix % s->radix;
    return sum;
}
__attribute__((noinline)) static unsigned wrap(struct style *s, const unsigned *mark, unsigned n)
{
    n %= s->radix * 100000;
    return work(s, mark, n * 2654435761u) + 1;
}
struct style *volatile shared;
const unsigned *volatile usual = origin;
int main(int argc, char **argv)
{
    unsigned total = 0;
    shared = calloc(1, sizeof *shared);
    for (unsigned n = 0; n < 100000; n++) {
        shared->radix = 2 + n % 50;
        total += wrap(shared, usual, n);
    }
    total += work(shared, origin, argc);
    is_writable = 1;
    for (unsigned n = 0; n < 5000; n++) {
        struct style own = {10};
        total += wrap(&own, &own.radix, n);
    }
    printf("%u\n", total);
}
