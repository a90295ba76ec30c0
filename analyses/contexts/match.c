/* Follows each profiled stack through the unit's calls, from the allocation outward.
 *
 * A call stands for as many frames as were inlined into it.  One sequence of frames can live in
 * several functions, so the search branches, and every branch that explains the most frames becomes
 * a path.  Where a call does not lead straight to the function below it, the gap is bridged by
 * calls that a stack may lack.  If there are several bridges, the profile speaks for all of them.
 */
#include "contexts/match.h"

#include "contexts/catalog.h"

#define BRIDGE_LENGTH_LIMIT 5
#define BRIDGE_SEARCH_LIMIT 4096

/* How far one context may branch: in all, and into finished paths. */
#define BRANCH_LIMIT 65536
#define PATH_LIMIT 1024

/* The extra turns around a folded cycle that echoes take.  A version that behaves alike for this
 * many turns is taken to be the one that calls itself. */
#define ECHO_TURNS (PROFILE_RECURSION_LEVELS + 1)

/* In place of a node: the call cannot be redirected. */
#define UNROUTABLE (NO_ID - 1)

/* A call that continues its parent's path outward. */
struct branch {
    uint32_t call, function, parent;
    uint32_t position; /* how many frames are explained */
    uint32_t length;
    bool is_bridge; /* only the call that it was made for continues it */
};

/* The profiler folded a cycle of this context. */
struct folded {
    uint32_t context, repeats;
};

struct matcher {
    struct context_result *result;
    struct context_graph *graph;
    struct catalog *catalog;
    struct arena *arena;
    struct pair_map targets; /* an indirect site and a target give a node */
    struct pair_map bridges; /* two functions give a place in bridge_sites */
    id_vector bridge_sites;  /* NO_ID ends each bridge (innermost first), and each list of them */
    id_vector stack;         /* the profile's frames, innermost first */
    id_vector echo;          /* the same, with a cycle repeated */
    uint32_t *repeats;       /* by the profile's frame; all zero between contexts */
    VECTOR(struct branch) branches;
    VECTOR(struct folded) folded;
    const char *allocator_name; /* the last that was looked up */
    uint32_t allocator;
};

static uint32_t add_node(struct matcher *matcher, uint32_t site_id, uint32_t callee,
                         bool is_allocation)
{
    struct context_graph *graph = matcher->graph;
    const struct site *site = &matcher->catalog->sites.items[site_id];
    if (!graph->unit->can_route(graph->unit->owner, site->function, site->call, callee))
        return UNROUTABLE;

    id_vector *calls = &graph->functions.items[site->function].calls;
    if (!calls->count)
        graph->functions.items[site->function].obstacle =
            graph->unit->find_obstacle(graph->unit->owner, site->function);
    struct graph_call call = {site->function,        callee,          calls->count, is_allocation,
                              site->callee == NO_ID, site->statements};
    call.statements.items =
        arena_copy(graph->arena, site->statements.items, site->statements.count * sizeof(uint32_t));
    call.statements.capacity = call.statements.count;
    PUSH(graph->arena, *calls, graph->calls.count);
    PUSH(graph->arena, graph->calls, call);
    return graph->calls.count - 1;
}

static uint32_t node_of(struct matcher *matcher, uint32_t site_id, uint32_t callee,
                        bool is_allocation)
{
    struct site *site = &matcher->catalog->sites.items[site_id];
    if (site->callee != NO_ID) {
        if (site->node == NO_ID)
            site->node = add_node(matcher, site_id, callee, is_allocation);
        return site->node;
    }
    const uint32_t *known = pair_find(&matcher->targets, site_id, callee);
    return known ? *known
                 : pair_add(&matcher->targets, site_id, callee,
                            add_node(matcher, site_id, callee, is_allocation));
}

/* Lists the ways from one function to another through skippable calls. */
static uint32_t search_bridges(struct matcher *matcher, uint32_t from, uint32_t to)
{
    struct level {
        id_vector sites;
        uint32_t tried;
    } levels[BRIDGE_LENGTH_LIMIT] = {{catalog_skippable_sites(matcher->catalog, from), 0}};
    uint32_t depth = 1, first = matcher->bridge_sites.count;
    for (uint32_t work = 0; depth && work < BRIDGE_SEARCH_LIMIT; work++) {
        struct level *level = &levels[depth - 1];
        if (level->tried == level->sites.count) {
            depth--;
            continue;
        }
        uint32_t callee = matcher->catalog->sites.items[level->sites.items[level->tried++]].callee;
        if (callee == to) {
            for (uint32_t i = depth; i--;)
                PUSH(matcher->arena, matcher->bridge_sites,
                     levels[i].sites.items[levels[i].tried - 1]);
            PUSH(matcher->arena, matcher->bridge_sites, NO_ID);
        } else if (depth < BRIDGE_LENGTH_LIMIT) {
            levels[depth++] = (struct level){catalog_skippable_sites(matcher->catalog, callee), 0};
        }
    }
    PUSH(matcher->arena, matcher->bridge_sites, NO_ID);
    return first;
}

static uint32_t find_bridges(struct matcher *matcher, uint32_t from, uint32_t to)
{
    const uint32_t *known = pair_find(&matcher->bridges, from, to);
    return known ? *known
                 : pair_add(&matcher->bridges, from, to, search_bridges(matcher, from, to));
}

/* Continues `parent` by a site that calls `callee`.  Returns the new branch, or NO_ID. */
static inline uint32_t add_branch(struct matcher *matcher, uint32_t parent, uint32_t site,
                                  uint32_t callee, uint32_t position, bool is_bridge)
{
    uint32_t node = node_of(matcher, site, callee, parent == NO_ID);
    if (node == UNROUTABLE)
        return NO_ID;
    uint32_t length = parent == NO_ID ? 1 : matcher->branches.items[parent].length + 1;
    PUSH(matcher->arena, matcher->branches,
         (struct branch){node, matcher->catalog->sites.items[site].function, parent, position,
                         length, is_bridge});
    return matcher->branches.count - 1;
}

/* Continues `parent` by a direct call that may lead to it. */
static void link_direct(struct matcher *matcher, uint32_t parent, uint32_t site, uint32_t position)
{
    uint32_t callee = matcher->catalog->sites.items[site].callee;
    uint32_t below = matcher->branches.items[parent].function;
    if (callee == below) {
        add_branch(matcher, parent, site, callee, position, false);
        return;
    }
    if (callee >= matcher->graph->functions.count)
        return;
    for (uint32_t at = find_bridges(matcher, callee, below);
         matcher->bridge_sites.items[at] != NO_ID; at++) {
        uint32_t inner = parent;
        for (uint32_t skipped; (skipped = matcher->bridge_sites.items[at]) != NO_ID; at++)
            if (inner != NO_ID)
                inner = add_branch(matcher, inner, skipped,
                                   matcher->catalog->sites.items[skipped].callee, 0, true);
        if (inner != NO_ID)
            add_branch(matcher, inner, site, callee, position, false);
    }
}

/* A caller that does not name a function may reach it through a thunk, or through the part that it
 * was split from.  This adds a branch for each such way into `branch`. */
static void add_entries(struct matcher *matcher, uint32_t branch)
{
    uint32_t longest = matcher->branches.items[branch].length + BRIDGE_LENGTH_LIMIT;
    for (uint32_t next = matcher->branches.count;; branch = next++) {
        struct branch below = matcher->branches.items[branch];
        if (below.length < longest)
            EACH (entry, matcher->catalog->functions[below.function].entries)
                add_branch(matcher, branch, *entry, below.function, below.position, true);
        if (next == matcher->branches.count)
            return;
    }
}

static void link_indirect(struct matcher *matcher, uint32_t parent, uint32_t site,
                          uint32_t position)
{
    add_branch(matcher, parent, site, matcher->branches.items[parent].function, position, false);
    uint32_t first = matcher->branches.count;
    add_entries(matcher, parent);
    for (uint32_t entry = first, end = matcher->branches.count; entry < end; entry++)
        add_branch(matcher, entry, site, matcher->branches.items[entry].function, position, false);
}

static void link_allocation(struct matcher *matcher, uint32_t site_id, uint32_t position,
                            const char *allocator)
{
    const struct site *site = &matcher->catalog->sites.items[site_id];
    if (site->call->is_allocation) {
        add_branch(matcher, NO_ID, site_id, site->callee, position, false);
    } else if (site->callee == NO_ID) {
        const struct unit *unit = matcher->graph->unit;
        if (allocator != matcher->allocator_name)
            matcher->allocator = unit->find_allocator(unit->owner, allocator);
        matcher->allocator_name = allocator;
        if (matcher->allocator != NO_ID)
            add_branch(matcher, NO_ID, site_id, matcher->allocator, position, false);
    }
}

/* Continues `parent` by every site whose frames come next in the stack. */
static void extend(struct matcher *matcher, id_vector stack, uint32_t parent, const char *allocator)
{
    const struct catalog *catalog = matcher->catalog;
    uint32_t position = parent == NO_ID ? 0 : matcher->branches.items[parent].position;
    uint32_t chain = position < stack.count ? catalog->frames[stack.items[position]] : NO_ID;
    while (chain != NO_ID) {
        position++;
        for (uint32_t site = catalog->chains.items[chain].first_site; site != NO_ID;
             site = catalog->sites.items[site].next) {
            if (parent == NO_ID)
                link_allocation(matcher, site, position, allocator);
            else if (catalog->sites.items[site].callee == NO_ID)
                link_indirect(matcher, parent, site, position);
            else
                link_direct(matcher, parent, site, position);
        }
        if (position == stack.count || !catalog->chains.items[chain].is_extended)
            return;
        const uint32_t *longer =
            pair_find(&catalog->extensions, chain, catalog->frames[stack.items[position]]);
        chain = longer ? *longer : NO_ID;
    }
}

/* Why nothing explains the frames from `position` on. */
static enum path_end reason_to_end(const struct catalog *catalog, id_vector stack,
                                   uint32_t position)
{
    if (position == stack.count)
        return END_ROOT;
    /* A call may be here while those that it was inlined through are not. */
    uint32_t chain = catalog->frames[stack.items[position]];
    while (chain != NO_ID && catalog->chains.items[chain].first_site == NO_ID &&
           position + 1 < stack.count)
        chain = catalog->frames[stack.items[++position]];
    if (chain != NO_ID)
        return END_GAP;
    return catalog->has_body[stack.items[position]] ? END_STALE : END_OUTSIDE;
}

static void add_path(struct matcher *matcher, const struct branch *last, struct path path)
{
    struct context_graph *graph = matcher->graph;
    path.length = last->length;
    path.steps = NEW_ARRAY(graph->arena, struct step, path.length);
    for (const struct branch *branch = last;; branch = &matcher->branches.items[branch->parent]) {
        path.steps[branch->length - 1].call = branch->call;
        if (branch != last && graph->functions.items[branch->function].obstacle) {
            path.length = branch->length;
            path.end = END_OBSTACLE;
        }
        if (branch->parent == NO_ID)
            break;
    }
    PUSH(graph->arena, graph->paths, path);
}

/* Adds paths like `model` for a stack, and returns how many of its frames they explain. */
static uint32_t follow(struct matcher *matcher, id_vector stack, const char *allocator,
                       struct path model)
{
    matcher->branches.count = 0;
    extend(matcher, stack, NO_ID, allocator);
    uint32_t farthest = 0;
    for (uint32_t i = 0; i < matcher->branches.count; i++) {
        const struct branch *branch = &matcher->branches.items[i];
        if (branch->is_bridge)
            continue;
        farthest = branch->position > farthest ? branch->position : farthest;
        if (matcher->branches.count < BRANCH_LIMIT + stack.count)
            extend(matcher, stack, i, NULL);
    }

    model.end = reason_to_end(matcher->catalog, stack, farthest);
    uint32_t searched = matcher->branches.count,
             path_limit = matcher->graph->paths.count + PATH_LIMIT;
    for (uint32_t i = 0; i < matcher->branches.count && matcher->graph->paths.count < path_limit;
         i++) {
        const struct branch *branch = &matcher->branches.items[i];
        if (i < searched && (branch->position != farthest || branch->is_bridge))
            continue;
        add_path(matcher, branch, model);
        if (i < searched)
            add_entries(matcher, i);
    }
    return farthest;
}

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
    if (!follow(matcher, matcher->stack, context->allocator, model)) {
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
            follow(matcher, matcher->echo, context->allocator, model);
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
    struct matcher matcher = {
        .result = result,
        .graph = graph,
        .catalog = catalog_create(arena, unit, profile),
        .arena = arena,
        .targets = pair_map_create(arena),
        .bridges = pair_map_create(arena),
        .repeats = NEW_ARRAY(arena, uint32_t, profile->frames.count),
    };
    for (uint32_t id = 0; id < profile->contexts.count; id++) {
        uint32_t allocation = profile->stacks.items[profile->contexts.items[id].stack].frame;
        if (matcher.catalog->frames[allocation] != NO_ID || matcher.catalog->has_body[allocation])
            match_context(&matcher, id);
    }
    add_all_echoes(&matcher);
    measure_fit(&matcher);
    arena_destroy(arena);
}
