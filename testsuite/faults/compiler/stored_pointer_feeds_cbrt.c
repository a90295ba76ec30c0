/* A constant that a copy stores gets to cbrt by a detour: behind a pointer, as another member of a
 * union, as a zero, an index or filled bytes.
 *
 *   set -f
 *   B="gcc -O2 stored_pointer_feeds_cbrt.c -lm" RAMET=$(pkg-config --cflags ramet)
 *   same() { $B $1 -o plain && $B $1 $RAMET && test "$(./a.out)" = "$(./plain)"; }
 *   way() { same "-DSTORE=$1 -DVOLUME=$2"; }
 *   way 'place=&cube' '*place'
 *   way 'name="abcdefghijklmnopqrstuvwxyz."' 'strlen(name)'
 *   way word.whole=0x403b000000000000 word.real
 *   way nothing=0 nothing+27
 *   way choice=1 'cubes[choice]'
 *   way 'memset(bytes,27,64)' 'bytes[3]'
 *   same -DFROM_LIST
 */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#define APART __attribute__((noinline)) static
#ifndef VOLUME
#define STORE (place = &cube)
#define VOLUME (*place)
#endif
static volatile int zero;
static const double cube = 27, cubes[] = {8, 27, 64};

double side, nothing;
short choice;
char bytes[64];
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
    STORE;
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
