/* For GCC, a local lives from a mention of its name to its next clobber, and those that never live
 * together share a stack slot.  But a copy of a loop's body may reuse the address from the trip
 * before, and so lose the mention (GCC bug 90348). */
#ifndef RAMET_APPLY_STACK_SLOTS_H
#define RAMET_APPLY_STACK_SLOTS_H

#include "base/gcc.h"

/* Notes which locals live together just after inlining, and keeps those in separate slots. */
void register_stack_slot_repair(const char *plugin_name);

/* Keeps the mentions in the current function through passes that we run before that time. */
class kept_mentions
{
public:
    kept_mentions();
    ~kept_mentions();
    kept_mentions(const kept_mentions &) = delete;
    kept_mentions &operator=(const kept_mentions &) = delete;

private:
    std::map<const gimple *, tree> marks; /* each stands for a mention of its local */
};

#endif
