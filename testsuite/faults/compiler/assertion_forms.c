/* Plain GCC builds each of these assertions, whether __builtin_constant_p must hold or fail.
 *
 *   for c in ASSEMBLY VARIABLE CALLEE UNROLLED; do gcc -O2 -D$c assertion_forms.c && gcc -O2 -D$c $(pkg-config --cflags ramet) assertion_forms.c || exit 1; done
 */
#include <stdio.h>

#define KEPT __attribute__((noinline)) static

struct format {
    unsigned radix;
};

volatile unsigned count = 100;
extern volatile unsigned undefined;
void fail(void);

KEPT void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

__attribute__((noipa)) static int is_narrow(unsigned radix)
{
    return radix <= 4;
}

static int is_known(unsigned radix)
{
    for (unsigned i = 0; i < count; i++)
        if (i == 999)
            printf("%u %u", i, radix);
    return __builtin_constant_p(radix);
}

KEPT unsigned run(const struct format *f)
{
    unsigned sum = 0, radix = f->radix;
    for (unsigned i = 0, n = count; i < n; i++)
        sum += i % radix + i / radix;
#if defined ASSEMBLY
    if (is_narrow(radix) && __builtin_constant_p(radix))
        __asm__(".error \"too wide\"");
#elif defined VARIABLE
    if (is_narrow(radix) && __builtin_constant_p(radix))
        sum += undefined;
#elif defined CALLEE
    if (is_narrow(radix) && is_known(radix))
        fail();
#else
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        if (!__builtin_constant_p(k))
            fail();
        printf("%d\n", k);
    }
#endif
    return sum;
}

int main(void)
{
    struct format a, b;
    init(&a, 10);
    init(&b, 7);
    return run(&a) == run(&b);
}
