/* Division by a constant zero, INT_MIN / -1, an oversized shift and an index out
   of range, all on paths not taken: no trap, no warning, no loss of the other path. */
#include <limits.h>

struct step {
    int value, divisor, shift, index;
};
static const int table[4] = {1, 2, 3, 4};

__attribute__((noinline)) static long run(const struct step *s, const unsigned char *active,
                                          unsigned n)
{
    long sum = 0;
    for (unsigned i = 0; i < n; i++) {
        sum++;
        if (active[i % 4])
            sum +=
                s->value / s->divisor + s->value % s->divisor + (1 << s->shift) + table[s->index];
    }
    return sum;
}

static volatile unsigned char off;

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    unsigned char some[4] = {1, off, off, 1}, none[4] = {off, off, off, off};
    struct step good = {17, 5, 3, 2}, zero = {17, 0, 3, 2}, overflow = {INT_MIN, -1, 0, 0},
                wild = {1, 1, 40, 9};
    (void)argv;
    if (run(&good, some, n) != 9000 || run(&zero, none, n) != 1000)
        return 1;
    if (run(&zero, some, n - 1000) != 0)
        return 2;
    return run(&overflow, none, n) != 1000 || run(&wild, none, n) != 1000 ? 3 : 0;
}
