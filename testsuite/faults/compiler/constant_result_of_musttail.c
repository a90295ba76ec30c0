/* A function must return the result of its `musttail` call, even where that is a known constant.
 *
 *   B="gcc -O2 constant_result_of_musttail.c"; R="$(pkg-config --cflags ramet)"; $B -o plain
 *   agree() { $B $R "$@" && test "$(./a.out)" = "$(./plain)"; }
 *   agree && agree -fplugin-arg-ramet-stress -fplugin-arg-ramet-check
 *   agree -g -fcompare-debug -fno-toplevel-reorder && agree -fno-optimize-sibling-calls
 *   $B $R -fsanitize=thread -c && $B $R -fsanitize=address -c
 */
#include <stdio.h>
#define APART __attribute__((noinline)) static
#if __GNUC__ >= 15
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

APART unsigned kind(int divisor, int number)
{
    sink = number % divisor;
    return divisor == 7 ? 3 : 4;
}

APART int converted(int divisor, int number)
{
    sink = number / divisor;
    MUST_TAIL return kind(divisor, number);
}

APART _Bool is_seven(int divisor, int number)
{
    sink = number % divisor;
    return divisor == 7;
}

APART char widened(int divisor, int number)
{
    sink = number / divisor;
    MUST_TAIL return is_seven(divisor, number);
}

/* GCC has dropped this result before Ramet runs, and compiles a clone of `visit` after its caller. */
APART int visit(int divisor, int number);

APART int split(int divisor, int number)
{
    sink = number % divisor;
    MUST_TAIL return visit(number & 2 ? 7 : 9, number / divisor);
}

APART int visit(int divisor, int number)
{
    sink = number % divisor;
    if (number > 0)
        sink = split(divisor, number / divisor - 1);
    return 0;
}

int main(int argc, char **argv)
{
    long sum = 0;
    for (int i = 0; i < 1000; i++) {
        sum += step(7, i)[i % 4] + step(argc, i)[1] + converted(7, i) + converted(argc, i);
        sum += widened(7, i) + widened(argc, i);
        sum += split(7, i) + split(argc + 1, i) + visit(argc + 1, i);
    }
    printf("%ld\n", sum);
}
