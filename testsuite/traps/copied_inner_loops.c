/* What GCC knows of an inner loop holds for one trip of the outer loop, and for no larger cycle. */
#include <stdlib.h>

#define VISIBLE __attribute__((noinline)) static

enum { DERIVE, SWAP, SKIP_IF_ODD, COUNT, WANDER, END };

static int first[2], second[2];
static int *volatile places[] = {first, second, second, first};
static volatile unsigned char strides[3];
static unsigned char copied_strides[3];

__attribute__((always_inline)) static inline void derive(int *restrict to, const int *restrict from,
                                                         int count)
{
    int i = 0;
    do
        to[i] = from[i] * 3 + 1;
    while (++i < count);
}

/* One operation reads through `from` what the one before wrote through `to`. */
VISIBLE int run_with_restrict(const unsigned char *code, int x)
{
    int *to = places[0], *from = places[1], *next_to = places[2], *next_from = places[3];
    to[0] = x;
    next_from[0] = x + 1;
    for (;;)
        switch (*code++) {
        case DERIVE:
            derive(to, from, code[0]);
            break;
        case SWAP:
            to = next_to;
            from = next_from;
            break;
        case SKIP_IF_ODD:
            if (x & 1)
                code++;
            break;
        case COUNT:
            x++;
            break;
        default:
            return x;
        }
}

/* The counter is lost just before a loop of at most three trips, through which the generic code is
 * then entered. */
VISIBLE unsigned run_with_bound(const unsigned char *code, unsigned trips, unsigned x)
{
    for (;;)
        switch (*code++) {
        case DERIVE:
            x = x * 3 + 1;
            break;
        case SWAP:
            x ^= 1;
            break;
        case COUNT:
            x++;
            break;
        case WANDER: {
            unsigned i = 0;
            code += copied_strides[0];
            do {
                code += copied_strides[i];
                x += 10;
            } while (++i < trips);
            break;
        }
        default:
            return x;
        }
}

int main(void)
{
    static const unsigned char swapping[] = {SKIP_IF_ODD, COUNT, DERIVE, SWAP, DERIVE, SWAP, END};
    static const unsigned char wandering[] = {DERIVE, COUNT,  COUNT,  WANDER, WANDER, COUNT,
                                              WANDER, WANDER, WANDER, WANDER, END};
    for (int i = 0; i < 3; i++)
        copied_strides[i] = strides[i];
    for (int x = 0; x < 2000; x++) {
        second[0] = x;
        run_with_restrict(swapping, x);
        if (first[0] != x * 3 + 1 || second[0] != x * 9 + 4)
            abort();
        unsigned trips = 1 + x % 3;
        if (run_with_bound(wandering, trips, x) != x * 3 + 4 + 60 * trips)
            abort();
    }
    return 0;
}
