// A class owns its strategy through unique_ptr<Base>, made by make_unique<Known> in the caller; the
// hot loop calls it virtually.
#include <cstdio>
#include <memory>
#include <vector>
struct Curve {
    virtual ~Curve() = default;
    virtual int at(int) const = 0;
};
struct Clip final : Curve {
    int top;
    Clip(int t) : top(t) {}
    int at(int x) const override { return x > top ? top : x; }
};
struct Gain final : Curve {
    int by;
    Gain(int b) : by(b) {}
    int at(int x) const override { return x * by >> 4; }
};
struct Fold final : Curve {
    int at(int x) const override { return x ^ x >> 3; }
};
#ifdef BY_HAND
template <class Curve>
#endif
struct Stage {
    std::unique_ptr<Curve> curve;
    long seen = 0;
    explicit Stage(std::unique_ptr<Curve> c) : curve(std::move(c)) {}
    __attribute__((noinline)) long run(const std::vector<int> &v)
    {
        long sum = 0;
        for (int x : v)
            sum += curve->at(x);
        seen += v.size();
        return sum;
    }
};
int main(int argc, char **)
{
    std::vector<int> v(2000);
    int s = argc;
    long sum = 0;
    for (auto &x : v)
        x = (s += 7919) % 5000;
    Stage a(std::make_unique<Clip>(3000));
    Stage b(std::make_unique<Gain>(21));
    Stage c(std::make_unique<Fold>());
    for (int r = 0; r < 15000; r++)
        v[r % 2000]++, sum += a.run(v) + b.run(v) + c.run(v);
    printf("%ld\n", sum + a.seen);
}
