/* A call that turns direct brings a constant and cbrt together: at once, or two calls down.
 *
 *   B="gcc -O2 direct_call_joins_cbrt.c -lm" RAMET=$(pkg-config --cflags ramet)
 *   same() { $B $1 -o plain && $B $1 $RAMET && test "$(./a.out)" = "$(./plain)"; }
 *   same -DIS_DEEP=0
 *   same -DIS_DEEP=1
 */
#include <math.h>
#include <stdio.h>
#define APART __attribute__((noinline))
static volatile int zero;
int volume;
double side;

struct job {
    void (*first)(struct job *), (*second)(struct job *);
    int divisor;
} other_job;

static void root(struct job *job)
{
    side = cbrt(volume);
}

static void pass_on(struct job *job)
{
    job->second(job);
}

static void idle(struct job *job)
{
    zero = 0;
}

APART static void set(struct job *job, void (*first)(struct job *), void (*second)(struct job *),
                      int divisor)
{
    *job = (struct job){first, second, divisor};
}

APART static int work(struct job *job, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += i / job->divisor;
    volume = 27;
    job->first(job);
    return sum;
}

APART void work_here(void)
{
    struct job job;
    set(&job, root, idle, 7);
    volume = 27;
    job.first(&job);
}

int main(void)
{
    set(&other_job, idle, idle, 3 + zero);
    long sum = work(&other_job, 9 + zero);
#if IS_DEEP
    struct job job;
    set(&job, pass_on, root, 7);
    for (int i = 0; i < 1000; i++)
        sum += work(&job, 100 + zero);
#else
    work_here();
#endif
    printf("%a %ld\n", side, sum);
    return 0;
}
