/* Expands a call of the library for the constants that it is given.  The result is C text that
 * calls the bodies in runtime/bodies/, and leaves all that is unusual to the real function. */
#ifndef RAMET_LIBRARY_EXPANSION_H
#define RAMET_LIBRARY_EXPANSION_H

#include "ir/ir.h"
#include "library/routines.h"

/* Of each call of a callback that an expansion makes directly. */
#define CALLBACK_SAVING 10

/* Time and size are in the cost model's instructions. */
struct expansion {
    const char *code;    /* statements, in which the arguments are a0, a1 and so on */
    const char *gauge;   /* returns 1 if `code` would do without the library; null if not needed */
    uint32_t callback;   /* the function that the code calls by that name, or NO_ID */
    const char *purpose; /* as in "for its format" */
    bool is_inlined;     /* it is meant to become part of its caller */
    bool needs_profile;  /* no guess tells whether it pays */
    double size;
    double saving, waste; /* of a call that does without the library, and of one that does not */
    double odds;          /* of the former, if nothing measures them */
};

/* `values` has an entry for each instruction.  The code is null if there is no expansion. */
struct expansion expand_call(struct arena *arena, const struct ir_module *module,
                             const struct ir_function *function, uint32_t id,
                             const struct value *values);

/* The time that the call would save if more of its arguments were constants. */
double unrealized_saving(const struct ir_module *module, const struct ir_function *function,
                         uint32_t id, const struct value *values);

#endif
