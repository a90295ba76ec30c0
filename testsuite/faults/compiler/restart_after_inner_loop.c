/* A walker's clone must not start over once a loop within its tail call's loop has stored.
 *
 *   B="gcc -O2 restart_after_inner_loop.c"
 *   $B -o plain
 *   R="$B $(pkg-config --cflags ramet) -fplugin-arg-ramet"
 *   $R-profile-generate=prof $(pkg-config --libs ramet-profile) && RAMET_SAMPLE_BYTES=1 ./a.out
 *   $R-profile-use=prof $(pkg-config --libs ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#include <stdlib.h>
enum { LEAF, PRODUCT, FLIP, LAZY, GROUP };
struct node {
    int tag;
    struct node *left, *right;
    int forced;
};
__attribute__((noinline)) static int walk(struct node *n, int sum)
{
again:
    switch (n->tag) {
    case LEAF:
        return sum + 1;
    case PRODUCT:
        return walk(n->left, sum) * walk(n->right, sum) ^ 3;
    case FLIP:
        return walk(n->left, sum) ^ 5;
    case LAZY:
        sum += 100;
        n->tag = n->forced;
        goto again;
    case GROUP:
        return walk(n->left, sum);
    default:
        return 0;
    }
}
struct node nodes[] = {{LAZY, nodes + 1, 0, GROUP},
                       {PRODUCT, nodes + 2, nodes + 3},
                       {FLIP, nodes + 3},
                       {LEAF}},
            *volatile tree = nodes;
int main(int argc, char **argv)
{
    long total = 0;
    for (int i = 0; i < 90000; i++) {
        tree->tag = LAZY;
        total += walk(tree, i & 7);
    }
    printf("%ld\n", total);
}
