/* One local, or one allocation site, stands for several objects that are alive together. */
#include <stdlib.h>

struct level {
    unsigned divisor;
};

__attribute__((noinline)) static unsigned run(const struct level *l, unsigned n)
{
    unsigned sum = 0;
    while (n--)
        sum += 60 / l->divisor;
    return sum;
}

__attribute__((noinline)) static unsigned descend(struct level *above, unsigned depth, unsigned n)
{
    struct level own = {2};
    above->divisor = 3;
    unsigned below = depth ? descend(&own, depth - 1, n) : 0;
    return below + run(&own, n);
}

__attribute__((noinline)) static struct level *create(unsigned divisor)
{
    struct level *l = malloc(sizeof *l);
    if (!l)
        exit(9);
    l->divisor = divisor;
    return l;
}

/* Hands out the same block again, although it looks like a constructor. */
__attribute__((noinline)) static struct level *recycle(unsigned divisor)
{
    static struct level *cached;
    if (!cached)
        cached = create(0);
    cached->divisor = divisor;
    return cached;
}

int main(int argc, char **argv)
{
    unsigned n = 9 + (unsigned)argc, sum = 0;
    struct level top = {5}, *older = NULL, *newer = NULL;
    (void)argv;
    if (descend(&top, 2, n) != 700 || run(&top, n) != 200)
        return 1;
    for (unsigned i = 0; i < n; i++) {
        free(older);
        older = newer;
        newer = create(2);
        if (older) {
            older->divisor = 6;
            sum += run(newer, n);
            newer->divisor = 4;
            sum += run(older, n);
        }
    }
    free(older);
    free(newer);
    if (sum != 3600)
        return 2;
    struct level *first = recycle(2), *second = recycle(3);
    return run(first, n) + run(second, n) != 400 ? 3 : 0;
}
