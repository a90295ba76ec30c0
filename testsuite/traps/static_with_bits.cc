// A static that is built once holds a pointer to its own block in one-bit fields, too.
#include <cstdint>
#include <cstring>
#define APART __attribute__((noinline)) static
static volatile int one = 1;

#define BYTE(X, n) X(n, 0) X(n, 1) X(n, 2) X(n, 3) X(n, 4) X(n, 5) X(n, 6) X(n, 7)
#define HALF(X, a, b, c, d) BYTE(X, a) BYTE(X, b) BYTE(X, c) BYTE(X, d)
#define WORD(X) HALF(X, 0, 1, 2, 3) HALF(X, 4, 5, 6, 7)
#define DECLARE(byte, bit) std::uint64_t bit_##byte##bit : 1;
#define GATHER(byte, bit) word |= std::uint64_t(built.copies[1].bit_##byte##bit) << 0##byte##bit;

struct bits {
    WORD(DECLARE)
};
struct table {
    unsigned *radix;
    bits copies[3];
};

APART void build(table *built)
{
    built->radix = new unsigned(10);
    unsigned *pointers[3] = {built->radix, built->radix, built->radix};
    std::memcpy(built->copies, pointers, sizeof pointers);
}

namespace
{
struct settings : table {
    settings() : table() { build(this); }
};
} // namespace

APART const table &get()
{
    static settings only;
    return only;
}
APART unsigned digit_sum(unsigned n)
{
    unsigned radix = *get().radix, sum = 0;
    for (; n; n /= radix)
        sum += n % radix;
    return sum;
}
int main()
{
    const table &built = get();
    std::uint64_t word = 0;
    WORD(GATHER)
    *reinterpret_cast<unsigned *>(word) = 7;
    return digit_sum(12344 + one) != 21;
}
