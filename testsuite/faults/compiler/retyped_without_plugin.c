/* GCC deletes a store that changes a block's type, and the plugin comes only at the link.
 *
 *   gcc -O2 -flto -S retyped_without_plugin.c
 *   "$(gcc -print-prog-name=as)" retyped_without_plugin.s -o unit.o
 *   gcc -O2 -flto unit.o $(pkg-config --cflags ramet)
 *   ./a.out
 */
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline)) static
static volatile int zero;

APART unsigned digit_sum(const unsigned *radix, unsigned n)
{
    unsigned sum = 0;
    for (; n; n /= *radix)
        sum += n % *radix;
    return sum;
}
APART void put_seven(float *block, int index)
{
    block[index] = 0x7p-149F;
}
APART void to_unsigned(void *place)
{
    unsigned bits;
    memcpy(&bits, place, sizeof bits);
    *(unsigned *)place = bits;
}
int main(void)
{
    unsigned *number = malloc(8);
    if (!number)
        abort();
    *number = 10;
    int is_wrong = digit_sum(number, 12345 + zero) != 15;
    put_seven((float *)number, zero);
    to_unsigned(number);
    is_wrong |= digit_sum(number, 12345 + zero) != 21;
    free(number);
    return is_wrong;
}
