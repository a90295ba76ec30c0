/* An always_inline callback that cannot be inlined where a clone comes to call it directly. */
#if defined __x86_64__ || defined __i386__
#define OTHER_TARGET __attribute__((target("cx16")))
#else
#define OTHER_TARGET
#endif

static inline __attribute__((always_inline)) OTHER_TARGET unsigned thrice(unsigned x)
{
    return 3 * x;
}

static inline __attribute__((always_inline)) unsigned twice(unsigned x)
{
    return 2 * x;
}

/* GCC 16's own clone at -O3 would fail to compile. */
__attribute__((noinline, optimize("no-ipa-cp-clone"))) static unsigned
total(unsigned (*step)(unsigned), unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += step(i);
    return sum;
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    (void)argv;
    return total(thrice, n) != 1498500 || total(twice, n) != 999000;
}
