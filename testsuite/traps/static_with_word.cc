// A static that is built once holds a pointer to its own block as a number, too.
#include <cstdint>
#include <cstring>
#define APART __attribute__((noinline)) static
static volatile int one = 1;

struct table {
    unsigned *radix;
    std::uintptr_t words[3];
};

APART void build(table *built)
{
    built->radix = new unsigned(10);
    unsigned *pointers[3] = {built->radix, built->radix, built->radix};
    std::memcpy(built->words, pointers, sizeof pointers);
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
    *reinterpret_cast<unsigned *>(get().words[0]) = 7;
    return digit_sum(12344 + one) != 21;
}
