/* Evaluates instructions that do not touch memory, as the target would. */
#ifndef RAMET_IR_FOLD_H
#define RAMET_IR_FOLD_H

#include "ir/ir.h"

static inline bool is_foldable(enum ir_opcode opcode)
{
    return opcode >= OP_CONVERT && opcode <= OP_DISTANCE;
}

/* The result of a foldable instruction, given its operands' values.  Whatever would trap, or might
 * differ between targets, is unknown. */
struct value fold_instruction(const struct ir_module *module, const struct ir_function *function,
                              const struct ir_instruction *instruction,
                              const struct value *operands);

/* An integer cut to the type's width and extended by its signedness; other values as they are. */
struct value fold_wrap(struct value value, struct scalar_type type);

/* What a load of this type gives from bytes that hold `stored`. */
struct value fold_reinterpret(struct value stored, struct scalar_type type);

/* Which of its region's outgoing edges a branch or switch takes for this integer. */
uint32_t fold_choice(const struct ir_function *function, const struct ir_instruction *terminator,
                     int64_t selector);

#endif
