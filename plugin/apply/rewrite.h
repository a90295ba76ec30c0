/* The single changes to cfun that a plan is made of. */
#ifndef RAMET_APPLY_REWRITE_H
#define RAMET_APPLY_REWRITE_H

#include "base/gcc.h"

/* Gives every use of `name` the constant.  With `is_checked` the value is still computed,
 * and the program traps if it differs. */
void assume_constant(tree name, tree constant, bool is_checked);

/* What the statement computes, or null.  A condition is given a name for this. */
tree name_result(gimple *statement);

/* For a call that has a started_function. */
void start_instead(gcall *call, cgraph_node *function);

/* Replaces an allocation by a local, and removes the calls that free it.  Does nothing unless it
 * finds as many of those as the plan has counted. */
void move_to_stack(gimple *allocation, uint32_t size, uint32_t releases);

/* Passes a parameter through an empty asm, so that GCC knows nothing of its value. */
void hide_value(tree name);

/* Puts `trips` copies of each loop's body ahead of it.  That is right for any trip count, and
 * constant propagation then removes a loop that is no longer reached. */
void peel_loops(std::vector<std::pair<loop_p, uint32_t>> loops);

/* Appends an empty asm, and returns a name for the operand that GCC cannot see through. */
tree hide_operand(gimple_seq *code, tree operand);

void replace_uses(tree name, tree replacement);

/* Turns the copy of a struct into a load and a store of an integer. */
void move_through_register(gimple *move);

#endif
