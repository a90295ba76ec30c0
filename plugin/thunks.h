/* Guarded calls of C++ methods that a virtual call reaches through a thunk, which has no body to
 * clone.  The guard tests for the thunk, and the caller does the thunk's work. */
#ifndef RAMET_PLUGIN_THUNKS_H
#define RAMET_PLUGIN_THUNKS_H

#include "program.h"

/* Follows each route that is guarded by its callee with a like one for each of its thunks. */
void add_thunk_routes(program &symbols, plan &changes);

/* Within a body_edit, moves the call's `this` as `thunk` would. */
void adjust_this(gcall *call, cgraph_node *thunk);

#endif
