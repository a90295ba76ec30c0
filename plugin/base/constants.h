/* Translates between GCC's constants and the analyses' values. */
#ifndef RAMET_BASE_CONSTANTS_H
#define RAMET_BASE_CONSTANTS_H

#include "base/program.h"

/* Unknown unless the constant could be written into any other function. */
value value_of(program &symbols, tree constant);

/* The address of a function, global variable or literal, on the same terms. */
value symbol_address(program &symbols, tree symbol);

/* A GIMPLE constant that converts to this type, or null if the value does not fit it. */
tree constant_of(const program &symbols, value known, tree type);

/* The integer type that holds the bits of an IEEE single or double; null for other types. */
tree float_bits_type(tree type);

/* If the call only hands a function and the argument after it to other threads, as pthread_create
 * does, the position of that function among its arguments; otherwise -1. */
int started_function(const gcall *call);

#endif
