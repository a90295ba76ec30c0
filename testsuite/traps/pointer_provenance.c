/* Pointer equality that must not transfer provenance: the end of one array can
   equal the start of the next, yet only the real pointer reaches that object. */
#include <stdint.h>

static unsigned left[4] = {1, 1, 1, 1}, right[4] = {2, 2, 2, 2};
static unsigned *volatile choices[2] = {left, right};

__attribute__((noinline)) static int same(const void *a, const void *b)
{
    volatile uintptr_t x = (uintptr_t)a, y = (uintptr_t)b;
    return x == y;
}

__attribute__((noinline)) static unsigned run(unsigned *p, const unsigned *end,
                                              const unsigned *watch, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) {
        if (p == end)
            *p = i;
        else
            *p = i + 1;
        sum += *watch + end[-1];
    }
    return sum;
}

static unsigned *volatile ends[2] = {left + 4, right + 4};

/* Its pointer is the start of a known array on one path, and the end of either on the other. */
__attribute__((noinline)) static unsigned fill(unsigned *p, int is_end, unsigned n)
{
    unsigned sum = 0;
    while (n--) {
        p[-is_end] = n;
        sum += left[3] + right[3];
    }
    return sum;
}

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    (void)argv;
    unsigned a = run(choices[1], left + 4, right, n);
    if (a != 501500 && !(a == 500500 && same(right, left + 4)))
        return 1;
    unsigned b = run(choices[0], right + 4, left, n);
    if (b != 502500 && !(b == 501500 && same(left, right + 4)))
        return 2;
    if (right[0] < 999 || left[0] < 999)
        return 3;
    if (fill(argc ? ends[0] : right, argc, n) != 501500)
        return 4;
    return fill(argc ? ends[1] : left, argc, n) != 499500 ? 5 : 0;
}
