/* C lets main call itself, so a static need not hold its initial value when main starts. */
static unsigned divisor = 2;

__attribute__((noinline)) static unsigned run(unsigned n)
{
    unsigned sum = 0;
    while (n--)
        sum += 60 / divisor;
    return sum;
}

int main(int argc, char **argv)
{
    if (run(9 + (unsigned)argc) != (argv ? 300 : 200))
        return 1;
    divisor = 3;
    return argv ? main(argc, 0) : 0;
}
