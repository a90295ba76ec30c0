/* -0.0 and NaN as specialization keys: equal values that differ, and a value unequal to itself. */
#include <math.h>

struct limit {
    double value;
};

__attribute__((noinline)) static long classify(double key, const struct limit *l, unsigned n)
{
    long sum = 0;
    for (unsigned i = 0; i < n; i++) {
        sum += signbit(key) ? 1 : 0;
        sum += key != key ? 2 : 0;
        sum += signbit(l->value) ? 4 : 0;
        sum += (double)i >= l->value ? 0 : 8;
    }
    return sum;
}

static volatile double plus = 0.0, minus = -0.0;

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct limit zero = {0.0}, negative = {-0.0}, unordered = {NAN};
    (void)argv;
    if (classify(0.0, &zero, n) != 0 || classify(-0.0, &zero, n) != 1000)
        return 1;
    if (classify(0.0, &negative, n) != 4000 || classify(0.0, &unordered, n) != 8000)
        return 2;
    if (classify(NAN, &zero, n) != 2000 || classify(-NAN, &zero, n) != 3000)
        return 3;
    if (classify(argc == 1 ? -0.0 : 0.0, &zero, n) != 1000)
        return 4;
    /* Nearly always +0.0 at run time. */
    for (int i = 0; i < 500; i++) {
        struct limit l = {i == 400 ? minus : plus};
        if (classify(i == 300 ? minus : plus, &l, n) != (i == 300 ? 1000 : i == 400 ? 4000 : 0))
            return 5;
    }
    return 0;
}
