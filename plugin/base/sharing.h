/* GCC inlines a function more readily if that leaves no call of it.  Copies divide a function's
 * callers, and would get that treatment where the original did not: with larger frames in a
 * recursion, another return address, and constants in new places. */
#ifndef RAMET_BASE_SHARING_H
#define RAMET_BASE_SHARING_H

#include "base/gcc.h"

void register_sharing(const char *plugin_name);

/* GCC's inliner will take the function, and any later copy, for one with other callers. */
void mark_shared(cgraph_node *node);
bool is_shared(const cgraph_node *node);

#endif
