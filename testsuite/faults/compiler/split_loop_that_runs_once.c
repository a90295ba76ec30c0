/* A `do` loop runs once even if its bound is 0.  Given a constant edge, GCC's loop splitting runs it
 * up to that edge.  GCC 12 does so in `masked` under LTO, and GCC 16 in `plain`.
 *
 *   B="gcc split_loop_that_runs_once.c"; R="$(pkg-config --cflags ramet)"; $B -o plain
 *   agree() { $B $R "$@" && test "$(./a.out)" = "$(./plain)"; }
 *   agree -O2 && agree -O3 && agree -O2 -fsplit-loops -fplugin-arg-ramet-stress
 */
#include <stdio.h>
#define APART __attribute__((noinline)) static

volatile unsigned sink;

APART unsigned plain(unsigned edge, unsigned count, unsigned *last)
{
    for (unsigned k = 0; k < count; k++)
        sink = k / edge;
    unsigned i = 0, seen;
    do {
        seen = i;
        if (i >= edge)
            seen = 1;
    } while (++i < count);
    *last = seen;
    return i;
}

APART void keep(unsigned *place)
{
    sink = *place;
}

APART unsigned masked(unsigned edge, unsigned count)
{
    for (unsigned k = 0; k < count; k++)
        sink = k / edge;
    unsigned i = 0, seen;
    do {
        seen = i;
        if (i >= edge)
            seen = 2;
    } while (++i < (count & 3));
    keep(&seen);
    return i + seen;
}

int main(int argc, char **argv)
{
    unsigned long sum = 0;
    for (unsigned count = 0, last; count < 1000; count++) {
        sum += plain(5, count, &last) + plain(argc + 5, count, &last);
        sum += last + masked(5, count) + masked(argc + 5, count);
    }
    printf("%lu\n", sum);
}
