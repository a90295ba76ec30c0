/* Writes that no call in the source shows: cleanups, and nested functions' frames. */
struct rate {
    unsigned divisor;
};

__attribute__((noinline)) static unsigned run(const struct rate *r, void (*each)(void), unsigned n)
{
    unsigned sum = 0;
    while (n--) {
        sum += 60 / r->divisor;
        if (each)
            each();
    }
    return sum;
}

__attribute__((noinline)) static void slow_down(struct rate **r)
{
    (*r)->divisor = 6;
}

#ifndef __clang__
static int nested_function_fails(unsigned n)
{
    struct rate r = {2};
    __attribute__((noinline)) void change(unsigned divisor)
    {
        r.divisor = divisor;
    }
    unsigned before = run(&r, 0, n);
    change(3);
    return before != 300 || run(&r, 0, n) != 200;
}
#else
#define nested_function_fails(n) 0
#endif

int main(int argc, char **argv)
{
    unsigned n = 9 + (unsigned)argc;
    struct rate r = {2};
    (void)argv;
    {
        __attribute__((cleanup(slow_down))) struct rate *guard = &r;
        if (run(guard, 0, n) != 300)
            return 1;
    }
    return run(&r, 0, n) != 100 ? 2 : nested_function_fails(n);
}
