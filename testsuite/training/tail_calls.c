/* Chains of tail calls that would overflow the stack if they were not jumps. */
#include <stdlib.h>

#define STEPS 2000000

/* These have the shape of realloc and malloc, and the last step is the allocator itself. */
void *(*volatile resizers[2])(void *, size_t);
void *resize(void *block, size_t left)
{
    return resizers[left == 2](block, left - 1);
}

void *(*volatile makers[2])(size_t);
void *make(size_t left)
{
    return makers[left == 2](left - 1);
}

/* These differ in their types. */
unsigned long (*volatile wide_step)(long, int);
long (*volatile narrow_step)(long);
unsigned long wide(long left, int step)
{
    return (unsigned long)narrow_step(left - step);
}
long narrow(long left)
{
    return left ? (long)wide_step(left, 1) : 0;
}

struct pair {
    long first, second;
};
struct pair (*volatile pair_step)(long);
struct pair pairs(long left)
{
    return left ? pair_step(left - 1) : (struct pair){1, 2};
}

void *volatile kept;

int main(void)
{
    resizers[0] = resize;
    resizers[1] = realloc;
    makers[0] = make;
    makers[1] = malloc;
    wide_step = wide;
    narrow_step = narrow;
    pair_step = pairs;
    kept = resizers[0](NULL, STEPS);
    kept = makers[0](STEPS);
    return narrow(STEPS) != 0 || pairs(STEPS).second != 2;
}
