/* A unit that is built by hand, for the tests and the benchmark of the context analysis. */
#ifndef RAMET_TOY_UNIT_H
#define RAMET_TOY_UNIT_H

#include "contexts/contexts.h"

#include <string.h>

/* The id of malloc, which is beyond those of the defined functions. */
#define TOY_MALLOC (NO_ID / 2)

struct toy_body {
    unit_call_vector calls;
    enum reason obstacle;
    uint32_t reads;
};

struct toy_unit {
    struct arena *arena;
    struct unit unit;
    VECTOR(struct toy_body) bodies;
};

static inline unit_call_vector toy_read_calls(void *owner, uint32_t function, struct arena *arena)
{
    (void)arena;
    struct toy_body *body = &((struct toy_unit *)owner)->bodies.items[function];
    body->reads++;
    return body->calls;
}

/* Toy units are tiny, so a small budget must count them as such. */
static inline struct session toy_session(struct profile *profile, double growth)
{
    struct session session = session_begin(&default_model);
    session.profile = profile;
    session.model.growth = growth;
    session.model.small_unit = 2000;
    session.model.trained_room = 1;
    return session;
}

static inline enum reason toy_find_obstacle(void *owner, uint32_t function)
{
    return ((struct toy_unit *)owner)->bodies.items[function].obstacle;
}

static inline uint32_t toy_find_allocator(void *owner, const char *name)
{
    (void)owner;
    return strcmp(name, "malloc") ? NO_ID : TOY_MALLOC;
}

static inline bool toy_can_route(void *owner, uint32_t function, const struct unit_call *call,
                                 uint32_t callee)
{
    (void)owner, (void)function, (void)call, (void)callee;
    return true;
}

static inline struct toy_unit *toy_create(void)
{
    struct arena *arena = arena_create();
    struct toy_unit *toy = NEW(arena, struct toy_unit);
    toy->arena = arena;
    toy->unit = (struct unit){.owner = toy,
                              .read_calls = toy_read_calls,
                              .find_obstacle = toy_find_obstacle,
                              .find_allocator = toy_find_allocator,
                              .can_route = toy_can_route};
    return toy;
}

static inline uint32_t toy_add_function(struct toy_unit *toy, const char *name, const char *source,
                                        uint32_t size)
{
    PUSH(toy->arena, toy->unit.functions, (struct unit_function){name, source, size, true, false});
    PUSH(toy->arena, toy->bodies, (struct toy_body){0});
    return toy->bodies.count - 1;
}

/* The result is good until the function's next call is added. */
static inline struct unit_call *toy_add_call(struct toy_unit *toy, uint32_t function,
                                             uint32_t callee, const struct unit_frame *frames,
                                             uint32_t frame_count)
{
    unit_call_vector *calls = &toy->bodies.items[function].calls;
    struct unit_call call = {calls->count, callee, .is_allocation = callee == TOY_MALLOC};
    call.frames.items = arena_copy(toy->arena, frames, frame_count * sizeof *frames);
    call.frames.count = call.frames.capacity = frame_count;
    PUSH(toy->arena, *calls, call);
    return &LAST(*calls);
}

#endif
