/* Chooses what a training run should record: the values whose constancy would pay, and how often
 * the code runs that a clone could speed up. */
#ifndef RAMET_VALUES_WATCH_H
#define RAMET_VALUES_WATCH_H

#include "ir/ir.h"

#define SUBJECT_LIMIT 8

/* Reading a field there may fault: the callee might not have read it. */
struct watch {
    uint32_t function;
    uint32_t statement; /* a direct call, or NO_ID for the entry of `function` */
    VECTOR(struct subject) subjects;
};

/* Its calls are counted, and the iterations of some of its loops. */
struct counted_function {
    uint32_t function;
    id_vector loops; /* each is the innermost loop around this statement, a branch or switch */
};

struct watch_list {
    VECTOR(struct watch) watches;
    VECTOR(struct counted_function) counted;
};

/* With `stress`, also the values that would gain nothing. */
void choose_watches(struct arena *arena, const struct ir_module *module, bool stress,
                    struct watch_list *list);

/* Gives a function the counts that were measured for it, and scales its weights to match.  A loop
 * is named as above, and `iterations` counts the runs of its header over all calls. */
struct loop_count {
    uint32_t statement;
    double iterations;
};

void set_measured_heat(struct ir_function *function, double calls, const struct loop_count *loops,
                       uint32_t loop_count);

#endif
