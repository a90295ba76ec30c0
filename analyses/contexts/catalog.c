/* Files the unit's calls, and pairs the profile's functions and frames with the unit's.
 *
 * A routine is a function of the source.  Its calls may be spread over many bodies, by inlining,
 * splitting and copying, so they are gathered from all bodies before they are aligned. */
#include "contexts/catalog.h"

#include "contexts/align.h"
#include "contexts/sources.h"

#include <stdlib.h>
#include <string.h>

struct routine {
    const char *name, *source;
    struct routine *namesake;
    placed_call_vector calls; /* ids are indices into the builder's frames */
    uint32_t best_agreement;  /* with any function of the profile */
    bool is_profiled;         /* by name */
    bool has_body, is_public;
};

struct builder {
    struct catalog *catalog;
    const struct profile *profile;
    struct arena *arena;
    htab_t routines;
    VECTOR(struct routine *) framed; /* those that have calls */
    VECTOR(struct read_call {
        uint32_t function;
        uint32_t first_frame;
        struct unit_call *call;
    })
    calls;
    id_vector frames; /* for each frame of each of those calls, its id */
};

static hashval_t hash_routine(const void *routine)
{
    return htab_hash_string(((const struct routine *)routine)->name);
}

static int same_name(const void *a, const void *b)
{
    return !strcmp(((const struct routine *)a)->name, ((const struct routine *)b)->name);
}

static struct routine *routines_named(const struct builder *builder, const char *name)
{
    return htab_find(builder->routines, &(struct routine){.name = name});
}

static struct routine *add_routine(struct builder *builder, const char *name, const char *source)
{
    struct routine key = {.name = name, .source = source};
    struct routine **link = (struct routine **)htab_find_slot(builder->routines, &key, INSERT);
    for (; *link; link = &(*link)->namesake)
        if (!strcmp((*link)->source, source) ||
            source_agreement((*link)->source, source) == SAME_FILE)
            return *link;
    return *link = arena_copy(builder->arena, &key, sizeof key);
}

static uint32_t add_site(struct catalog *catalog, uint32_t function, struct unit_call *call)
{
    PUSH(catalog->arena, catalog->sites, (struct site){function, call->callee, NO_ID, NO_ID, call});
    call->twin = NULL;

    uint32_t id = catalog->sites.count - 1;
    if (call->callee < catalog->unit->functions.count && !call->is_allocation) {
        if (call->is_tail || !call->frames.count)
            PUSH(catalog->arena, catalog->functions[function].skippable, id);
        if (!call->frames.count)
            PUSH(catalog->arena, catalog->functions[call->callee].entries, id);
    }
    return id;
}

static unit_call_vector read_calls(struct catalog *catalog, uint32_t function)
{
    const struct unit *unit = catalog->unit;
    if (catalog->functions[function].is_read || !unit->functions.items[function].is_readable)
        return (unit_call_vector){0};
    catalog->functions[function].is_read = true;
    return unit->read_calls(unit->owner, function, catalog->call_arena);
}

id_vector catalog_skippable_sites(struct catalog *catalog, uint32_t function)
{
    unit_call_vector calls = read_calls(catalog, function);
    EACH (call, calls)
        add_site(catalog, function, call);
    return catalog->functions[function].skippable;
}

static void gather_calls(struct builder *builder, uint32_t function, struct routine *own)
{
    unit_call_vector calls = read_calls(builder->catalog, function);
    EACH (call, calls) {
        PUSH(builder->arena, builder->calls,
             (struct read_call){function, builder->frames.count, call});
        EACH (frame, call->frames) {
            struct routine *routine = frame->function == own->name && frame->source == own->source
                                          ? own
                                          : add_routine(builder, frame->function, frame->source);
            if (!routine->calls.count)
                PUSH(builder->arena, builder->framed, routine);
            PUSH(builder->arena, routine->calls,
                 (struct placed_call){frame->line_offset, frame->column, frame->ordinal,
                                      frame->fingerprint, frame->callee ? frame->callee : "",
                                      builder->frames.count, NO_ID});
            PUSH(builder->arena, builder->frames, NO_ID);
        }
    }
}

static void read_profiled_functions(struct builder *builder)
{
    const struct unit *unit = builder->catalog->unit;
    struct routine **own = NEW_ARRAY(builder->arena, struct routine *, unit->functions.count);
    for (uint32_t id = 0; id < unit->functions.count; id++) {
        const struct unit_function *function = &unit->functions.items[id];
        own[id] = add_routine(builder, function->name, function->source);
        own[id]->has_body |= function->is_readable;
        own[id]->is_public |= function->is_public;
    }
    EACH (function, builder->profile->functions)
        for (struct routine *r = routines_named(builder, function->name); r; r = r->namesake)
            r->is_profiled = true;
    for (uint32_t id = 0; id < unit->functions.count; id++)
        if (own[id]->is_profiled)
            gather_calls(builder, id, own[id]);
}

static uint32_t add_chain(struct catalog *catalog)
{
    PUSH(catalog->arena, catalog->chains, (struct chain){NO_ID, false});
    return catalog->chains.count - 1;
}

/* Gives equal frames one id, and leaves each once in its routine. */
static void number_frames(struct builder *builder, struct routine *routine)
{
    struct placed_call *calls = routine->calls.items;
    qsort(calls, routine->calls.count, sizeof *calls, compare_placed_calls);
    uint32_t count = 0;
    for (uint32_t i = 0; i < routine->calls.count; i++) {
        uint32_t *frame = &builder->frames.items[calls[i].id];
        if (!count || compare_placed_calls(&calls[count - 1], &calls[i])) {
            calls[count] = calls[i];
            calls[count++].id = add_chain(builder->catalog);
        }
        *frame = calls[count - 1].id;
    }
    routine->calls.count = count;
}

static uint32_t chain_of(struct catalog *catalog, const uint32_t *frames, uint32_t count)
{
    uint32_t chain = frames[--count];
    while (count--) {
        catalog->chains.items[chain].is_extended = true;
        const uint32_t *longer = pair_find(&catalog->extensions, chain, frames[count]);
        chain = longer ? *longer
                       : pair_add(&catalog->extensions, chain, frames[count], add_chain(catalog));
    }
    return chain;
}

static void file_call(struct builder *builder, const struct read_call *read)
{
    struct catalog *catalog = builder->catalog;
    struct unit_call *call = read->call;
    if (!call->frames.count) {
        add_site(catalog, read->function, call);
        return;
    }
    uint32_t chain =
        chain_of(catalog, builder->frames.items + read->first_frame, call->frames.count);
    uint32_t *first = &catalog->chains.items[chain].first_site;

    /* Functions are filed one after another, so this one's sites lead the list. */
    for (uint32_t id = *first; id != NO_ID && catalog->sites.items[id].function == read->function;
         id = catalog->sites.items[id].next)
        if (catalog->sites.items[id].callee == call->callee) {
            call->twin = catalog->sites.items[id].call->twin;
            catalog->sites.items[id].call->twin = call;
            return;
        }
    uint32_t site = add_site(catalog, read->function, call);
    catalog->sites.items[site].next = *first;
    *first = site;
}

struct pairing {
    struct routine *routine;
    uint32_t agreement;
    placed_call_vector calls;
};

static struct pairing find_routine(const struct builder *builder,
                                   const struct profile_function *function)
{
    struct pairing best = {0};
    for (struct routine *r = routines_named(builder, function->name); r; r = r->namesake) {
        uint32_t agreement = source_agreement(r->source, function->source);
        /* A function may have moved to another file, unless it can have a namesake there. */
        if (agreement == OTHER_FILE && !r->is_public && builder->catalog->unit->source)
            continue;
        if (agreement > best.agreement)
            best = (struct pairing){.routine = r, .agreement = agreement};
    }
    if (best.routine && best.agreement > best.routine->best_agreement)
        best.routine->best_agreement = best.agreement;
    return best;
}

static void find_frames(struct catalog *catalog, const struct pairing *pairing)
{
    qsort(pairing->calls.items, pairing->calls.count, sizeof(struct placed_call),
          compare_placed_calls);
    align_calls(pairing->calls, pairing->routine->calls, pairing->agreement != OTHER_FILE);
    EACH (call, pairing->calls) {
        catalog->frames[call->id] = call->partner;
        catalog->has_partners |= pairing->routine->has_body;
        catalog->has_losses |= call->partner == NO_ID;
        catalog->has_body[call->id] = pairing->routine->has_body;
    }
}

static void pair_functions(struct builder *builder)
{
    const struct profile *profile = builder->profile;
    uint32_t *paired = arena_absent_ids(builder->arena, profile->functions.count);
    VECTOR(struct pairing) pairings = {0};
    for (uint32_t id = 0; id < profile->functions.count; id++) {
        struct pairing pairing = find_routine(builder, &profile->functions.items[id]);
        if (pairing.routine) {
            paired[id] = pairings.count;
            PUSH(builder->arena, pairings, pairing);
        }
    }
    for (uint32_t id = 0; id < profile->frames.count; id++) {
        const struct profile_frame *frame = &profile->frames.items[id];
        if (paired[frame->function] != NO_ID)
            PUSH(builder->arena, pairings.items[paired[frame->function]].calls,
                 (struct placed_call){frame->line_offset, frame->column, frame->ordinal,
                                      frame->fingerprint, frame->callee ? frame->callee : "", id,
                                      NO_ID});
    }
    EACH (pairing, pairings)
        if (pairing->calls.count && pairing->agreement == pairing->routine->best_agreement)
            find_frames(builder->catalog, pairing);
}

struct catalog *catalog_create(struct arena *arena, struct arena *call_arena,
                               const struct unit *unit, const struct profile *profile)
{
    struct catalog *catalog = NEW(arena, struct catalog);
    *catalog = (struct catalog){
        .arena = arena,
        .call_arena = call_arena,
        .unit = unit,
        .functions = NEW_ARRAY(arena, struct catalog_function, unit->functions.count),
        .extensions = pair_map_create(arena),
        .frames = arena_absent_ids(arena, profile->frames.count),
        .has_body = NEW_ARRAY(arena, bool, profile->frames.count),
    };
    struct builder builder = {.catalog = catalog, .profile = profile, .arena = arena_create()};
    builder.routines =
        arena_table(builder.arena, 2 * (size_t)unit->functions.count, hash_routine, same_name);

    read_profiled_functions(&builder);
    RESERVE_EMPTY(arena, catalog->sites, builder.calls.count);
    RESERVE_EMPTY(arena, catalog->chains, builder.frames.count);
    EACH (routine, builder.framed)
        number_frames(&builder, *routine);
    EACH (call, builder.calls)
        file_call(&builder, call);
    pair_functions(&builder);
    arena_destroy(builder.arena);
    return catalog;
}
