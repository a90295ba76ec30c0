/* The warnings of changed code must stop a build that ends at its first error, come once although
 * -fipa-pta reorders GCC's work, and be in the one JSON or SARIF document with all the others.
 * Only without LTO, whose every process has its own document.
 *   W="-O2 -Wall -Wextra -c warnings_in_any_format.c" R=$(pkg-config --cflags ramet)
 *   gcc $W $R -fopt-info-ipa 2>&1 | grep -q 'specialized total'
 *   same() { gcc $W "$@" 2>plain; echo $? >>plain; gcc $W $R "$@" 2>log; echo $? >>log; diff <(sort plain) <(sort log); }
 *   same -Werror=array-bounds -Wfatal-errors -DQUIET
 *   same -Werror=array-bounds -fmax-errors=1 -DQUIET
 *   same -fipa-pta
 *   F=sarif-stderr; gcc $W -w -fdiagnostics-format=$F || F=json
 *   gcc $W $R -fdiagnostics-format=$F 2>log && python3 -m json.tool log >document
 *   test $(grep -cE '^ *"(message|text)": "(array subscript|unused parameter)' document) = 4
 *   ! gcc $W $R -fdiagnostics-format=$F -Werror=array-bounds -DQUIET 2>log && python3 -m json.tool log
 */
struct format {
    unsigned radix;
};

int table[4];

#ifndef QUIET
int unchanged(int unused)
{
    return table[5];
}
#endif

__attribute__((noinline)) static void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

__attribute__((noinline)) static unsigned total(const struct format *f, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % f->radix + i / f->radix;
    if (f->radix == 2)
        sum += table[4];
    if (f->radix == 3)
        sum += table[6];
    return sum;
}

unsigned both(unsigned n)
{
    struct format a, b;
    init(&a, 10);
    init(&b, 7);
    return total(&a, n) + total(&b, n);
}
