/* The code growth budget: a share of the unit's size, which may be infinite. */
#ifndef RAMET_PLAN_GROWTH_H
#define RAMET_PLAN_GROWTH_H

#include <stdbool.h>

#define DEFAULT_GROWTH 0.3

/* Reads a whole percentage, or "unlimited". */
bool growth_parse(const char *text, double *growth);

#endif
