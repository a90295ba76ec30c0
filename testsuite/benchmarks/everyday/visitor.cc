// A grid is walked through a function reference, by closures that capture their settings by
// reference.
#include <cstdio>
#include <vector>
class CellVisitor
{
    void *closure;
    void (*call)(void *, unsigned);

public:
    template <class F>
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload)
    CellVisitor(F &&f)
        : closure(&f), call([](void *c, unsigned cell) { (*static_cast<F *>(c))(cell); })
    {
    }
    void operator()(unsigned cell) const { call(closure, cell); }
};
__attribute__((noinline)) static void each_cell(const std::vector<unsigned> &grid,
                                                CellVisitor visit)
{
    for (unsigned cell : grid)
        visit(cell);
}
__attribute__((noinline)) static unsigned long quantized(const std::vector<unsigned> &grid,
                                                         unsigned step, unsigned limit)
{
    unsigned long sum = 0;
    each_cell(grid, [&](unsigned cell) { sum += cell / step < limit ? cell / step : limit; });
    return sum;
}
int main(int argc, char **)
{
    std::vector<unsigned> grid(4096);
    for (unsigned i = 0; i < grid.size(); i++)
        grid[i] = (i + argc) * 2654435761u >> 12;
    unsigned long sum = 0;
    unsigned modulus = 7, multiples = 0;
    for (unsigned round = 0; round < 5000; round++) {
        grid[round % 4096]++;
        sum += quantized(grid, 10, 50000) + quantized(grid, 256, 3000);
        each_cell(grid, [&](unsigned cell) { multiples += cell % modulus == 0; });
    }
    printf("%lu %u\n", sum, multiples);
}
