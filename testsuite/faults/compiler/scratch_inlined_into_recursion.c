/* A block on the stack must not be inlined into each frame of a deep recursion.
 *
 *   B="gcc -O2 scratch_inlined_into_recursion.c"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#include <stdlib.h>
struct node {
    struct node *next;
    unsigned key;
};
static unsigned digest(unsigned key, unsigned n)
{
    unsigned *t = calloc(n, sizeof *t);
    t[key % n] = key;
    t[key / 3 % n] += 5;
    t[key / 7 % n] += 9;
    unsigned sum = t[key / 2 % n] + t[key / 5 % n];
    free(t);
    return sum;
}
unsigned other(unsigned k, unsigned n)
{
    return digest(k, n);
}
unsigned other2(unsigned k, unsigned n)
{
    return digest(k + 1, n);
}
__attribute__((noinline)) unsigned walk(struct node *p)
{
    if (!p)
        return 0;
    unsigned r = walk(p->next);
    return r / 3 ^ digest(p->key, 50);
}
int main(void)
{
    static struct node *h;
    for (unsigned i = 0; i < 100000; i++) {
        struct node *p = malloc(sizeof *p);
        p->next = h;
        p->key = i;
        h = p;
    }
    printf("%u\n", walk(h));
}
