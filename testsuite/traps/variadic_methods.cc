// Variadic constructors, methods and overriders, and an exception that leaves in mid-list.
#include <cstdarg>

static volatile int rounds = 50;

struct Empty {
};

struct Base {
    int total = 0;
    explicit Base(int count, ...)
    {
        va_list ap;
        va_start(ap, count);
        while (count--)
            total += va_arg(ap, int) * weight();
        va_end(ap);
    }
    virtual int weight() const { return 1; }
    virtual int add(int, ...) { return -1; }
    virtual ~Base() = default;
};

struct Ending {
    va_list &ap;
    int &count;
    ~Ending()
    {
        count += va_arg(ap, int);
        va_end(ap);
    }
};

struct Derived : Base {
    explicit Derived(int n) : Base(2, n, 4) {}
    int weight() const override { return 10; }
    int add(int count, ...) override
    {
        va_list ap;
        va_start(ap, count);
        Ending ending{ap, total};
        while (count--) {
            int number = va_arg(ap, int);
            if (number < 0)
                throw number;
            total += number * weight();
        }
        return total;
    }
};

// An empty class takes no place in the list.
inline int after_empty(int count, ...)
{
    va_list ap;
    va_start(ap, count);
    while (count--)
        va_arg(ap, Empty);
    int number = va_arg(ap, int);
    va_end(ap);
    return number;
}

int main()
{
    for (int i = 0; i < rounds; i++) {
        Derived derived(i);
        Base &base = derived;
        if (base.add(2, 1, 2, 3) != i + 34 || after_empty(2, Empty{}, Empty{}, i, 5) != i)
            return 1;
        try {
            base.add(3, 1, -1, 2, 1000);
            return 2;
        } catch (int) {
        }
        if (derived.total != i + 49)
            return 3;
    }
}
