/* GCC's call of a split function's other part may put its result straight into a variable whose
 * address is taken.  Such a call must be followed like any other.
 *
 *   B="gcc -O2 split_call_into_variable.c"
 *   $B -o plain && $B $(pkg-config --cflags ramet) -fopt-info-ipa 2>remarks
 *   test "$(./a.out)" = "$(./plain)" && grep "specialized total.part.0 for radix = 10" remarks
 */
#include <stdio.h>

static volatile unsigned count = 1000;

__attribute__((noipa)) static void note(unsigned *sum)
{
    *sum += count;
}

static unsigned total(unsigned length, unsigned radix)
{
    unsigned sum;
    if (!length) {
        sum = 0;
    } else {
        unsigned digits = 0;
        for (unsigned i = 0; i < length; i++)
            for (unsigned rest = i; rest; rest /= radix)
                digits += rest % radix;
        sum = digits;
        note(&sum);
        note(&sum);
        note(&sum);
    }
    return sum;
}

int main(void)
{
    unsigned sum = 0;
    for (int i = 0; i < 100; i++)
        sum += total(count, 10) + total(count, count);
    printf("%u\n", sum);
    return 0;
}
