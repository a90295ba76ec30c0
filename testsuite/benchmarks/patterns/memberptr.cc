// A loop takes a pointer to a member function (and one to a data member); every caller names a
// constant one.
#include <cstdio>
#include <vector>
struct Unit {
    int armor, speed, level, luck;
    int attack() const { return level * 3 + luck; }
    int evade() const { return speed + (luck >> 1); }
    int guard() const { return armor - level; }
};
#ifdef BY_HAND
template <int (Unit::*get)() const, int Unit::*weight>
__attribute__((noinline)) static long total(const std::vector<Unit> &v)
#define TOTAL(v, g, w) total<g, w>(v)
#else
__attribute__((noinline)) static long total(const std::vector<Unit> &v, int (Unit::*get)() const,
                                            int Unit::*weight)
#define TOTAL total
#endif
{
    long sum = 0;
    for (const Unit &u : v)
        sum += (u.*get)() ^ u.*weight;
    return sum;
}
int main(int argc, char **)
{
    std::vector<Unit> v(1000);
    int s = argc;
    long sum = 0;
    for (auto &u : v)
        u = {s % 97, s % 13, s % 50, s % 7}, s += 31;
    for (int r = 0; r < 30000; r++) {
        v[r % 1000].luck++;
        sum += TOTAL(v, &Unit::attack, &Unit::speed) + TOTAL(v, &Unit::evade, &Unit::level) +
               TOTAL(v, &Unit::guard, &Unit::luck);
    }
    printf("%ld\n", sum);
}
