/* Expands a call of the library for the constants that it is given.  The result is C text that
 * calls the bodies in runtime/bodies/, and leaves all that is unusual to the real function. */
#ifndef RAMET_LIBRARY_EXPANSION_H
#define RAMET_LIBRARY_EXPANSION_H

#include "ir/ir.h"
#include "library/routines.h"

/* Of each call of a callback that an expansion makes directly. */
#define CALLBACK_SAVING 10

/* A training run computes a gauge ahead of the call.  It reads 0 if the call would need the
 * library, and otherwise the steps that it takes to do without. */
#define GAUGE_READINGS 4

/* The code begins with the symbol of the routine that it was written for. */
#define EXPANSION_HEADING "/* %s */ "

/* Time and size are in the cost model's instructions. */
struct expansion {
    const char *code;    /* statements, in which the arguments are a0, a1 and so on */
    const char *gauge;   /* likewise; null if none is needed */
    uint32_t callback;   /* the function that the code calls by that name, or NO_ID */
    const char *purpose; /* as in "for its format" */
    bool is_inlined;     /* it is meant to become part of its caller */
    bool needs_profile;  /* no guess tells whether it pays */
    double size;
    double saving, waste; /* of a call that does without the library, and of one that does not */
    double odds;          /* of the former */
};

/* `values` has an entry for each instruction.  `readings` has the share of the calls for each one,
 * or is null.  The code is null if there is no expansion. */
struct expansion expand_call(struct arena *arena, const struct ir_module *module,
                             const struct ir_function *function, uint32_t id,
                             const struct value *values, const double *readings);

/* Of an average call.  The choice between two ways is mispredicted as often as the rarer is taken.
 */
double expected_saving(const struct expansion *expansion);

/* The time that the call would save if more of its arguments were constants. */
double unrealized_saving(const struct ir_module *module, const struct ir_function *function,
                         uint32_t id, const struct value *values);

#endif
