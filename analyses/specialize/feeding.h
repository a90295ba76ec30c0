/* Some code behaves differently once GCC can see its operands.  GCC evaluates cbrt(27) more exactly
 * than the library does, and __builtin_constant_p may set off a compile-time assertion.  Such
 * operations are sensitive.  This finds the parameters and results that feed one in any context. */
#ifndef RAMET_SPECIALIZE_FEEDING_H
#define RAMET_SPECIALIZE_FEEDING_H

#include "specialize/fed_memory.h"

bool is_sensitive_argument(const struct flow *flow, const struct ir_instruction *call,
                           uint32_t operand);

/* Whether the number may help one to a constant, as through memory, if GCC inlines the callee. */
bool is_helping_argument(const struct flow *flow, const struct ir_instruction *call,
                         uint32_t operand);

/* Whether the value is only ever compared with zero. */
bool is_only_tested(const struct flow *flow, uint32_t id);

#endif
