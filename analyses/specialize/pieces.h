/* Builds a graph of pieces, with one for each place in the code and each state that reaches it. */
#ifndef RAMET_SPECIALIZE_PIECES_H
#define RAMET_SPECIALIZE_PIECES_H

#include "solver/solver.h"
#include "support/table.h"

#define STATE_WORDS 8

/* Profiles have no calls for the generic code behind steady guesses.  With none at all, GCC would
 * optimize it for size, and other input would pay. */
#define GENERIC_SHARE 0.03

struct piece_place {
    uint32_t region, index;      /* among its instructions */
    struct value known;          /* of the instruction before; unknown unless it was tested */
    uint16_t state[STATE_WORDS]; /* all 0 in the generic code */
};

struct piece_graph {
    struct arena *arena;
    const struct ir_function *function;
    const id_vector *users;
    bool *is_cut; /* of each instruction: pieces end after it */
    htab_t index;
    VECTOR(struct piece_place) places;
    piece_vector pieces; /* in the same order */
};

struct piece_graph graph_begin(struct arena *arena, const struct shape *shape);

bool graph_has(const struct piece_graph *graph, struct piece_place place);

/* The piece for this place, which is added if it is new. */
uint32_t graph_piece(struct piece_graph *graph, struct piece_place place);

/* Likewise, as a successor of `from`. */
uint32_t graph_link(struct piece_graph *graph, uint32_t from, struct piece_place place);

/* The index of the instruction that the piece ends after; NO_ID if it runs to its region's end. */
uint32_t graph_cut(const struct piece_graph *graph, struct piece_place place);

piece_vector pieces_keep(struct arena *arena, piece_vector pieces);

#endif
