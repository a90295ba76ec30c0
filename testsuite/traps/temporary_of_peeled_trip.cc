// A later trip finds the address of its temporary in memory, where an earlier one left it.
#include <cstdint>
#define APART __attribute__((noinline)) static
static volatile int zero, three = 3;

struct buffer {
    buffer() {} // leaves the bytes unset
    int data[16];
};

__attribute__((noclone)) APART void set_through(const std::uintptr_t *word, int value)
{
    *reinterpret_cast<int *>(*word) = value;
}
__attribute__((noclone)) APART int get_through(const std::uintptr_t *word)
{
    return *reinterpret_cast<int *>(*word);
}
APART int run(int trips, int offset)
{
    int sum = 0;
    std::uintptr_t word;
    for (int i = 0; i < trips; i++) {
        buffer &&first = buffer();
        word = reinterpret_cast<std::uintptr_t>(first.data + (offset + i / 2));
        set_through(&word, 1);
        if (i == 1) {
            int second[16];
            auto other = reinterpret_cast<std::uintptr_t>(second);
            set_through(&other, 2);
            sum += get_through(&other) - 2;
        }
        sum += get_through(&word) * 12 / trips;
    }
    return sum;
}
int main()
{
    bool is_wrong = run(three, zero) != 12;
    for (int i = 0; i < 1000; i++)
        is_wrong |= run(2, zero) != 12;
    return is_wrong;
}
