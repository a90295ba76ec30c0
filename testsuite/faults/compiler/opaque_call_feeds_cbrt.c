/* A constant gets to cbrt through a call that the analyses do not model.
 *
 *   B="gcc -O2 opaque_call_feeds_cbrt.c -lm"
 *   $B -o plain
 *   $B $(pkg-config --cflags ramet)
 *   test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
#define APART __attribute__((noinline))

struct margins {
    long unused[5];
    double side;
};

volatile struct margins shared;

APART static double root(struct margins margins, int volume)
{
    return margins.side + cbrt(volume);
}

APART static double run(const int *setting, int count)
{
    long total = 0;
    int volume = *setting;
    for (int i = 0; i < count; i++)
        total += i / volume;
    double side = root(shared, volume);
    printf("%ld ", total);
    return side;
}

APART static double run_nested(const int *setting, int count)
{
    long total = 0;
    int volume = *setting;
    for (int i = 0; i < count; i++)
        total += i / volume;
    long seen = total;
    double side = 0;
#ifndef __clang__
    APART double nested_root(int given)
    {
        seen++;
        return cbrt(given);
    }
    side = nested_root(volume);
#endif
    printf("%ld ", seen);
    return side;
}

APART static double run_indirect(double (*measure)(struct margins, int), int volume, int count)
{
    long total = 0;
    for (int i = 0; i < count; i++)
        total += i / volume;
    printf("%ld ", total);
    return measure(shared, volume);
}

static double bare_root(struct margins margins, int volume)
{
    return cbrt(volume);
}

APART static double run_on_result(const int *setting, int count)
{
    long total = 0;
    int volume = *setting, got = 0;
    for (int i = 0; i < count; i++)
        total += i / volume;
    printf("%ld ", total);
#ifndef __clang__
    int get(void)
    {
        /* This is too much to inline early. */
        if (shared.side) {
            printf("a%f", shared.side);
            printf("b%f", shared.side);
            printf("c%f", shared.side);
            printf("d%f", shared.side);
        }
        return volume;
    }
    got = get();
#endif
    return cbrt(got);
}

APART static void set(int *setting, int volume)
{
    *setting = volume;
}

int main(int argc, char **argv)
{
    int setting;
    set(&setting, 27);
    printf("%a\n", run(&setting, 1000 * argc));
    set(&setting, 27);
    printf("%a\n", run_nested(&setting, 1000 * argc));
    set(&setting, 27);
    printf("%a\n", run_on_result(&setting, 1000 * argc));
    printf("%a\n", run_indirect(bare_root, 27, 1000 * argc));
    printf("%a\n", run_indirect(root, argc, argc));
    return 0;
}
