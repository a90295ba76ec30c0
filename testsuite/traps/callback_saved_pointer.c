/* Field changed by a callback through a pointer saved earlier. */
struct meter {
    unsigned unit, bias;
};
static struct meter *watched;

__attribute__((noinline)) static void watch(struct meter *m)
{
    watched = m;
}
__attribute__((noinline)) static void quiet(unsigned i)
{
    (void)i;
}
__attribute__((noinline)) static void recalibrate(unsigned i)
{
    if (i == 499)
        watched->unit = 10;
}

__attribute__((noinline)) static unsigned total(const struct meter *m, void (*tick)(unsigned),
                                                unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) {
        sum += 1000 / m->unit + m->bias;
        tick(i);
    }
    return sum;
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct meter a, b = {8, 1};
    (void)argv;
    watch(&a);
    a.unit = 4;
    a.bias = 0;
    if (total(&a, quiet, n) != 250000 || total(&b, recalibrate, n) != 126000)
        return 1;
    if (total(&a, quiet, n) != 100000)
        return 2;
    a.unit = 4;
    return total(&a, recalibrate, n) != 175000 ? 3 : 0;
}
