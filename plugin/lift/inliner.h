/* What GCC's inliner would do with a function if we left it alone. */
#ifndef RAMET_LIFT_INLINER_H
#define RAMET_LIFT_INLINER_H

#include "base/gcc.h"

/* It will inline it into its only caller, whatever its size. */
bool is_absorbed(cgraph_node *node);

/* It will inline it at its several calls, but only because that leaves less code. */
bool is_dissolved(cgraph_node *node);

/* It may inline it at some call, as a small function. */
bool is_inlinable(cgraph_node *node);

#endif
