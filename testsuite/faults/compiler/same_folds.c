/* GCC evaluates these operations to other results than the library gives.  It must evaluate those
 * that it would without Ramet, and no others.
 *
 *   R="$(pkg-config --cflags ramet)"
 *   for o in -O2 -O3; do for c in $(seq 10); do gcc $o -DCASE=$c same_folds.c -lm && ./a.out >plain && gcc $o -DCASE=$c $R same_folds.c -lm && ./a.out | diff plain - || exit 1; done; done
 *   gcc -O2 -DCASE=11 $R same_folds.c -lm && nm a.out | grep run.ramet
 */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#ifndef CASE
#define CASE 1
#endif
#define KEPT __attribute__((noinline)) static

struct format {
    unsigned radix;
    double x, y;
    const char *name;
};

volatile unsigned count = 100;
double out[100], passed;

KEPT void init(struct format *f, unsigned radix, double x, double y)
{
    *f = (struct format){radix, x, y, "a"};
}

KEPT double side(double volume)
{
    return cbrt(volume);
}

KEPT double scaled_side(double third)
{
    return side(third * 3);
}

KEPT long double long_side(long double volume)
{
    return cbrt((double)volume);
}

static double passed_side(void)
{
    for (unsigned i = 0; i < count; i++)
        if (i == 999)
            printf("%u %u", i, count);
    return cbrt(passed);
}

static inline double operate(const struct format *f, unsigned i)
{
    int quotient = 0;
    switch (CASE) {
    case 1:
        return creal(__builtin_complex(f->y, 0.3) * __builtin_complex(f->y, 0.4));
    case 2:
        return cimag(__builtin_complex(f->y, 0.3) / __builtin_complex(1.1, f->y * 1.3));
    case 3:
        remquo(f->x * 37, 1, &quotient);
        return quotient;
    case 4:
        quotient = strcmp(f->name, "dog");
        return quotient;
    case 5:
        return cbrt(sqrt(f->x * f->x));
    case 6:
        return scaled_side(9);
    case 7:
        return (double)long_side(27);
    case 8:
        passed = f->x;
        return passed_side();
    case 11:
        return (strcmp(f->name, "dog") < 0) + fabs(f->x);
    default:
        return 0;
    }
}

KEPT unsigned run(const struct format *f)
{
    unsigned sum = 0;
    for (unsigned i = 0, n = count; i < n; i++) {
        sum += i % f->radix + i / f->radix;
        out[i] = operate(f, i) + (f->x < f->y ? i % count : 0);
    }
    for (int k = 0; k < 2 && CASE == 9; k++)
        out[k] = cbrt(27.0 * (k + 1));
    if (CASE == 11)
        out[0] = cbrt(count);
    printf("%a %a\n", out[0], out[1]);
    return sum;
}

/* A clone would return a constant, and be inlined. */
static double volume(const struct format *f)
{
    unsigned sum = 0;
    for (unsigned i = 0, n = count; i < n; i++) {
        sum += i % f->radix + i / f->radix;
        if (f->x < f->y)
            printf("%u %u %u\n", i, sum, count), printf("%u %u\n", i, count), puts("a"), puts("b");
    }
    count = 100 + !sum;
    return f->x * f->y;
}

int main(void)
{
    struct format a, b;
    init(&a, 10, CASE == 10 ? 9 : 27, CASE == 10 ? 3 : 0.37);
    init(&b, 7, CASE == 10 ? 9 : 27, CASE == 10 ? 3 : 0.37);
    if (CASE == 10)
        printf("%a %a\n", cbrt(volume(&a)), cbrt(volume(&b)));
    else
        printf("%u\n", run(&a) + run(&b));
}
