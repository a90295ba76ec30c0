/* Bit-fields that share a storage unit, straddle bytes, are signed, or truncate a store. */
struct mode {
    unsigned shift : 3;
    signed int bias : 4;
    unsigned divisor : 9;
    unsigned phase : 2;
};

__attribute__((noinline)) static void set_shift(struct mode *m, unsigned shift)
{
    m->shift = shift;
}

__attribute__((noinline)) static long run(struct mode *m, unsigned n)
{
    long sum = 0;
    for (unsigned i = 0; i < n; i++) {
        sum += (900 / m->divisor << m->shift) + m->bias + m->phase;
        m->phase++;
    }
    return sum;
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct mode a = {1, -3, 300, 0}, b = {1, 7, 300, 0}, c = {0, -8, 9, 2};
    (void)argv;
    if (run(&a, n) != 4500 || run(&b, n) != 14500)
        return 1;
    set_shift(&c, 10);
    if (run(&c, n) != 393500)
        return 2;
    a.divisor += 222;
    return run(&a, n) != 178500 ? 3 : 0;
}
