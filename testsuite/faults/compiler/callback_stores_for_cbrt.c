/* A callback that turns direct must not bring a constant to cbrt, by whatever way through memory.
 *
 *   B="gcc -O2 callback_stores_for_cbrt.c -lm" RAMET=$(pkg-config --cflags ramet)
 *   for c in $(seq 9); do $B -DCASE=$c -o plain && $B -DCASE=$c $RAMET && test "$(./a.out)" = "$(./plain)" || exit 1; done
 */
#include <math.h>
#include <stdio.h>
#define APART __attribute__((noinline)) static
#ifndef CASE
#define CASE 1
#endif

enum { COPY = 1, STRUCT, POINTER, UNION, COMPLEX, TWO_NAMES, LONG_WAY, INDEX, ZERO };

static volatile int zero;
int wanted, volume;
short choice;
double side, *place = &side;
_Complex double number;

struct box {
    double width, others[3];
} box;

struct {
    int width, height;
} size;

union {
    long long whole;
    int halves[2];
} parts;

struct job {
    void (*prepare)(struct box *);
    int divisor;
} other_job;

static void put(int *to)
{
    *to = 27;
}

static void choose(struct box *from)
{
    if (CASE == COPY)
        volume = wanted;
    if (CASE == STRUCT)
        box = *from;
    if (CASE == POINTER)
        place = &from->width;
    if (CASE == UNION)
        parts.whole = 27;
    if (CASE == COMPLEX)
        number = 27;
    if (CASE == TWO_NAMES)
        put(&size.height);
    if (CASE == LONG_WAY || CASE == ZERO)
        volume = CASE == ZERO ? 0 : 8;
    if (CASE == INDEX)
        choice = 1;
}

static void idle(struct box *from)
{
    (void)zero;
}

APART void set(struct job *job, void (*prepare)(struct box *), int divisor)
{
    *job = (struct job){prepare, divisor};
}

APART int work(const struct job *job, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += i / job->divisor;
    void (*prepare)(struct box *) = job->prepare;
    static struct box cube;
    double table[3] = {zero, 27, zero};
    cube.width = wanted = 27;
    prepare(&cube);
    side = cbrt(CASE == COPY        ? volume
                : CASE == STRUCT    ? box.width
                : CASE == POINTER   ? *place
                : CASE == UNION     ? parts.halves[0]
                : CASE == COMPLEX   ? __real__ number
                : CASE == TWO_NAMES ? size.height
                : CASE == LONG_WAY  ? ((((((volume ^ 5) * 3 + 15) >> 1) | 1) ^ 64) * 5 + 1) % 429
                : CASE == INDEX     ? table[choice]
                                    : volume + 27);
    return sum;
}

int main(void)
{
    set(&other_job, idle, 3 + zero);
    long sum = work(&other_job, 9 + zero);
    struct job job;
    set(&job, choose, 7);
    for (int i = 0; i < 1000; i++)
        sum += work(&job, 100 + zero);
    printf("%a %ld\n", side, sum);
    return 0;
}
