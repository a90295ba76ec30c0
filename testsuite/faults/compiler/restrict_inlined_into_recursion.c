/* A clone with restrict parameters is inlined into a tail recursion that swaps them.
 *
 *   B="gcc -O2 restrict_inlined_into_recursion.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
static int turn(unsigned *me, unsigned *you, long j, long k, int n, unsigned m)
{
    if (me[k] > 100)
        return 0;
    unsigned before = you[k];
    for (int i = 0; i < n; i++)
        you[j + i] = (me[j + i] + before + 7) % m;
    return 1;
}
__attribute__((noinline)) static void play(unsigned *me, unsigned *you, long j, long k, int n,
                                           unsigned m, int trace)
{
    if (!turn(me, you, j, k, n, m))
        return;
    play(you, me, j, k, n, m, trace);
    if (trace)
        puts("back");
}
int one(unsigned *a, unsigned *b, long j, long k, int n, unsigned m)
{
    return turn(a, b, j, k, n, m);
}
void other(unsigned *a, unsigned *b, long j, long k, int n, unsigned m, int t)
{
    play(a, b, j, k, n, m, t);
}
int main(int argc, char **argv)
{
    unsigned a[4], b[4];
    for (int i = 0; i < 4; i++)
        a[i] = b[i] = argc + i;
    play(a, b, argc, argc, 2, 1009, 0);
    printf("%u %u\n", a[1], b[1]);
}
