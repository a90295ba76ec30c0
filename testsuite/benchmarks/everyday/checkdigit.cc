// Check digits with weights in vectors built from literals: a local one, one at namespace scope,
// and a function's static.
#include <cstdio>
#include <vector>
static const std::vector<unsigned> passport = {7, 3, 1, 7, 3, 1, 7, 3, 1};
__attribute__((noinline)) static unsigned
weigh(unsigned number, const std::vector<unsigned> &weights, unsigned modulus)
{
    unsigned sum = 0;
    for (size_t i = 0; i < weights.size(); i++, number >>= 3)
        sum += (number & 7) * weights[i];
    return sum % modulus;
}
__attribute__((noinline)) static unsigned coins(unsigned amount)
{
    static const std::vector<unsigned> values = {200, 100, 50, 20, 10, 5, 2};
    unsigned count = 0;
    for (unsigned value : values) {
        count += amount / value;
        amount %= value;
    }
    return count + amount;
}
int main(int argc, char **)
{
    const std::vector<unsigned> account = {2, 4, 8, 5, 10, 9};
    unsigned sum = 0;
    for (unsigned n = argc; n < 8000000; n++)
        sum += weigh(n, account, 11) + weigh(n, passport, 10) + coins(n);
    printf("%u\n", sum);
}
