/* Matches every context whose allocation may be in the unit, unfolds recursion, and measures how
 * well the profile fits. */
#include "contexts/match.h"

#include "contexts/follow.h"

#include <string.h>

/* The extra turns around a folded cycle that extended paths take.  A version that behaves alike for
 * this many turns is taken to be the one that calls itself. */
#define EXTRA_TURNS (PROFILE_RECURSION_LEVELS + 1)

/* Only a context's innermost cycles get extended paths. */
#define EXTENDED_CYCLE_LIMIT 8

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
    id_vector stack;    /* the profile's frames, innermost first */
    id_vector extended; /* the same, with a cycle repeated */
    uint32_t *repeats;  /* by the profile's frame; all zero between contexts */
    VECTOR(struct folded) folded;
};

/* A function's call of itself that this build, unlike the profiled one, has made a loop. */
static bool became_loop(const struct matcher *matcher, uint32_t id)
{
    if (!matcher->catalog->has_losses || matcher->catalog->frames[id] != NO_ID)
        return false;
    const struct profile *profile = matcher->result->profile;
    const struct profile_frame *frame = &profile->frames.items[id];
    return frame->callee && !strcmp(frame->callee, profile->functions.items[frame->function].name);
}

static const struct profile_context *read_stack(struct matcher *matcher, uint32_t id)
{
    const struct profile *profile = matcher->result->profile;
    matcher->stack.count = 0;
    for (uint32_t at = profile->contexts.items[id].stack; at != NO_ID;
         at = profile->stacks.items[at].caller)
        if (!matcher->stack.count || !became_loop(matcher, profile->stacks.items[at].frame))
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

/* Counts in a small table, to spare most stacks a cache miss for each frame. */
static bool may_be_folded(id_vector stack)
{
    uint8_t counts[512] = {0};
    EACH (frame, stack)
        if (++counts[*frame % sizeof counts] == PROFILE_RECURSION_LEVELS)
            return true;
    return false;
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
        const struct site *site = innermost_site(matcher->catalog, matcher->stack);
        if (site && profile_library_callee(matcher->result->profile, context))
            PUSH(graph->arena, graph->library_calls,
                 (struct library_call){site->function, site->call->statement, id});
        return;
    }
    PUSH(graph->arena, graph->contexts,
         (struct graph_context){id, context->temperature, (float)context->counts.allocations + 1,
                                context_bytes(context)});

    if (!may_be_folded(matcher->stack))
        return;
    uint32_t repeats = count_repeats(matcher);
    clear_repeats(matcher);
    if (repeats >= PROFILE_RECURSION_LEVELS)
        PUSH(matcher->arena, matcher->folded, (struct folded){model.context, repeats});
}

static void append_frames(struct matcher *matcher, uint32_t begin, uint32_t end)
{
    for (uint32_t i = begin; i < end; i++)
        PUSH(matcher->arena, matcher->extended, matcher->stack.items[i]);
}

/* A context at the profiler's last level of recursion stands for all deeper ones.  Extended paths
 * say so: they repeat each innermost cycle, until the assignment closes it into a loop of clones.
 */
static void add_extensions(struct matcher *matcher, struct folded folded)
{
    const struct profile_context *context =
        read_stack(matcher, matcher->graph->contexts.items[folded.context].id);
    struct path model = {.context = folded.context,
                         .accepts = accepts_only(context->temperature),
                         .is_extended = true};
    id_vector stack = matcher->stack;
    count_repeats(matcher);
    for (uint32_t begin = 0, cycles = 0; begin < stack.count && cycles < EXTENDED_CYCLE_LIMIT;
         begin++) {
        if (matcher->repeats[stack.items[begin]] != folded.repeats)
            continue;
        /* This is the frame's innermost occurrence, so there is another. */
        uint32_t end = begin + 1;
        while (stack.items[end] != stack.items[begin])
            end++;
        for (uint32_t turns = 1; turns <= EXTRA_TURNS; turns++) {
            matcher->extended.count = 0;
            append_frames(matcher, 0, end);
            for (uint32_t turn = 0; turn < turns; turn++)
                append_frames(matcher, begin, end);
            append_frames(matcher, end, stack.count);
            follow_stack(matcher->follower, matcher->extended, context->allocator, model);
        }
        for (uint32_t i = begin; i < end; i++)
            matcher->repeats[stack.items[i]] = 0;
        cycles++;
    }
    clear_repeats(matcher);
}

static void add_all_extensions(struct matcher *matcher)
{
    /* A written profile may go deeper than the profiler, and then speaks for itself. */
    uint32_t deepest = 0;
    EACH (folded, matcher->folded)
        deepest = folded->repeats > deepest ? folded->repeats : deepest;
    EACH (folded, matcher->folded)
        if (folded->repeats == deepest)
            add_extensions(matcher, *folded);
}

/* What a frame says about the stacks that hold it. */
enum {
    TOUCHES = 1,    /* it belongs to a body in this unit */
    IS_MISSING = 2, /* the unit has no such call */
    IS_INLINED = 4, /* the unit has it only inlined, so the next frame belongs to the same body */
};

static const uint8_t *describe_frames(const struct matcher *matcher)
{
    const struct catalog *catalog = matcher->catalog;
    uint32_t count = matcher->result->profile->frames.count;
    uint8_t *traits = NEW_ARRAY(matcher->arena, uint8_t, count);
    for (uint32_t id = 0; id < count; id++) {
        uint32_t chain = catalog->frames[id];
        traits[id] = catalog->has_body[id] ? TOUCHES : 0;
        if (chain == NO_ID)
            traits[id] |= became_loop(matcher, id) ? 0 : IS_MISSING;
        else if (catalog->chains.items[chain].first_site == NO_ID &&
                 !catalog->chains.items[chain].is_extended)
            traits[id] |= IS_INLINED;
    }
    return traits;
}

/* Of the bytes whose contexts pass through the unit, the share that names no missing call. */
static double measure_fit(const struct matcher *matcher)
{
    const struct profile *profile = matcher->result->profile;
    const uint8_t *traits = describe_frames(matcher);
    const struct profile_stack *stacks = profile->stacks.items;
    uint8_t *states = NEW_ARRAY(matcher->arena, uint8_t, profile->stacks.count);
    unsigned previous = 0;
    for (uint32_t id = 0, count = profile->stacks.count; id < count; id++) {
        uint32_t caller = stacks[id].caller;
        unsigned outer = caller + 1 == id ? previous : caller == NO_ID ? 0 : states[caller];
        unsigned own = traits[stacks[id].frame];
        previous = outer;
        if ((own & TOUCHES) || (outer & IS_INLINED))
            previous = (outer & ~IS_INLINED) | own | TOUCHES;
        states[id] = (uint8_t)previous;
    }
    double touching = 0, missing = 0;
    EACH (context, profile->contexts) {
        touching += states[context->stack] & TOUCHES ? (double)context_bytes(context) : 0;
        missing += states[context->stack] & IS_MISSING ? (double)context_bytes(context) : 0;
    }
    return missing ? 1 - missing / touching : 1;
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
    add_all_extensions(&matcher);
    result->touches_unit = catalog->has_partners;
    result->fit = catalog->has_losses ? measure_fit(&matcher) : catalog->has_partners;
    arena_destroy(arena);
}
