/* GCC finds out only late that `fail` never returns.  The process that gives the warnings of changed
 * code must find that too, or it sees a null pointer being used.
 *   W="-O2 -Werror=null-dereference -c warning_after_late_noreturn.c"
 *   gcc $W
 *   gcc $W $(pkg-config --cflags ramet) -fopt-info-ipa 2>log && grep -q 'specialized total' log
 */
#include <stdlib.h>

struct format {
    unsigned radix;
};

static void (*handler)(void);
unsigned results[100];

__attribute__((noinline)) static void fail(void)
{
    if (!handler)
        abort();
    handler();
}

__attribute__((noinline)) static void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

__attribute__((noinline)) static unsigned total(const struct format *f, unsigned n)
{
    unsigned sum = 0, *result = n < 100 ? &results[n] : NULL;
    if (n >= 100)
        fail();
    *result = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % f->radix + i / f->radix;
    return sum;
}

unsigned both(unsigned n)
{
    struct format a, b;
    init(&a, 10);
    init(&b, 7);
    return total(&a, n) + total(&b, n);
}
