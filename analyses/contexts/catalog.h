/* The unit's calls, filed under the frames by which a profile knows them. */
#ifndef RAMET_CONTEXTS_CATALOG_H
#define RAMET_CONTEXTS_CATALOG_H

#include "contexts/unit.h"
#include "profile/profile.h"
#include "support/pairs.h"

/* The calls of one function that have the same frames and callee. */
struct site {
    uint32_t function, callee;
    uint32_t next;          /* with the same frames */
    uint32_t node;          /* the graph's, for a direct call; NO_ID until it has one */
    struct unit_call *call; /* the first; the rest are its twins */
};

/* A sequence of frames, from the innermost outward, that some site's frames begin with.  The id of
 * a frame of the unit is that of the chain that holds it alone. */
struct chain {
    uint32_t first_site; /* with exactly these frames, or NO_ID */
    bool is_extended;    /* a longer chain begins with it */
};

struct catalog_function {
    bool is_read;
    id_vector skippable; /* its direct sites that a stack may lack: tail calls, made-up calls */
    id_vector entries;   /* the made-up calls that lead to it */
};

struct catalog {
    struct arena *arena, *call_arena;
    const struct unit *unit;
    struct catalog_function *functions;
    VECTOR(struct site) sites;
    VECTOR(struct chain) chains;
    struct pair_map extensions; /* a chain and the next frame give a chain */
    uint32_t *frames;           /* by the profile's frame: the unit's, or NO_ID */
    bool has_partners;          /* some function of the profile has a body here */
    bool has_losses; /* some function that is here, if only inlined, lacks a profiled call */
    bool *has_body;  /* by the profile's frame: its function is defined here */
};

/* Reads the functions that the profile names, and finds its frames in them.  The unit's calls go
 * into `call_arena`, which may outlive the catalog. */
struct catalog *catalog_create(struct arena *arena, struct arena *call_arena,
                               const struct unit *unit, const struct profile *profile);

/* Reads the function if need be.  That may move the sites. */
id_vector catalog_skippable_sites(struct catalog *catalog, uint32_t function);

#endif
