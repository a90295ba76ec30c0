/* The one evaluator of instructions.  Whatever would trap, or might differ between targets, gets no
 * constant. */
#ifndef RAMET_IR_EVALUATE_H
#define RAMET_IR_EVALUATE_H

#include "ir/ir.h"

/* A client puts this first in a struct of its own, which the hooks then get back. */
struct evaluator {
    const struct ir_module *module;
    const struct ir_function *function;
    struct value (*operand)(struct evaluator *self, const struct ir_instruction *user,
                            uint32_t index);
    /* These may be null, and then loads or phis are unknown. */
    struct value (*lookup)(struct evaluator *self, uint32_t id);
    bool (*takes_edge)(struct evaluator *self, uint32_t edge);
};

/* Calls, and the origins of values, are the client's business and unknown here. */
struct value evaluate(struct evaluator *evaluator, uint32_t id);

/* An integer cut to the type's width and extended by its signedness; other values as they are. */
struct value fold_wrap(struct value value, struct scalar_type type);

/* What a load of this type gives from bytes that hold `stored`. */
struct value fold_reinterpret(struct value stored, struct scalar_type type);

/* An unknown pointer is still the base of those that are computed from it.  Regions must be
 * numbered after their dominators. */
struct value fold_base(const struct ir_function *function, uint32_t id, struct value value);

/* An address, moved by some bytes. */
struct value fold_offset(struct value base, int64_t distance);

/* Which of its region's outgoing edges a branch or switch takes for this integer. */
uint32_t fold_choice(const struct ir_function *function, const struct ir_instruction *terminator,
                     int64_t selector);

#endif
