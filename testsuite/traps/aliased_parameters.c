/* Two parameters aliasing one struct: a store through one changes the other. */
struct scale {
    unsigned divisor, count;
};

__attribute__((noinline)) static unsigned convert(const struct scale *from, struct scale *to,
                                                  unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) {
        sum += 600 / from->divisor;
        if (++to->count == 100)
            to->divisor = 6;
    }
    return sum;
}

__attribute__((noinline)) static struct scale *either(struct scale *a, struct scale *b, unsigned n)
{
    return n & 1 ? b : a;
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct scale a = {3, 0}, b = {3, 0}, c = {3, 0}, d = {2, 0};
    (void)argv;
    if (convert(&a, &b, n) != 200000)
        return 1;
    if (convert(&c, &c, n) != 110000)
        return 2;
    return convert(&d, either(&d, &a, n), n) != 120000 ? 3 : 0;
}
