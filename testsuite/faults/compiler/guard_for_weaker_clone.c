/* A guarded call falls back to a clone that relies on one bit of the flags.
 *
 *   B="gcc -O2 guard_for_weaker_clone.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
__attribute__((noinline)) static unsigned work(unsigned flags, unsigned radix, unsigned x,
                                               unsigned n)
{
    unsigned sum = flags;
    for (unsigned i = 0; i < n; i++) {
        if (flags & 1)
            sum += (x + i) / radix;
        else
            sum ^= (x - i) % radix * 3;
    }
    return sum;
}
unsigned hot(unsigned flags, unsigned x, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        for (unsigned j = 0; j < n; j++)
            sum += work(flags | 1, 10, x + j, n);
    return sum;
}
unsigned either(int kind, unsigned x, unsigned n)
{
    return work(kind == 0 ? 5 : kind == 1 ? 8 : x, 10, x, n);
}
int main(void)
{
    __typeof__(hot) *volatile first = hot;
    __typeof__(either) *volatile second = either;
    printf("%u %u %u\n", first(2, 100, 30), second(2, 100, 30), second(0, 100, 30));
}
