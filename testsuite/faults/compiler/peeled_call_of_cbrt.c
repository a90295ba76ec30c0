/* Peeling an iterator's loop makes a call of cbrt direct, and its operand is a literal.
 *
 *   B="gcc -O2 peeled_call_of_cbrt.c -lm"
 *   $B -o plain
 *   R="$B $(pkg-config --cflags ramet) -fplugin-arg-ramet"
 *   $R-profile-generate=prof $(pkg-config --libs ramet-profile) && RAMET_SAMPLE_BYTES=1 ./a.out
 *   $R-profile-use=prof $(pkg-config --libs ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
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
            body;                                                                                  \
        } while (next(&f));                                                                        \
    }
unsigned sink;
double out;
static double half(double v)
{
    return v / 2;
}
static double (*const fns[])(double) = {half, half, cbrt, half};
APART void m(unsigned x)
{
    int n = 0;
    EACH (f, out = fns[n](27.0); n++)
        sink = x;
}
int main(void)
{
    for (unsigned i = 0; i < 50000; i++)
        m(i);
    printf("%a\n", out);
}
