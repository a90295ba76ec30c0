/* memset and memcpy that start at one field and run over its neighbours. */
#include <stddef.h>
#include <string.h>

struct state {
    unsigned divisor, count, bonus, shift;
};

__attribute__((noinline)) static void clear(void *p, size_t size)
{
    memset(p, 0, size);
}

__attribute__((noinline)) static unsigned run(struct state *s, const void *saved, size_t size,
                                              unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) {
        sum += (60 / s->divisor + s->bonus) << s->shift;
        if (++s->count == 400)
            memcpy((char *)s + offsetof(struct state, count), saved, size);
    }
    return sum;
}

int main(int argc, char **argv)
{
    static const unsigned saved[3] = {401, 5, 0};
    unsigned n = 999 + (unsigned)argc;
    size_t three = (size_t)(2 + argc) * sizeof(unsigned);
    struct state a = {3, 0, 1, 1}, b = {3, 0, 1, 1}, c = {4, 7, 9, 2};
    (void)argv;
    if (run(&a, saved, sizeof(unsigned), n) != 42000)
        return 1;
    if (run(&b, saved, three, n) != 31800)
        return 2;
    clear((char *)&c + offsetof(struct state, count), three);
    return run(&c, saved, sizeof(unsigned), n) != 15000 ? 3 : 0;
}
