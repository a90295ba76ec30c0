/* An uninitialised but unused argument merged with a constant.  "Never set" may
   merge with anything; "set to something unknown" may not. */
struct request {
    unsigned scaled, divisor;
};

__attribute__((noinline)) static void prepare(struct request *r, unsigned scaled)
{
    r->scaled = scaled;
    if (scaled)
        r->divisor = 4;
}

__attribute__((noinline)) static unsigned run(struct request r, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += r.scaled ? 120 / r.divisor : 120;
    return sum;
}

static volatile unsigned six = 6;

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct request plain, quarter, later, kept;
    (void)argv;
    prepare(&plain, 0);
    prepare(&quarter, 1);
    if (run(plain, n) != 120000 || run(quarter, n) != 30000)
        return 1;
    prepare(&later, argc != 1);
    if (run(later, n) != 120000)
        return 2;
    kept.divisor = six;
    prepare(&kept, argc != 1);
    kept.scaled = 1;
    return run(kept, n) != 20000 ? 3 : 0;
}
