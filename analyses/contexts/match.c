/* Matches every context whose allocation may be in the unit, unfolds recursion, and measures how
 * well the profile fits. */
#include "contexts/match.h"

#include "contexts/follow.h"

/* The extra turns around a folded cycle that echoes take.  A version that behaves alike for this
 * many turns is taken to be the one that calls itself. */
#define ECHO_TURNS (PROFILE_RECURSION_LEVELS + 1)

/* The profiler folded a cycle of this context. */
struct folded {
    uint32_t context, repeats;
};

struct matcher {
    struct context_result *result;
    struct context_graph *graph;
    struct catalog *catalog;
    struct follower *follower;
    struct arena *arena;
    id_vector stack;   /* the profile's frames, innermost first */
    id_vector echo;    /* the same, with a cycle repeated */
    uint32_t *repeats; /* by the profile's frame; all zero between contexts */
    VECTOR(struct folded) folded;
};

static const struct profile_context *read_stack(struct matcher *matcher, uint32_t id)
{
    const struct profile *profile = matcher->result->profile;
    matcher->stack.count = 0;
    for (uint32_t at = profile->contexts.items[id].stack; at != NO_ID;
         at = profile->stacks.items[at].caller)
        PUSH(matcher->arena, matcher->stack, profile->stacks.items[at].frame);
    return &profile->contexts.items[id];
}

/* Counts the stack's frames, and returns the highest count. */
static uint32_t count_repeats(struct matcher *matcher)
{
    uint32_t most = 0;
    EACH (frame, matcher->stack)
        if (++matcher->repeats[*frame] > most)
            most++;
    return most;
}

static void clear_repeats(struct matcher *matcher)
{
    EACH (frame, matcher->stack)
        matcher->repeats[*frame] = 0;
}

static void match_context(struct matcher *matcher, uint32_t id)
{
    struct context_graph *graph = matcher->graph;
    const struct profile_context *context = read_stack(matcher, id);
    struct path model = {.context = graph->contexts.count,
                         .accepts = accepts_only(context->temperature)};
    if (!follow_stack(matcher->follower, matcher->stack, context->allocator, model)) {
        enum path_end end = reason_to_end(matcher->catalog, matcher->stack, 0);
        matcher->result->deliveries[id].outcome = end == END_STALE ? OUTCOME_STALE
                                                  : end == END_GAP ? OUTCOME_NO_HINTED_FORM
                                                                   : OUTCOME_ELSEWHERE;
        return;
    }
    PUSH(graph->arena, graph->contexts,
         (struct graph_context){id, context->temperature, (float)context->counts.allocations + 1,
                                context_bytes(context)});

    uint32_t repeats = count_repeats(matcher);
    clear_repeats(matcher);
    if (repeats >= PROFILE_RECURSION_LEVELS)
        PUSH(matcher->arena, matcher->folded, (struct folded){model.context, repeats});
}

static void append_frames(struct matcher *matcher, uint32_t begin, uint32_t end)
{
    for (uint32_t i = begin; i < end; i++)
        PUSH(matcher->arena, matcher->echo, matcher->stack.items[i]);
}

/* A context at the profiler's last level of recursion stands for all deeper ones.  Echoes say so:
 * they repeat each innermost cycle, until the assignment closes it into a loop of clones. */
static void add_echoes(struct matcher *matcher, struct folded folded)
{
    const struct profile_context *context =
        read_stack(matcher, matcher->graph->contexts.items[folded.context].id);
    struct path model = {
        .context = folded.context, .accepts = accepts_only(context->temperature), .is_echo = true};
    id_vector stack = matcher->stack;
    count_repeats(matcher);
    for (uint32_t begin = 0; begin < stack.count; begin++) {
        if (matcher->repeats[stack.items[begin]] != folded.repeats)
            continue;
        uint32_t end = begin + 1;
        while (end < stack.count && stack.items[end] != stack.items[begin])
            end++;
        for (uint32_t turns = 1; end < stack.count && turns <= ECHO_TURNS; turns++) {
            matcher->echo.count = 0;
            append_frames(matcher, 0, end);
            for (uint32_t turn = 0; turn < turns; turn++)
                append_frames(matcher, begin, end);
            append_frames(matcher, end, stack.count);
            follow_stack(matcher->follower, matcher->echo, context->allocator, model);
        }
        for (uint32_t i = begin; i < end && end < stack.count; i++)
            matcher->repeats[stack.items[i]] = 0;
    }
    clear_repeats(matcher);
}

static void add_all_echoes(struct matcher *matcher)
{
    /* A written profile may go deeper than the profiler, and then speaks for itself. */
    uint32_t deepest = 0;
    EACH (folded, matcher->folded)
        deepest = folded->repeats > deepest ? folded->repeats : deepest;
    EACH (folded, matcher->folded)
        if (folded->repeats == deepest)
            add_echoes(matcher, *folded);
}

/* Finds which contexts pass through the unit, and which of those name a call that is gone. */
static void measure_fit(struct matcher *matcher)
{
    enum { TOUCHES = 1, IS_STALE = 2, IS_INLINED = 4 };
    const struct profile *profile = matcher->result->profile;
    const struct catalog *catalog = matcher->catalog;
    uint8_t *states = NEW_ARRAY(matcher->arena, uint8_t, profile->stacks.count);
    for (uint32_t id = 0; id < profile->stacks.count; id++) {
        struct profile_stack stack = profile->stacks.items[id];
        uint8_t outer = stack.caller == NO_ID ? 0 : states[stack.caller];
        uint8_t state = outer & ~IS_INLINED;
        /* What a function of this unit has inlined must be here as well. */
        if (catalog->has_body[stack.frame] || (outer & IS_INLINED)) {
            uint32_t chain = catalog->frames[stack.frame];
            state |= TOUCHES;
            if (chain == NO_ID)
                state |= IS_STALE;
            else if (catalog->chains.items[chain].first_site == NO_ID &&
                     !catalog->chains.items[chain].is_extended)
                state |= IS_INLINED;
        }
        states[id] = state;
    }
    EACH (context, profile->contexts) {
        uint8_t state = states[context->stack];
        matcher->result->touching_bytes += state & TOUCHES ? (double)context_bytes(context) : 0;
        if ((state & TOUCHES) && !(state & IS_STALE))
            matcher->result->matching_bytes += (double)context_bytes(context);
    }
}

void match_contexts(struct context_result *result, const struct unit *unit)
{
    const struct profile *profile = result->profile;
    struct context_graph *graph = result->graph = NEW(result->arena, struct context_graph);
    graph->arena = result->arena;
    graph->unit = unit;
    graph->functions.count = unit->functions.count;
    graph->functions.items = NEW_ARRAY(graph->arena, struct graph_function, unit->functions.count);

    struct arena *arena = arena_create();
    struct catalog *catalog = catalog_create(arena, graph->arena, unit, profile);
    struct matcher matcher = {
        .result = result,
        .graph = graph,
        .catalog = catalog,
        .follower = follower_create(graph, catalog),
        .arena = arena,
        .repeats = NEW_ARRAY(arena, uint32_t, profile->frames.count),
    };
    id_vector candidates = {0};
    for (uint32_t id = 0; id < profile->contexts.count; id++) {
        uint32_t allocation = profile->stacks.items[profile->contexts.items[id].stack].frame;
        if (catalog->frames[allocation] != NO_ID || catalog->has_body[allocation])
            PUSH(arena, candidates, id);
    }
    RESERVE_EMPTY(graph->arena, graph->calls, catalog->sites.count);
    RESERVE_EMPTY(graph->arena, graph->contexts, candidates.count);
    RESERVE_EMPTY(graph->arena, graph->paths, candidates.count);
    EACH (id, candidates)
        match_context(&matcher, *id);
    add_all_echoes(&matcher);
    measure_fit(&matcher);
    arena_destroy(arena);
}
