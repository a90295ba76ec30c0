/* Two restrict pointers are apart within one call.  Copies of an inlined loop for two trips of the
 * loop around it must not take them to be apart across calls. */
static int first[8], second[8];
int *volatile arrays[] = {first, second, second, first};
volatile int one = 1;

static inline __attribute__((always_inline)) void triple(int *restrict to, const int *restrict from,
                                                         int count)
{
    int i = 0;
    do
        to[i] = from[i] * 3 + 1;
    while (++i < count);
}

__attribute__((noinline)) static void run(int rounds, int count, int start)
{
    int *to = arrays[0], *from = arrays[1], *next_to = arrays[2], *next_from = arrays[3], *held;
    to[0] = start;
    next_from[0] = start + 1;
    for (int i = 0; i < rounds; i++) {
        triple(to, from, count);
        held = to, to = next_to, next_to = held;
        held = from, from = next_from, next_from = held;
    }
}

int main(void)
{
    for (int i = 0; i < 2000; i++) {
        second[0] = i;
        run(2, 1, i);
        if (first[0] != 3 * i + 1 || second[0] != 9 * i + 4)
            return 1;
        run(one, one, i);
    }
    return 0;
}
