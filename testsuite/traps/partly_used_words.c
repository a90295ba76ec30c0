/* Only some bits of a word are tested, among them a sign that a shift has spread. */
#include <stdlib.h>

#define VISIBLE __attribute__((noinline))

struct settings {
    long long word;
};

static struct settings *volatile shared;
static volatile long long words[] = {4, -8, 0, 5, -1, -2};

VISIBLE void choose(struct settings *settings, int choice)
{
    if (choice == 1)
        settings->word = -8;
    else if (choice == 2)
        settings->word = 5;
}

VISIBLE static int weigh(const struct settings *settings, int count)
{
    long long word = settings->word;
    int sum = 0;
    for (int i = 0; i < count; i++) {
        sum += word >> 60 & 0x70 ? i / 3 : 100;
        sum += word & 1 ? i % 3 : 0;
    }
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    shared = malloc(sizeof *shared);
    for (int i = 0; i < 3000; i++) {
        long long word = shared->word = words[i % 6];
        choose(shared, argc - 1);
        if (weigh(shared, 5 + argc) != (word < 0 ? 3 : 600) + (word & 1 ? 6 : 0))
            abort();
    }
    free(shared);
    return 0;
}
