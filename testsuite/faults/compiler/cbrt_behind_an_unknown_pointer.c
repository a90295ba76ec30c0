/* GCC forwards a store to the load of an inlined callee without knowing the pointer.
 *
 *   B="gcc -O2 cbrt_behind_an_unknown_pointer.c -lm"
 *   $B -o plain && $B $(pkg-config --cflags ramet) && test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
#define TEST(k) (void)(count == (k) && puts(#k))

static volatile int count = 1;
int numbers[1000];
double cell, root;

__attribute__((noipa)) static double *find_cell(void)
{
    return &cell;
}

static inline double root_at(const double *volume)
{
    double side = cbrt(*volume);
    TEST(10), TEST(11), TEST(12), TEST(13), TEST(14), TEST(15), TEST(16), TEST(17);
    return side;
}

__attribute__((noinline)) int work(int length, int divisor)
{
    int total = 0;
    for (int i = 0; i < length; i++)
        total += numbers[i] / divisor;
    double *volume = find_cell();
    *volume = divisor;
    root = root_at(volume);
    return total;
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        numbers[i] = work(1000 * count, 27);
    printf("%a\n", root);
    return 0;
}
