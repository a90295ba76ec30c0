// Members that a callee hands to the library, in a loop short enough to be run trip by trip.
#include <string>
#define APART __attribute__((noinline)) static
struct Counter {
    int step, count;
};

APART void bump(Counter &counter)
{
    __atomic_fetch_add(&counter.count, 1, __ATOMIC_RELAXED);
}
APART void extend(std::string &text)
{
    text.append("ab");
}
APART int counted()
{
    Counter counter = {1, 0};
    int sum = 0;
    for (int i = 0; i < 5; i++) {
        bump(counter);
        sum += counter.count;
    }
    return sum;
}
APART size_t measured()
{
    std::string text;
    size_t sum = 0;
    for (int i = 0; i < 5; i++) {
        extend(text);
        sum += text.size();
    }
    return sum;
}

int main()
{
    return counted() != 15 ? 1 : measured() != 30 ? 2 : 0;
}
