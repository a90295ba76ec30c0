/* Which calls a training build must put on its shadow stack. */
#ifndef RAMET_CONTEXTS_TRACING_H
#define RAMET_CONTEXTS_TRACING_H

#include "support/memory.h"

#include <stdbool.h>

struct traced_call {
    uint32_t callee; /* NO_ID for code out of sight, which may allocate */
    bool is_tail;
    bool is_of_system; /* the callee is of a system library, so no step of a state machine */

    /* Set by the analysis. */
    bool needs_slot;
    bool leaves_slot; /* for a caller to free, so that the call can stay a jump */
};

struct traced_function {
    VECTOR(struct traced_call) calls; /* but for those that cannot allocate */
    bool is_open;                     /* code that is not instrumented may call it */
    bool is_resolver;                 /* of an ifunc */
};

void choose_traced_calls(struct traced_function *functions, uint32_t count);

#endif
