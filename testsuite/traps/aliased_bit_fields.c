/* One object passed twice, for two bit-fields in different bytes.  A store to either rewrites the
   whole word, so the two parameters do interfere. */
struct packed {
    unsigned wide : 20, : 4, narrow : 8;
    unsigned divisor;
};

__attribute__((noinline)) static unsigned run(struct packed *a, struct packed *b, unsigned n)
{
    unsigned sum = a->wide / a->divisor;
    b->narrow = n;
    a->wide = sum + n;
    return sum;
}

__attribute__((noipa)) static unsigned expected(unsigned divisor, unsigned n)
{
    struct packed one = {0, 0, divisor}, other = one;
    unsigned sum = run(&one, &other, n);
    return sum + other.narrow;
}

int main(int argc, char **argv)
{
    unsigned n = 99 + (unsigned)argc;
    struct packed x = {0, 0, 3}, y = x;
    (void)argv;
    unsigned first = run(&x, &x, n), second = run(&y, &y, n + 1);
    return first + x.narrow != expected(3, n) || second + y.narrow != expected(3, n + 1);
}
