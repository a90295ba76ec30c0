/* GCC evaluates libm's functions exactly, and glibc's cbrt(27) is not 3.  No constant of ours may
 * get to such a call: not as an argument, a loop counter or a callback, and not in a callee. */
#include <math.h>

#define KEPT __attribute__((noinline)) static

struct shape {
    int side;
    double (*root)(double);
};

volatile double unseen = 27;

KEPT void init(struct shape *s, int side)
{
    s->side = side;
    s->root = cbrt;
}

static double root_of(double volume)
{
    double root = cbrt(volume);
    for (int i = 0; i < unseen - 27; i++)
        root += sin(root * i) + cos(root / i) + tan(root - i);
    return root;
}

KEPT double by_callee(const struct shape *s, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % s->side;
    return root_of(s->side * 9.0) + root_of(sum) * 0;
}

KEPT double by_counter(const struct shape *s)
{
    double last = 0;
    for (int i = 1; i <= s->side; i++)
        last = fmax(last, cbrt(i * 9));
    return last;
}

KEPT double by_callback(const struct shape *s, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += i % s->side;
    return sum ? s->root(27) : 0;
}

int main(int argc, char **argv)
{
    struct shape s;
    init(&s, 3);
    double expected = cbrt(unseen);
    return by_callee(&s, 100 * argc) != expected || by_counter(&s) != expected ||
           by_callback(&s, 100 * argc) != expected;
}
