/* The warnings must be those of plain GCC, each once: from code that every clone drops, from a callee
 * that is inlined into clones, and none from a callee that only GCC gives the clones' constants.
 *   W="-O2 -Wall -Wextra -c same_warnings.c"
 *   gcc $W 2>&1 | grep warning: | sort >plain && grep -qE "small|overflows" plain
 *   gcc $W $(pkg-config --cflags ramet) -fopt-info-ipa 2>log && grep -q 'specialized total' log
 *   grep warning: log | sort | diff plain -
 */
#include <string.h>

struct format {
    unsigned radix, width;
};

char narrow[8], source[64];
int table[4];
void use(void *);

__attribute__((noinline)) static void init(struct format *f, unsigned radix)
{
    *f = (struct format){radix, 32};
}

__attribute__((noinline)) static void copy(unsigned width)
{
    memcpy(narrow, source, width);
}

static void overflow(unsigned n)
{
    char small[4];
    for (unsigned i = 0; i < n; i++)
        use(source + i);
    use(strcpy(small, "overflow"));
}

__attribute__((noinline)) static unsigned total(const struct format *f, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % f->radix + i / f->radix;
    if (f->radix == 2)
        sum += table[4];
    if (sum == 77)
        copy(f->width);
    overflow(sum);
    return sum;
}

unsigned both(unsigned n)
{
    struct format a, b;
    init(&a, 10);
    init(&b, 7);
    return total(&a, n) + total(&b, n);
}
