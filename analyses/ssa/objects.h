/* The objects that a function's memory SSA follows, and the pointers that lead to them.
 *
 * An object is private while its address exists only in values that carry its tag.  No other
 * pointer, call, thread or signal handler can then reach it, so no alias analysis is needed.  Any
 * use of a tagged value that we do not understand captures the object. */
#ifndef RAMET_SSA_OBJECTS_H
#define RAMET_SSA_OBJECTS_H

#include "ssa/ssa.h"

/* Further objects of a function are not followed. */
#define OBJECT_LIMIT 256

enum object_kind {
    OBJECT_STATIC,    /* these come first; `origin` is the global */
    OBJECT_PARAMETER, /* whatever a pointer parameter points into: private if the caller says so */
    OBJECT_LOCAL,
    OBJECT_FRESH, /* the latest result of an allocation, or of a call that may turn out to be one */
};

struct object {
    enum object_kind kind;
    uint32_t origin; /* the instruction that gives its address */
};

struct objects {
    VECTOR(struct object) all;
    uint32_t *tags; /* the object that each value points into, or NO_ID */
    struct memory_ssa ssa;
    uint32_t *first_node; /* of each instruction; its others follow */
};

/* `statics` lists, for each function, the globals that it or its callees may follow. */
void objects_find(struct arena *arena, const struct ir_module *module, uint32_t function,
                  const struct cfg *cfg, const id_vector *users, const id_vector *statics,
                  struct objects *objects);

/* Builds `ssa`, for objects_find. */
void objects_add_accesses(struct arena *arena, const struct ir_module *module,
                          const struct cfg *cfg, const id_vector *statics, struct objects *objects);

uint32_t object_of_static(const struct objects *objects, uint32_t global);

/* Whether the function itself made the object, which may be NO_ID. */
bool is_own_object(const struct objects *objects, uint32_t object);

/* The instruction's access to an object, or NO_ID. */
uint32_t objects_access(const struct objects *objects, uint32_t instruction, uint32_t object);

/* Just past the instruction's last node. */
uint32_t objects_end_node(const struct objects *objects, uint32_t instruction);

/* Whether the result points into the same object as this operand. */
bool carries_pointer(const struct ir_instruction *instruction, uint32_t operand);

/* The comparison of a call's result with a constant that decides this region's branch, or null. */
const struct ir_instruction *result_test(const struct ir_function *function, uint32_t region);

#endif
