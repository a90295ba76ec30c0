/* What every unit test program shares. */
#ifndef RAMET_UNIT_H
#define RAMET_UNIT_H

#include <check.h>
#include <stdint.h>

/* Each test program defines this; main.c runs the result. */
void add_tests(TCase *tests);

/* A seeded generator, so that a failing property test can be repeated. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*state >> 33) % bound;
}

#endif
