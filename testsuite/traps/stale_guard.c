/* A heap field that is nearly always the same on entry, but is changed inside the
   loop by a byte store: a guard checked once on entry goes stale. */
#include <stddef.h>
#include <stdlib.h>

struct format {
    unsigned char divisor, scratch;
};

__attribute__((noinline)) static unsigned run(const struct format *f, unsigned char *out,
                                              unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) {
        sum += 120 / f->divisor;
        *out = i < 499 ? 3 : 6;
    }
    return sum;
}

static volatile unsigned char usual = 3;
static volatile int odd_round = 777;

int main(int argc, char **argv)
{
    unsigned n = 999 + (unsigned)argc;
    struct format *f = malloc(sizeof *f);
    int wrong = 0;
    (void)argv;
    if (!f)
        return 9;
    for (int round = 0; round < 1000; round++) {
        size_t offset = round == odd_round ? offsetof(struct format, divisor)
                                           : offsetof(struct format, scratch);
        f->divisor = usual;
        wrong |= run(f, (unsigned char *)f + offset, n) != (round == odd_round ? 30000 : 40000);
    }
    free(f);
    return wrong;
}
