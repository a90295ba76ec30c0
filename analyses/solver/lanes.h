/* The memory SSA of a solution, which knows what each step touches.  Its objects are cut into
 * lanes wherever an access begins or ends.  Types play no part, so punning costs nothing but
 * precision. */
#ifndef RAMET_SOLVER_LANES_H
#define RAMET_SOLVER_LANES_H

#include "solver/solver.h"
#include "ssa/dataflow.h"

/* Ascending offsets.  Lane i ends at cut i; with 63 cuts made, further fields share a lane. */
typedef VECTOR(int64_t) cut_vector;

struct lanes {
    const struct solution *solution;
    struct memory_ssa ssa;
    VECTOR(struct journal_entry) footprints; /* of each access, after the entries' */
    struct node_span {
        uint32_t first, end;
    } * nodes;        /* of each instruction */
    cut_vector *cuts; /* of each object */
    struct dataflow flow;
};

void lanes_begin(const struct solution *solution, struct lanes *lanes);

/* Between the two calls, a client may ask for cuts of its own; they take precedence. */
void lanes_cut(struct lanes *lanes, uint32_t object, struct range range);
void lanes_finish(struct lanes *lanes);

/* The instruction's access to an object, or NO_ID. */
uint32_t lanes_access(const struct lanes *lanes, uint32_t instruction, uint32_t object);

lane_mask lanes_touched(const struct lanes *lanes, uint32_t object, struct range range);
struct range lane_range(const struct lanes *lanes, uint32_t object, uint32_t lane);

#endif
