/* In an LTO link, bodies stay in the object files until something needs them, and together they are
 * larger than all else.  So we read them one at a time, and put each back. */
#ifndef RAMET_BASE_BORROW_H
#define RAMET_BASE_BORROW_H

#include "base/gcc.h"

/* Runs `read` with the function's body in memory, which it must not change.  Returns whether the
 * body has been put back, which ends the life of its statements, parameters and literals. */
bool borrow_body(cgraph_node *node, const std::function<void()> &read);

/* Frees the bodies that were put back, once they have piled up.  The caller must hold no tree that
 * GCC does not, except for those in `kept`. */
void collect_bodies(const std::vector<tree> &kept);

/* After a large program was read, gives the system the pages that this and the edits have left
 * empty.  This collects too. */
void return_memory(const std::vector<tree> &kept = {});

/* GCC maps its own pages, and could not reuse those that the whole program's IR has left. */
void return_analysis_memory();

/* Has GCC collect its garbage sooner in an LTO partition that has clones or instrumentation. */
void register_collection(const char *plugin_name);

#endif
