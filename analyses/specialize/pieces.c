#include "specialize/pieces.h"

#include "values/values.h"

/* A place has no padding. */
struct entry {
    struct piece_place place;
    uint32_t piece;
};

static hashval_t hash_entry(const void *entry)
{
    return iterative_hash(entry, sizeof(struct piece_place), 0);
}

static int is_same_entry(const void *a, const void *b)
{
    return !memcmp(a, b, sizeof(struct piece_place));
}

struct piece_graph graph_begin(struct arena *arena, const struct shape *shape)
{
    const struct ir_function *function = shape->cfg.function;
    return (struct piece_graph){arena, function, shape->users,
                                NEW_ARRAY(arena, bool, function->instructions.count),
                                .index = arena_table(arena, 64, hash_entry, is_same_entry)};
}

bool graph_has(const struct piece_graph *graph, struct piece_place place)
{
    return htab_find(graph->index, &place);
}

uint32_t graph_piece(struct piece_graph *graph, struct piece_place place)
{
    struct entry entry = {place, graph->pieces.count};
    void **slot = htab_find_slot(graph->index, &entry, INSERT);
    if (*slot)
        return ((const struct entry *)*slot)->piece;
    *slot = arena_copy(graph->arena, &entry, sizeof entry);
    struct piece piece = {place.region, NO_ID, value_is_constant(place.known),
                          .known = place.known};
    for (uint32_t i = 0; i < STATE_WORDS; i++)
        piece.is_copy |= place.state[i] != 0;
    if (place.index) {
        uint32_t before =
            graph->function->regions.items[place.region].instructions.items[place.index - 1];
        piece.after = ir_at(graph->function, before)->statement;
        piece.ignored_bits = ~used_bits(graph->function, graph->users, before);
    }
    PUSH(graph->arena, graph->places, place);
    PUSH(graph->arena, graph->pieces, piece);
    return entry.piece;
}

uint32_t graph_link(struct piece_graph *graph, uint32_t from, struct piece_place place)
{
    uint32_t to = graph_piece(graph, place);
    id_set_add(graph->arena, &graph->pieces.items[from].successors, to);
    return to;
}

uint32_t graph_cut(const struct piece_graph *graph, struct piece_place place)
{
    const id_vector *instructions = &graph->function->regions.items[place.region].instructions;
    for (uint32_t i = place.index; i < instructions->count; i++)
        if (graph->is_cut[instructions->items[i]])
            return i;
    return NO_ID;
}

piece_vector pieces_keep(struct arena *arena, piece_vector pieces)
{
    MOVE_VECTOR(arena, pieces);
    EACH (piece, pieces) {
        MOVE_VECTOR(arena, piece->successors);
        MOVE_VECTOR(arena, piece->hidden);
        MOVE_VECTOR(arena, piece->calls);
    }
    return pieces;
}
