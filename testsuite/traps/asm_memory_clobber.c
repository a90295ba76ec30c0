/* Inline asm that is given the struct, with a memory clobber or a memory output. */
struct gain {
    unsigned divisor, bonus;
};

#if defined __x86_64__ || defined __i386__
#define DOUBLE_FIRST(p) __asm__ volatile("shll $1, (%0)" : : "r"(p) : "memory", "cc")
#define INCREMENT(x) __asm__("incl %0" : "+m"(x) : : "cc")
#else
#define DOUBLE_FIRST(p) (*(volatile unsigned *)(p) *= 2)
#define INCREMENT(x) ((x)++)
#endif

__attribute__((noinline)) static unsigned run(struct gain *g, unsigned when, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) {
        if (i == when)
            DOUBLE_FIRST(g);
        sum += 120 / g->divisor + g->bonus;
    }
    return sum;
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct gain a = {3, 0}, b = {5, 0}, c = {4, 1};
    (void)argv;
    if (run(&a, 500, n) != 30000)
        return 1;
    DOUBLE_FIRST(&b);
    if (run(&b, ~0u, n) != 12000)
        return 2;
    INCREMENT(c.bonus);
    return run(&c, ~0u, n) != 32000 ? 3 : 0;
}
