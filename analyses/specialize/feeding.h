/* Some code behaves differently once GCC can see its operands.  GCC evaluates cbrt(27) more exactly
 * than the library does, and __builtin_constant_p may set off a compile-time assertion.  Such
 * operations are sensitive.  This finds the parameters, results and loads that feed one in any
 * context, and the stores that might give them a constant. */
#ifndef RAMET_SPECIALIZE_FEEDING_H
#define RAMET_SPECIALIZE_FEEDING_H

#include "specialize/needs.h"

#define BYTE_KIND (UINT64_C(1) << 1)

bool is_sensitive_argument(const struct flow *flow, const struct ir_instruction *call,
                           uint32_t operand);

/* A bit for each width of integer and of float, and one for pointers. */
uint64_t kind_of(const struct ir_instruction *value);

bool is_constant_data(const struct flow *flow, uint32_t id);

/* Whether the value is only ever compared with zero. */
bool is_only_tested(const struct flow *flow, uint32_t id);

/* Whether the store is to a field or a global that is loaded for a sensitive operand. */
bool names_fed_place(const struct flow *flow, const struct ir_instruction *store);

/* The kinds of constant that a write leaves whatever its function is given, if a sensitive operand
 * may load them. */
uint64_t literal_of(const struct flow *flow, const struct ir_instruction *write);

bool may_return_literal(const struct ir_function *function);

#endif
