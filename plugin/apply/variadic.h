/* Turns variadic arguments into parameters, and the operations on a flat list into plain code. */
#ifndef RAMET_APPLY_VARIADIC_H
#define RAMET_APPLY_VARIADIC_H

#include "base/program.h"

/* If a new clone is for a table of arguments, it gets a parameter for each. */
void fix_arity(const program &symbols, const version &wanted, cgraph_node *clone);

/* Edits the current function.  In such a clone, va_start makes a flat list of those parameters: a
 * true va_list, which any code can read.  A va_arg whose list is flat becomes a load. */
void flatten_lists(const program &symbols, const version &wanted);

/* The call must fit the callee. */
void redirect_call(gcall *call, cgraph_node *callee);

#endif
