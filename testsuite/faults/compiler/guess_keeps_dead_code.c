/* The linker discards `unused`, which calls what does not exist.  A guess must not name it.
 *   F="-O2 -ffunction-sections -fdata-sections -Wl,--gc-sections $(pkg-config --cflags ramet)"; gcc $F guess_keeps_dead_code.c && ./a.out && gcc $F -fplugin-arg-ramet-profile-generate guess_keeps_dead_code.c $(pkg-config --libs ramet-profile)
 */
#include <stdlib.h>

struct filter {
    int (*apply)(int);
};

struct filter *volatile shared;

int missing(int value);

static int used(int value)
{
    return value + 1;
}

static int unused(int value)
{
    return 2 * missing(value);
}

void never_called(struct filter *filter)
{
    filter->apply = unused;
}

__attribute__((noinline)) int total(struct filter *filter, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += filter->apply(i);
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    shared = malloc(sizeof *shared);
    shared->apply = used;
    return total(shared, 2 + argc) != 6;
}
