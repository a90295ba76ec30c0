// A loop takes its divisors as a braced std::initializer_list of literals.
#include <cstdio>
#include <initializer_list>
#ifdef BY_HAND
template <unsigned... U> __attribute__((noinline)) static unsigned pieces(unsigned x)
{
    unsigned n = 0;
    ((n += x / U, x %= U), ...);
    return n + x;
}
#define PIECES(x, ...) pieces<__VA_ARGS__>(x)
#else
__attribute__((noinline)) static unsigned pieces(unsigned x, std::initializer_list<unsigned> units)
{
    unsigned n = 0;
    for (unsigned u : units)
        n += x / u, x %= u;
    return n + x;
}
#define PIECES(x, ...) pieces(x, {__VA_ARGS__})
#endif
int main(int argc, char **)
{
    unsigned sum = 0;
    for (unsigned x = argc; x < 12000000; x++)
        sum += PIECES(x, 50, 20, 5, 2) + PIECES(x, 86400, 3600, 60);
    printf("%u\n", sum);
}
