// A fixed-capacity ring whose non-template base keeps the capacity and a pointer to the derived
// class's own array.
#include <cstddef>
#include <cstdio>
#ifdef BY_HAND
template <size_t size> struct RingBase {
    int *slots;
    size_t in = 0, out = 0;
    RingBase(int *s, size_t) : slots(s) {}
#define BASE RingBase<N + 1>
#else
struct RingBase {
    int *slots;
    const size_t size;
    size_t in = 0, out = 0;
    RingBase(int *s, size_t n) : slots(s), size(n) {}
#define BASE RingBase
#endif
    __attribute__((noinline)) void push(int x)
    {
        slots[in] = x;
        in = (in + 1) % size;
        if (in == out)
            out = (out + 1) % size;
    }
    __attribute__((noinline)) int pop()
    {
        int x = slots[out];
        out = (out + 1) % size;
        return x;
    }
};
template <size_t N> struct Ring : BASE {
    int storage[N + 1];
    Ring() : BASE(storage, N + 1) {}
};
int main(int argc, char **)
{
    Ring<63> a;
    Ring<15> b;
    unsigned sum = 0;
    for (int i = argc; i < 12000000; i++) {
        a.push(i);
        a.push(sum);
        b.push(a.pop());
        sum += b.pop();
    }
    printf("%u\n", sum);
}
