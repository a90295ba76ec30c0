/* Variadic calls in the IR, which needs no instruction of its own for them.
 *
 * A variadic function has one more parameter than it names.  A call gives it the address of a
 * constant table, which holds the literals among the other arguments and leaves the rest unknown.
 * va_start points the va_list into that table, and va_arg loads from there and steps on.
 *
 * A list is flat if all its arguments lie one after another in memory.  That of a table is, so a
 * clone whose key has a table is made to take those arguments as parameters, and to put them in an
 * array.  Each va_arg tests whether its list is flat, and tells nothing unless it is. */
#ifndef RAMET_IR_VARIADIC_H
#define RAMET_IR_VARIADIC_H

#include "ir/ir.h"

#include <string.h>

#define IR_LIST_NAME "..."

static inline bool ir_is_list_parameter(const struct ir_instruction *instruction)
{
    return instruction->opcode == OP_PARAMETER && instruction->name &&
           !strcmp(instruction->name, IR_LIST_NAME);
}

static inline bool ir_is_variadic(const struct ir_function *function)
{
    return function->parameters.count &&
           ir_is_list_parameter(ir_at(function, LAST(function->parameters)));
}

static inline bool ir_is_list_argument(const struct ir_instruction *instruction)
{
    return instruction->opcode == OP_CONVERT && instruction->is_implicit &&
           instruction->type.kind == IR_POINTER;
}

/* Whether the list of a va_arg or va_copy is flat. */
static inline bool ir_is_flat_test(const struct ir_instruction *instruction)
{
    return instruction->opcode == OP_AND && instruction->is_implicit && instruction->type.bits == 1;
}

/* Where a va_arg finds its argument. */
static inline bool ir_is_list_position(const struct ir_instruction *instruction)
{
    return instruction->opcode == OP_SELECT && instruction->is_implicit &&
           instruction->type.kind == IR_POINTER;
}

#endif
