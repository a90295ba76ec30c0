/* Which instructions use each value. */
#ifndef RAMET_IR_USERS_H
#define RAMET_IR_USERS_H

#include "ir/ir.h"

/* One vector for each instruction.  A user is listed once for each of its operands. */
id_vector *users_find(struct arena *arena, const struct ir_function *function);

#endif
