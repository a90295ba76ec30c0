/* Code that knows the layout of a va_list: it makes lists of its own, and looks into the saved
 * registers. */
#include <stdarg.h>

#if defined __x86_64__ && defined __LP64__ && !defined __clang__
static volatile int rounds = 50;

static long last_again(int count, ...)
{
    va_list ap;
    va_start(ap, count);
    long sum = 0;
    while (count--)
        sum += va_arg(ap, long);
    sum += 100 * *(long *)((char *)ap->reg_save_area + ap->gp_offset - 8);
    va_end(ap);
    return sum;
}

__attribute__((noinline)) static long add_pairs(int count, va_list ap)
{
    long sum = 0;
    while (count--) {
        sum = sum * 10 + va_arg(ap, long);
        sum = sum * 10 + (long)va_arg(ap, double);
    }
    return sum;
}

union word {
    long integer;
    double number;
};

int main(void)
{
    for (long i = 0; i < rounds; i++) {
        if (last_again(2, 3L, i) != 3 + 101 * i)
            return 1;
        union word memory[] = {{1}, {.number = 2}, {3}, {.number = 4}}, registers[22] = {{0}};
        va_list flat = {{48, 176, memory, 0}};
        if (add_pairs(2, flat) != 1234)
            return 2;
        /* One vector register is left. */
        registers[20].number = 9;
        memory[1].integer = 5;
        memory[2].number = 6;
        va_list partial = {{48, 160, memory, registers}};
        if (add_pairs(2, partial) != 1956)
            return 3;
    }
    return 0;
}
#else
int main(void)
{
    return 0;
}
#endif
