/* One of several restrict rows is folded, and is then also reached by an index.
 * Only without LTO, under which GCC makes the same mistake itself.
 *
 *   B="gcc -O2 restrict_rows.c"
 *   $B -O0 -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
int left[64], right[64];
__attribute__((noinline)) int mix(int *restrict *restrict rows, int c, int n, int m)
{
    int s = 0;
    for (int i = 0; i < n; i++) {
        rows[0][0] = i % m;
        rows[c][0] += 5;
        s += rows[0][0];
    }
    return s;
}
int main(int argc, char **argv)
{
    int *restrict rows[2] = {left, right};
    int s = 0;
    for (int r = 0; r < 10 * argc; r++)
        s += mix(rows, argc - 1, 100 * argc, 7) + mix(rows, argc - 1, 100 * argc, 11);
    printf("%d\n", s);
}
