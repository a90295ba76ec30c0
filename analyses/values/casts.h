/* What a dynamic_cast gives for an object whose vtable is known. */
#ifndef RAMET_VALUES_CASTS_H
#define RAMET_VALUES_CASTS_H

#include "ir/evaluate.h"

enum cast_outcome { CAST_UNKNOWN, CAST_FAILS, CAST_SUCCEEDS };

/* Its arguments are the object, the type information of the source and of the target, and a hint.
 */
bool is_dynamic_cast(const struct ir_module *module, const struct ir_function *function,
                     const struct ir_instruction *call);

/* `word` is the size of a pointer.  On success, the result lies `*offset` bytes from the object. */
enum cast_outcome evaluate_cast(const struct ir_module *module, struct value vtable,
                                struct value target, int64_t word, int64_t *offset);

/* The address of its type information, or unknown. */
struct value class_of_vtable(const struct ir_module *module, struct value vtable, int64_t word);

#endif
