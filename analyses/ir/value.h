/* What is known about one scalar: the elements of the solver's lattice. */
#ifndef RAMET_IR_VALUE_H
#define RAMET_IR_VALUE_H

#include <stdbool.h>
#include <stdint.h>

enum value_kind {
    VALUE_PENDING,  /* no executable definition has been seen yet */
    VALUE_INTEGER,  /* `bits`, extended to 64 as its type says; a pointer may be one too */
    VALUE_FLOAT,    /* the bit pattern `bits`, which is copied but never computed with */
    VALUE_FUNCTION, /* the address of function `symbol` */
    VALUE_GLOBAL,   /* the address of global `symbol`, plus `bits` bytes */
    VALUE_INTERIOR, /* `bits` bytes into a tracked object, or up to `symbol` bytes further */
    VALUE_KNOWN, /* GCC can work out instruction `symbol`, though we cannot, or leave it to GCC */
    VALUE_UNKNOWN,
};

struct value {
    enum value_kind kind;
    uint32_t symbol;
    int64_t bits;
};

static inline struct value value_make(enum value_kind kind, uint32_t symbol, int64_t bits)
{
    struct value value = {kind, symbol, bits};
    return value;
}

static inline struct value value_integer(int64_t bits)
{
    return value_make(VALUE_INTEGER, 0, bits);
}

static inline struct value value_unknown(void)
{
    return value_make(VALUE_UNKNOWN, 0, 0);
}

/* Whether the value may be substituted. */
static inline bool value_is_constant(struct value value)
{
    return value.kind >= VALUE_INTEGER && value.kind <= VALUE_GLOBAL;
}

/* Whether GCC will find a constant there, once those that we substitute are in place. */
static inline bool value_is_known(struct value value)
{
    return value_is_constant(value) || value.kind == VALUE_KNOWN;
}

static inline bool value_equal(struct value a, struct value b)
{
    return a.kind == b.kind && a.symbol == b.symbol && a.bits == b.bits;
}

static inline bool value_lies_within(struct value place, struct value span)
{
    return place.kind == VALUE_INTERIOR && span.kind == VALUE_INTERIOR && !place.symbol &&
           span.bits <= place.bits && place.bits <= span.bits + span.symbol;
}

/* An exact place may widen to a span, as when an index turns unknown.  Spans do not widen. */
static inline struct value value_meet(struct value a, struct value b)
{
    if (a.kind == VALUE_PENDING || value_lies_within(a, b))
        return b;
    return b.kind == VALUE_PENDING || value_equal(a, b) || value_lies_within(b, a)
               ? a
               : value_unknown();
}

#endif
