/* A block gets a new type from a store of the bytes that it holds, which GCC finds redundant. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline)) static
static volatile int zero, effect;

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
APART void copy_back(void *place)
{
    unsigned bits;
    memcpy(&bits, place, sizeof bits);
    memcpy(place, &bits, sizeof bits);
}
APART void to_word(void *place)
{
    uintptr_t word;
    memcpy(&word, place, sizeof word);
    *(uintptr_t *)place = word;
}
APART void put_pointer(unsigned **slots, unsigned *radix)
{
    slots[0] = radix;
    effect = 1;
}
APART void change_radix(const uintptr_t *words, int index)
{
    *(unsigned *)words[index] = 7;
}
int main(void)
{
    unsigned *number = malloc(8), *other = malloc(8), radix = 10;
    void *pointers = malloc(16);
    if (!number || !other || !pointers)
        abort();
    *number = 10;
    int is_wrong = digit_sum(number, 12345 + zero) != 15;
    put_seven((float *)number, zero);
    to_unsigned(number);
    is_wrong |= digit_sum(number, 12345 + zero) != 21;

    *other = 10;
    is_wrong |= digit_sum(other, 12345 + zero) != 15;
    put_seven((float *)other, zero);
    copy_back(other);
    is_wrong |= digit_sum(other, 12345 + zero) != 21;

    put_pointer(pointers, &radix);
    to_word(pointers);
    change_radix(pointers, zero);
    is_wrong |= digit_sum(&radix, 12345 + zero) != 21;
    free(number);
    free(other);
    free(pointers);
    return is_wrong;
}
