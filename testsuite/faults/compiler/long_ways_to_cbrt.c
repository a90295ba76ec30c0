/* In each case a constant that only Ramet could reveal has an indirect way to cbrt, where GCC would
 * compute another last bit than libm.
 *
 *   B="gcc -w long_ways_to_cbrt.c -lm"; R="$(pkg-config --cflags ramet)"
 *   agree() { $B "$@" -o plain && $B "$@" $R && test "$(./a.out)" = "$(./plain)"; }
 *   for c in UNION COPY ZERO CLEARED RESULT SETTER POINTER TRIPS MERGE INDEX TABLE; do agree -O2 -DCASE=$c || exit 1; done
 *   for c in RESULT SETTER INDEX WRAPPER LAST_CALL; do agree -O3 -DCASE=$c || exit 1; done
 */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline)) static
#define TRACE printf("%u %u\n", count, sum)
#define STIR hash = hash * 33 + (hash >> 3)
#define STIR_OFTEN STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR

#define UNION 1
#define COPY 2
#define ZERO 3
#define CLEARED 4
#define RESULT 5
#define SETTER 6
#define POINTER 7
#define TRIPS 8
#define MERGE 9
#define INDEX 10
#define TABLE 11
#define WRAPPER 12
#define LAST_CALL 13
#ifndef CASE
#define CASE COPY
#endif

volatile unsigned count = 1;
unsigned hash;
double root;
struct {
    int volume;
} box;

static double root_of_box(void)
{
    STIR_OFTEN;
    return cbrt(box.volume);
}

#if CASE <= CLEARED
struct format {
    unsigned radix;
};

union cell {
    double whole;
    struct part {
        double value;
    } part;
} shared;

static int volume;

APART void init(struct format *f, unsigned radix)
{
    f->radix = radix;
}

/* GCC leaves this out of line, but would inline a clone. */
static unsigned divide(const struct format *f, struct part *part)
{
    unsigned sum =
        count / f->radix + count % f->radix + (count + 1) / f->radix + (count + 2) % f->radix;
    if (CASE == UNION)
        part->value = 27;
    else if (CASE == CLEARED)
        *(double *)part = 0;
    else
        volume = CASE == COPY ? 27 : 0;
    if (count == 7)
        TRACE, TRACE, TRACE, TRACE;
    return sum;
}

APART void elsewhere(void)
{
    struct format decimal;
    init(&decimal, 10);
    for (unsigned i = 0; i < 2 * count; i++)
        hash += divide(&decimal, &shared.part);
}

APART void step(union cell *cell)
{
    struct format weeks;
    init(&weeks, 7);
    elsewhere();
    for (int i = 0; i < 20; i++) {
        hash += divide(&weeks, &cell->part);
        if (CASE == COPY)
            box.volume = volume;
        root = CASE == COPY ? root_of_box()
                            : cbrt(CASE == UNION  ? cell->whole
                                   : CASE == ZERO ? volume + 27
                                                  : *(double *)cell + 27);
    }
}
#else
static const unsigned char program[] = {1, 1, 1, 2, 2, 0};
int answer, volumes[2];

static inline int interpret(const unsigned char *code)
{
    for (int value = 0;;)
        switch (*code++) {
        case 0:
            return CASE == TABLE ? answer = value : value;
        case 1:
            value++;
            break;
        case 2:
            value *= 3;
            break;
        case 3:
            value -= (int)count;
            break;
        default:
            value ^= 5;
        }
}

static void set(int length, ...)
{
    va_list list;
    va_start(list, length);
    while (length--)
        answer = va_arg(list, int);
    va_end(list);
}

static inline void prepare(void)
{
    STIR_OFTEN, STIR_OFTEN, STIR_OFTEN;
    set(1, 27);
}

static void set_volume(int volume)
{
    STIR_OFTEN;
    box.volume = volume;
}

static double root_at(const int *volume)
{
    STIR_OFTEN;
    return cbrt(*volume);
}

static double root_of(double volume)
{
    STIR_OFTEN;
    return cbrt(volume);
}

static double half(double value)
{
    return value / 2;
}

APART void elsewhere(void)
{
    if (CASE == WRAPPER)
        prepare();
}

APART void step(void *unused)
{
    (void)unused;
    elsewhere();
#if CASE == RESULT
    box.volume = interpret(program);
    root = root_of_box();
#elif CASE == SETTER
    set_volume(interpret(program));
    root = root_of_box();
#elif CASE == POINTER
    box.volume = interpret(program);
    root = root_at(&box.volume);
#elif CASE == MERGE
    double volume = count;
    if (interpret(program) == 27)
        volume = 27;
    STIR_OFTEN;
    if (count == 9)
        puts("nine");
    root = cbrt(volume);
#elif CASE == INDEX
    volumes[0] = 8, volumes[1] = 27;
    root = cbrt(volumes[interpret(program) & 1]);
#elif CASE == LAST_CALL
    root = interpret(program) == 27 ? root_of(27) : root_of(count);
#elif CASE == TRIPS
    double sum = 0;
    for (int trips = interpret(program) / 9; trips > 0; trips--)
        sum += 9;
    root = cbrt(sum);
#elif CASE == TABLE
    static double (*const functions[])(double) = {half, cbrt};
    interpret(program);
    root = functions[answer & 1](27);
#else
    prepare();
    root = cbrt(answer);
#endif
}
#endif

int main(void)
{
    void *cell = calloc(count, sizeof(double));
    for (int i = 0; i < 50000; i++)
        step(cell);
    free(cell);
    printf("%a\n", root);
    return 0;
}
