/* Peeling each loop of a nest would make 17 to the fourth copies.
 *
 *   B="gcc -O2 nested_iterators.c"
 *   $B -o plain
 *   R="$B $(pkg-config --cflags ramet) -fplugin-arg-ramet"
 *   $R-profile-generate=prof $(pkg-config --libs ramet-profile) && RAMET_SAMPLE_BYTES=1 ./a.out
 *   $R-profile-use=prof $(pkg-config --libs ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <stdio.h>
#define APART __attribute__((noinline))
struct it {
    const unsigned short *at;
    unsigned kind, radix;
};
APART static void load(struct it *f)
{
    f->kind = *f->at & 3, f->radix = *f->at >> 2;
}
APART static int next(struct it *f)
{
    if (!*++f->at)
        return 0;
    load(f);
    return 1;
}
APART static unsigned enc(const struct it *f, unsigned x)
{
    return f->kind == 0 ? x / f->radix + x : f->kind == 1 ? x % f->radix + x : x * f->radix;
}
static const unsigned short words[] = {40, 29, 14, 0};
#define EACH(f, body)                                                                              \
    {                                                                                              \
        struct it f = {words};                                                                     \
        load(&f);                                                                                  \
        do {                                                                                       \
            x = enc(&f, x);                                                                        \
            body                                                                                   \
        } while (next(&f));                                                                        \
    }
APART unsigned all(unsigned x)
{
    EACH (a, EACH (b, EACH (c, EACH (d, ))))
        return x;
}
int main(void)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 50000; i++)
        sum += all(i);
    printf("%u\n", sum);
}
