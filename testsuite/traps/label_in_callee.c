/* An asm that defines a label must stay single: in a loop of an original, and in a callee that GCC
 * inlines only because it has one caller. */
#define KEPT __attribute__((noinline)) static

struct style {
    unsigned radix, rounds;
};

volatile unsigned sink;

KEPT void init(struct style *s, unsigned radix)
{
    *s = (struct style){radix, 3};
}

static void mark(unsigned value)
{
    sink = value + sink * 3 + sink / 3;
    sink = value + sink * 5 + sink / 5;
    __asm__ volatile("marked_in_callee: nop");
}

KEPT unsigned digits(const struct style *s, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % s->radix + i / s->radix;
    mark(sum);
    return sum;
}

int main(int argc, char **argv)
{
    struct style a, b;
    init(&a, 10);
    init(&b, 7);
    unsigned round = 0;
    do
        __asm__ volatile("marked_in_loop: nop");
    while (++round != a.rounds);
    return digits(&a, 100 * argc) != 900 || digits(&b, 100 * argc) != 960;
}
