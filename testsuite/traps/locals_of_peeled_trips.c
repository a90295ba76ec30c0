/* A later trip reuses the address that an earlier one took of its own local. */
#include <stdint.h>
#define OPAQUE __attribute__((noipa)) static
#define APART __attribute__((noinline)) static
static volatile int zero, three = 3;

OPAQUE void put(char *place, char value)
{
    *place = value;
}
OPAQUE int get(const char *place)
{
    return *place;
}
APART int in_register(int trips, int offset)
{
    int sum = 0;
    for (int i = 0; i < trips; i++) {
        char first[64], *place = first + offset;
        put(place, 1);
        if (i == 1) {
            char second[64];
#ifdef __x86_64__
            register volatile long value __asm__("rbx") = 2; /* it has no address */
#else
            char value = 2;
#endif
            put(second, (char)value);
        }
        sum += get(place) * 12 / trips;
    }
    return sum;
}
APART int aligned(int trips)
{
    int sum = 0;
    for (int i = 0; i < trips; i++) {
        char first[128], *place = (char *)((uintptr_t)first + (-(uintptr_t)first & 63));
        put(place, 1);
        if (i == 1) {
            char second[128];
            for (int j = 0; j < 128; j++)
                put(second + j, 2);
        }
        sum += get(place) * 12 / trips;
    }
    return sum;
}
__attribute__((const)) OPAQUE char *advanced(char *place, int offset)
{
    return place + offset;
}
APART int from_call(int trips, int offset)
{
    int sum = 0;
    for (int i = 0; i < trips; i++) {
        char first[64], *place = advanced(first, offset);
        put(place, 1);
        if (i == 1) {
            char second[64];
            put(second, 2);
        }
        sum += get(place) * 12 / trips;
    }
    return sum;
}
__attribute__((noclone)) APART void set_through(const uintptr_t *word, int value)
{
    *(int *)*word = value;
}
__attribute__((noclone)) APART int get_through(const uintptr_t *word)
{
    return *(int *)*word;
}
APART int in_memory(int trips)
{
    int sum = 0;
    uintptr_t word;
    for (int i = 0; i < trips; i++) {
        int first[16];
        word = (uintptr_t)first;
        set_through(&word, 1);
        if (i == 1) {
            int second[16];
            uintptr_t other = (uintptr_t)second;
            set_through(&other, 2);
            sum += get_through(&other) - 2;
        }
        sum += get_through(&word) * 12 / trips;
    }
    return sum;
}
int main(void)
{
    int is_wrong = in_register(three, zero) != 12 || from_call(three, zero) != 12 ||
                   in_memory(three) != 12 || aligned(three) != 12;
    for (int i = 0; i < 1000; i++)
        is_wrong |= in_register(2, zero) != 12 || from_call(2, zero) != 12 || in_memory(2) != 12 ||
                    aligned(2) != 12;
    return is_wrong;
}
