/* Blocks of a constant size that cannot be locals. */
#include <stdint.h>
#include <stdlib.h>
#define APART __attribute__((noinline)) static
static int *kept;
static volatile int zero, one = 1;

APART void fill(int *block, int count)
{
    for (int i = 0; i < count; i++)
        block[i] = count + zero;
}
APART void release(int *block)
{
    free(block);
}
APART int *make(int count, int **place, int way)
{
    int *block = malloc(count * sizeof *block);
    if (!block)
        abort();
    fill(block, count);
    if (zero) {
        free(block);
        return NULL;
    }
    if (way == 0)
        return block;
    if (way == 1)
        *place = block;
    else if (way == 2)
        kept = block;
    else
        release(block);
    return NULL;
}
APART int is_refused(size_t count, size_t size)
{
    int *block = calloc(count, size);
    if (!block)
        return 1;
    fill(block, one);
    int first = block[0];
    free(block);
    return first - 1;
}
APART int deep(int count, int depth)
{
    int *block = malloc(count * sizeof *block);
    if (!block)
        abort();
    fill(block, count);
    int sum = depth ? deep(count, depth - 1) : 0;
    sum += block[zero];
    free(block);
    return sum;
}

int main(void)
{
    int *placed, *returned = make(3, NULL, 0);
    make(4, &placed, 1);
    make(5, NULL, 2);
    make(6, NULL, 3);
    if (returned[zero] != 3 || placed[zero] != 4 || kept[zero] != 5)
        return 1;
    free(returned);
    free(placed);
    free(kept);
    if (!is_refused(SIZE_MAX / 4 + 3, 4))
        return 2;
    return deep(250, 20000 + zero) != 250 * 20001 ? 3 : 0;
}
