/* GCC shares a local's stack slot from the end of its scope until its name is next mentioned.  In
 * a copy of a loop's body, it may reuse the address from the trip before, and so never mention the
 * name (GCC bug 90348). */
#ifndef RAMET_APPLY_STACK_SLOTS_H
#define RAMET_APPLY_STACK_SLOTS_H

/* Has such a local mentioned wherever its scope is entered again. */
void register_stack_slot_repair(const char *plugin_name);

#endif
