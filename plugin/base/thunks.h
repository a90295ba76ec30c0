/* Guarded calls of C++ methods that a virtual call reaches through a thunk, which has no body to
 * clone.  The guard tests for the thunk, and the caller does the thunk's work. */
#ifndef RAMET_BASE_THUNKS_H
#define RAMET_BASE_THUNKS_H

#include "base/program.h"

/* Those whose work adjust_this can do. */
std::vector<cgraph_node *> thunks_of(cgraph_node *method);

/* Within a body_edit, moves the call's `this` as `thunk` would. */
void adjust_this(gcall *call, cgraph_node *thunk);

#endif
