/* A store whose index is shifted by the counter does not move linearly.
 *
 *   B="gcc -O2 store_at_shifted_index.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
__attribute__((noinline)) void mark(long *levels, long *total, long count)
{
    for (long i = 1; i < count; i++) {
        levels[1L << i] = i;
        *total += i;
    }
}
long tree[1024];
int main(void)
{
    __typeof__(mark) *volatile run = mark;
    run(tree, &tree[64], 10);
    printf("%ld\n", tree[64]);
}
