// What a callee leaves in a field when it returns is not what it leaves when it throws.
struct Rate {
    unsigned divisor;
};

__attribute__((noipa)) static void may_throw(bool fails)
{
    if (fails)
        throw 1;
}

__attribute__((noinline)) static void update(Rate *r, bool fails)
{
    r->divisor = 5;
    may_throw(fails);
    r->divisor = 2;
}

__attribute__((noinline)) static unsigned run(const Rate *r, unsigned n)
{
    unsigned sum = 0;
    while (n--)
        sum += 60 / r->divisor;
    return sum;
}

int main(int argc, char **)
{
    unsigned n = 9 + argc;
    Rate r = {2};
    try {
        update(&r, argc > 0);
    } catch (int) {
        return run(&r, n) != 120;
    }
    return run(&r, n) != 300 ? 2 : 3;
}
