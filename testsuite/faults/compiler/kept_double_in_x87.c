/* Each store rounds the sum to a double, though the arithmetic is the x87's.
 *
 *   B="gcc -O2 -m32 -msse -mfpmath=sse kept_double_in_x87.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
__attribute__((noinline)) void add(double *out, double *total, double step, int count)
{
    for (int i = 0; i < count; i++) {
        *total += step;
        out[i] = step;
    }
}
double out[1000], total = 1;
int main(void)
{
    __typeof__(add) *volatile run = add;
    run(out, &total, 0x1p-55, 1000);
    printf("%a\n", total);
}
