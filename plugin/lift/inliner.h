/* What GCC's inliner would do with a function if we left it alone. */
#ifndef RAMET_LIFT_INLINER_H
#define RAMET_LIFT_INLINER_H

#include "base/gcc.h"

/* Of each function seen so far: the bytes that it would add to a caller's frame, and whether it may
 * be inlined for having few calls. */
using merged_frames = std::map<cgraph_node *, std::pair<HOST_WIDE_INT, bool>>;

/* It would inline it into its only caller, unless callees add too much to its frame. */
bool fits_only_caller(cgraph_node *node);

/* It will inline it into its only caller, whatever its size. */
bool is_absorbed(cgraph_node *node, merged_frames &known);

/* It may inline it only because it has few calls. */
bool is_dissolved(cgraph_node *node);

/* It may inline it at some call, as a small function. */
bool is_inlinable(cgraph_node *node);

/* It would inline it if only one call were left. */
bool is_inlined_if_alone(cgraph_node *node);

#endif
