/* ThreadSanitizer puts a cleanup around a `musttail` call, which GCC rejects if the call never returns.
 *
 *   g++ -O2 -fsanitize=thread $(pkg-config --cflags ramet) -c musttail_that_always_throws.cc
 */
#define APART __attribute__((noinline)) static
#if __GNUC__ >= 15
#define MUST_TAIL __attribute__((musttail))
#else
#define MUST_TAIL
#endif

volatile int sink;

APART int reject(int divisor, int number)
{
    sink = number / divisor;
    if (divisor == 7)
        throw number;
    return 2;
}

APART int step(int divisor, int number)
{
    sink = number % divisor;
    if (number % 50 == 0)
        MUST_TAIL return reject(divisor, number);
    return 1;
}

int run(int divisor)
{
    int sum = 0;
    for (int i = 0; i < 3000; i++)
        try {
            sum += step(divisor, i) + step(7, i);
        } catch (int number) {
            sum += number;
        }
    return sum;
}
