/* On constants, GCC would give these results other magnitudes than they have at run time.
 *
 *   B="gcc -O2 vague_results.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
#include <strings.h>
#define APART __attribute__((noinline))

static inline long sum(int divisor, int count)
{
    long total = 0;
    for (int i = 0; i < count; i++)
        total += i / divisor;
    return total;
}

APART static long add_sign(float number, int divisor, int count)
{
    return sum(divisor, count) + signbit(number);
}

APART static long test_sign(float number, int divisor, int count)
{
    return sum(divisor, count) + (signbit(number) > 0);
}

APART static long add_order(const char *a, const char *b, int divisor, int count)
{
    int order = strcasecmp(a, b);
    return sum(divisor, count) + order;
}

int main(int argc, char **argv)
{
    const char *volatile word = "Abc";
    long added = add_sign(argc, argc, argc), tested = test_sign(argc, argc, argc),
         ordered = add_order(word, word, argc, argc);
    for (int i = 0; i < 100; i++) {
        added += add_sign(-1, 7, 100 * argc);
        tested += test_sign(-1, 7, 100 * argc);
        ordered += add_order("a", "Z", 7, 100 * argc);
    }
    printf("%ld %ld %ld\n", added, tested, ordered);
    return 0;
}
