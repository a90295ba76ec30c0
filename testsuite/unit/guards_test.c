/* What is watched, and the guards and checks for what was seen. */
#include "cost/measured.h"
#include "specialize/watch.h"
#include "text_ir.h"
#include "values/values.h"

/* `work` divides by the field at offset 4 in a loop, which then does `extra` at statement 50. */
static struct ir_module *module_with(const char *extra)
{
    return parse_module(arena_format(
        arena_create(),
        "function @outside v\n"
        "function @main v open calls 1000\nr:\n %%p = p64 parameter\n %%out = p64 parameter\n"
        " %%n = u32 parameter\n call p64 @work, %%p, %%out, %%n at 1\n"
        "function @work v\nr:\n %%p = p64 parameter\n %%out = p64 parameter\n %%n = u32 parameter\n"
        " %%field = p64 offset %%p, i64 4\n to head\n"
        "head: weight 101\n %%i = u32 phi r u32 0, body %%next\n %%more = u1 less %%i, %%n\n"
        " branch %%more at 40\n to body, end\n"
        "body: weight 100\n %%d = u32 load %%field size 4 class i32\n %%q = u32 divide %%i, %%d\n"
        " %s at 50\n %%next = u32 add %%i, u32 1\n to head\nend:\n return\n"
        "function @poke v\nr:\n %%to = p64 parameter\n store %%to, u8 1 size 1\n return\n",
        extra));
}

static const struct subject divisor = {SUBJECT_FIELD, 0, 4, 4, .is_pointer = false};
static const struct subject count = {SUBJECT_ARGUMENT, 2, 0, 4, .is_pointer = false};

/* The count never repeats; the divisor takes `divisors` values in turn, from 7 on. */
static struct observed_site sampled(struct arena *arena, uint32_t divisors)
{
    struct observed_site site = {.statement = 1};
    for (uint32_t i = 0; i < 32; i++) {
        struct sampled_call sample = {.weight = 30};
        PUSH(arena, sample.observations, {divisor, value_integer(7 + i % divisors)});
        PUSH(arena, sample.observations, {count, value_integer(1000 + i)});
        PUSH(arena, site.samples, sample);
    }
    return site;
}

#define OTHER_TYPE "store %out, f64 ? size 8 class f64"

START_TEST(the_divisor_is_watched_unless_it_is_written)
{
    for (int is_written = 0; is_written < 2; is_written++) {
        struct ir_module *module = module_with(is_written ? "store %field, %q size 4" : OTHER_TYPE);
        struct watch_list list;
        choose_watches(module->arena, module, &(struct session){.model = default_model}, &list);
        bool is_watched = false;
        EACH (watch, list.watches)
            EACH (subject, watch->subjects)
                is_watched |= watch->statement == 1 && subject_equal(*subject, divisor);
        ck_assert(is_watched != is_written);
    }
}

/* Both stay the same in training, but only the divisor gains much by it. */
START_TEST(a_large_number_is_guarded_only_for_a_large_gain)
{
    struct ir_module *module = module_with("%w = u32 divide %q, u32 3\n %x = u32 add %n, u32 1");
    struct sampled_call sample = {.weight = 1000};
    PUSH(module->arena, sample.observations, {divisor, value_integer(_i ? 44100 : 7)});
    PUSH(module->arena, sample.observations, {count, value_integer(_i ? 100 : 1602)});
    struct observed_site site = {.statement = 1};
    PUSH(module->arena, site.samples, sample);
    PUSH(module->arena, module->functions.items[find_function(module, "main")]->observed, site);
    const char *plan = planned(module);
    assert_contains(plan, _i ? "= 44100" : "= 7");
    assert_lacks(plan, "1602");
}

/* `site` calls `work` 1000 times, and training saw one value of its first argument. */
static char *plan_with_observation(const char *text, int64_t seen)
{
    struct ir_module *module = parse_module(text);
    struct sampled_call sample = {.weight = 1000};
    PUSH(module->arena, sample.observations,
         {{SUBJECT_ARGUMENT, 0, 0, 4, .is_pointer = false}, value_integer(seen)});
    struct observed_site site = {.statement = 1};
    PUSH(module->arena, site.samples, sample);
    PUSH(module->arena, module->functions.items[find_function(module, "site")]->observed, site);
    return planned(module);
}

#define SITE                                                                                       \
    "function @site v calls 1000\nr:\n %d = u32 parameter\n %n = u32 opaque\n"                     \
    " call p64 @work, %n, %d at 1\n"                                                               \
    "function @main v open calls 1000\nr:\n call p64 @site, u32 7\n"                               \
    "function @work v calls 1000\nr:\n %n = u32 parameter\n %d = u32 parameter\n"
#define REPEAT " %more = u1 opaque %q\n branch %more\n to loop, end\nend:\n return\n"

START_TEST(a_constant_reaches_the_clone_behind_a_guard)
{
    const char *plan =
        plan_with_observation(SITE " to loop\nloop: weight 100\n %v = u32 opaque\n"
                                   " %w = u32 divide %v, %n\n %q = u32 divide %w, %d\n" REPEAT,
                              3);
    assert_contains(plan, "for n = 3, d = 7\n");
}

START_TEST(a_size_that_only_passes_an_early_test_is_not_guarded)
{
    const char *plan = plan_with_observation(
        SITE
        " %few = u1 less %n, u32 5\n branch %few\n to end, ahead\nahead: weight 0.3\n to loop\n"
        "loop: weight 100\n %v = u32 opaque\n %q = u32 divide %v, %d\n" REPEAT,
        20034);
    assert_contains(plan, "clone of work");
    assert_lacks(plan, "20034");
}

/* With no share, GCC would take the clone for cold code. */
START_TEST(a_clone_that_is_guarded_on_entry_gets_its_share_of_the_counts)
{
    struct ir_module *module = module_with("%w = u32 divide %q, %n");
    struct ir_function *work = module->functions.items[find_function(module, "work")];
    struct observed_site site = {.statement = NO_ID};
    for (int64_t trips = 3; trips < 5; trips++) {
        PUSH(module->arena, site.samples, {.weight = 500});
        PUSH(module->arena, LAST(site.samples).observations, {count, value_integer(trips)});
    }
    work->is_open = true;
    work->calls = 1000;
    PUSH(module->arena, work->observed, site);
    struct plan plan = {.arena = module->arena};
    specialize(module, &(struct session){.model = default_model}, &plan);
    ck_assert_uint_eq(plan.versions.count, 3);
    EACH (version, plan.versions)
        ck_assert_double_eq_tol(version->share, version->is_clone ? 0.5 : 0, 1e-6);
}

static bool keeps_all(const void *owner, const struct observation *seen)
{
    return !owner && seen;
}

START_TEST(what_varies_is_left_out_of_the_tuples)
{
    struct arena *arena = arena_create();
    struct sampled_call tuples[TUPLE_LIMIT];
    struct observed_site site = sampled(arena, 2);
    ck_assert_uint_eq(find_tuples(arena, &site, keeps_all, NULL, tuples), 2);
    ck_assert_uint_eq(tuples[0].observations.count, 1);
    ck_assert_double_eq(tuples[0].weight, 0.5);
    site = sampled(arena, 16);
    ck_assert_uint_eq(find_tuples(arena, &site, keeps_all, NULL, tuples), 0);
}

START_TEST(measured_loops_replace_guessed_ones)
{
    struct ir_module *module = module_with(OTHER_TYPE);
    struct ir_function *work = module->functions.items[find_function(module, "work")];
    set_measured_counts(work, 2, &(struct loop_count){40, 2020}, 1);
    ck_assert_double_eq(work->calls, 2);
    ck_assert_double_eq_tol(work->regions.items[2].weight, 1000, 1e-6);
    ck_assert_double_eq(work->regions.items[3].weight, 1);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_divisor_is_watched_unless_it_is_written);
    tcase_add_loop_test(tests, a_large_number_is_guarded_only_for_a_large_gain, 0, 2);
    tcase_add_test(tests, a_constant_reaches_the_clone_behind_a_guard);
    tcase_add_test(tests, a_size_that_only_passes_an_early_test_is_not_guarded);
    tcase_add_test(tests, a_clone_that_is_guarded_on_entry_gets_its_share_of_the_counts);
    tcase_add_test(tests, what_varies_is_left_out_of_the_tuples);
    tcase_add_test(tests, measured_loops_replace_guessed_ones);
}
