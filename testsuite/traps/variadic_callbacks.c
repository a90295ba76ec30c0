/* A literal among variadic arguments gets to libm through a callback, where GCC would evaluate the
 * call more exactly. */
#include <math.h>
#include <stdarg.h>

static volatile int sink;
static volatile double result, cube = 27;

static double root(va_list ap)
{
    return cbrt(va_arg(ap, double));
}

static double square(va_list ap)
{
    double number = va_arg(ap, double);
    return number * number;
}

static void call_back(double (*reader)(va_list), int skipped, ...)
{
    va_list ap;
    va_start(ap, skipped);
    while (skipped--)
        sink = va_arg(ap, int);
    result = reader(ap);
    va_end(ap);
}

int main(int argc, char **argv)
{
    (void)argv;
    volatile double expected = cbrt(cube);
    for (int i = 0; i < 100 * argc; i++) {
        call_back(square, 0, 3.0);
        call_back(root, 2, i, i, 27.0);
        if (result != expected)
            return 1;
    }
    return 0;
}
