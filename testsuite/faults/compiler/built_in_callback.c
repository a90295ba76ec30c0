/* Called directly, isdigit and strcmp would give results of other magnitudes.
 *
 *   B="gcc -O2 built_in_callback.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
__attribute__((noinline)) static int classes(const char *text, int (*test)(int))
{
    int seen = 0;
    for (; *text; text++)
        seen |= test((unsigned char)*text);
    return seen;
}
__attribute__((noinline)) static int order(int (*compare)(const char *, const char *),
                                           const char *a, const char *b)
{
    return compare(a, b);
}
int main(int argc, char **argv)
{
    int a = 0, b = 0, c = 0, d = 0;
    char text[] = "x1";
    text[0] = (char)(text[0] + argc);
    for (int i = 0; i < 1000; i++) {
        a = classes(text, isdigit), b = classes(text, isalpha);
        c = order(strcmp, "a", "z"), d = order(strcasecmp, "a", "z");
    }
    printf("%d %d %d %d\n", a, b, c, d);
}
