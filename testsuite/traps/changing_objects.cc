// C++ objects that change although they are const, by value, or of a known type.
#include <new>

#define VISIBLE __attribute__((noinline))

namespace
{

struct Rate;
Rate *latest;

struct Rate {
    mutable unsigned divisor;
    constexpr Rate() : divisor(2) {}
    VISIBLE explicit Rate(unsigned d) : divisor(d) { latest = this; }
    VISIBLE Rate(const Rate &other) : divisor(other.divisor) { latest = this; }
};

VISIBLE unsigned run(const Rate &r, unsigned n)
{
    unsigned sum = 0;
    while (n--)
        sum += 60 / r.divisor;
    return sum;
}

// The caller built both the argument and the result in place, and their addresses are known.
VISIBLE unsigned by_value(Rate r, unsigned n) // NOLINT(performance-unnecessary-value-param)
{
    r.divisor = 2;
    latest->divisor = 3;
    return run(r, n);
}

VISIBLE Rate make()
{
    Rate made(5);
    made.divisor = 2;
    return made;
}

struct Base {
    virtual unsigned divisor() const { return 2; }
};

struct Derived : Base {
    unsigned divisor() const override { return 3; }
};

VISIBLE unsigned ask(const Base *b, unsigned (Base::*method)() const)
{
    return (b->*method)() * 10 + b->divisor();
}

VISIBLE Base *replace(Base *b)
{
    return new (b) Derived;
}

__attribute__((noipa)) unsigned three()
{
    return 3;
}

const Rate constant;
struct Limits {
    unsigned fixed, computed;
};
const Limits limits = {1, three()};

VISIBLE unsigned total(const Limits *l)
{
    return l->fixed + l->computed;
}

} // namespace

int main(int argc, char **)
{
    unsigned n = 9 + argc;
    constant.divisor = 3;
    if (run(constant, n) != 200 || by_value(constant, n) != 200 || total(&limits) != 4)
        return 1;
    Rate made = make();
    latest->divisor = 6;
    if (run(made, n) != 100)
        return 2;
    alignas(Base) char storage[sizeof(Derived)];
    Base *b = new (storage) Base;
    if (ask(b, &Base::divisor) != 22)
        return 3;
    return ask(replace(b), &Base::divisor) != 33 ? 4 : 0;
}
