/* A call's result is stored in a base class, and leaves the member in its tail padding.
 *
 *   B="g++ -O2 result_in_base_class.cc"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <cstdio>
struct Base {
    int a = 0;
    char c = 0;
};
struct Derived : Base {
    char d;
};
static const Base presets[2] = {{1, 2}, {3, 4}};
__attribute__((noinline)) static Base preset(int i)
{
    return presets[i];
}
__attribute__((noinline)) static int use(const Derived &v, int n)
{
    int s = v.a;
    for (int i = 0; i < n; i++)
        s += i / (v.d + 1);
    return s;
}
int main(int argc, char **)
{
    Derived v{preset(1), 9};
    printf("%d", use(v, argc * 1000));
    return preset(argc).c != 4;
}
