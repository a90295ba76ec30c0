/* Copied through a register, a big-endian struct would be read in the wrong order.
 *
 *   B="gcc -O2 word_move_of_reversed_struct.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
struct __attribute__((scalar_storage_order("big-endian"))) h {
    unsigned short a, b;
};
static const struct h tab[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
struct h out[4];
__attribute__((noinline)) static int copy(struct h *d, const struct h *s, int n, int m)
{
    int t = 0;
    for (int i = 0; i < n; i++) {
        d[i] = s[i];
        t += d[i].a % m + d[i].b;
    }
    return t;
}
int main(void)
{
    printf("%d", copy(out, tab, 4, 7));
}
