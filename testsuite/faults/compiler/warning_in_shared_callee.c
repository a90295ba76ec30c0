/* Plain GCC inlines `check`, which is called once, and so drops one of its two warnings.  Two clones
 * of the caller keep it a function of its own, which must not add that one or repeat the other.
 *   gcc -O2 -c warning_in_shared_callee.c 2>&1 | grep warning: >plain && ! grep differ plain
 *   gcc -O2 -c warning_in_shared_callee.c $(pkg-config --cflags ramet) -fopt-info-ipa 2>log
 *   grep -q 'specialized total' log && grep warning: log | diff plain -
 */
__attribute__((warning("they differ"))) void differ(void);
__attribute__((warning("it is slow"))) void slow(void);
void report(unsigned, unsigned);

struct format {
    unsigned radix;
};

__attribute__((noinline)) static void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

static void check(unsigned a, unsigned b)
{
    if (a != b)
        differ();
    slow();
    for (unsigned i = 0; i < a; i++) {
        report(i, a);
        report(i * a, b);
        report(i / a, i);
        report(i % a, i + b);
        report(i ^ a, i - b);
        report(i | a, i * b);
    }
}

__attribute__((noinline)) static unsigned total(const struct format *f, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % f->radix + i / f->radix;
    check(sum, sum);
    return sum;
}

unsigned both(unsigned n)
{
    struct format a, b;
    init(&a, 10);
    init(&b, 7);
    return total(&a, n) + total(&b, n);
}
