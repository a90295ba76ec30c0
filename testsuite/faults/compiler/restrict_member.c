/* Behind a restrict parameter, GCC would take a restrict member to differ from its own copy.
 *
 *   B="gcc -O2 restrict_member.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#include <stdlib.h>
struct filter {
    int *restrict state;
    int taps;
    int count;
};
__attribute__((noinline)) static int run(struct filter *f, int *last, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        *last = i;
        f->state[0] += i % f->taps;
        sum += *last;
        f->count++;
    }
    return sum;
}
__attribute__((noinline)) int go(int *buffer, int at, int n)
{
    struct filter f = {buffer, 7, 0};
    int sum = run(&f, f.state + at, n);
    return sum + f.count;
}
int other(struct filter *f, int *l, int n)
{
    return run(f, l, n);
}
int *buffer;
int main(int argc, char **argv)
{
    buffer = calloc(64, 4);
    printf("%d\n", go(buffer, argc - 1, 1000));
}
