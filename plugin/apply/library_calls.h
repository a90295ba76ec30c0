/* Sends calls of the library to their expansions. */
#ifndef RAMET_APPLY_LIBRARY_CALLS_H
#define RAMET_APPLY_LIBRARY_CALLS_H

#include "base/program.h"
#include "library/compiler.h"

/* The call is in cfun, which must have no other edits yet.  It keeps its place and its number. */
void expand_library_call(expansion_compiler &compiler, const program &symbols, gcall *call,
                         const library_edit &wanted);

/* Computes a gauge ahead of the call, and returns its value. */
tree insert_gauge(expansion_compiler &compiler, gcall *call, const char *code);

#endif
