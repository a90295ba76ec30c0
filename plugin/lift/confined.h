/* Pointers that the system's libraries keep within one member of a user's object.  Only that member
 * escapes through them. */
#ifndef RAMET_LIFT_CONFINED_H
#define RAMET_LIFT_CONFINED_H

#include "lift/lift.h"

/* For an address that a statement takes: the member of a libstdc++ container that it lies in, with
 * the bytes from there that the library may reach.  The member is null if there is none. */
std::pair<tree, uint32_t> confining_member(tree address, gimple *user);

/* The bytes behind an argument that the callee stays within; 0 if that is not known. */
uint32_t confining_size(const gcall *call, unsigned argument);

/* Whether the call is of a member of std::string that returns *this. */
bool returns_its_string(const gcall *call);

#endif
