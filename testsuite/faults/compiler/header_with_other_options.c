/* The header is precompiled without -fprofile-use, and a clone has options of its own.  GCC's
 * inliner must not crash for want of the command line's.
 *   echo '#include <stdio.h>' > all.h && gcc -O2 all.h
 *   gcc -O2 -include all.h -fprofile-generate header_with_other_options.c && ./a.out
 *   gcc -O2 -include all.h -fprofile-use $(pkg-config --cflags ramet) header_with_other_options.c && ./a.out
 */
volatile unsigned count = 1000;

__attribute__((noinline)) static unsigned digit_sum(unsigned n, unsigned radix)
{
    unsigned sum = 0;
    for (; n; n /= radix)
        sum += n % radix;
    return sum;
}

int main(void)
{
    unsigned sum = 0;
    for (unsigned n = 0; n < count; n++)
        sum += digit_sum(n, 10) + digit_sum(n, 7);
    return sum == 0;
}
