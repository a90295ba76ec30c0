/* Allocation wrappers that the source names with RAMET_WRAPPER.  They are treated as allocators,
 * unless all callers are sure to see the body, which is then cloned like any other. */
#ifndef RAMET_BASE_WRAPPERS_H
#define RAMET_BASE_WRAPPERS_H

#include "base/gcc.h"

struct profile;

/* It is named as a wrapper, and is to be treated as an allocator. */
bool is_wrapper(tree declaration);

/* Null unless is_wrapper holds for the function with this linkage name. */
tree find_wrapper(const char *name);

/* The function that takes the wrapper's arguments and a hint.  Null while it is the one being
 * edited, as it may be written in terms of the wrapper. */
tree hinted_wrapper(tree wrapper);

/* Makes the contexts that pass through a wrapper end there. */
void cut_at_wrappers(profile &trained);

#endif
