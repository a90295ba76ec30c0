#include "cost/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct cost_model default_model = {
    .loop_trips = 32,        /* GCC guesses 9, too few for the loops that matter */
    .recursion_calls = 16,   /* a small tree; a guess */
    .frequency_limit = 1000, /* guesses multiply down a call chain faster than real counts */
    .guess_odds = 0.65,      /* a guess must gain half as much again as a sure thing */
    .call_time = 15,         /* with the registers that it spills, or one misprediction */
    .long_call_time = 200,   /* where call_time is below the margin */
    .margin = 0.1,           /* any edit moves GCC's code by a few percent either way */
    .inlined_size = 30,      /* GCC's max-inline-insns-auto at -O3 */
    .unrolled_size = 500,    /* it stays in the decoded instruction caches of today's x86 */
    .unfolded_size = 2000,   /* a few hundred operations, of which a run takes some */
    .vector_trips = 16,      /* a vector of bytes, and GCC's max-completely-peel-times */
    .guessed_price = 2.5,    /* 5 refused a constant divisor in a loop that is called once */
    .price_rise = 20,        /* 30 lost clones in stb_image; 8 added text to GLib */
    .measured_price = 1e-6,  /* 10,000 instructions for each percent */
    .growth = 0.3,           /* less than -O3 adds */
    .small_unit = 15000,     /* about GCC's ipa-cp-large-unit-insns */
    .trained_room = 3,       /* a small library, copied for each of a few descriptors */
    .large_training = 1e6,   /* the analysis of that takes ten seconds, longer than most runs */
    .clone_limit = UINT32_MAX,
};

const struct cost_model stress_model = {
    .loop_trips = 32,
    .recursion_calls = 16,
    .frequency_limit = 1000,
    .guess_odds = 1,
    .long_call_time = 200,
    .margin = -1,
    .inlined_size = 500,
    .unrolled_size = 500,
    .unfolded_size = 500,
    .vector_trips = 16,
    .growth = 3,
    .small_unit = 15000,
    .trained_room = 1,
    .large_training = 1e6,
    .clone_limit = 12,
};

bool growth_parse(const char *text, double *growth)
{
    bool is_unlimited = !strcmp(text, "unlimited");
    *growth = is_unlimited ? INFINITY : strtod(text, NULL) / 100;
    return is_unlimited || (*text && !text[strspn(text, "0123456789")]);
}
