/* A clone hands its callback to a function that takes the root of what it returns or stores.
 *
 *   B="gcc -O2 callback_feeds_cbrt.c -lm" RAMET=$(pkg-config --cflags ramet)
 *   same() { $B $1 -o plain && $B $1 $RAMET && test "$(./a.out)" = "$(./plain)"; }
 *   same -DSTORED=0
 *   same -DSTORED=1
 *   same -DSTORED=2
 */
#include <math.h>
#include <stdio.h>
#define APART __attribute__((noinline)) static

typedef int source(int *);
struct job {
    source *get;
    int divisor;
};

static int shared_volume;

static int get_volume(int *place)
{
    shared_volume = *place = 27;
    return 27;
}

APART void set(struct job *job, source *get, int divisor)
{
    job->get = get;
    job->divisor = divisor;
}

APART double root(source *get)
{
    int volume;
#if STORED == 2
    int unused;
    get(&unused);
    volume = shared_volume;
#elif STORED
    get(&volume);
#else
    int unused;
    volume = get(&unused);
#endif
    return cbrt(volume);
}

APART double work(const struct job *job, int count)
{
    source *get = job->get;
    long total = 0;
    for (int i = 0, unused; i < count; i++)
        total += i / job->divisor + get(&unused);
    printf("%ld ", total);
    return root(get);
}

int main(int argc, char **argv)
{
    struct job job;
    set(&job, get_volume, 7);
    printf("%a\n", work(&job, 1000 * argc));
    return 0;
}
