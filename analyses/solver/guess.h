/* What a context is only presumed to have.  Such a context is solved to weigh a copy, and none of
 * its constants goes into the code untested. */
#ifndef RAMET_SOLVER_GUESS_H
#define RAMET_SOLVER_GUESS_H

#include "plan/plan.h"

/* Values that some instructions may give together. */
struct guess {
    double probability;
    VECTOR(struct constant_edit) values; /* by instruction; the first is where the guess begins */
    uint32_t unrepeated; /* if not 0, the header of a loop that is taken to end in its first trip */
};

/* The guess may be null. */
static inline struct value guessed_value(const struct guess *guess, uint32_t position)
{
    for (uint32_t i = 0; guess && i < guess->values.count; i++)
        if (guess->values.items[i].position == position)
            return guess->values.items[i].value;
    return value_unknown();
}

#endif
