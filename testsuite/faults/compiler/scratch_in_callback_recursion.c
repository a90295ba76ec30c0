/* A block on the stack would overflow it: the function recurs through a callee's callback.
 *
 *   B="gcc -O2 scratch_in_callback_recursion.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline)) static
static volatile int zero;
static int (*volatile visitor)(int);
APART void fill(int *b, int n)
{
    for (int i = 0; i < n; i++)
        b[i] = n + zero;
}
APART int visit(int depth)
{
    return depth ? visitor(depth - 1) : 0;
}
APART int work(unsigned count, int depth)
{
    int *b = malloc(count * sizeof *b);
    if (!b)
        abort();
    fill(b, count);
    int sum = visit(depth);
    for (unsigned i = 0; i < 100; i++)
        sum += b[(i + zero) % count] / count;
    free(b);
    return sum;
}
static int node(int depth)
{
    return work(250, depth);
}
int main(void)
{
    visitor = node;
    printf("%d\n", node(20000 + zero) + work(3 + zero, 0));
}
