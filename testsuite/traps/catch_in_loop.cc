// A loop with a constant trip count invites unrolling, but this one holds a handler.
__attribute__((noipa)) static unsigned checked(unsigned value)
{
    if (value % 2)
        throw value;
    return value;
}

__attribute__((noinline)) static unsigned run(const char *format, unsigned start)
{
    unsigned sum = 0;
    for (; *format; format++) {
        try {
            sum += checked(start++) / (*format - '0');
        } catch (unsigned odd) {
            sum += 100 * odd;
        }
    }
    return sum;
}

int main(int argc, char **)
{
    return run("123", argc + 3) != 506 || run("42", argc + 6) != 704;
}
