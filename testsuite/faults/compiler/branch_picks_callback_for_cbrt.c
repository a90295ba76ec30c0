/* A clone decides which of two callbacks is stored, and so which result cbrt gets.
 *
 *   B="gcc -O2 branch_picks_callback_for_cbrt.c -lm"
 *   $B -o plain && $B $(pkg-config --cflags ramet) && test "$(./a.out)" = "$(./plain)"
 */
#include <math.h>
#include <stdio.h>
#define APART __attribute__((noinline)) static
#define SEVEN(step) step, step, step, step, step, step, step

static volatile int zero;
double side;

struct job {
    double (*get)(void);
    int divisor;
} other_job;

static double cube(void)
{
    return 27;
}

static double idle(void)
{
    return zero;
}

APART void set(struct job *job, double (*get)(void), int divisor)
{
    *job = (struct job){get, divisor};
}

/* Too large for GCC's early inliner. */
static inline void root(const struct job *job)
{
    SEVEN(((void)zero, (void)zero, (void)zero, (void)zero));
    side = cbrt(job->get());
}

APART int work(const struct job *job, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += i / job->divisor;
    struct job mine = {idle, 1};
    if (job->divisor == 7)
        mine.get = cube;
    root(&mine);
    return sum;
}

int main(void)
{
    set(&other_job, idle, 3 + zero);
    long sum = work(&other_job, 9 + zero);
    struct job job;
    set(&job, cube, 7);
    for (int i = 0; i < 1000; i++)
        sum += work(&job, 100 + zero);
    printf("%a %ld\n", side, sum);
    return 0;
}
