// GCC rounds cbrt(27) otherwise than libm, so no new way for a constant may lead to such a call.
#include <cmath>
#include <initializer_list>
#define APART __attribute__((noinline)) static
struct Inner {
    double real;
    unsigned whole : 6;
};
struct Outer {
    const Inner *inner;
};
struct Table {
    double *reals;
    __attribute__((noinline)) explicit Table(double real) : reals(new double[1]{real}) {}
};
static volatile double operand = 27;
static volatile unsigned zero;

__attribute__((noipa)) static Inner *hide(Inner *inner)
{
    return inner;
}
APART double nested(const Outer &outer)
{
    return std::cbrt(outer.inner->real);
}
APART double bits(const Inner &inner)
{
    return std::cbrt(double(inner.whole));
}
APART double shared(const Inner *inner)
{
    return std::cbrt(inner->real);
}
APART double masked(unsigned flags)
{
    return std::cbrt(double(flags & 31));
}
APART double listed(std::initializer_list<double> reals)
{
    double sum = 0;
    for (double real : reals)
        sum += std::cbrt(real);
    return sum;
}
APART double frozen()
{
    static const Table table(27);
    return std::cbrt(table.reals[0]);
}

int main()
{
    double expected = std::cbrt(operand);
    Inner inner = {27, 27}, other = {operand, zero}, *hidden = hide(&other);
    // The second calls keep GCC from finding the constants itself.
    if (nested({&inner}) != expected || nested({hidden}) != expected)
        return 1;
    if (bits(inner) != expected || bits(*hidden))
        return 2;
    if (shared(hidden) != expected)
        return 3;
    hidden->real = 27;
    if (shared(hidden) != expected)
        return 4;
    if (masked(27 | zero << 5) != expected || masked(zero))
        return 5;
    if (listed({27}) != expected || listed({operand, 0}) != expected)
        return 6;
    return frozen() != expected ? 7 : 0;
}
