/* -flive-patching=inline-only-static promises that a public function is neither copied nor analysed
 * into its callers, so that replacing it is enough.  objcopy stands in for the patch here.
 * Only without LTO.
 *
 *   gcc -O2 -ffunction-sections -flive-patching=inline-only-static \
 *       $(pkg-config --cflags ramet) -c live_patching.c
 *   objcopy -W limit -W sum live_patching.o
 *   gcc -DPATCH live_patching.c live_patching.o && ./a.out       # passes without the plugin */
#ifdef PATCH
#include <stdio.h>
unsigned caller(const unsigned *, unsigned);
unsigned limit(void)
{
    return 1000;
}
unsigned sum(const unsigned *items, unsigned count, unsigned modulus)
{
    return modulus;
}
int main(void)
{
    unsigned result = caller((unsigned[]){13, 14}, 2);
    printf("%u\n", result);
    return result != 1000;
}
#else
unsigned limit(void)
{
    return 10;
}
unsigned sum(const unsigned *items, unsigned count, unsigned modulus)
{
    unsigned total = 0;
    while (count--)
        total += *items++ % modulus;
    return total;
}
unsigned caller(const unsigned *items, unsigned count)
{
    return sum(items, count, limit());
}
#endif
