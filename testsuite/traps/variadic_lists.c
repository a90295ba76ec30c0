/* A clone that takes variadic arguments as parameters must give every reader the same list. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static volatile int rounds = 50;
static volatile long sink;
static char text[200];

/* The library goes on where we stop, past all the registers of both kinds. */
static int skip_and_print(int skipped, const char *format, ...)
{
    va_list ap;
    va_start(ap, format);
    int sum = 0;
    while (skipped--)
        sum += va_arg(ap, int);
    vsnprintf(text, sizeof text, format, ap);
    va_end(ap);
    return sum;
}

struct __attribute__((aligned(16))) aligned {
    long value;
};

struct odd {
    char bytes[11];
};

/* Some arguments have padding before them, or after. */
static long add_padded(const char *kinds, ...)
{
    va_list ap;
    va_start(ap, kinds);
    long sum = 0;
    for (; *kinds; kinds++)
        if (*kinds == 'i')
            sum = sum * 10 + va_arg(ap, int);
        else if (*kinds == 'L')
            sum = sum * 10 + (long)va_arg(ap, long double);
        else if (*kinds == 'a')
            sum = sum * 10 + va_arg(ap, struct aligned).value;
        else
            sum = sum * 10 + va_arg(ap, struct odd).bytes[10];
    va_end(ap);
    return sum;
}

/* The attribute is about the named parameter only. */
__attribute__((nonnull(1))) static size_t add_lengths(const char *first, ...)
{
    va_list ap;
    va_start(ap, first);
    size_t sum = 0;
    for (const char *next = first; next; next = va_arg(ap, const char *))
        sum += strlen(next);
    va_end(ap);
    return sum;
}

/* As wrappers of syscall do, it reads arguments that it may not have been given. */
static long pick(int which, ...)
{
    va_list ap;
    va_start(ap, which);
    long all[6];
    for (int i = 0; i < 6; i++)
        all[i] = va_arg(ap, long);
    va_end(ap);
    return all[which];
}

static double add_roots(int count, ...)
{
    va_list ap;
    va_start(ap, count);
    double sum = 0;
    while (count--)
        sum += cbrt(va_arg(ap, double));
    va_end(ap);
    return sum;
}

NOINLINE static double next_root(va_list *ap)
{
    return cbrt(va_arg(*ap, double));
}

static double root_by_address(int unused, ...)
{
    va_list ap;
    va_start(ap, unused);
    double root = va_arg(ap, int) ? cbrt(next_root(&ap) * 9) : 0;
    va_end(ap);
    return root;
}

static volatile double last_root;

static void read_roots(const char *kinds, va_list ap)
{
    for (; *kinds; kinds++)
        if (*kinds == 'i')
            sink = va_arg(ap, int);
        else
            last_root = cbrt(va_arg(ap, double));
}

static void root_by_value(const char *kinds, ...)
{
    va_list ap;
    va_start(ap, kinds);
    read_roots(kinds, ap);
    va_end(ap);
}

static double scale;

static void set_scale(int count, ...)
{
    va_list ap;
    va_start(ap, count);
    while (count--)
        scale = va_arg(ap, double);
    va_end(ap);
}

/* GCC never inlines a variadic function, so such code can count on a frame of its own. */
static void *caller_of(int count, ...)
{
    va_list ap;
    va_start(ap, count);
    while (count--)
        sink = va_arg(ap, int);
    va_end(ap);
    return __builtin_return_address(0);
}

NOINLINE static int has_two_callers(void)
{
    int apart = 1;
    for (int i = 0; i < rounds; i++)
        apart &= caller_of(1, i) != caller_of(2, i, i);
    return apart;
}

static jmp_buf again;

NOINLINE static int read_or_retry(va_list *ap)
{
    int number = va_arg(*ap, int);
    if (number < 0)
        longjmp(again, 1);
    return number;
}

static int first_positive(int unused, ...)
{
    static va_list ap;
    va_start(ap, unused);
    setjmp(again);
    int number = read_or_retry(&ap);
    va_end(ap);
    return number;
}

/* Each activation has a list of its own. */
static int nest(int depth, ...)
{
    va_list ap;
    va_start(ap, depth);
    int first = va_arg(ap, int), inner = depth ? nest(depth - 1, first + 1, 2) : 0;
    int second = va_arg(ap, int);
    va_end(ap);
    return first * second + inner;
}

static int add(int count, ...)
{
    va_list ap;
    va_start(ap, count);
    int sum = 0;
    while (count--)
        sum += va_arg(ap, int);
    va_end(ap);
    return sum;
}

#ifndef __clang__
__attribute__((always_inline)) static inline int add_all(int first, ...)
{
    return add(1 + __builtin_va_arg_pack_len(), first, __builtin_va_arg_pack());
}
#else
#define add_all(...) add(3, __VA_ARGS__)
#endif

#ifdef __x86_64__
static int add_doubled(int count, va_list ap)
{
    int sum = 0;
    while (count--)
        sum += 2 * va_arg(ap, int);
    return sum;
}

__attribute__((ms_abi)) static int add_foreign(int count, ...)
{
    __builtin_ms_va_list ap, copy;
    __builtin_ms_va_start(ap, count);
    __builtin_ms_va_copy(copy, ap);
    int sum = 0;
    while (count--)
        sum += __builtin_va_arg(ap, int) * __builtin_va_arg(copy, int);
    __builtin_ms_va_end(copy);
    __builtin_ms_va_end(ap);
    return sum;
}

/* On this target, a list that was passed by value has moved on when the callee returns. */
static int add_in_parts(int count, ...)
{
    va_list ap;
    va_start(ap, count);
    int sum = add_doubled(count, ap);
    sum += va_arg(ap, int);
    va_end(ap);
    return sum;
}

static int check_target(int i)
{
    /* A plain 0 is as good as a null pointer there. */
    return add_foreign(5, 1, 2, 3, 4, i) == 30 + i * i && add_in_parts(2, 1, i, 7) == 9 + 2 * i &&
           add_lengths("a", "bc", 0) == 3;
}
#else
#define check_target(i) 1
#endif

static int check(int i)
{
    static volatile double cube = 27, zero;
    if (skip_and_print(2, "%d%d%d%d%d %g %g %g %g %g %g %g %g %g %s", i, 5, 1, 2, 3, 4, 5, 1., 2.,
                       3., 4., 5., 6., 7., 8., 9., "end") != i + 5 ||
        strcmp(text, "12345 1 2 3 4 5 6 7 8 9 end") != 0)
        return 1;
    if (add_padded("iLi", 1, 2.0L, 3) != 123 ||
        add_padded("iai", 4, (struct aligned){5}, 6) != 456 ||
        add_padded("oi", (struct odd){.bytes[10] = 7}, 8) != 78)
        return 2;
    if (add_lengths("a", "bc", i & 1 ? "def" : NULL, "g", NULL) != (i & 1 ? 7 : 3))
        return 3;
    if (pick(0, 4L) != 4 || pick(1, 4L, (long)i) != i)
        return 4;
    volatile double root = cbrt(cube), second = cbrt(root * 9), sum = add_roots(1, 27.0);
    if (sum != root || (sum = root_by_address(0, 1, 27.0)) != second)
        return 5;
    root_by_value("iid", i, i, 27.0);
    if (last_root != root)
        return 11;
    set_scale(2, zero, 27.0);
    if (cbrt(scale) != cbrt(cube))
        return 6;
    if (first_positive(0, -1, -2, i + 1, 9) != i + 1)
        return 7;
    if (nest(2, i, 3) != 3 * i + 2 * (i + 1) + 2 * (i + 2))
        return 8;
    return add_all(1, i, 3) == i + 4 && check_target(i) ? 0 : 9;
}

int main(void)
{
    int fault = has_two_callers() ? 0 : 10;
    for (int i = 0; i < rounds && !fault; i++)
        fault = check(i);
    return fault;
}
