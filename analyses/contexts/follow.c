/* Follows a profiled stack through the unit's calls, from the allocation outward.
 *
 * A call stands for as many frames as were inlined into it.  One sequence of frames can live in
 * several functions, so the search branches, and every branch that explains the most frames becomes
 * a path.  Where a call does not lead straight to the function below it, the gap is bridged by
 * calls that a stack may lack.  If there are several bridges, the profile speaks for all of them.
 */
#include "contexts/follow.h"

#include "specialize/restraints.h"

#define BRIDGE_LENGTH_LIMIT 5
#define BRIDGE_SEARCH_LIMIT 4096

/* How far one context may branch: in all, and into finished paths. */
#define BRANCH_LIMIT 65536
#define PATH_LIMIT 1024

/* In place of a node: the call cannot be redirected. */
#define UNROUTABLE (NO_ID - 1)

/* A call that continues its parent's path outward. */
struct branch {
    uint32_t call, function, parent;
    uint32_t position; /* how many frames are explained */
    uint32_t length;
    bool is_bridge; /* only the call that it was made for continues it */
};

struct follower {
    struct context_graph *graph;
    struct catalog *catalog;
    struct arena *arena;
    struct pair_map targets; /* an indirect site and a target give a node */
    struct pair_map bridges; /* two functions give a place in bridge_sites */
    id_vector bridge_sites;  /* NO_ID ends each bridge (innermost first), and each list of them */
    VECTOR(struct branch) branches;
    const char *allocator_name; /* the last that was looked up */
    uint32_t allocator;
};

struct follower *follower_create(struct context_graph *graph, struct catalog *catalog)
{
    struct follower *follower = NEW(catalog->arena, struct follower);
    follower->graph = graph;
    follower->catalog = catalog;
    follower->arena = catalog->arena;
    follower->targets = pair_map_create(catalog->arena);
    follower->bridges = pair_map_create(catalog->arena);
    return follower;
}

static enum reason find_obstacle(const struct unit *unit, uint32_t function)
{
    enum reason obstacle = unit->find_obstacle(unit->owner, function);
    return obstacle || !unit->restraints ? obstacle
                                         : restraints_on_copy(unit->restraints, function);
}

static uint32_t add_node(struct follower *follower, uint32_t site_id, uint32_t callee,
                         bool is_allocation)
{
    struct context_graph *graph = follower->graph;
    const struct site *site = &follower->catalog->sites.items[site_id];
    const struct unit *unit = graph->unit;
    if (!unit->can_route(unit->owner, site->function, site->call, callee) ||
        (unit->restraints && site->callee == NO_ID && !is_allocation &&
         !restraints_allow_guard(unit->restraints, site->function, callee)))
        return UNROUTABLE;

    id_vector *calls = &graph->functions.items[site->function].calls;
    if (!calls->count)
        graph->functions.items[site->function].obstacle = find_obstacle(unit, site->function);
    graph->has_obstacles |= graph->functions.items[site->function].obstacle != REASON_NONE;
    struct graph_call call = {site->function,        callee,    calls->count, is_allocation,
                              site->callee == NO_ID, site->call};
    PUSH(graph->arena, *calls, graph->calls.count);
    PUSH(graph->arena, graph->calls, call);
    return graph->calls.count - 1;
}

static uint32_t node_of(struct follower *follower, uint32_t site_id, uint32_t callee,
                        bool is_allocation)
{
    struct site *site = &follower->catalog->sites.items[site_id];
    if (site->callee != NO_ID) {
        if (site->node == NO_ID)
            site->node = add_node(follower, site_id, callee, is_allocation);
        return site->node;
    }
    const uint32_t *known = pair_find(&follower->targets, site_id, callee);
    return known ? *known
                 : pair_add(&follower->targets, site_id, callee,
                            add_node(follower, site_id, callee, is_allocation));
}

/* Lists the ways from one function to another through skippable calls. */
static uint32_t search_bridges(struct follower *follower, uint32_t from, uint32_t to)
{
    struct level {
        id_vector sites;
        uint32_t tried;
    } levels[BRIDGE_LENGTH_LIMIT] = {{catalog_skippable_sites(follower->catalog, from), 0}};
    uint32_t depth = 1, first = follower->bridge_sites.count;
    for (uint32_t work = 0; depth && work < BRIDGE_SEARCH_LIMIT; work++) {
        struct level *level = &levels[depth - 1];
        if (level->tried == level->sites.count) {
            depth--;
            continue;
        }
        uint32_t callee = follower->catalog->sites.items[level->sites.items[level->tried++]].callee;
        if (callee == to) {
            for (uint32_t i = depth; i--;)
                PUSH(follower->arena, follower->bridge_sites,
                     levels[i].sites.items[levels[i].tried - 1]);
            PUSH(follower->arena, follower->bridge_sites, NO_ID);
        } else if (depth < BRIDGE_LENGTH_LIMIT) {
            levels[depth++] = (struct level){catalog_skippable_sites(follower->catalog, callee), 0};
        }
    }
    PUSH(follower->arena, follower->bridge_sites, NO_ID);
    return first;
}

static uint32_t find_bridges(struct follower *follower, uint32_t from, uint32_t to)
{
    const uint32_t *known = pair_find(&follower->bridges, from, to);
    return known ? *known
                 : pair_add(&follower->bridges, from, to, search_bridges(follower, from, to));
}

/* Continues `parent` by a site that calls `callee`.  Returns the new branch, or NO_ID. */
static inline uint32_t add_branch(struct follower *follower, uint32_t parent, uint32_t site,
                                  uint32_t callee, uint32_t position, bool is_bridge)
{
    uint32_t node = node_of(follower, site, callee, parent == NO_ID);
    if (node == UNROUTABLE)
        return NO_ID;
    uint32_t length = parent == NO_ID ? 1 : follower->branches.items[parent].length + 1;
    PUSH(follower->arena, follower->branches,
         (struct branch){node, follower->catalog->sites.items[site].function, parent, position,
                         length, is_bridge});
    return follower->branches.count - 1;
}

/* Continues `parent` by a direct call that may lead to it. */
static void link_direct(struct follower *follower, uint32_t parent, uint32_t site,
                        uint32_t position)
{
    uint32_t callee = follower->catalog->sites.items[site].callee;
    uint32_t below = follower->branches.items[parent].function;
    if (callee == below) {
        add_branch(follower, parent, site, callee, position, false);
        return;
    }
    if (callee >= follower->graph->functions.count)
        return;
    for (uint32_t at = find_bridges(follower, callee, below);
         follower->bridge_sites.items[at] != NO_ID; at++) {
        uint32_t inner = parent;
        for (uint32_t skipped; (skipped = follower->bridge_sites.items[at]) != NO_ID; at++)
            if (inner != NO_ID)
                inner = add_branch(follower, inner, skipped,
                                   follower->catalog->sites.items[skipped].callee, 0, true);
        if (inner != NO_ID)
            add_branch(follower, inner, site, callee, position, false);
    }
}

/* A caller that does not name a function may reach it through a thunk, or through the part that it
 * was split from.  This adds a branch for each such way into `branch`. */
static void add_entries(struct follower *follower, uint32_t branch)
{
    uint32_t longest = follower->branches.items[branch].length + BRIDGE_LENGTH_LIMIT;
    for (uint32_t next = follower->branches.count;; branch = next++) {
        struct branch below = follower->branches.items[branch];
        if (below.length < longest)
            EACH (entry, follower->catalog->functions[below.function].entries)
                add_branch(follower, branch, *entry, below.function, below.position, true);
        if (next == follower->branches.count)
            return;
    }
}

static void link_indirect(struct follower *follower, uint32_t parent, uint32_t site,
                          uint32_t position)
{
    add_branch(follower, parent, site, follower->branches.items[parent].function, position, false);
    uint32_t first = follower->branches.count;
    add_entries(follower, parent);
    for (uint32_t entry = first, end = follower->branches.count; entry < end; entry++)
        add_branch(follower, entry, site, follower->branches.items[entry].function, position,
                   false);
}

static void link_allocation(struct follower *follower, uint32_t site_id, uint32_t position,
                            const char *allocator)
{
    const struct site *site = &follower->catalog->sites.items[site_id];
    if (site->call->is_allocation) {
        add_branch(follower, NO_ID, site_id, site->callee, position, false);
    } else if (site->callee == NO_ID) {
        const struct unit *unit = follower->graph->unit;
        if (allocator != follower->allocator_name)
            follower->allocator = unit->find_allocator(unit->owner, allocator);
        follower->allocator_name = allocator;
        if (follower->allocator != NO_ID)
            add_branch(follower, NO_ID, site_id, follower->allocator, position, false);
    }
}

/* The chain that has the stack's frame at `position` too, or NO_ID. */
static inline uint32_t longer_chain(const struct catalog *catalog, uint32_t chain, id_vector stack,
                                    uint32_t position)
{
    if (position == stack.count || !catalog->chains.items[chain].is_extended)
        return NO_ID;
    const uint32_t *longer =
        pair_find(&catalog->extensions, chain, catalog->frames[stack.items[position]]);
    return longer ? *longer : NO_ID;
}

const struct site *innermost_site(const struct catalog *catalog, id_vector stack)
{
    uint32_t chain = catalog->frames[stack.items[0]];
    for (uint32_t position = 1; chain != NO_ID; position++) {
        if (catalog->chains.items[chain].first_site != NO_ID)
            return &catalog->sites.items[catalog->chains.items[chain].first_site];
        chain = longer_chain(catalog, chain, stack, position);
    }
    return NULL;
}

/* Continues `parent` by every site whose frames come next in the stack. */
static void extend(struct follower *follower, id_vector stack, uint32_t parent,
                   const char *allocator)
{
    const struct catalog *catalog = follower->catalog;
    uint32_t position = parent == NO_ID ? 0 : follower->branches.items[parent].position;
    uint32_t chain = position < stack.count ? catalog->frames[stack.items[position]] : NO_ID;
    while (chain != NO_ID) {
        position++;
        for (uint32_t site = catalog->chains.items[chain].first_site; site != NO_ID;
             site = catalog->sites.items[site].next) {
            if (parent == NO_ID)
                link_allocation(follower, site, position, allocator);
            else if (catalog->sites.items[site].callee == NO_ID)
                link_indirect(follower, parent, site, position);
            else
                link_direct(follower, parent, site, position);
        }
        chain = longer_chain(catalog, chain, stack, position);
    }
}

enum path_end reason_to_end(const struct catalog *catalog, id_vector stack, uint32_t position)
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

static void add_path(struct follower *follower, const struct branch *last, struct path path)
{
    struct context_graph *graph = follower->graph;
    path.length = last->length;
    path.steps = NEW_ARRAY(graph->arena, struct step, path.length);
    for (const struct branch *branch = last;; branch = &follower->branches.items[branch->parent]) {
        path.steps[branch->length - 1].call = branch->call;
        if (graph->has_obstacles && (branch != last || path.end != END_ROOT) &&
            graph->functions.items[branch->function].obstacle) {
            path.length = branch->length;
            path.end = END_OBSTACLE;
        }
        if (branch->parent == NO_ID)
            break;
    }
    PUSH(graph->arena, graph->paths, path);
}

/* A large catalog is far from the cache, and the search would wait for each site in turn.
 * GCC would drop a call of this, as it has no effect. */
__attribute__((always_inline)) static inline void prefetch_sites(const struct catalog *catalog,
                                                                 id_vector stack)
{
    EACH (frame, stack) {
        uint32_t chain = catalog->frames[*frame];
        if (chain != NO_ID && catalog->chains.items[chain].first_site != NO_ID)
            __builtin_prefetch(&catalog->sites.items[catalog->chains.items[chain].first_site]);
    }
}

uint32_t follow_stack(struct follower *follower, id_vector stack, const char *allocator,
                      struct path model)
{
    prefetch_sites(follower->catalog, stack);
    follower->branches.count = 0;
    extend(follower, stack, NO_ID, allocator);
    uint32_t farthest = 0;
    for (uint32_t i = 0; i < follower->branches.count; i++) {
        const struct branch *branch = &follower->branches.items[i];
        if (branch->is_bridge)
            continue;
        farthest = branch->position > farthest ? branch->position : farthest;
        if (follower->branches.count < BRANCH_LIMIT + stack.count)
            extend(follower, stack, i, NULL);
    }

    model.end = reason_to_end(follower->catalog, stack, farthest);
    uint32_t searched = follower->branches.count,
             path_limit = follower->graph->paths.count + PATH_LIMIT;
    for (uint32_t i = 0; i < follower->branches.count && follower->graph->paths.count < path_limit;
         i++) {
        const struct branch *branch = &follower->branches.items[i];
        if (i < searched && (branch->position != farthest || branch->is_bridge))
            continue;
        add_path(follower, branch, model);
        if (i < searched)
            add_entries(follower, i);
    }
    return farthest;
}
