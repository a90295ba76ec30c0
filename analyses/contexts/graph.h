/* The context graph.  Its nodes are calls, and each profiled context is a path through them, from
 * an allocation outward.  An edge's context set is the paths that take it, so it is not stored.
 *
 * A path is entered at the original of its outermost function.  Cloning must lead it, call by
 * call, to an allocation with a hint that it accepts. */
#ifndef RAMET_CONTEXTS_GRAPH_H
#define RAMET_CONTEXTS_GRAPH_H

#include "contexts/unit.h"
#include "profile/profile.h"

/* A set of hints.  A path that cannot have its own hint also accepts the neutral one. */
enum {
    ACCEPTS_COLD = 1,
    ACCEPTS_NEITHER = 2,
    ACCEPTS_HOT = 4,
    ACCEPTS_ANY = 7,
};

/* No hint at all counts as the neutral one. */
static inline uint8_t accepts_only(uint8_t temperature)
{
    return temperature == TEMPERATURE_COLD  ? ACCEPTS_COLD
           : temperature == TEMPERATURE_HOT ? ACCEPTS_HOT
                                            : ACCEPTS_NEITHER;
}

/* A call and one callee.  A call through a pointer has a node for each target. */
struct graph_call {
    uint32_t function, callee;
    uint32_t place; /* in its function's list of calls */
    bool is_allocation, is_indirect;
    const struct unit_call *first; /* of its statements; the rest are twins */
};

struct graph_function {
    id_vector calls;
    enum reason obstacle; /* to cloning it */
};

struct step {
    uint32_t call;
    uint32_t fork; /* among those of the call's function; set in a path's first fork_count steps */
};

/* Why a path goes no further out. */
enum path_end {
    END_ROOT,     /* the profiled stack ends there too */
    END_OUTSIDE,  /* the caller is not in this unit */
    END_STALE,    /* the caller no longer has that call */
    END_OBSTACLE, /* the outermost function cannot be cloned */
    END_GAP,      /* the caller gets there in a way that cannot be redirected */
};

/* A context has several paths if its calls live in several functions. */
struct path {
    struct step *steps; /* the allocation comes first */
    uint32_t length;
    uint32_t fork_count, kept; /* numbers of steps, set by graph_trim */
    uint32_t context;          /* in the graph's list */
    uint8_t accepts;
    uint8_t end;
    bool is_inseparable; /* an equal path wants another hint */
    bool is_extended;    /* it repeats a cycle more often than a profile can record */
};

struct graph_context {
    uint32_t id; /* in the profile */
    uint8_t temperature;
    float allocations;
    uint64_t bytes;
};

/* A context that allocates inside this call of the C++ library, where no hint can go. */
struct library_call {
    uint32_t function, statement;
    uint32_t context; /* in the profile */
};

struct context_graph {
    struct arena *arena;
    const struct unit *unit;
    VECTOR(struct graph_function) functions; /* as in the unit */
    VECTOR(struct graph_call) calls;
    VECTOR(struct graph_context) contexts;
    VECTOR(struct path) paths;
    VECTOR(struct library_call) library_calls;
    bool has_obstacles;
    uint32_t *fork_counts; /* by function, set by graph_trim */
};

/* Marks where paths with different hints meet, and how much of each path matters.  Repeat it after
 * changing what paths accept. */
void graph_trim(struct context_graph *graph);

#endif
