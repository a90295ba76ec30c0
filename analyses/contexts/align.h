/* Pairs the calls that a profile recorded in one function with the calls that it has now. */
#ifndef RAMET_CONTEXTS_ALIGN_H
#define RAMET_CONTEXTS_ALIGN_H

#include "support/memory.h"

#include <stdbool.h>

struct placed_call {
    int32_t line_offset;
    uint32_t column, ordinal;
    uint32_t fingerprint; /* of its line's text; 0 if unknown */
    const char *callee;   /* "" for a call through a pointer */
    uint32_t id;          /* the owner's */
    uint32_t partner;     /* the id of its partner, or NO_ID */
};

typedef VECTOR(struct placed_call) placed_call_vector;

/* Source order, as a comparison for qsort. */
int compare_placed_calls(const void *left, const void *right);

/* Sets the partners.  Both lists are in source order and without repeats; `recorded` holds only
 * calls that led to an allocation.  A call whose partner is in doubt gets none.  Unless
 * `may_guess`, partners must agree in position or text. */
void align_calls(placed_call_vector recorded, placed_call_vector present, bool may_guess);

#endif
