/* The allocation functions that Ramet profiles, and their hinted forms. */
#ifndef RAMET_BASE_ALLOCATORS_H
#define RAMET_BASE_ALLOCATORS_H

#include "base/gcc.h"

/* It is malloc, operator new or one of their kin, and has a hinted form.  False for one that the
 * program defines itself, which must not be bypassed. */
bool is_allocator(tree declaration);

/* The declaration of the allocator with this linkage name, made if the unit has none: the target
 * for the guard of a call through a pointer.  Null unless is_allocator would hold. */
tree find_allocator(const char *name);

/* The call's arguments and result are those that `allocator` takes and gives. */
bool allocation_fits(const gcall *call, tree allocator);
bool fits_some_allocator(const gcall *call);

/* Within a body_edit, replaces `call` by a call of the hinted form of `allocator`, with the same
 * result and exception edges.  A call that does not fit is left alone. */
void hint_allocation(gcall *call, tree allocator, unsigned char hint);

/* Gives the module a weak hinted form of the named allocator, which ignores the hint. */
void define_hinted_stand_in(const std::string &name);

/* It is ramet_malloc, a hinted operator new or one of their kin. */
bool is_hinted_form(tree function);

/* The linkage name of the allocator whose hinted form this calls, or "". */
const char *plain_allocator(const gcall *call);

/* Its place in RAMET_ALLOCATORS, or -1 unless is_allocator holds. */
int allocator_index(tree declaration);

/* The name that the linker sees. */
const char *linkage_name(tree declaration);

#endif
