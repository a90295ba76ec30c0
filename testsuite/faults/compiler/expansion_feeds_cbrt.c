/* The expansions of sscanf and snprintf return and store literals.
 *
 *   B="gcc -O2 expansion_feeds_cbrt.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
__attribute__((noinline)) double f(const char *s)
{
    int n = 0;
    sscanf(s, "abcdefghijklmnopqrstuvwxyz.%n", &n);
    return cbrt(n);
}
__attribute__((noinline)) double g(void)
{
    int n;
    if (sscanf("27", "%2d", &n) != 1)
        return 0;
    return cbrt(n);
}
__attribute__((noinline)) double h(const char *s)
{
    char c;
    return cbrt(27 * sscanf(s, "%c", &c));
}
__attribute__((noinline)) double printed(int x)
{
    char text[32];
    snprintf(text, sizeof text, "\033%c", x);
    return cbrt(text[0]);
}
int main(void)
{
    double a = 0, b = 0, c = 0, d = 0;
    for (int i = 0; i < 1000; i++)
        a = f("abcdefghijklmnopqrstuvwxyz."), b = g(), c = h("x"), d = printed(i);
    printf("%a %a %a %a\n", a, b, c, d);
}
