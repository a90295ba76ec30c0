/* What a build's changes and misses are worth, as shares of its run time.
 *
 * The run time is the cost model's: each function's instructions, times how often they ran or are
 * guessed to.  So it leaves out other libraries, the kernel and cache misses. */
#ifndef RAMET_TOOLS_REPORT_EFFECT_H
#define RAMET_TOOLS_REPORT_EFFECT_H

#include "record/record.h"

/* A miss below this share is too small to matter. */
#define MINOR_SHARE 0.005

struct finding {
    const struct recorded_remark *remark;
    uint32_t position; /* in the records */
    double benefit, calls;

    /* What it saves or would save.  For a miss without an estimate, all that those calls take. */
    double share;
    bool has_guessed_calls, is_guess, is_minor;
};

struct source {
    const char *function;
    double share; /* that its changes save, without those in its callees */
};

struct effect {
    /* Greatest first.  Of the remarks on time, only those on hot functions that gain nothing. */
    VECTOR(struct finding) findings;

    bool is_known; /* false without any estimate of time, and then the rest is empty */
    bool is_guess;
    double speedup;
    VECTOR(struct source) sources; /* the greatest few */
    const char *verdict, *basis;   /* sentences */
};

struct effect effect_of(struct build_record *build);

bool remark_is(const struct recorded_remark *remark, const char *kind);

#endif
