/* Varargs: constant named arguments must keep their places, and a struct escapes through the dots.
 */
#include <stdarg.h>

struct scale {
    long divisor;
};

__attribute__((noinline)) static long total(const struct scale *s, unsigned n, const char *types,
                                            ...)
{
    long sum = 0;
    for (unsigned i = 0; i < n; i++) {
        va_list ap;
        va_start(ap, types);
        for (const char *t = types; *t; t++)
            if (*t == 'i')
                sum += va_arg(ap, int) / s->divisor;
            else if (*t == 'd')
                sum += (long)va_arg(ap, double) / s->divisor;
            else
                va_arg(ap, struct scale *)->divisor = 5;
        va_end(ap);
    }
    return sum;
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct scale two = {2}, ten = {10};
    (void)argv;
    if (total(&two, n, "iiiiiiid", 2, 4, 6, 8, 10, 12, 14, 16.0) != 36000)
        return 1;
    if (total(&ten, n, "di", 50.0, 70) != 12000 || total(&ten, n, "di", 10.0, 20) != 3000)
        return 2;
    if (total(&ten, n, "ip", 100, &ten) != 19990)
        return 3;
    return total(&ten, n, "i", 100) != 20000 ? 4 : 0;
}
