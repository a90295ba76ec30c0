/* A call dead in the original but live in a clone: the callee must not
   assume the arguments of its only other caller. */
struct options {
    unsigned fast, divisor;
};

__attribute__((noinline)) static unsigned divide(unsigned divisor, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += 420 / divisor;
    return sum;
}

__attribute__((noinline)) static unsigned slow_path(unsigned n)
{
    return divide(7, n);
}
__attribute__((noinline)) static unsigned no_path(unsigned n)
{
    return n;
}

__attribute__((noinline)) static unsigned run(const struct options *o,
                                              unsigned (*fallback)(unsigned), unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 10; i++)
        if (o->fast)
            sum += divide(3, n);
        else if (o->divisor)
            sum += divide(o->divisor, n);
        else
            sum += fallback(n);
    return sum;
}

static volatile unsigned unknown = 1;

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct options usual = {1, unknown}, exact = {0, 5}, none = {0, 0};
    (void)argv;
    for (int i = 0; i < 20; i++)
        if (run(&usual, no_path, n + unknown - 1) != 1400000)
            return 1;
    if (run(&exact, no_path, n) != 840000)
        return 2;
    return run(&none, slow_path, n) != 600000 ? 3 : 0;
}
