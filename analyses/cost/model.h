/* The cost model.  Time and size are both counted in simple machine instructions, and a change is
 * made if
 *
 *     probability * frequency * time saved >= price * size added
 *
 * and the growth budget covers it.  Whether a change is allowed is not decided in this folder. */
#ifndef RAMET_COST_MODEL_H
#define RAMET_COST_MODEL_H

#include <stdbool.h>
#include <stdint.h>

/* model.c has the values, and how each was chosen. */
struct cost_model {
    double loop_trips;      /* of a counted loop whose count is neither known nor measured */
    double recursion_calls; /* the activations that one call of a recursion is taken to make */
    double frequency_limit; /* on the guessed calls of a function */
    double guess_odds;      /* that a loop is long, or that a callee or a size stays the same */

    double call_time;      /* of a call that is not inlined, and of the tests of a guard */
    double long_call_time; /* beyond this, a call costs nothing next to the callee */
    double margin;         /* the share of a function's time that an estimate may be off by */

    double inlined_size;  /* GCC inlines a function of up to this size wherever it is hot */
    double unrolled_size; /* the most that an unrolled loop may have */
    double unfolded_size; /* likewise, an interpreter's loop with all its programs */
    double vector_trips;  /* from here on, a plain loop is better vectorized than unrolled */

    double guessed_price;  /* the time that one added instruction must save */
    double price_rise;     /* how many times that is added to it by when the budget is spent */
    double measured_price; /* with a profile, it is always this share of the run */

    double growth;         /* the budget, as a share of the unit's size; may be infinite */
    double small_unit;     /* a smaller unit counts as this large */
    double trained_room;   /* with a profile of values, as so many times that */
    double large_training; /* a larger training build is not specialized */

    uint32_t clone_limit; /* for one function */
};

extern const struct cost_model default_model;

/* Takes every use of a constant for a gain. */
extern const struct cost_model stress_model;

/* Whether the model wants changes that gain nothing. */
static inline bool is_exhaustive(const struct cost_model *model)
{
    return model->margin < 0;
}

/* Clones only make a training run shorter, and its link already holds every body in memory. */
static inline bool specializes_training(const struct cost_model *model, double size)
{
    return size <= model->large_training;
}

/* Of a function whose body is not known. */
static inline double unseen_call_time(const struct cost_model *model)
{
    return 2 * model->call_time;
}

/* Reads a whole percentage, or "unlimited". */
bool growth_parse(const char *text, double *growth);

#endif
