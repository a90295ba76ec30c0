// A local is destroyed and built again, and then reached only by a pointer that was kept.
#include <cstdlib>
#include <new>
#define OPAQUE __attribute__((noipa)) static
static volatile int three = 3;

struct buffer {
    buffer() {} // leaves the bytes unset
    ~buffer() {}
    char data[64];
};
static buffer *current;

OPAQUE void choose(buffer *chosen)
{
    current = chosen;
}
OPAQUE void put(char *place, char value)
{
    *(place ? place : current->data) = value;
}
OPAQUE int get()
{
    return current->data[0];
}
__attribute__((noinline)) static int run(int mode)
{
    buffer first;
    choose(&first);
    if (mode == 2) {
        first.~buffer();
        new (&first) buffer;
    }
    put(nullptr, 1);
    {
        char second[64];
        put(second, 2);
    }
    return get() * 1200 / mode + 1200 % mode;
}
// Here its storage never ends.
__attribute__((noinline)) static void finish(int mode, bool is_wrong)
{
    buffer first;
    choose(&first);
    if (mode == 2) {
        first.~buffer();
        new (&first) buffer;
    }
    put(nullptr, 1);
    {
        char second[64];
        put(second, 2);
    }
    std::exit(is_wrong || get() * 1200 / mode + 1200 % mode != 600);
}
int main()
{
    bool is_wrong = run(three) != 400;
    for (int i = 0; i < 1000; i++)
        is_wrong |= run(2) != 600;
    if (three != 3)
        finish(three, is_wrong);
    finish(2, is_wrong);
}
