/* The single changes to cfun that a plan is made of. */
#ifndef RAMET_PLUGIN_REWRITE_H
#define RAMET_PLUGIN_REWRITE_H

#include "gcc.h"

/* Gives every use of `name` the constant.  With the `check` argument the value is still computed,
 * and the program traps if it differs. */
void assume_constant(tree name, tree constant);

/* Passes a parameter through an empty asm, so that GCC knows nothing of its value. */
void hide_value(tree name);

void declare_restrict(tree parameter_name);

/* A pair of operands that must have the same bits. */
using equality = std::pair<tree, tree>;

/* Turns the call into `if (all equal) copy; else call;` and returns the copy. */
gcall *copy_call_under_guard(gcall *call, const std::vector<equality> &tests, double probability);

/* Puts `trips` copies of each loop's body ahead of it.  That is right for any trip count, and
 * constant propagation then removes a loop that is no longer reached. */
void peel_loops(std::vector<std::pair<loop_p, uint32_t>> loops);

#endif
