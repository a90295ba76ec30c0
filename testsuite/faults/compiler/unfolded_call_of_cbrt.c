/* Unfolding makes a call of cbrt direct, and its operand is a literal.
 *
 *   B="gcc -O2 unfolded_call_of_cbrt.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
static double half(double v)
{
    return v / 2;
}
static double (*const fns[])(double) = {half, half, cbrt, 0};
double out;
volatile int stop;
__attribute__((noinline)) void run(void)
{
    for (int n = 0; n < 3 + stop; n++)
        out = fns[n](27.0);
}
int main(void)
{
    for (int i = 0; i < 50000; i++)
        run();
    printf("%a\n", out);
}
