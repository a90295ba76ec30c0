/* released.profile is what the first release wrote for this file, which must not change. */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

struct style {
    unsigned radix;
};
volatile unsigned ten = 10;

APART static unsigned digit_sum(const struct style *style, unsigned n)
{
    unsigned sum = 0;
    for (; n; n /= style->radix)
        sum += n % style->radix;
    return sum;
}

APART static void *xmalloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

unsigned *volatile sums[1000], *volatile notes[1000];

int main(void)
{
    struct style style = {ten};
    for (unsigned i = 0; i < 1000; i++) {
        *(sums[i] = xmalloc(64)) = 0;
        *(notes[i] = xmalloc(65)) = i;
    }
    for (unsigned n = 0; n < 200000; n++)
        *sums[n % 1000] += digit_sum(&style, n);
    printf("%u\n", *sums[999]);
    return 0;
}
