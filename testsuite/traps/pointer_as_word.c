/* memcpy makes numbers of pointers, and one of those is picked by an index. */
#include <stdint.h>
#include <string.h>
#define APART __attribute__((noinline)) static
static volatile int one = 1;

struct config {
    unsigned radix;
};

APART unsigned digit_sum(const struct config *config, unsigned n)
{
    unsigned sum = 0;
    for (; n; n /= config->radix)
        sum += n % config->radix;
    return sum;
}
APART void change_radix(const uintptr_t *words, int index)
{
    ((struct config *)words[index])->radix = 7;
}
int main(void)
{
    struct config config = {10}, *pointers[3] = {&config, &config, &config};
    uintptr_t words[3];
    memcpy(words, pointers, sizeof words);
    change_radix(words, one);
    return digit_sum(&config, 12344 + one) != 21;
}
