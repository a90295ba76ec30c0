/* Library functions that return, or store, a pointer into their argument. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

struct record {
    char text[8];
    unsigned char divisor;
};

__attribute__((noinline)) static unsigned run(const struct record *r, unsigned n)
{
    unsigned sum = 0;
    while (n--)
        sum += 60 / r->divisor;
    return sum;
}

__attribute__((pure, noipa)) static char *identity(const struct record *r)
{
    return (char *)r;
}

int main(int argc, char **argv)
{
    unsigned n = 9 + (unsigned)argc;
    struct record a = {"12", 2}, b = a, c = a, d = a, e = a, f = a, g = a, h = a;
    char *end;
    (void)argv;
    *(char *)memchr(&a, 1 + argc, sizeof a) = 3;
    *(char *)mempcpy(&b, "abcdefghi", 7 + (size_t)argc) = 3;
    strchr((char *)&c, '0' + argc)[8] = 3;
    strtol((char *)&d, &end, 10);
    end[6] = 3;
    identity(&e)[8] = 3;
    ((char *)__builtin_assume_aligned(&f, 1))[8] = 3;
    strncpy((char *)&g, argc ? "abcdefgh\3" : "", 8 + (size_t)argc);
    stpcpy((char *)&h, argc > 0 ? "abc" : "x")[5] = 3;
    return (run(&a, n) != 200) | (run(&b, n) != 200) << 1 | (run(&c, n) != 200) << 2 |
           (run(&d, n) != 200) << 3 | (run(&e, n) != 200) << 4 | (run(&f, n) != 200) << 5 |
           (run(&g, n) != 200) << 6 | (run(&h, n) != 200) << 7;
}
