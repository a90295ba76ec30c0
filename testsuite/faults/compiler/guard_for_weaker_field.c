/* A guarded call falls back to a clone that relies on one bit of a field.
 *
 *   B="gcc -O2 guard_for_weaker_field.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
struct mode {
    unsigned flags, radix;
};
__attribute__((noinline)) static unsigned work(const struct mode *mode, unsigned x, unsigned n)
{
    unsigned sum = mode->flags;
    for (unsigned i = 0; i < n; i++) {
        if (mode->flags & 1)
            sum += (x + i) / mode->radix;
        else
            sum ^= (x - i) % mode->radix * 3;
    }
    return sum;
}
unsigned hot(unsigned flags, unsigned x, unsigned n)
{
    struct mode mode = {flags | 1, 10};
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        for (unsigned j = 0; j < n; j++)
            sum += work(&mode, x + j, n);
    return sum;
}
unsigned either(int kind, unsigned x, unsigned n)
{
    struct mode mode = {kind == 0 ? 5 : kind == 1 ? 8 : x, 10};
    return work(&mode, x, n);
}
int main(void)
{
    __typeof__(hot) *volatile first = hot;
    __typeof__(either) *volatile second = either;
    printf("%u %u %u\n", first(2, 100, 30), second(2, 100, 30), second(0, 100, 30));
}
