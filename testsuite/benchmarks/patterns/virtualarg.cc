// A non-virtual interface: a base-class loop calls a virtual step, on objects that a helper
// receives as references to a final class.
#include <cstdio>
#include <memory>
#include <vector>
struct Sum {
    virtual ~Sum() = default;
    virtual unsigned step(unsigned) const = 0;
#ifdef BY_HAND
    template <class T>
    __attribute__((noinline)) static unsigned over(const T &t, const std::vector<unsigned> &v)
    {
        unsigned s = 0;
        for (unsigned x : v)
            s += t.step(x);
        return s;
    }
#define OVER(o, v) Sum::over(o, v)
#else
    __attribute__((noinline)) unsigned over(const std::vector<unsigned> &v) const
    {
        unsigned s = 0;
        for (unsigned x : v)
            s += step(x);
        return s;
    }
#define OVER(o, v) (o).over(v)
#endif
};
struct Low final : Sum {
    unsigned step(unsigned x) const override { return x & 255; }
};
struct High final : Sum {
    unsigned step(unsigned x) const override { return x >> 20; }
};
struct Mix final : Sum {
    unsigned step(unsigned x) const override { return x ^ x >> 7; }
};
struct Registry {
    Low low;
    High high;
    Mix mix;
};
std::vector<Registry> registries(3);
__attribute__((noinline)) unsigned all(const Low &l, const High &h, const Mix &m,
                                       const std::vector<unsigned> &v)
{
    return OVER(l, v) + OVER(h, v) + OVER(m, v);
}
int main(int argc, char **)
{
    std::vector<unsigned> v(2000);
    unsigned s = argc, sum = 0;
    for (auto &x : v)
        x = s = s * 1664525 + 1013904223;
    for (int r = 0; r < 15000; r++) {
        auto &g = registries[r % 3];
        v[r % 2000]++;
        sum += all(g.low, g.high, g.mix, v);
    }
    printf("%u\n", sum);
}
