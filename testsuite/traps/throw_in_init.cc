// C++ exception thrown midway through an init: only some of the fields are set.
struct Layout {
    unsigned width, divisor, pad;
};

__attribute__((noinline)) static void require(bool ok)
{
    if (!ok)
        throw 1;
}

__attribute__((noinline)) static void init(Layout &l, unsigned width, unsigned divisor, bool ok)
{
    l.width = width;
    require(ok);
    l.divisor = divisor;
    l.pad = 0;
}

__attribute__((noinline)) static unsigned area(const Layout &l, unsigned n)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++)
        sum += l.width / l.divisor + l.pad;
    return sum;
}

struct Report {
    const Layout &layout;
    unsigned n, &result;
    ~Report() { result = area(layout, n); }
};

int main(int argc, char **)
{
    unsigned n = 999 + static_cast<unsigned>(argc), unwinding = 0, handler = 0;
    Layout a = {12, 2, 1}, b = {12, 2, 1};
    init(a, 60, 5, argc == 1);
    try {
        Report report = {b, n, unwinding};
        init(b, 90, 9, argc != 1);
    } catch (int) {
        handler = area(b, n);
    }
    return area(a, n) != 12000 || unwinding != 46000 || handler != 46000 || area(b, n) != 46000;
}
