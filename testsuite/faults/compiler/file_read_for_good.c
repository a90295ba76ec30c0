/* A file's only function is read for good, and a collection must not free the file's data.
 *
 *   echo '__attribute__((noinline)) int one() { volatile int i = 1; return i; }' > one.c
 *   B="gcc -O2 -std=gnu11 -flto -flto-partition=1to1 $(pkg-config --cflags ramet)"
 *   $B -fplugin-arg-ramet-stress one.c file_read_for_good.c && ./a.out
 */
int one();
volatile unsigned seven = 7;
#define SUM(name)                                                                                  \
    __attribute__((noinline)) unsigned name(unsigned modulus)                                      \
    {                                                                                              \
        unsigned sum = one();                                                                      \
        for (unsigned i = 0; i < 1000 + seven; i++)                                                \
            sum += i % modulus + __LINE__;                                                         \
        return sum;                                                                                \
    }
SUM(a)
SUM(b)
SUM(c)
SUM(d)
SUM(e)
SUM(f)
int main(void)
{
    return !(a(3) + b(4) + c(5) + d(6) + e(7) + f(seven));
}
