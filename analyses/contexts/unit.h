/* What the context analysis needs to know of the code being compiled: one translation unit, or the
 * whole program under LTO.  Ids and statement numbers are those of the clone plan. */
#ifndef RAMET_CONTEXTS_UNIT_H
#define RAMET_CONTEXTS_UNIT_H

#include "ir/reason.h"
#include "support/memory.h"

#include <stdbool.h>

/* One call in the source.  The fields mean what they do in a profile. */
struct unit_frame {
    const char *function, *source, *callee;
    int32_t line_offset;
    uint32_t column, ordinal, fingerprint;
};

struct unit_call {
    uint32_t statement;
    uint32_t callee;    /* NO_ID for a call through a pointer */
    bool is_allocation; /* the callee has a hinted form */
    bool is_tail;       /* nothing is left to do after it, so a stack may lack its frame */
    /* Outermost first: the inlined calls around it, then its own.  A call that the compiler made
     * up, such as that of a thunk or of a split function's other part, has no frame of its own. */
    VECTOR(struct unit_frame) frames;
    /* Set by the analysis: the next copy of this call in its function.  No profile tells them
     * apart. */
    struct unit_call *twin;
};

typedef VECTOR(struct unit_call) unit_call_vector;

struct unit_function {
    const char *name, *source; /* as profiles spell them; parts and thunks have their origin's */
    uint32_t size;             /* in instructions */
    bool is_readable;          /* its calls can be read and edited */
    bool is_public;            /* no other function in the program has its name */
};

struct unit {
    VECTOR(struct unit_function) functions; /* the defined ones; others have higher ids */
    const char *source;                     /* the main source file; null for a whole program */
    struct restraints *restraints; /* on its copies; null in a unit that is only described */
    void *owner;

    /* Asked only of a readable function, and only if the profile leads there. */
    unit_call_vector (*read_calls)(void *owner, uint32_t function, struct arena *arena);
    /* Why a function that was read cannot be cloned, if there is a reason. */
    enum reason (*find_obstacle)(void *owner, uint32_t function);
    /* The allocator of this name, or NO_ID if it has no hinted form. */
    uint32_t (*find_allocator)(void *owner, const char *name);
    /* The call may be sent to a clone or a hinted form of `callee`, behind a guard if need be. */
    bool (*can_route)(void *owner, uint32_t function, const struct unit_call *call,
                      uint32_t callee);
    /* What a pointer may hold in place of a method, to adjust `this` on the way.  May be null. */
    id_vector (*find_thunks)(void *owner, uint32_t function, struct arena *arena);
};

#endif
