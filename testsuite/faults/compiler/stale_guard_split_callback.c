/* A guarded field is changed through an alias, and then read by a callback that only the split ways
 * of a call can name.  update() gets no check, so digits() goes on with radix 10.  Exits 1.
 *   R=$(pkg-config --cflags ramet)
 *   gcc -O2 $R -fplugin-arg-ramet-profile-generate=prof stale_guard_split_callback.c $(pkg-config --libs ramet-profile) && ./a.out
 *   gcc -O2 $R -fplugin-arg-ramet-profile-use=prof stale_guard_split_callback.c $(pkg-config --libs ramet) && ./a.out x
 */
#include <stdlib.h>
#define KEPT __attribute__((noinline)) static
struct style {
    unsigned radix;
};
typedef unsigned visitor(const struct style *, unsigned);

KEPT unsigned digits(const struct style *s, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % s->radix + i / s->radix;
    return sum;
}

KEPT unsigned mixed(const struct style *s, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += (i % s->radix) ^ (i / s->radix);
    return sum;
}

KEPT unsigned visit(const struct style *s, visitor *v, unsigned n)
{
    return v(s, n) + 1;
}

KEPT unsigned update(const struct style *s, unsigned *setting, unsigned n)
{
    *setting = 7;
    return visit(s, n & 1 ? mixed : digits, n);
}

KEPT unsigned page(const struct style *s, unsigned *setting, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % s->radix + i / s->radix;
    return sum + update(s, setting, n);
}

struct style *volatile style;
unsigned other, *volatile target = &other;

int main(int argc, char **argv)
{
    unsigned last = 0;
    style = malloc(sizeof *style);
    style->radix = atoi("10");
    for (unsigned r = 0; r < 1000; r++) {
        if (argc > 1 && r == 999)
            target = &style->radix;
        last = page(style, target, 100 + (r < 999) * r);
    }
    return last != 900 + (argc > 1 ? 961 : 901);
}
