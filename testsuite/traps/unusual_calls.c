/* GNU C's ways to pass arguments and results that are not what the call seems to pass. */
#define VISIBLE __attribute__((noinline)) static

struct rate {
    long divisor;
};

typedef union __attribute__((transparent_union)) {
    struct rate *rate;
    long *number;
} any_pointer;

VISIBLE void slow_down(any_pointer pointer)
{
    pointer.rate->divisor = 5;
}

/* The callback takes a union by value, and is given the pointer that the union holds. */
VISIBLE long divide_after(void (*change)(struct rate *), struct rate *r, long n)
{
    change(r);
    return n / r->divisor;
}

#ifndef __clang__
__attribute__((noipa)) static long forwarded_to(int is_skipped)
{
    return 9 + is_skipped;
}

/* One of its results comes from no return statement, which GCC's own ipa-vrp overlooks. */
__attribute__((optimize("no-ipa-vrp"))) VISIBLE long forward(int is_skipped)
{
    if (is_skipped)
        return 3;
    __builtin_return(__builtin_apply((void (*)())forwarded_to, __builtin_apply_args(), 64));
}

VISIBLE int through_variable_result(int count, int divisor)
{
    struct row {
        int cells[count], total;
    };
#if __GNUC__ >= 15 /* its own ipa-cp makes a clone of this that fails -fchecking */
    __attribute__((optimize("no-ipa-cp")))
#endif
    __attribute__((noinline)) struct row
    make(int total)
    {
        struct row made;
        made.total = total;
        return made;
    }
    return make(6).total / divisor;
}
#else
#define forward(is_skipped) 9
#define through_variable_result(count, divisor) (6 / (divisor))
#endif

int main(int argc, char **argv)
{
    struct rate r = {2};
    (void)argv;
    if (divide_after(slow_down, &r, 100L * argc) != 20)
        return 1;
    if (forward(argc - 1) != 9)
        return 2;
    return through_variable_result(3, 2) + through_variable_result(argc, argc) != 9 ? 3 : 0;
}
