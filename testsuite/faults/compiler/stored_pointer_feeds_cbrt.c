/* A constant gets to cbrt behind a pointer that a copy stores, or as another member of a union.
 *
 *   B="gcc -O2 stored_pointer_feeds_cbrt.c -lm" RAMET=$(pkg-config --cflags ramet)
 *   same() { $B $1 -o plain && $B $1 $RAMET && test "$(./a.out)" = "$(./plain)"; }
 *   same '-DVOLUME=*place'
 *   same '-DVOLUME=strlen(name)'
 *   same '-DVOLUME=word.real'
 *   same '-DFROM_LIST -DVOLUME=*place'
 */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#define APART __attribute__((noinline)) static
#ifndef VOLUME
#define VOLUME (*place)
#endif
static volatile int zero;
static const double cube = 27;

double side;
const double *place = &side;
const char *name = "";
union {
    long long whole;
    double real;
} word;

struct job {
    void (*prepare)(void);
    int divisor;
} other_job;

static void choose_cube(void)
{
    place = &cube;
    name = "abcdefghijklmnopqrstuvwxyz.";
    word.whole = 0x403b000000000000;
}

static void idle(void)
{
    zero = 0;
}

APART void set(struct job *job, void (*prepare)(void), int divisor)
{
    *job = (struct job){prepare, divisor};
}

APART int work(const struct job *job, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += i / job->divisor;
    job->prepare();
    side = cbrt((double)VOLUME);
    return sum;
}

static inline int take(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    int sum = 0;
    for (; *format; format++)
        if (*format == 'p')
            place = va_arg(list, const double *);
        else
            sum += va_arg(list, int);
    va_end(list);
    return sum;
}

int main(void)
{
    set(&other_job, idle, 3 + zero);
    long sum = work(&other_job, 9 + zero);
    struct job job;
    set(&job, choose_cube, 7);
    for (int i = 0; i < 1000; i++) {
#ifdef FROM_LIST
        sum += take("iip", i, 2, &cube);
        side = cbrt(VOLUME);
#else
        sum += work(&job, 100 + zero);
#endif
    }
    printf("%a %ld\n", side, sum);
    return 0;
}
