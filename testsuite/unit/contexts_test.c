/* The context analysis on small units that are built by hand. */
#include "contexts/align.h"
#include "contexts/contexts.h"
#include "contexts/verify.h"
#include "toy_unit.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

/* With the least budget there is, that is one clone for each 20% of growth. */
#define FUNCTION_SIZE 200

static struct toy_unit *toy;
static struct profile *profile;

static void set_up(void)
{
    toy = toy_create();
    profile = profile_create();
}

static uint32_t function_named(char letter)
{
    for (uint32_t id = 0; id < toy->unit.functions.count; id++)
        if (*toy->unit.functions.items[id].name == letter)
            return id;
    return toy_add_function(toy, arena_format(toy->arena, "%c", letter), "toy.c", FUNCTION_SIZE);
}

/* `text` is a caller, a line and a callee, as in "a1b"; the callee $ is malloc. */
static struct unit_call *call_named(const char *text)
{
    uint32_t function = function_named(text[0]);
    uint32_t callee = text[2] == '$' ? TOY_MALLOC : function_named(text[2]);
    EACH (call, toy->bodies.items[function].calls)
        if (call->frames.items[0].line_offset == text[1] - '0')
            return call;
    const struct unit_function *functions = toy->unit.functions.items;
    struct unit_frame frame = {functions[function].name, "toy.c",
                               callee == TOY_MALLOC ? "malloc" : functions[callee].name,
                               .line_offset = text[1] - '0'};
    return toy_add_call(toy, function, callee, &frame, 1);
}

/* `text` is a chain of calls, as in "a1b2$".  Its tail calls are left out of the profile. */
static void add_context(const char *text, uint8_t temperature, uint64_t bytes)
{
    uint32_t stack = NO_ID;
    for (; *text != '$'; text += 2) {
        const struct unit_call *call = call_named(text);
        const struct unit_frame *own = call->frames.items;
        if (call->is_tail)
            continue;
        struct profile_frame frame = {
            profile_add_function(profile, (struct profile_function){own->function, "toy.c", 0}),
            own->line_offset, .callee = own->callee};
        stack = profile_add_stack(profile, stack, profile_add_frame(profile, frame));
    }
    profile_add_context(profile, (struct profile_context){stack, temperature, .allocator = "malloc",
                                                          .counts.bytes = bytes});
}

static struct context_result *plan_with(double growth)
{
    profile_classify(profile);
    struct session session = toy_session(profile, growth);
    struct context_result *result = contexts_plan(&session, &toy->unit, NULL);
    ck_assert_pstr_eq(result->failure, NULL);
    return result;
}

static const struct route *route_of(const struct plan *plan, uint32_t clone, const char *text)
{
    for (uint32_t id = 0; id < plan->versions.count; id++) {
        const struct version *version = &plan->versions.items[id];
        if (version->function == function_named(*text) && (version->is_clone ? id : NO_ID) == clone)
            EACH (edit, version->calls)
                if (edit->statement == call_named(text)->statement)
                    return edit->routes.items;
    }
    return NULL;
}

static uint8_t hint_of(const struct context_result *result, const char *text)
{
    const struct route *route = NULL;
    for (; *text != '$'; text += 2)
        route = route_of(&result->plan, route ? route->version : NO_ID, text);
    return route && route->hint ? route->hint : TEMPERATURE_NEITHER;
}

static uint32_t clone_count(const struct context_result *result)
{
    uint32_t count = 0;
    EACH (version, result->plan.versions)
        count += version->is_clone;
    return count;
}

START_TEST(one_clone_serves_all_allocations_and_the_original_is_neutral)
{
    add_context("m1w1$", TEMPERATURE_COLD, 1);
    add_context("m2w2$", TEMPERATURE_NEITHER, 1);
    add_context("m3w1$", TEMPERATURE_NEITHER, 1);
    add_context("m4w2$", TEMPERATURE_COLD, 1);
    add_context("m5w3$", TEMPERATURE_COLD, 1);
    const struct context_result *result = plan_with(INFINITY);
    ck_assert_uint_eq(clone_count(result), 1);
    ck_assert_uint_eq(hint_of(result, "m5w3$"), TEMPERATURE_COLD);
    ck_assert_uint_eq(hint_of(result, "w1$"), TEMPERATURE_NEITHER);
    ck_assert_uint_eq(hint_of(result, "w2$"), TEMPERATURE_NEITHER);
    ck_assert_uint_eq(hint_of(result, "w3$"), TEMPERATURE_NEITHER);
}

START_TEST(the_budget_goes_to_the_heaviest_contexts_that_fit)
{
    add_context("m1a1b1c1$", TEMPERATURE_COLD, 900);
    add_context("m2a1b1c1$", TEMPERATURE_NEITHER, 1);
    add_context("m3d1$", TEMPERATURE_COLD, 10);
    add_context("m4d1$", TEMPERATURE_NEITHER, 1);
    add_context("m5e1$", TEMPERATURE_COLD, 500);
    add_context("m6e1$", TEMPERATURE_NEITHER, 1);
    const struct context_result *result = plan_with(0.2);
    ck_assert_uint_eq(result->deliveries[0].outcome, OUTCOME_OVER_BUDGET);
    ck_assert_uint_eq(result->deliveries[2].outcome, OUTCOME_OVER_BUDGET);
    ck_assert_uint_eq(hint_of(result, "m5e1$"), TEMPERATURE_COLD);

    result = plan_with(0.62);
    ck_assert_uint_eq(hint_of(result, "m1a1b1c1$"), TEMPERATURE_COLD);
    ck_assert_uint_eq(clone_count(result), 3);
}

START_TEST(missing_tail_calls_are_bridged_in_every_possible_way)
{
    call_named("a1b")->is_tail = call_named("a2w")->is_tail = call_named("b1w")->is_tail = true;
    add_context("m1a1b1w1$", TEMPERATURE_COLD, 1);
    add_context("m2a2w1$", TEMPERATURE_HOT, 1);
    const struct context_result *result = plan_with(INFINITY);
    ck_assert_uint_eq(hint_of(result, "m1a1b1w1$"), TEMPERATURE_COLD);
    ck_assert_uint_eq(hint_of(result, "m1a2w1$"), TEMPERATURE_COLD);
    ck_assert_uint_eq(hint_of(result, "m2a1b1w1$"), TEMPERATURE_HOT);
}

/* The profile's last level stands for all deeper ones, whatever the levels above it are. */
START_TEST(folded_recursion_closes_into_a_loop)
{
    static const uint8_t temperatures[] = {TEMPERATURE_COLD, TEMPERATURE_NEITHER, TEMPERATURE_HOT};
    static const char turns[] = "r1r1r1r1r1r1r1r1r1r1r1r1r1r1r1r1r1r1r1r1";
    uint8_t levels[PROFILE_RECURSION_LEVELS + 1];
    for (int level = 0, rest = _i; level <= PROFILE_RECURSION_LEVELS; level++, rest /= 3) {
        levels[level] = temperatures[rest % 3];
        add_context(arena_format(toy->arena, "m1%.*sr2$", 2 * level, turns), levels[level], 1);
    }
    const struct context_result *result = plan_with(INFINITY);
    ck_assert_uint_le(clone_count(result), PROFILE_RECURSION_LEVELS + 1);
    for (int level = 0; level < 20; level++)
        ck_assert_uint_eq(
            hint_of(result, arena_format(toy->arena, "m1%.*sr2$", 2 * level, turns)),
            levels[level < PROFILE_RECURSION_LEVELS ? level : PROFILE_RECURSION_LEVELS]);
}

START_TEST(a_small_context_gets_no_copy_of_a_recursion)
{
    add_context("m1r2$", TEMPERATURE_HOT, 100000000);
    add_context("m1r1r2$", TEMPERATURE_COLD, _i ? 100000000 : 100);
    ck_assert_uint_eq(hint_of(plan_with(INFINITY), "m1r1r2$"),
                      _i ? TEMPERATURE_COLD : TEMPERATURE_HOT);
}

START_TEST(functions_that_the_profile_does_not_name_are_not_read)
{
    add_context("m1w1$", TEMPERATURE_COLD, 1);
    call_named("x1w");
    call_named("m2y");
    plan_with(INFINITY);
    ck_assert_uint_eq(toy->bodies.items[function_named('w')].reads, 1);
    ck_assert_uint_eq(toy->bodies.items[function_named('x')].reads, 0);
    ck_assert_uint_eq(toy->bodies.items[function_named('y')].reads, 0);
}

START_TEST(the_verifier_notices_a_damaged_plan)
{
    add_context("m1a1w1$", TEMPERATURE_COLD, 1);
    add_context("m2a1w1$", TEMPERATURE_HOT, 1);
    struct context_result *result = plan_with(INFINITY);
    struct route *route = (struct route *)route_of(&result->plan, NO_ID, "m1a");
    const struct path *cold = result->graph->paths.items;

    route->version = route_of(&result->plan, route->version, "a1w")->version;
    ck_assert_pstr_eq(verify_plan(result->graph, &result->plan),
                      "a call is sent to a clone of another function");
    route->version = NO_ID;
    ck_assert_pstr_eq(verify_plan(result->graph, &result->plan), "a clone is never called");
    struct replay replay = replay_begin(toy->arena, result->graph, &result->plan);
    ck_assert_uint_eq(replay_path(&replay, cold, NULL), TEMPERATURE_HOT);

    cold->steps[1] = cold->steps[2];
    ck_assert_pstr_eq(verify_graph(result->graph), "a path is not connected");
}

/* Each call is a line: a callee's letter and a digit for its text.  Dots are lines without calls.
 */
static placed_call_vector calls_of(const char *text)
{
    placed_call_vector calls = {0};
    for (int32_t line = 0; *text; line++, text += *text == '.' ? 1 : 2)
        if (*text != '.')
            PUSH(toy->arena, calls,
                 (struct placed_call){line, .fingerprint = (uint32_t)(text[1] - '0'),
                                      .callee = arena_format(toy->arena, "%c", *text),
                                      .id = calls.count});
    return calls;
}

static const struct {
    const char *recorded, *present, *partners;
} alignments[] = {
    {"a0a0", "a0a0a0", "01"},       /* unedited, with a call that never allocated */
    {"a0a0", "..a0a0", "01"},       /* shifted */
    {"a1a2", "a3a1a2", "12"},       /* a call added where another was */
    {"a1a2", "a2a1", "10"},         /* swapped */
    {"a1a2", ".a1a3", "01"},        /* one edited */
    {"a1b2", "b2", "-0"},           /* one removed */
    {"a0", ".a0a0", "-"},           /* no way to tell */
    {"a0b0", "..a0b0a0", "01"},     /* a neighbour tells */
    {"a1a1a1", ".a1a1a2a1", "013"}, /* equal lines */
};

START_TEST(calls_are_aligned_across_edits)
{
    placed_call_vector recorded = calls_of(alignments[_i].recorded);
    align_calls(recorded, calls_of(alignments[_i].present), true);
    char partners[8] = "";
    EACH (call, recorded)
        partners[call->id] = call->partner == NO_ID ? '-' : (char)('0' + call->partner);
    ck_assert_str_eq(partners, alignments[_i].partners);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, one_clone_serves_all_allocations_and_the_original_is_neutral);
    tcase_add_test(tests, the_budget_goes_to_the_heaviest_contexts_that_fit);
    tcase_add_test(tests, missing_tail_calls_are_bridged_in_every_possible_way);
    tcase_add_loop_test(tests, folded_recursion_closes_into_a_loop, 0, 3 * 3 * 3 * 3);
    tcase_add_loop_test(tests, a_small_context_gets_no_copy_of_a_recursion, 0, 2);
    tcase_add_test(tests, functions_that_the_profile_does_not_name_are_not_read);
    tcase_add_test(tests, the_verifier_notices_a_damaged_plan);
    tcase_add_loop_test(tests, calls_are_aligned_across_edits, 0,
                        sizeof alignments / sizeof *alignments);
}
