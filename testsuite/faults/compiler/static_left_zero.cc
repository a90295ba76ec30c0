/* One inlined copy of a static's initializer stores nothing, and runs first.
 *
 *   B="g++ -O2 static_left_zero.cc"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <cstdio>
static inline __attribute__((always_inline)) int &slot(bool wide)
{
    static int c = wide ? 7 : c;
    return c;
}
__attribute__((noinline)) static int sum(const int &c, int n)
{
    int s = 0;
    for (int i = 0; i < n; i++)
        s += i % (c + 1);
    return s;
}
__attribute__((noinline)) int narrow(int n)
{
    return sum(slot(false), n);
}
__attribute__((noinline)) int wide(int n)
{
    return sum(slot(true), n);
}
int main(int argc, char **)
{
    int a = narrow(argc * 100), b = wide(argc * 100);
    printf("%d %d\n", a, b);
}
