/* A block gets a new type from its own bytes, one by one, whose stores GCC finds redundant. */
#include <stdlib.h>
#define APART __attribute__((noinline)) static
static volatile int zero;
static unsigned *volatile kept;

APART unsigned digit_sum(const unsigned *radix, unsigned n)
{
    unsigned sum = 0;
    for (; n; n /= *radix)
        sum += n % *radix;
    return sum;
}
__attribute__((noclone)) APART void put_seven(float *block, int index)
{
    block[index] = 0x7p-149F;
}
APART void to_unsigned(unsigned char *place)
{
    unsigned bits;
    unsigned char *copy = (unsigned char *)&bits;
    copy[0] = place[0], copy[1] = place[1], copy[2] = place[2], copy[3] = place[3];
    place[0] = copy[0], place[1] = copy[1], place[2] = copy[2], place[3] = copy[3];
}
int main(void)
{
    unsigned *number = malloc(8);
    if (!number)
        abort();
    *number = 10;
    int is_wrong = digit_sum(number, 12345 + zero) != 15;
    put_seven((float *)number, zero);
    to_unsigned((unsigned char *)number);
    is_wrong |= digit_sum(number, 12345 + zero) != 21;
    kept = number;
    return is_wrong;
}
