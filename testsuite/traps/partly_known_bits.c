/* Only the bits that are really known may decide a test. */
#define APART __attribute__((noinline)) static
struct options {
    unsigned first : 3, wide : 9;
    int sign : 4;
};
static volatile int minus = -1, zero;

APART int has(unsigned long long flags, unsigned long long mask)
{
    return flags & mask ? zero + 1 : 0;
}
APART int sum(const struct options *o)
{
    return o->first * 10000 + o->wide * 10 + o->sign;
}
APART int is_plain(const struct options *o)
{
    return o->first == 5 && o->wide == 0 ? zero + 1 : 0;
}

int main(void)
{
    if (!has((unsigned)(signed char)(minus | 1), 0x100) || !has((long long)minus | 1, 1ULL << 40))
        return 1;
    if (!has((unsigned)((minus & ~1) >> 4), 0x80000000) ||
        !has(zero ? 1 : 1 + (1ULL << 33), 3ULL << 32))
        return 2;
    if (has(4 ^ (unsigned)(minus & 4), 4) || !has((unsigned)(minus & 3) << 2, 8))
        return 3;
    struct options o = {5, 0, -3};
    o.wide = minus & 0x101;
    if (sum(&o) != 52567 || is_plain(&o))
        return 4;
    o.wide = 0;
    if (minus)
        o.sign = 2;
    return sum(&o) != 50002 || !is_plain(&o) ? 5 : 0;
}
