/* _FORTIFY_SOURCE learns the buffer's size because `put` is small enough to inline.  Neither an
 * unrolled loop nor an expanded memcpy may make it too large for that.
 *
 *   B="gcc -O2 -D_FORTIFY_SOURCE=2 small_function_with_check.c $(pkg-config --cflags ramet)"
 *   $B && ./a.out 9 2>&1 | grep "buffer overflow"
 *   $B -fplugin-arg-ramet-profile-generate=prof $(pkg-config --libs ramet-profile) && ./a.out 1
 *   $B -fplugin-arg-ramet-profile-use=prof $(pkg-config --libs ramet) && ./a.out 9 2>&1 | grep "buffer overflow"
 */
#include <stdlib.h>
#include <string.h>

struct format {
    unsigned radix;
};

static volatile unsigned count = 1, length = 1;
char source[64], small[8], second[64], third[64];

__attribute__((noinline)) static void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

static inline unsigned put(const struct format *f, char *to)
{
    memcpy(to, source, length);
    unsigned sum = 0;
    for (unsigned i = 0; i < f->radix; i++)
        sum += count / f->radix + (count ^ i) % f->radix + count * i;
    return sum + count + count + count;
}

int main(int argc, char **argv)
{
    struct format a, b;
    init(&a, 14);
    init(&b, 15);
    unsigned sum = 0;
    for (int i = 0; i < 100000; i++)
        sum += put(&b, second) + put(&b, third) + put(&a, small) + put(&a, second);
    length = argc > 1 ? atoi(argv[1]) : 1;
    for (int i = 0; i < 2000; i++)
        sum += put(&a, small);
    return !sum;
}
