/* The guard of a split call must not read through a pointer that may be null.
 *
 *   B="gcc -O2 split_call_with_null.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
struct options {
    unsigned radix, width;
};
__attribute__((noinline)) static unsigned digits(const struct options *o, unsigned n)
{
    if (!o)
        return n;
    unsigned sum = 0;
    for (; n; n /= o->radix)
        sum += n % o->radix;
    return sum;
}
__attribute__((noinline)) unsigned go(int hex, int plain, unsigned n)
{
    struct options o;
    if (hex) {
        o.radix = 16;
        o.width = 2;
    } else {
        o.radix = 10;
        o.width = 3;
    }
    unsigned sum = 0;
    sum += digits(plain ? NULL : &o, n);
    return sum;
}
unsigned other(const struct options *o, unsigned n)
{
    return digits(o, n);
}
int main(int argc, char **argv)
{
    printf("%u\n", go(argc > 1, 0, 12345) + go(argc > 1, argc, 12345));
}
