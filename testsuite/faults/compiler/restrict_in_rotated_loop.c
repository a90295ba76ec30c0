/* A failed guess enters the generic loop in the middle of an inlined call with restrict pointers.
 *
 *   B="gcc -O2 restrict_in_rotated_loop.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out 37)" = "$(./plain 37)"
 */
#include <stdio.h>
#include <stdlib.h>
struct cfg {
    long div;
};
static inline int step(int *restrict to, const int *restrict from, const struct cfg *c, int j)
{
    int v = from[0];
    long d = c->div;
    int old = to[0];
    to[j] = (v * 31 + old) / d + 1000;
    return old;
}
__attribute__((noinline)) int run(int *p, int *q, const struct cfg *c, int j, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        sum += step(p, q, c, j);
        int *t = p;
        p = q;
        q = t;
    }
    return sum;
}
struct cfg *volatile g;
int main(int argc, char **argv)
{
    int x[2] = {1, 2}, y[2] = {3, 4}, total = 0;
    g = malloc(sizeof *g);
    g->div = 33;
    if (argc > 1)
        sscanf(argv[1], "%ld", &g->div);
    for (int i = 0; i < 100 * argc; i++)
        total += run(x, y, g, argc > 5, 20 + argc);
    printf("%d\n", total);
}
