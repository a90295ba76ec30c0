// A callback follows a pointer in a static, which its writer also knows by another name.
#include <new>
#define APART __attribute__((noinline)) static
struct Holder {
    int *pointer, number;
    Holder() = default;
    Holder(const Holder &other) : pointer(other.pointer), number(other.number) {}
    explicit Holder(int *to) : pointer(to), number(0) {}
};
static Holder passed, returned, rebuilt;
static void (*volatile hook)();

APART int share(const int *parts)
{
    return 1200 / *parts;
}
APART int by_name(const Holder *same, int *parts)
{
    passed.pointer = parts;
    hook();
    return same->number + share(parts);
}
APART Holder *get()
{
    return &returned;
}
APART int by_pointer(Holder *holder, int *parts)
{
    holder->pointer = parts;
    hook();
    return holder->number + share(parts);
}
APART Holder make(int *parts)
{
    Holder made(parts);
    hook();
    made.number = share(parts);
    return made;
}

int main()
{
    int first = 2, second = 2, third = 2;
    passed.number = returned.number = rebuilt.number = 1;
    hook = [] { *passed.pointer = 3; };
    if (by_name(&passed, &first) != 401)
        return 1;
    hook = [] { *returned.pointer = 3; };
    if (by_pointer(get(), &second) != 401)
        return 2;
    hook = [] { *rebuilt.pointer = 3; };
    new (&rebuilt) Holder(make(&third));
    return rebuilt.number != 400 ? 3 : 0;
}
