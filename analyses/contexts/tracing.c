/* A call needs a slot if it may lead to an allocation, unless an ifunc resolver may make it: that
 * runs before the process has thread-local storage.
 *
 * Freeing the slot after a tail call would stop it from being a jump, and a state machine would
 * overflow its stack.  But a caller that is not instrumented will not free it either, so an open
 * function leaves its slot only where the chain of tail calls may be endless. */
#include "contexts/tracing.h"

struct node {
    id_vector callers, tail_callers; /* once for each call */
    uint32_t open_chains;            /* its tail calls that are not known to end */
    bool allocates, runs_early;
};

struct tracer {
    struct arena *arena;
    struct traced_function *functions;
    struct node *nodes;
    uint32_t count;
    id_vector pending;
};

static void mark(struct tracer *tracer, uint32_t id, bool *flag)
{
    if (!*flag)
        PUSH(tracer->arena, tracer->pending, id);
    *flag = true;
}

static void link_callers(struct tracer *tracer)
{
    for (uint32_t id = 0; id < tracer->count; id++)
        EACH (call, tracer->functions[id].calls) {
            tracer->nodes[id].open_chains += call->is_tail && !call->is_of_system;
            if (call->callee == NO_ID)
                continue;
            PUSH(tracer->arena, tracer->nodes[call->callee].callers, id);
            if (call->is_tail && !call->is_of_system)
                PUSH(tracer->arena, tracer->nodes[call->callee].tail_callers, id);
        }
}

static void find_allocating(struct tracer *tracer)
{
    for (uint32_t id = 0; id < tracer->count; id++)
        EACH (call, tracer->functions[id].calls)
            if (call->callee == NO_ID)
                mark(tracer, id, &tracer->nodes[id].allocates);
    while (tracer->pending.count) {
        const struct node *callee = &tracer->nodes[POP(tracer->pending)];
        EACH (caller, callee->callers)
            mark(tracer, *caller, &tracer->nodes[*caller].allocates);
    }
}

static void find_early(struct tracer *tracer)
{
    for (uint32_t id = 0; id < tracer->count; id++)
        if (tracer->functions[id].is_resolver)
            mark(tracer, id, &tracer->nodes[id].runs_early);
    while (tracer->pending.count) {
        const struct traced_function *caller = &tracer->functions[POP(tracer->pending)];
        EACH (call, caller->calls)
            if (call->callee != NO_ID)
                mark(tracer, call->callee, &tracer->nodes[call->callee].runs_early);
    }
}

/* The chains that stay open go round a cycle, or out of sight. */
static void close_chains(struct tracer *tracer)
{
    for (uint32_t id = 0; id < tracer->count; id++)
        if (!tracer->nodes[id].open_chains)
            PUSH(tracer->arena, tracer->pending, id);
    while (tracer->pending.count) {
        const struct node *callee = &tracer->nodes[POP(tracer->pending)];
        EACH (caller, callee->tail_callers)
            if (!--tracer->nodes[*caller].open_chains)
                PUSH(tracer->arena, tracer->pending, *caller);
    }
}

void choose_traced_calls(struct traced_function *functions, uint32_t count)
{
    struct arena *arena = arena_create();
    struct tracer tracer = {arena, functions, NEW_ARRAY(arena, struct node, count), count, {0}};
    link_callers(&tracer);
    find_allocating(&tracer);
    find_early(&tracer);
    close_chains(&tracer);
    for (uint32_t id = 0; id < count; id++)
        EACH (call, functions[id].calls) {
            const struct node *callee = call->callee == NO_ID ? NULL : &tracer.nodes[call->callee];
            bool may_be_endless = !call->is_of_system && (!callee || callee->open_chains);
            call->needs_slot = !tracer.nodes[id].runs_early && (!callee || callee->allocates);
            call->leaves_slot = call->is_tail && (may_be_endless || !functions[id].is_open);
        }
    arena_destroy(arena);
}
