/* SSA form for memory.  Objects are the registers.  A definition usually changes only part of its
 * object, so it has a reaching definition just as a use does. */
#ifndef RAMET_SSA_SSA_H
#define RAMET_SSA_SSA_H

#include "ir/cfg.h"

enum node_kind {
    NODE_ENTRY, /* the object as the function finds it; its id is the object's */
    NODE_PHI,
    NODE_USE,
    NODE_PARTIAL, /* a definition that may preserve some of the old bytes */
    NODE_WHOLE,   /* the object comes into being */
};

struct memory_node {
    enum node_kind kind;
    bool captures; /* the object's address goes where we do not follow it */
    uint32_t object, region, instruction;
    uint32_t reaching;  /* NO_ID for entries, phis and whole definitions */
    uint32_t *operands; /* of a phi, by incoming edge; NO_ID if the entry does not reach the edge */
    id_vector users;    /* the nodes that this one reaches directly */
};

struct memory_ssa {
    struct arena *arena, *scratch; /* the latter only until it is finished */
    const struct cfg *cfg;
    uint32_t object_count;
    VECTOR(struct memory_node) nodes;
    id_vector *phis, *accesses; /* of each region, the latter in order */
    bool *is_global;            /* of each object: some region takes it from another */
};

void ssa_begin(struct arena *arena, const struct cfg *cfg, uint32_t object_count,
               struct memory_ssa *ssa);

/* Appends an access to a region that the entry reaches. */
uint32_t ssa_add(struct memory_ssa *ssa, enum node_kind kind, uint32_t object, uint32_t region,
                 uint32_t instruction);

/* Places the phis and gives every node its reaching definition. */
void ssa_finish(struct memory_ssa *ssa);

/* The definition of `object` that leaves the region, if the region has one; otherwise NO_ID. */
uint32_t ssa_exposed_definition(const struct memory_ssa *ssa, uint32_t region, uint32_t object);

static inline struct memory_node *ssa_at(const struct memory_ssa *ssa, uint32_t node)
{
    return &ssa->nodes.items[node];
}

#endif
