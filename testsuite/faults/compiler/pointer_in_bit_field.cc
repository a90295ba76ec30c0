/* A bit-field carries away the address of a static's block.
 *
 *   B="g++ -O2 pointer_in_bit_field.cc"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <cstdint>
#include <cstdio>
#define APART __attribute__((noinline)) static
union Tagged {
    int *p;
    struct {
        std::uintptr_t address : 56, tag : 8;
    } bits;
    __attribute__((noinline)) Tagged() : p(new int(2)) {}
};
APART int share(const int *parts)
{
    return 1200 / *parts;
}
APART void set(const Tagged &t)
{
    *(int *)(std::uintptr_t)t.bits.address = 3;
}
APART int f()
{
    static Tagged t;
    set(t);
    return share(t.p);
}
int main()
{
    std::printf("%d\n", f());
}
