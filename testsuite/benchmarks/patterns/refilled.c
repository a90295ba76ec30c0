/* A struct that has escaped is refilled with literals right before each call, and the callee reads
 * them first (the shape of GCC's ipcp-agg-2 to 8). */
#include <stdio.h>
struct job {
    unsigned radix, width, result;
};
__attribute__((noipa)) void report(struct job *j)
{
    __asm__ volatile("" ::"r"(j) : "memory");
}
#ifdef BY_HAND
__attribute__((always_inline)) inline
#else
__attribute__((noinline))
#endif
    static void
    digits(struct job *j, unsigned from)
{
    unsigned radix = j->radix, width = j->width, sum = 0;
    for (unsigned n = from; n < from + 1000; n++)
        for (unsigned x = n, d = 0; d < width; d++)
            sum += x % radix, x /= radix;
    j->result = sum;
    report(j);
}
int main(int argc, char **argv)
{
    unsigned sum = 0;
    struct job j;
    for (unsigned r = argc; r < 5000; r++) {
        j.radix = 10, j.width = 6;
        digits(&j, r * 97);
        sum += j.result;
        j.radix = 8, j.width = 7;
        digits(&j, r * 89);
        sum += j.result;
    }
    printf("%u\n", sum);
}
