/* What GCC's inliner would do with a function if we left it alone. */
#ifndef RAMET_LIFT_INLINER_H
#define RAMET_LIFT_INLINER_H

#include "base/gcc.h"

/* It will inline it into its only caller, whatever its size. */
bool is_absorbed(cgraph_node *node);

/* Otherwise, it may inline it only because it has few calls. */
bool is_dissolved(cgraph_node *node);

/* It may inline it at some call, as a small function. */
bool is_inlinable(cgraph_node *node);

/* It has several calls, and would inline it only if all but one were gone. */
bool is_inlined_only_if_alone(cgraph_node *node);

#endif
