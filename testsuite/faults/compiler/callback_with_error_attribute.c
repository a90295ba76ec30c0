/* No call through a pointer may become a direct call of a function that forbids those.
 *
 *   B="gcc -O2 -fno-ipa-cp callback_with_error_attribute.c"
 *   $B -o plain
 *   R="$B $(pkg-config --cflags ramet) -fplugin-arg-ramet"
 *   $R-profile-generate=prof $(pkg-config --libs ramet-profile) && RAMET_SAMPLE_BYTES=1 ./a.out
 *   $R-profile-use=prof $(pkg-config --libs ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#include <stdlib.h>
#define HOOK __attribute__((error("called directly"), noinline)) static
HOOK int compare(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}
HOOK int half(int x)
{
    return x / 2;
}
HOOK int square(int x)
{
    return x * x;
}
HOOK unsigned digits(unsigned n, unsigned radix)
{
    unsigned sum = 0;
    for (; n; n /= radix)
        sum += n % radix;
    return sum;
}
unsigned (*volatile hook)(unsigned, unsigned) = digits;
struct curve {
    int (*at)(int);
} *volatile shared;
__attribute__((noinline)) int guessed(const struct curve *curve, int width)
{
    int sum = 0;
    for (int x = 0; x < width; x++)
        sum += curve->at(x);
    return sum;
}
__attribute__((noinline)) int given(int (*at)(int), int width)
{
    int sum = 0;
    for (int x = 0; x < width; x++)
        sum += at(x);
    return sum;
}
static int items[100];
int main(int argc, char **argv)
{
    unsigned sum = 0;
    shared = malloc(sizeof *shared);
    shared->at = argc > 1 ? half : square;
    for (int i = 0; i < 10000; i++) {
        items[i % 100] = i * 37 % 101;
        qsort(items, 100, sizeof *items, compare);
        sum += guessed(shared, 100 + argc) + given(half, 100 + argc) + hook(i, 9 + argc);
    }
    printf("%d %u\n", items[0], sum);
}
