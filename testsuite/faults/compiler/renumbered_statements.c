/* Under LTO, a function that is kept whole must be numbered before its dead store is dropped.
 *
 *   B="gcc -O2 renumbered_statements.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
int last;
__attribute__((noinline)) static long work(const int *v, int n, int m)
{
    long s = 0;
    for (int i = 0; i < n; i++)
        s += v[i] % m + v[i] / m;
    return s;
}
__attribute__((noinline)) long run(const int *v, int n)
{
    last = n;
    asm volatile("probe_point: nop");
    long a = work(v, n, 7);
    long b = work(v, n, 11);
    long c = work(v, n, 13);
    printf("%ld %ld %ld\n", a, b, c);
    return a + b + c;
}
int v[1000];
int main(int c, char **a)
{
    for (int i = 0; i < 1000; i++)
        v[i] = i * c;
    for (int i = 0; i < 2 * c; i++)
        run(v, 999 + c);
}
