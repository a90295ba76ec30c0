/* Both operands of the shift change in each trip.
 *
 *   B="gcc -O2 store_at_counter_shifted_by_itself.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
__attribute__((noinline)) void mark(long *levels, long *total, long count)
{
    for (long i = 1; i < count; i++) {
        levels[i << i] = i;
        *total += i;
    }
}
long tree[1024];
int main(void)
{
    __typeof__(mark) *volatile run = mark;
    run(tree, &tree[64], 7);
    printf("%ld\n", tree[64]);
}
