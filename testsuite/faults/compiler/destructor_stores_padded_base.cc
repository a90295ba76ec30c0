/* A static's destructor stores to a base with tail padding, and the static is then read.
 *
 *   B="g++ -O2 destructor_stores_padded_base.cc"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <cstdio>
#include <new>
#define APART __attribute__((noinline))

struct Base {
    long parts;
    int step;
    Base(long given, int stride) : parts(given), step(stride) {}
};

struct Mode : Base {
    explicit Mode(const Base &base) : Base(base) {}
};

void report();
Base last(7, 1);

struct Settings {
    Mode mode;
    APART Settings() : mode(Base(3, 1)) {}
    APART ~Settings()
    {
        new (&mode) Mode(last);
        report();
    }
};

APART static long share(const Settings &settings)
{
    long total = 0;
    for (int i = 0; i < 1000; i++)
        total += (1200 + i) / settings.mode.parts;
    return total;
}

APART static long use()
{
    static Settings settings;
    return share(settings);
}

APART void report()
{
    printf("%ld\n", use());
}

int main()
{
    report();
}
