/* Random programs are "compiled" with inlining, duplicated calls, copied and split functions and
 * tail calls, and then run.  The oracle repeats each run on the plan, and knows nothing of paths.
 */
#include "contexts/contexts.h"
#include "toy_unit.h"
#include "unit.h"

#include <math.h>

#define ROUTINES 8
#define MOST_CALLS 3
#define FUNCTION_SIZE 100
#define LONGEST_RUN 12
#define SEEDS 3000

enum call_kind {
    ALLOCATES,
    ALLOCATES_BY_HOOK,
    CALLS,
    INLINES,
    CALLS_POINTER,
    CALLS_BY_TAIL,
    KINDS
};

struct routine {
    const char *name;
    uint32_t call_count;
    struct {
        enum call_kind kind;
        uint32_t target;
    } calls[MOST_CALLS];
    uint32_t bodies[2], entries[2]; /* of its copies; an entry may only lead to its body */
    uint32_t copy_count;
    uint32_t forwarder; /* a function whose tail call leads here */
};

struct executed_call {
    uint32_t function, statement, callee;
};

struct run {
    VECTOR(struct executed_call) calls;
    uint32_t context;
};

struct world {
    uint64_t random;
    struct toy_unit *toy;
    struct routine routines[ROUTINES];
    struct profile *profile;
    VECTOR(struct run) runs;
};

static uint32_t pick(struct world *world, uint32_t bound)
{
    return random_below(&world->random, bound);
}

static uint32_t some_entry(struct world *world, uint32_t routine)
{
    return world->routines[routine].entries[pick(world, world->routines[routine].copy_count)];
}

static void declare_routine(struct world *world, uint32_t index)
{
    struct toy_unit *toy = world->toy;
    struct routine *routine = &world->routines[index];
    routine->name = arena_format(toy->arena, "f%u", index);
    routine->call_count = 1 + pick(world, MOST_CALLS);
    for (uint32_t i = 0; i < routine->call_count; i++) {
        routine->calls[i].kind = pick(world, 2) ? CALLS : pick(world, KINDS);
        routine->calls[i].target = pick(world, ROUTINES);
        if (routine->calls[i].kind == INLINES && routine->calls[i].target <= index)
            routine->calls[i].kind = ALLOCATES;
    }
    routine->copy_count = 1 + (pick(world, 5) == 0);
    for (uint32_t i = 0; i < routine->copy_count; i++) {
        routine->entries[i] = routine->bodies[i] =
            toy_add_function(toy, routine->name, "toy.c", FUNCTION_SIZE);
        if (pick(world, 5) == 0) {
            routine->entries[i] = toy_add_function(toy, routine->name, "toy.c", FUNCTION_SIZE);
            toy_add_call(toy, routine->entries[i], routine->bodies[i], NULL, 0);
        }
    }
    const char *name = arena_format(toy->arena, "to_f%u", index);
    routine->forwarder = toy_add_function(toy, name, "toy.c", FUNCTION_SIZE);
    struct unit_frame frame = {name, "toy.c", routine->name, .line_offset = 1};
    toy_add_call(toy, routine->forwarder, routine->entries[0], &frame, 1)->is_tail = true;
}

// NOLINTNEXTLINE(misc-no-recursion): inlining goes at most ROUTINES deep.
static void compile(struct world *world, uint32_t function, uint32_t index,
                    struct unit_frame *frames, uint32_t depth)
{
    const struct routine *routine = &world->routines[index];
    for (uint32_t i = 0; i < routine->call_count; i++) {
        enum call_kind kind = routine->calls[i].kind;
        const struct routine *target = &world->routines[routine->calls[i].target];
        uint32_t callee = kind == ALLOCATES       ? TOY_MALLOC
                          : kind == CALLS_BY_TAIL ? target->forwarder
                          : kind == CALLS || kind == INLINES
                              ? some_entry(world, routine->calls[i].target)
                              : NO_ID;
        const char *name = callee == NO_ID        ? NULL
                           : callee == TOY_MALLOC ? "malloc"
                                                  : world->toy->unit.functions.items[callee].name;
        frames[depth] =
            (struct unit_frame){routine->name, "toy.c", name, (int32_t)i, .column = kind};
        if (kind == INLINES && pick(world, 4))
            compile(world, function, routine->calls[i].target, frames, depth + 1);
        else
            for (uint32_t copies = 1 + (pick(world, 6) == 0); copies--;)
                toy_add_call(world->toy, function, callee, frames, depth + 1);
    }
}

/* Returns NO_ID where the profiler would fold recursion. */
static uint32_t push_frames(struct profile *profile, uint32_t stack, const struct unit_call *call)
{
    EACH (frame, call->frames) {
        uint32_t function = profile_add_function(
            profile, (struct profile_function){frame->function, frame->source, 0});
        uint32_t id = profile_add_frame(
            profile, (struct profile_frame){function, frame->line_offset, frame->column,
                                            .callee = frame->callee});
        uint32_t repeats = 0;
        for (uint32_t at = stack; at != NO_ID; at = profile->stacks.items[at].caller)
            repeats += profile->stacks.items[at].frame == id;
        if (repeats == PROFILE_RECURSION_LEVELS)
            return NO_ID;
        stack = profile_add_stack(profile, stack, id);
    }
    return stack;
}

static void record(struct world *world, struct run run, uint32_t stack)
{
    static const uint8_t temperatures[] = {TEMPERATURE_COLD, TEMPERATURE_NEITHER, TEMPERATURE_HOT};
    struct profile *profile = world->profile;
    while (run.context < profile->contexts.count &&
           profile->contexts.items[run.context].stack != stack)
        run.context++;
    if (run.context == profile->contexts.count)
        profile_add_context(profile, (struct profile_context){
                                         .stack = stack,
                                         .stated = temperatures[pick(world, 3)],
                                         .allocator = "malloc",
                                         .counts.bytes = 4096 + pick(world, 1000000),
                                     });
    PUSH(world->toy->arena, world->runs, run);
}

static void run_program(struct world *world)
{
    struct run run = {0};
    uint32_t function = some_entry(world, pick(world, 2)), stack = NO_ID;
    while (run.calls.count < LONGEST_RUN) {
        unit_call_vector calls = world->toy->bodies.items[function].calls;
        const struct unit_call *call = &calls.items[pick(world, calls.count)];
        uint32_t callee = call->callee;
        if (callee == NO_ID)
            callee = LAST(call->frames).column == ALLOCATES_BY_HOOK
                         ? TOY_MALLOC
                         : some_entry(world, pick(world, ROUTINES));
        PUSH(world->toy->arena, run.calls,
             (struct executed_call){function, call->statement, callee});
        if (!call->is_tail && call->frames.count &&
            (stack = push_frames(world->profile, stack, call)) == NO_ID)
            return;
        if (callee == TOY_MALLOC) {
            record(world, run, stack);
            return;
        }
        function = callee;
    }
}

static struct world make_world(uint64_t seed)
{
    struct world world = {.random = seed, .toy = toy_create(), .profile = profile_create()};
    for (uint32_t i = 0; i < ROUTINES; i++)
        declare_routine(&world, i);
    struct unit_frame frames[ROUTINES];
    for (uint32_t i = 0; i < ROUTINES; i++)
        for (uint32_t copy = 0; copy < world.routines[i].copy_count; copy++)
            compile(&world, world.routines[i].bodies[copy], i, frames, 0);
    for (uint32_t i = 0; i < 40; i++)
        run_program(&world);
    profile_classify(world.profile);
    return world;
}

static const struct route *find_route(const struct plan *plan, uint32_t clone,
                                      const struct executed_call *call)
{
    for (uint32_t id = 0; id < plan->versions.count; id++) {
        const struct version *version = &plan->versions.items[id];
        if (clone == NO_ID ? version->is_clone || version->function != call->function : id != clone)
            continue;
        ck_assert_uint_eq(version->function, call->function);
        EACH (edit, version->calls)
            EACH (route, edit->routes)
                if (edit->statement == call->statement && route->function == call->callee)
                    return route;
    }
    return NULL;
}

static uint8_t hint_received(const struct plan *plan, const struct run *run)
{
    const struct route *route = NULL;
    EACH (call, run->calls)
        route = find_route(plan, route ? route->version : NO_ID, call);
    return route && route->hint ? route->hint : TEMPERATURE_NEITHER;
}

struct totals {
    uint32_t clones, misses;
};

/* Checks what holds under any conditions, and counts the runs that miss their hint. */
static struct totals check_world(struct world *world, double growth)
{
    struct session session = toy_session(world->profile, growth);
    struct context_result *result = contexts_plan(&session, &world->toy->unit, NULL);
    ck_assert_pstr_eq(result->failure, NULL);
    ck_assert(result->fit == result->touches_unit);

    struct totals totals = {0};
    EACH (version, result->plan.versions) {
        totals.clones += version->is_clone;
        ck_assert(!version->is_clone || !world->toy->bodies.items[version->function].obstacle);
    }
    EACH (run, world->runs) {
        uint8_t hint = hint_received(&result->plan, run);
        if (hint == world->profile->contexts.items[run->context].temperature)
            continue;
        totals.misses++;
        if (hint != TEMPERATURE_NEITHER ||
            result->deliveries[run->context].outcome <= OUTCOME_DELIVERED)
            ck_abort_msg("context %u receives %u, unreported or wrong", run->context, hint);
    }
    EACH (body, world->toy->bodies)
        ck_assert_uint_le(body->reads, 1);

    context_result_destroy(result);
    profile_destroy(world->profile);
    arena_destroy(world->toy->arena);
    return totals;
}

START_TEST(every_run_gets_its_own_hint)
{
    uint32_t clones = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct world world = make_world(seed);
        struct totals totals = check_world(&world, INFINITY);
        ck_assert_msg(!totals.misses, "seed %u", (unsigned)seed);
        clones += totals.clones;
    }
    ck_assert_uint_gt(clones, SEEDS);
}

START_TEST(a_budget_is_kept_and_never_gives_a_wrong_hint)
{
    uint32_t misses = 0;
    for (uint64_t seed = 0; seed < SEEDS / 4; seed++) {
        struct world world = make_world(seed);
        double growth = (double)(seed % 4) / 10;
        double budget = growth * fmax(2000, FUNCTION_SIZE * world.toy->bodies.count);
        struct totals totals = check_world(&world, growth);
        ck_assert_double_le(FUNCTION_SIZE * totals.clones, budget);
        misses += totals.misses;
    }
    ck_assert_uint_gt(misses, 0);
}

START_TEST(obstacles_never_give_a_wrong_hint)
{
    uint32_t misses = 0;
    for (uint64_t seed = 0; seed < SEEDS / 4; seed++) {
        struct world world = make_world(seed);
        EACH (body, world.toy->bodies)
            body->obstacle = pick(&world, 5) ? REASON_NONE : REASON_FORBIDDEN;
        misses += check_world(&world, INFINITY).misses;
    }
    ck_assert_uint_gt(misses, 0);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_run_gets_its_own_hint);
    tcase_add_test(tests, a_budget_is_kept_and_never_gives_a_wrong_hint);
    tcase_add_test(tests, obstacles_never_give_a_wrong_hint);
}
