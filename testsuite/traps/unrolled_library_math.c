/* With the options of -O3, GCC would unroll the inlined loop, and evaluate cbrt more exactly than
 * glibc does.  A clone must not get those options where its original lacks them. */
#include <math.h>

static const double volumes[] = {27, 64, 125, 216, 343, 27};
volatile unsigned unseen = 1000;

static double error_of(double root)
{
    return (root - (int)(root + 0.5)) * unseen / unseen;
}

#define SUM_OF_ERRORS(name, start)                                                                 \
    static double name(void)                                                                       \
    {                                                                                              \
        double sum = start;                                                                        \
        for (unsigned i = 0; i < 6; i++)                                                           \
            sum += error_of(cbrt(volumes[i]));                                                     \
        return sum;                                                                                \
    }
SUM_OF_ERRORS(for_clone, unseen % 2)
SUM_OF_ERRORS(for_reference, unseen % 4)

__attribute__((noinline)) static double cloned(unsigned radix)
{
    unsigned sum = 0;
    for (unsigned i = 0, count = unseen; i < count; i++)
        sum += i % radix;
    return for_clone() + (sum == 1);
}

/* Ramet leaves it alone. */
__attribute__((noipa)) static double reference(void)
{
    return for_reference();
}

int main(void)
{
    return cloned(7) != reference();
}
