/* GCC rounds a complex quotient of constants otherwise, also where the division may throw.
 *
 *   B="g++ -O2 -fnon-call-exceptions quotient_that_may_throw.cc"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <cstdio>

__attribute__((noinline)) static void run(int divisor, int count)
{
    long total = 0;
    for (int i = 0; i < count; i++)
        total += i / divisor;
    try {
        _Complex double above = {1, double(divisor)}, below = {double(divisor), 3};
        _Complex double quotient = above / below;
        std::printf("%ld %a %a\n", total, __real__ quotient, __imag__ quotient);
    } catch (...) {
        std::puts("caught");
    }
}

int main(int argc, char **)
{
    run(7, 1000 * argc);
    run(11, 1000 * argc);
    run(argc, argc);
}
