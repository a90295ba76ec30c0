/* A copy of a transaction's function would not log its stores.
 *
 *   gcc -O2 -fgnu-tm cancelled_transaction.c $(pkg-config --cflags ramet)
 *   ./a.out
 */
#ifndef __clang__
static volatile int zero;
unsigned total;

__attribute__((transaction_safe, noinline)) static void add_digits(unsigned radix, unsigned n)
{
    for (; n; n /= radix)
        total += n % radix;
}
int main(void)
{
    unsigned n = 12345 + zero;
    __transaction_atomic
    {
        add_digits(10, n);
        if (total)
            __transaction_cancel;
    }
    return total != 0;
}
#endif
