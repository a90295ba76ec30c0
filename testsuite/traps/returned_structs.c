/* Structs passed and returned by value: a copy is its own object, and a result overwrites. */
struct wide {
    unsigned divisor, spare, padding[8];
};

__attribute__((noinline)) static unsigned run(const struct wide *w, unsigned n)
{
    unsigned sum = 0;
    while (n--)
        sum += 60 / w->divisor;
    return sum;
}

__attribute__((noinline)) static struct wide swapped(const struct wide *w)
{
    struct wide result = {0};
    result.divisor = w->spare;
    result.spare = w->divisor;
    return result;
}

__attribute__((noinline)) static unsigned change_copy(struct wide copy, struct wide *original,
                                                      unsigned n)
{
    original->divisor = 6;
    unsigned before = run(&copy, n);
    copy.divisor = 4;
    return before + run(&copy, n) + run(original, n);
}

__attribute__((noipa)) static struct wide unknown(void)
{
    return (struct wide){.divisor = 10};
}

int main(int argc, char **argv)
{
    unsigned n = 9 + (unsigned)argc;
    struct wide w = {.divisor = 2, .spare = 3};
    (void)argv;
    w = swapped(&w);
    if (run(&w, n) != 200 || w.spare != 2)
        return 1;
    if (change_copy(w, &w, n) != 450 || run(&w, n) != 100)
        return 2;
    w = unknown();
    return run(&w, n) != 60 ? 3 : 0;
}
