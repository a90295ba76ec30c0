#include "codec.h"

__attribute__((noinline)) static unsigned run(const Codec &c,
                                              unsigned (Codec::*method)(unsigned) const, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % c.radix + i / c.radix;
#ifdef HIDDEN
    return c.step(sum);
#else
    return (c.*method)(sum);
#endif
}

int main(int argc, char **)
{
    Codec a(10), b(7);
    return run(a, &Codec::step, 100 * argc) + run(b, &Codec::step, 100 * argc) != 901 + 961;
}
