/* What is known about one scalar: the elements of the solver's lattice. */
#ifndef RAMET_IR_VALUE_H
#define RAMET_IR_VALUE_H

#include <stdbool.h>
#include <stdint.h>

/* Offsets are followed only up to here, so that sums of them cannot overflow. */
#define OFFSET_LIMIT ((int64_t)1 << 40)

/* From this id on, objects are the same in every context, and never change. */
#define FIRST_FROZEN_OBJECT 0x8000U

enum value_kind {
    VALUE_PENDING,  /* no executable definition has been seen yet */
    VALUE_INTEGER,  /* `bits`, extended to 64 as its type says; a pointer may be one too */
    VALUE_FLOAT,    /* the bit pattern `bits`, which is copied but never computed with */
    VALUE_FUNCTION, /* the address of function `symbol` */
    VALUE_GLOBAL,   /* the address of global `symbol`, plus `bits` bytes */
    VALUE_INTERIOR, /* `bits` bytes into `object`, or up to `symbol` bytes further */
    VALUE_RELATIVE, /* `bits` bytes past the latest result of instruction `symbol` */
    VALUE_BITS,     /* an integer that has the bits of `bits` where the mask `symbol` is set */
    VALUE_KNOWN, /* GCC can work out instruction `symbol`, though we cannot, or leave it to GCC */
    VALUE_UNKNOWN,
};

/* Of a pointer into an object.  An access through it may take it not to be null. */
enum nullness {
    NEVER_NULL,
    NULL_IF_ABSENT, /* only if the object's allocation failed */
    MAY_BE_NULL,
};

struct value {
    enum value_kind kind : 8;
    uint8_t nullness;
    uint16_t object;
    uint32_t symbol;
    int64_t bits;
};

static inline struct value value_make(enum value_kind kind, uint32_t symbol, int64_t bits)
{
    struct value value = {kind, 0, 0, symbol, bits};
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

static inline struct value value_bits(uint32_t mask, int64_t bits)
{
    return mask ? value_make(VALUE_BITS, mask, bits & mask) : value_unknown();
}

static inline struct value value_pointer(uint32_t object, int64_t offset, enum nullness nullness)
{
    struct value value = {VALUE_INTERIOR, (uint8_t)nullness, (uint16_t)object, 0, offset};
    return value;
}

/* Some place in the object that the pointer leads into. */
static inline struct value value_anywhere(struct value pointer)
{
    pointer.symbol = UINT32_MAX;
    pointer.bits = -OFFSET_LIMIT;
    return pointer;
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

/* Whether it is a pointer that the solver must not lose sight of, unless its object escapes. */
static inline bool value_is_followed(struct value value)
{
    return value.kind == VALUE_INTERIOR && value.object < FIRST_FROZEN_OBJECT;
}

/* Whether it says something that is true in any function. */
static inline bool value_is_portable(struct value value)
{
    return value_is_constant(value) || value.kind == VALUE_BITS ||
           (value.kind == VALUE_INTERIOR && !value_is_followed(value));
}

static inline bool is_exact(struct value pointer)
{
    return pointer.kind == VALUE_INTERIOR && !pointer.symbol;
}

static inline bool value_points_into(struct value pointer, uint32_t object)
{
    return pointer.kind == VALUE_INTERIOR && pointer.object == object;
}

/* Which of the low 32 bits are known. */
static inline uint32_t value_mask(struct value value)
{
    return value.kind == VALUE_INTEGER ? UINT32_MAX : value.kind == VALUE_BITS ? value.symbol : 0;
}

static inline bool value_equal(struct value a, struct value b)
{
    return a.kind == b.kind && a.symbol == b.symbol && a.bits == b.bits && a.object == b.object &&
           a.nullness == b.nullness;
}

/* What holds of both.  Meeting the result with ever more values changes it only a few times. */
struct value value_meet(struct value a, struct value b);

/* Whether all that `general` says is true of `specific`. */
static inline bool value_implies(struct value specific, struct value general)
{
    return value_equal(value_meet(general, specific), general);
}

#endif
