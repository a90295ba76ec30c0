/* Resolvers run before the loader has finished, and in a static program before there is TLS. */
#include <stdlib.h>

__attribute__((target_clones("avx2", "default"))) int next(int x)
{
    return x + 1;
}
int (*volatile step)(int) = next;

static int twice(int x)
{
    return 2 * x;
}

static int yes(void)
{
    return 1;
}
static int (*volatile probe)(void) = yes;

__attribute__((noinline)) static int is_supported(void)
{
    return probe() + probe() == 2;
}

__attribute__((used)) static int (*choose(void))(int)
{
    return is_supported() ? twice : NULL;
}
int doubled(int x) __attribute__((ifunc("choose")));
int (*volatile other_step)(int) = doubled;

void *volatile kept;

int main(void)
{
    kept = malloc(1);
    return step(2) != 3 || other_step(2) != 4;
}
