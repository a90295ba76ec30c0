/* A static is still zero if its initializer has thrown, or was jumped over.
 *
 *   B="g++ -O2 static_not_built.cc"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet) -fplugin-arg-ramet-stress
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <cstdio>
#define APART __attribute__((noinline)) static
static volatile int fails = 1;
APART int compute()
{
    if (fails)
        throw 1;
    return 2;
}
struct Two {
    int parts = 2;
    __attribute__((noinline)) Two() {}
};
APART int share(const int *parts)
{
    return 1200 / (*parts + 1);
}
APART int after_exception()
{
    const int *parts = nullptr;
    try {
        static int failed = (parts = &failed, compute());
        parts = &failed;
    } catch (...) {
        fails = 1;
    }
    return share(parts);
}
APART int after_jump()
{
    if (fails)
        goto use;
    static Two skipped;
use:
    return share(&skipped.parts);
}
int main()
{
    std::printf("%d %d\n", after_exception(), after_jump());
}
