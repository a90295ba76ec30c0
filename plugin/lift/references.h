/* What GCC knows about a reference to memory. */
#ifndef RAMET_LIFT_REFERENCES_H
#define RAMET_LIFT_REFERENCES_H

#include "lift/lift.h"

bool is_in_memory(tree expression);

/* The bytes that an access to part of a byte may touch; 0 for any other access. */
int64_t bit_field_bytes(tree reference);

/* Where in its first byte such an access begins, if it takes just the bits of its integer type and
 * they count up from the lowest byte; otherwise -1. */
int first_bit_of(tree reference);

/* Whether the reference is no more than its address and size. */
bool is_plain(tree reference);

/* Whether a callee builds a result of this type where its caller says.  It may then rely on that
 * address, for GCC does not flag every C++ class that cannot be copied. */
bool is_returned_in_memory(tree type);

/* Strict aliasing tells no more than this apart, and less for unions and may_alias types. */
access_class class_of(tree reference);

/* All that a statement may write, if we do not look into it. */
access_class written_by(gimple *statement);

#endif
