/* Tells GCC that a parameter has no alias, and takes that back where GCC would make too much of it.
 */
#ifndef RAMET_APPLY_RESTRICT_H
#define RAMET_APPLY_RESTRICT_H

#include "base/gcc.h"

void declare_restrict(tree parameter_name);

/* Drops what GCC has concluded from restrict pointers about the block's loads and stores. */
void forget_restrict(basic_block block);

/* Those facts hold for one call, but GCC would keep them as it turns a tail recursion into a loop,
 * or moves and merges loads.  It would also find wrong ones after ipa-cp has folded a restrict
 * member. */
void register_restrict_repair(const char *plugin_name);

#endif
