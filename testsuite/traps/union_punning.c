/* Union punning, and stores whose size differs from that of the load. */
#include <stdint.h>

union word {
    uint64_t whole;
    uint32_t half[2];
    uint8_t byte[8];
    float real;
};
enum { LOW = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : 3 };

__attribute__((noinline)) static uint64_t residues(const union word *w, unsigned n)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += (w->half[0] + 1000u * i) % 1000 + w->half[1];
    return sum;
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    union word w;
    (void)argv;
    w.whole = 0x0000000700000007;
    if (residues(&w, n) != 14000)
        return 1;
    w.half[0] = 0x100;
    w.byte[LOW] = 5;
    if (residues(&w, n) != 268000)
        return 2;
    w.half[0] = 3;
    w.half[1] = 0;
    w.byte[LOW ^ 1] = (uint8_t)argc;
    if (residues(&w, n) != 259000)
        return 3;
    w.real = 1.0f; /* 1065353216 */
    return residues(&w, n) != 216000 + 1000ull * w.half[1] ? 4 : 0;
}
