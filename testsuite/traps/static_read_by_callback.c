/* A static is written through a parameter while a callback reads it by name, so the parameter is
   not the only way to it. */
struct counter {
    unsigned step, count;
};

static struct counter progress;

static unsigned peek(void)
{
    return progress.count;
}

static unsigned nothing(void)
{
    return 0;
}

__attribute__((noinline)) static void set_up(struct counter *c, unsigned step)
{
    c->step = step;
    c->count = 0;
}

__attribute__((noinline)) static unsigned run(struct counter *c, unsigned (*report)(void),
                                              unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) {
        c->count += 60 / c->step;
        sum += report();
    }
    return sum;
}

int main(int argc, char **argv)
{
    unsigned n = 99 + (unsigned)argc;
    struct counter own, other;
    (void)argv;
    set_up(&progress, 30);
    set_up(&own, 7);
    set_up(&other, 30);
    if (run(&progress, peek, n) != 10100)
        return 1;
    return run(&other, peek, n) != 20000 || run(&own, nothing, n) != 0;
}
