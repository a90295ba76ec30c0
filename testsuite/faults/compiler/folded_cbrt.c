/* In the clone GCC works out cbrt(27) as 3; glibc gives 3.0000000000000004.  So the count is 300 with
 * Ramet, and 400 without.  Exits 1.
 *   gcc -O2 $(pkg-config --cflags ramet) folded_cbrt.c -lm && ./a.out
 * -ffast-math at the link does not change what the function was compiled with.
 *   R="-O2 -flto $(pkg-config --cflags ramet)"; gcc $R -S folded_cbrt.c && gcc $R -ffast-math folded_cbrt.s -lm && ./a.out
 */
#include <math.h>
struct box {
    double volume;
};
double sides[1000];

__attribute__((noinline)) static void init(struct box *b, double volume)
{
    b->volume = volume;
}

__attribute__((noinline)) static int count_shorter(const struct box *b, const double *side, int n)
{
    int count = 0;
    for (int i = 0; i < n; i++)
        count += side[i] < cbrt(b->volume);
    return count;
}

int main(int argc, char **argv)
{
    struct box b;
    volatile double volume = 27;
    init(&b, 27);
    for (int i = 0; i < 1000; i++)
        sides[i] = i % 10;
    return count_shorter(&b, sides, 1000 * argc) != (3 < cbrt(volume) ? 400 : 300);
}
