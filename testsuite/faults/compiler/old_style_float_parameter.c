/* An entry guard would pass a float where an old-style definition receives a double.
 *
 *   B="gcc -O2 old_style_float_parameter.c -std=gnu11"
 *   $B -o plain
 *   R="$B $(pkg-config --cflags ramet) -fplugin-arg-ramet"
 *   $R-profile-generate=prof $(pkg-config --libs ramet-profile) && RAMET_SAMPLE_BYTES=1 ./a.out 10
 *   $R-profile-use=prof $(pkg-config --libs ramet)
 *   test "$(./a.out 10)" = "$(./plain 10)"
 */
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) double weigh(n, radix, scale)
unsigned n, radix;
float scale;
{
    unsigned sum = 0;
    for (; n; n /= radix)
        sum += n % radix;
    return sum * scale;
}
double (*volatile hook)(unsigned, unsigned, double) = weigh;
int main(int argc, char **argv)
{
    unsigned radix = atoi(argv[1]);
    double total = 0;
    for (unsigned n = 1; n < 100000; n++)
        total += hook(n, radix, n & 1023);
    printf("%.0f\n", total);
}
