/* Weak definitions (a function, an init function and a const table) replaced at link time. */
struct tuning {
    unsigned divisor;
};

__attribute__((weak)) const unsigned weights[2] = {1, 2};
__attribute__((weak, noinline)) unsigned block_size(void)
{
    return 4;
}
__attribute__((weak, noinline)) void tuning_init(struct tuning *t)
{
    t->divisor = 2;
}
__attribute__((weak, noinline)) void tuning_inspect(struct tuning *t)
{
    (void)t;
}

__attribute__((noinline)) static unsigned run(const struct tuning *t, const unsigned *w,
                                              unsigned block, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        for (unsigned k = 0; k < 2; k++)
            sum += w[k] * (240 / block / t->divisor);
    return sum;
}

int main(int argc, char **argv)
{
    static const unsigned ones[2] = {1, 1};
    unsigned n = 999 + (unsigned)argc;
    struct tuning a, b = {1}, c = {2};
    (void)argv;
    tuning_init(&a);
    if (run(&a, ones, 2, n) != 80000)
        return 1;
    if (run(&b, ones, block_size(), n) != 60000)
        return 2;
    tuning_inspect(&c);
    if (run(&c, ones, 4, n) != 24000)
        return 3;
    return run(&b, weights, 6, n) != 280000 ? 4 : 0;
}
