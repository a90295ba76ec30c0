/* A pointer that may be null says nothing of its distance from another, or of what it frees. */
#include <stdlib.h>
#define APART __attribute__((noinline)) static
static volatile int zero;

APART int is_same(const int *a, const int *b)
{
    return a == b ? zero + 1 : 0;
}
APART int size_or_default(const int *size)
{
    return size ? *size : 8;
}
APART int share(const int *size)
{
    return 1200 / *size;
}
APART void set(int *size, int value)
{
    *size = value;
}

int main(void)
{
    int sizes[2] = {2, 3};
    if (is_same(zero ? sizes : NULL, sizes) || size_or_default(zero ? sizes : NULL) != 8)
        return 1;
    int *block = malloc(sizeof *block);
    if (!block)
        return 2;
    set(block, 2);
    if (!zero) {
        int *unused = zero ? block : NULL;
        set(block, 3);
        free(unused);
    }
    return share(block) != 400 ? 3 : 0;
}
