/* Copying a base class leaves the pointer that lies in its tail padding.
 *
 *   B="g++ -O2 pointer_in_tail_padding.cc"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <cstdio>
#define APART __attribute__((noinline))
struct alignas(16) Base {
    int x[5];
    Base(int v) : x{v} {}
};
struct V {
    int *p;
    V(int *q) : p(q) {}
};
struct D : Base, virtual V {
    APART D(const Base &b, int *q) : V(q), Base(b) {}
};
APART static int share(const int &parts)
{
    return 1200 / parts;
}
APART static void set(V &v)
{
    *v.p = 3;
}
int main(int c, char **)
{
    int parts = 2;
    D d(Base(c), &parts);
    set(d);
    std::printf("%d\n", share(parts));
}
