/* Lane-aware data flow on memory SSA.  An object is cut into at most 64 lanes; each node reads
 * some, may write some and surely overwrites some.  Only the last ends a definition's reach. */
#ifndef RAMET_SSA_DATAFLOW_H
#define RAMET_SSA_DATAFLOW_H

#include "ssa/ssa.h"

typedef uint64_t lane_mask;
#define ALL_LANES UINT64_MAX

struct node_lanes {
    lane_mask reads, writes, kills;
};

struct dataflow_step {
    uint32_t node;
    lane_mask lanes;
};

struct dataflow {
    struct arena *arena;
    const struct memory_ssa *ssa;
    const bool *is_live_edge; /* null if all are */
    struct node_lanes *lanes; /* of each node; the client fills in the accesses' */
    lane_mask *live;          /* just after each definition, for the uses marked so far */

    lane_mask *seen;
    id_vector seen_nodes;
    VECTOR(struct dataflow_step) pending;
};

void dataflow_begin(struct arena *arena, const struct memory_ssa *ssa, const bool *is_live_edge,
                    struct dataflow *flow);

/* Queries append each answer to `found` once. */

/* The definitions that may have written these lanes as `access` sees them.  Phis are either looked
 * through, or reported in place of what lies behind them. */
void dataflow_reaching_definitions(struct dataflow *flow, uint32_t access, lane_mask lanes,
                                   bool through_phis, id_vector *found);

/* The accesses that may read what a definition wrote, through any phis.  For a phi these are its
 * real uses. */
void dataflow_reached_uses(struct dataflow *flow, uint32_t definition, id_vector *found);

/* The closest access on the dominator path before this one that touches the lanes, or NO_ID. */
uint32_t dataflow_nearest_reference(const struct dataflow *flow, uint32_t access, lane_mask lanes);

/* Makes the lanes live where `access` reads them, and reports the definitions that have a live
 * lane for the first time.  All marking together takes linear time. */
void dataflow_mark_live(struct dataflow *flow, uint32_t access, lane_mask lanes, id_vector *found);

/* For each region, the lanes of one object that may be read before they are overwritten. */
lane_mask *dataflow_live_ins(struct dataflow *flow, uint32_t object);

#endif
