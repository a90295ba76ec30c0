// Statics that look as if they were built once and then only read.
#include <cstdlib>
#define APART __attribute__((noinline)) static
struct Table {
    int *sizes;
    __attribute__((noinline)) explicit Table(int first) : sizes(new int[2]{first, 5}) {}
};
static volatile int zero;
static int *leaked;

APART int share(const Table &table)
{
    return 1200 / table.sizes[0];
}
APART void set(int *size)
{
    *size = 3;
}
APART const Table &written_through()
{
    static const Table table(2);
    return table;
}
APART int written_through_copy()
{
    static const Table table(2);
    Table copy = table;
    void (*volatile change)(Table &) = [](Table &t) { t.sizes[0] = 3; };
    change(copy);
    return share(table);
}
APART int from_argument(int first)
{
    static const Table table(first);
    return share(table);
}
struct Borrower {
    int *sizes;
    __attribute__((noinline)) explicit Borrower(int *&also) : sizes(also = new int(2)) {}
};
APART int shared_with_local()
{
    int *also = nullptr;
    static const Borrower borrower(also);
    if (also)
        set(also);
    return 1200 / *borrower.sizes;
}
APART int leaked_by_constructor()
{
    static const Borrower borrower(leaked);
    set(leaked);
    return 1200 / *borrower.sizes;
}

// This one is read before it is built.
APART int late_plus_one();
APART int seven()
{
    return zero * 0 + 7;
}
static const int early = late_plus_one();
static const int late = seven();
static int late_plus_one()
{
    return late + 1;
}

int main()
{
    set(written_through().sizes);
    if (share(written_through()) != 400 || written_through_copy() != 400)
        return 1;
    if (from_argument(3) != 400 || from_argument(2) != 400)
        return 2;
    if (shared_with_local() != 400 || leaked_by_constructor() != 400)
        return 3;
    return early != 1 || late_plus_one() != 8 ? 4 : 0;
}
