/* What holds for a whole module in every context: who calls whom, which pointers are only read
 * through, which globals never change, and which are private to main. */
#ifndef RAMET_SOLVER_SURVEY_H
#define RAMET_SOLVER_SURVEY_H

#include "ir/ir.h"

/* What may happen to a pointer, here or in callees. */
enum pointer_use {
    POINTER_ALTERS = 1 << 0,     /* it is written through, or goes where we do not follow it */
    POINTER_ORDERED = 1 << 1,    /* against a pointer that may lead into another object */
    POINTER_EQUATED = 1 << 2,    /* likewise */
    POINTER_PASSED = 1 << 3,     /* to a function, be it a caller, or into memory */
    POINTER_LOWERED = 1 << 4,    /* by an offset that may be negative */
    POINTER_READ_FIRST = 1 << 5, /* of a parameter: loaded through before any unknown call */
    BITS_TESTED = 1 << 6,        /* not a pointer, but an integer that some bits of decide a test */
    POINTER_FROZEN = 1 << 7,     /* it names a function's static after that is built for good */
};

struct instruction_place {
    uint32_t function, instruction;
};

typedef VECTOR(struct instruction_place) site_vector;

struct survey {
    uint32_t function_count, global_count; /* any added later are declarations and constants */
    site_vector *callers;                  /* the direct calls of each function */
    uint8_t **pointer_uses;                /* a set of pointer_use, by function and value */
    bool *has_other_callers; /* of each function: besides those, and the start of the program */
    bool *is_exposed;        /* of each function: it may run outside the direct call tree of main */
    bool *may_call_back;     /* of each function: an exposed one may run during a call of it */
    bool *is_watched;        /* of each global: exposed code may load from it */
    uint32_t *frozen_as;     /* of each global: the frozen object that it becomes, or NO_ID */
    bool *has_result;        /* of each function: its caller gives it the place for its result */
    bool *is_never_written;  /* of each global */
    /* For each function, the globals that it or its callees name, and that only the direct call
     * tree of main may write.  They are passed down the call tree like locals of main. */
    id_vector *statics;
};

void survey_module(struct arena *arena, const struct ir_module *module, struct survey *survey);

/* The last steps of survey_module. */
void survey_reach(struct arena *arena, const struct ir_module *module, struct survey *survey);
void survey_statics(struct arena *arena, const struct ir_module *module, struct survey *survey);

/* Marks all that get to the function by direct calls.  It goes no further from one already marked.
 */
void survey_mark_callers(struct arena *scratch, const struct survey *survey, uint32_t function,
                         bool *is_marked);

/* Whether a value of the function may be replaced by this constant.  Another copy of a duplicated
 * global may stand in for the real one only where nothing can tell them apart.  And after `p == &g`
 * GCC uses g for p, though p may belong to the object next to it. */
bool survey_may_substitute(const struct ir_module *module, const struct survey *survey,
                           uint32_t function, uint32_t instruction, struct value constant);

/* The contents of the global that `address` points into, if they never change; otherwise null. */
const struct contents *survey_constant_data(const struct ir_module *module,
                                            const struct survey *survey, struct value address);

#endif
