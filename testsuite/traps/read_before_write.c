/* Write-once statics that are read before their only write, or whose write never runs. */
static struct {
    unsigned shift, bonus;
} settings;
static unsigned extra;

__attribute__((noinline)) static void configure(void)
{
    settings.shift = 2;
    settings.bonus = 5;
}

__attribute__((noinline)) static unsigned run(unsigned divisor, unsigned when, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) {
        if (i == when)
            configure();
        sum += (60 / divisor << settings.shift) + settings.bonus + extra;
    }
    return sum;
}

static unsigned early;
__attribute__((constructor)) static void before_main(void)
{
    early = run(6, ~0u, 1000);
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    (void)argv;
    if (argc > 50)
        extra = 9;
    if (early != 10000 || run(3, ~0u, n) != 20000)
        return 1;
    if (run(5, 500, n) != 32500)
        return 2;
    return run(3, ~0u, n) != 85000 ? 3 : 0;
}
