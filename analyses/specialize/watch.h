/* Chooses what a training run should record: the values whose constancy would pay, and how often
 * the code runs that a clone could speed up. */
#ifndef RAMET_SPECIALIZE_WATCH_H
#define RAMET_SPECIALIZE_WATCH_H

#include "cost/session.h"
#include "values/walkers.h"

/* At a call, reading a field may fault: the callee might not have read it.  The subjects of a run
 * are the loads that read the loop's program. */
struct watch {
    uint32_t function;
    uint32_t statement; /* as in an observed_site */
    VECTOR(struct subject) subjects;
    const char *gauge; /* at a call of the library, computes what stands for argument 0; or null */
    enum site_kind kind;
    /* Its values decide a bounded amount of work.  So it matters only if it runs very often, and
     * then it need not be seen each time. */
    bool is_brief;
    /* Of a walker, as in values/walkers.h, but with the statements of its calls. */
    VECTOR(struct descent) descents;
    uint32_t children;
};

/* Its calls are counted, and the iterations of some of its loops. */
struct counted_function {
    uint32_t function;
    id_vector loops; /* each is the innermost loop around this statement, a branch or switch */
};

struct watch_list {
    VECTOR(struct watch) watches;
    VECTOR(struct counted_function) counted;
    VECTOR(struct value) constant_data; /* the addresses that a sampled pointer is named by */
};

void choose_watches(struct arena *arena, const struct ir_module *module, struct session *session,
                    struct watch_list *list);

#endif
