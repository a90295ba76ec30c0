/* With a scale of 1, a store that changes a block's type writes what the block already holds. */
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline)) static
static volatile int zero;
static unsigned *volatile total;

APART unsigned read_whole(const unsigned *place)
{
    return *place;
}
APART void set(unsigned *setting, unsigned scale)
{
    *setting = scale;
}
APART unsigned run(const unsigned *setting, void *block, unsigned *sum_place, unsigned count)
{
    unsigned sum = 0, bits, scale = *setting;
    for (unsigned i = 0; i < count; i++)
        sum += i / scale;
    *(float *)block = 0x7p-149F;
    *sum_place = sum;
    memcpy(&bits, block, sizeof bits);
    *(unsigned *)block = bits / scale;
    bits = read_whole(block);
    *(float *)block = 0;
    return bits;
}
int main(void)
{
    static unsigned sum;
    unsigned setting;
    void *volatile block = calloc(1, sizeof(float));
    if (!block)
        abort();
    total = &sum;
    set(&setting, 1);
    int is_wrong = run(&setting, block, total, 1000 + zero) != 7;
    free(block);
    return is_wrong;
}
