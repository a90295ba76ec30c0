/* A function must return the result of its `musttail` call, even where that is a known constant.
 *
 *   B="gcc -O2 constant_result_of_musttail.c"; R="$(pkg-config --cflags ramet)"; $B -o plain
 *   agree() { $B $R "$@" && test "$(./a.out)" = "$(./plain)"; }
 *   agree && agree -fplugin-arg-ramet-stress -fplugin-arg-ramet-check
 */
#include <stdio.h>
#define APART __attribute__((noinline)) static
#if __has_attribute(musttail)
#define MUST_TAIL __attribute__((musttail))
#else
#define MUST_TAIL
#endif

volatile int sink;

APART const char *name(int divisor, int number)
{
    sink = number % divisor;
    return divisor == 7 ? "seven" : "other";
}

APART const char *step(int divisor, int number)
{
    sink = number / divisor;
    MUST_TAIL return name(divisor, number);
}

int main(int argc, char **argv)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += step(7, i)[i % 4] + step(argc, i)[1];
    printf("%ld\n", sum);
}
