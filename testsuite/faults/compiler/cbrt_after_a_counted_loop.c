/* A value that changes from trip to trip is still a constant in each copy of an unrolled loop.
 * Stored where cbrt loads it, GCC would compute another last bit than libm.
 *
 *   B="gcc -O2 cbrt_after_a_counted_loop.c -lm"; R="$(pkg-config --cflags ramet)"
 *   agree() { $B "$@" -o plain && $B "$@" $R && test "$(./a.out)" = "$(./plain)"; }
 *   agree && agree -DSTORE_INSIDE
 */
#include <math.h>
#include <stdio.h>
#define APART __attribute__((noinline)) static
#define STIR hash = hash * 33 + (hash >> 3)

struct format {
    unsigned radix;
    int digits;
};

volatile unsigned count = 1;
unsigned hash;
double root;
struct {
    int volume;
} box;

APART void init(struct format *format, unsigned radix, int digits)
{
    *format = (struct format){radix, digits};
}

static double root_of_box(void)
{
    STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR;
    return cbrt(box.volume);
}

APART void step(const struct format *format)
{
    for (unsigned i = 0; i < count; i++)
        hash += hash / format->radix + (hash + i) % format->radix + (hash + 1) / format->radix;
#ifdef STORE_INSIDE
    for (int i = 0; i <= format->digits; i++) {
        hash += (unsigned)i;
        box.volume = i * 9;
    }
#else
    int volume = 0;
    for (int i = 0; i < format->digits; i++)
        volume = volume * 2 + (i == 2 ? 27 : 0);
    box.volume = volume;
#endif
    root = root_of_box();
}

int main(void)
{
    struct format known, unknown;
    init(&known, 7, 3);
    init(&unknown, 10 + count, (int)count);
    for (int i = 0; i < 50000; i++) {
        step(&unknown);
        step(&known);
    }
    printf("%a\n", root);
    return 0;
}
