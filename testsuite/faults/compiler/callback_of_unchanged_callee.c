/* A clone hands its constant callback to a function that stays as it is, and GCC takes it further.
 *
 *   B="gcc -O2 callback_of_unchanged_callee.c -lm" RAMET=$(pkg-config --cflags ramet)
 *   same() { $B $1 -o plain && $B $1 $RAMET && test "$(./a.out)" = "$(./plain)"; }
 *   same -DCALLBACK=cbrt
 *   same -DCALLBACK=root
 *   same -DCALLBACK=isdigit
 */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#define APART __attribute__((noinline)) static
#ifndef CALLBACK
#define CALLBACK root
#endif

static inline long root(int volume)
{
    return (long)ldexp(cbrt(volume), 52);
}

typedef __typeof__(CALLBACK) callback;
struct job {
    callback *run;
    int divisor;
};
static volatile int digit = '7';

APART void set(struct job *job, callback *run, int divisor)
{
    job->run = run;
    job->divisor = divisor;
}

APART double apply(callback *run)
{
    return (double)run(_Generic(run, int (*)(int) : digit, default : 27));
}

APART double work(const struct job *job, int count)
{
    callback *run = job->run;
    long total = 0;
    for (int i = 0; i < count; i++)
        total += i / job->divisor;
    for (int i = 0; i < count; i++)
        total += !run(digit);
    printf("%ld ", total);
    return apply(run);
}

int main(int argc, char **argv)
{
    struct job job;
    set(&job, CALLBACK, 7);
    printf("%a\n", work(&job, 1000 * argc));
    return 0;
}
