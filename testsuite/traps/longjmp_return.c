/* setjmp/longjmp: a callee restores a field on return, but leaves by longjmp with it changed. */
#include <setjmp.h>

struct parser {
    unsigned base, errors;
};
static struct parser parser;
static jmp_buf recover;

__attribute__((noinline)) static unsigned digits(const struct parser *p, unsigned n)
{
    unsigned count = 0;
    for (unsigned i = 0; i < n; i++)
        for (unsigned v = 4095; v; v /= p->base)
            count++;
    return count;
}

__attribute__((noinline)) static void hex_literal(struct parser *p, unsigned n)
{
    p->base = 16;
    if (digits(p, n) == 3000)
        longjmp(recover, 1);
    p->base = 2;
}

int main(int argc, char **argv)
{
    volatile unsigned n = 999 + (unsigned)argc, passes = 0;
    (void)argv;
    parser.base = 2;
    if (setjmp(recover))
        parser.errors++;
    if (digits(&parser, n) != (passes ? 3000 : 12000))
        return 1;
    if (passes++ == 0)
        hex_literal(&parser, n);
    return parser.errors != 1 || passes != 2 ? 2 : 0;
}
