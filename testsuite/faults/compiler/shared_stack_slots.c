/* Buffers still share a stack slot if only a length outlives them, or a pointer that is overwritten.
 *
 *   gcc -O2 shared_stack_slots.c -o plain
 *   gcc -O2 shared_stack_slots.c $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdint.h>
#include <stdio.h>
#define OPAQUE __attribute__((noipa)) static
struct writer {
    char *to;
};
static uintptr_t lowest = UINTPTR_MAX, highest;

OPAQUE char *format(char *to)
{
    lowest = (uintptr_t)to < lowest ? (uintptr_t)to : lowest;
    highest = (uintptr_t)to > highest ? (uintptr_t)to : highest;
    return to + 1;
}
OPAQUE long emit(struct writer *writer)
{
    return format(writer->to) - writer->to;
}

#define STEP(number)                                                                               \
    {                                                                                              \
        char text[4096];                                                                           \
        total += format(text) - text;                                                              \
    }                                                                                              \
    {                                                                                              \
        char text[4096];                                                                           \
        if (i == (number)) {                                                                       \
            struct writer writer = {text};                                                         \
            total += emit(&writer);                                                                \
        }                                                                                          \
    }

OPAQUE long run(int count)
{
    long total = 0;
    for (int i = 0; i < count; i++) {
        STEP(0) STEP(1) STEP(2) STEP(3)
    }
    return total;
}
int main(void)
{
    long total = run(4);
    printf("%ld bytes in %d slots\n", total, (int)((highest - lowest) / 4096 + 1));
}
