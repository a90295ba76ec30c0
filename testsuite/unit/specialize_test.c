/* The plans that the specializer makes for text IR. */

#include "text_ir.h"

#include <libiberty/libiberty.h>
#include <math.h>

#define LOOP " to loop\nloop: weight 100\n %v = u32 opaque\n"
#define DIVIDE                                                                                     \
    " %q = u32 divide %v, %d\n %more = u1 opaque %q\n branch %more\n to loop, end\nend:\n "        \
    "return\n"

/* The first two divide in a loop, by a parameter and by the field at offset 0. */
static const char library[] =
    "function @scale v\nr:\n %d = u32 parameter\n %unused = u32 parameter\n" LOOP DIVIDE
    "function @by_field v\nr:\n %p = p64 parameter\n" LOOP " %d = u32 load %p size 4\n" DIVIDE
    "function @wrapper v\nr:\n %d = u32 parameter\n call p64 @scale, %d, u32 0\n return\n"
    "function @main v open calls 1000\nentry:\n %any = u32 parameter\n %flag = u1 parameter\n"
    " %s = p64 local\n %s4 = p64 offset %s, i64 4\n";

static char *plan_within(const char *main_body, double growth, uint32_t limit)
{
    return planned(parse_after(library, main_body), growth, limit);
}

static char *plan_for(const char *main_body)
{
    return plan_within(main_body, DEFAULT_GROWTH, UINT32_MAX);
}

START_TEST(equal_keys_share_a_clone_and_hold_only_what_is_used)
{
    const char *plan = plan_for("call p64 @scale, u32 7, u32 1\n call p64 @scale, u32 7, u32 2\n"
                                "call p64 @scale, u32 9, u32 1");
    ck_assert_uint_eq(count_of(plan, "clone of scale"), 2);
    assert_contains(plan, "for d = 7\n");
    assert_contains(plan, "for d = 9\n");
}

START_TEST(liveness_trims_the_fields_of_a_key)
{
    const char *plan =
        plan_for("store %s, u32 7 size 4\n store %s4, u32 1 size 4\n call p64 @by_field, %s\n"
                 "store %s4, u32 2 size 4\n call p64 @by_field, %s");
    ck_assert_uint_eq(count_of(plan, "clone of"), 1);
    assert_contains(plan, "for p[byte 0] = 7\n");
    ck_assert_uint_eq(count_of(plan, "-> by_field version 1"), 2);
}

START_TEST(a_wrapper_is_cloned_for_what_its_callee_gains)
{
    const char *plan = plan_for("call p64 @wrapper, u32 7");
    assert_contains(plan, "clone of wrapper");
    assert_contains(plan, "clone of scale");
}

/* For a function that saves one division, and is the only one here to call another. */
static char *plan_around_call(const char *callee_flags)
{
    char *text = xasprintf(
        "function @busy v %s\nr:\n to loop\nloop: weight 2\n %%more = u1 opaque\n"
        " branch %%more\n to loop, end\nend:\n return\n"
        "function @step v\nr:\n %%d = u32 parameter\n %%v = u32 opaque\n"
        " %%q = u32 divide %%v, %%d\n call p64 @busy\n return\n"
        "function @main v open calls 1000\nr:\n call p64 @step, u32 7\n call p64 @step, u32 9\n",
        callee_flags);
    char *plan = planned(parse_after(text, ""), DEFAULT_GROWTH, UINT32_MAX);
    free(text);
    return plan;
}

START_TEST(a_clone_pays_for_a_callee_that_is_no_longer_inlined)
{
    assert_contains(plan_around_call("open"), "clone of step");
    assert_lacks(plan_around_call(""), "clone");
}

START_TEST(a_dead_call_does_not_count)
{
    assert_lacks(plan_for("branch u1 0\n to a, b\na:\n call p64 @scale, u32 7, u32 0\nb:"),
                 "clone");
}

START_TEST(a_call_comes_alive_only_in_the_clone_that_reaches_it)
{
    const char *plan = plan_for("call p64 @pick, u32 3\n call p64 @pick, u32 0\n"
                                "function @pick v\nr:\n %d = u32 parameter\n branch %d\n to a, b\n"
                                "a:\n call p64 @scale, %d, u32 0\n to b\nb:\n return");
    assert_contains(plan, "for d = 3\n");
    assert_lacks(plan, "for d = 0\n");
}

START_TEST(a_recursive_call_goes_to_its_own_clone)
{
    const char *plan = plan_for(
        "call p64 @fold, u32 7, u32 0\n"
        "function @fold v\nr:\n %d = u32 parameter\n %depth = u32 parameter\n %v = u32 opaque\n"
        " %q = u32 divide %v, %d\n %more = u1 opaque %q\n branch %more\n to a, b\na: weight 0.9\n"
        " %next = u32 add %depth, u32 1\n call p64 @fold, %d, %next\n to b\nb:\n return");
    ck_assert_uint_eq(count_of(plan, "clone of fold"), 1);
    ck_assert_uint_eq(count_of(plan, "-> fold version 1"), 2);
}

START_TEST(guessed_counts_buy_few_clones_in_mutual_recursion)
{
    char *text = xstrdup("function @start v open\nr:\n to loop\nloop: weight 100\n");
    for (int divisor = 3; divisor < 10; divisor++)
        text = reconcat(text, text, xasprintf(" call p64 @even, u32 %d\n", divisor), NULL);
    const char *cycle =
        " to loop\n"
        "function @even v\nr:\n %d = u32 parameter\n call p64 @odd, %d\n return\n"
        "function @odd v\nr:\n %d = u32 parameter\n" LOOP " call p64 @even, %d\n" DIVIDE;
    ck_assert_uint_eq(
        count_of(planned(parse_after(text, cycle), DEFAULT_GROWTH, UINT32_MAX), "clone of odd"), 4);
    ck_assert_uint_eq(
        count_of(planned(parse_after(text, cycle), INFINITY, UINT32_MAX), "clone of odd"), 7);
}

START_TEST(a_recursion_is_worth_as_many_calls_as_were_counted)
{
    const char *plan = planned(
        parse_module("function @main v open calls 1\nr:\n call p64 @tree, u32 7\n"
                     "function @tree v calls 100000000\nr:\n %d = u32 parameter\n %v = u32 opaque\n"
                     " %q = u32 divide %v, %d\n branch %q\n to more, end\n"
                     "more: weight 0.5\n call p64 @tree, %d\n call p64 @tree, %d\n to end\n"
                     "end:\n return\n"),
        DEFAULT_GROWTH, UINT32_MAX);
    assert_contains(plan, "clone of tree");
}

START_TEST(a_call_is_split_by_path)
{
    const char *plan =
        plan_for("branch %flag\n to a, b\na:\n to b\nb:\n %d = u32 phi entry u32 7, a u32 9\n"
                 "call p64 @scale, %d, %any");
    assert_contains(plan, "if argument 0 = 7 ");
    assert_contains(plan, "if argument 0 = 9 ");
}

START_TEST(a_loop_whose_trips_became_constant_is_unrolled)
{
    const char *plan = plan_for(
        "call p64 @copy, u32 6\n"
        "function @copy v\nr:\n %n = u32 parameter\n to loop\nloop: weight 9\n"
        " %i = u32 phi r u32 0, loop %next\n store p64 ?, %i size 4\n %next = u32 add %i, u32 1\n"
        " %more = u1 less %next, %n\n branch %more at 77\n to loop, end\nend:\n return");
    assert_contains(plan, "unroll the loop at statement 77 by 6");
}

START_TEST(a_loop_that_no_longer_repeats_does_not_keep_a_clone_out_of_line)
{
    const char *plan = plan_for(
        "call p64 @down, u32 1, u32 7\n"
        "function @down v\nr:\n %n = u32 parameter\n %d = u32 parameter\n to loop\n"
        "loop: weight 100\n %i = u32 phi r %n, loop %next\n %v = u32 opaque\n"
        " %q = u32 divide %v, %d\n %next = u32 add %i, u32 -1\n %more = u1 unequal %next, u32 0\n"
        " branch %more\n to loop, end\nend:\n return");
    assert_contains(plan, "n = 1");
    assert_contains(plan, "inlining welcome");
}

START_TEST(without_a_budget_only_replacements_are_made)
{
    const char *both = "call p64 @scale, u32 7, u32 0\n call p64 @scale, %any, u32 0";
    assert_lacks(plan_within(both, 0, UINT32_MAX), "clone of");
    assert_contains(plan_within(both, 0, UINT32_MAX), "the growth budget is spent");
    assert_contains(plan_within(both, INFINITY, UINT32_MAX), "clone of scale");
}

START_TEST(a_limit_keeps_the_first_changes)
{
    const char *two = "call p64 @scale, u32 7, u32 0\n call p64 @scale, u32 9, u32 0";
    assert_lacks(plan_within(two, DEFAULT_GROWTH, 0), "version");
    assert_contains(plan_within(two, DEFAULT_GROWTH, 1), "d = 7");
    assert_lacks(plan_within(two, DEFAULT_GROWTH, 1), "d = 9");
}

START_TEST(an_escape_is_explained)
{
    assert_contains(plan_for("store %s, u32 7 size 4\n opaque %s\n call p64 @by_field, %s"),
                    "the address of s in main escapes here");
}

START_TEST(a_replaceable_constructor_is_called_through_a_copy)
{
    const char *plan = plan_for("call p64 @construct, %s\n call p64 @by_field, %s\n"
                                "function @construct v open replaceable constructor\nr:\n"
                                " %p = p64 parameter\n store %p, u32 7 size 4\n return");
    assert_contains(plan, "for p[byte 0] = 7\n");
    assert_contains(plan, "clone of construct");
}

/* Nested loops and diamonds in turn, each writing the field next to the constant one. */
START_TEST(a_field_stays_constant_through_100000_regions)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("store %s, u32 7 size 4\n to r0\n", out);
    for (uint32_t i = 0; i < 100000; i += 2)
        fprintf(out,
                "r%u:\n branch %%flag\n to r%u, r%u\nr%u:\n store %%s4, u32 %u size 4\n"
                " branch %%flag\n to r%u, r%u\n",
                i, i + 1, i + 2, i + 1, i, i + 2, i / 64 * 64);
    fputs("r100000:\n call p64 @by_field, %s\n", out);
    fclose(out);
    assert_contains(plan_for(text), "for p[byte 0] = 7\n");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, equal_keys_share_a_clone_and_hold_only_what_is_used);
    tcase_add_test(tests, liveness_trims_the_fields_of_a_key);
    tcase_add_test(tests, a_wrapper_is_cloned_for_what_its_callee_gains);
    tcase_add_test(tests, a_clone_pays_for_a_callee_that_is_no_longer_inlined);
    tcase_add_test(tests, a_dead_call_does_not_count);
    tcase_add_test(tests, a_call_comes_alive_only_in_the_clone_that_reaches_it);
    tcase_add_test(tests, a_recursive_call_goes_to_its_own_clone);
    tcase_add_test(tests, guessed_counts_buy_few_clones_in_mutual_recursion);
    tcase_add_test(tests, a_recursion_is_worth_as_many_calls_as_were_counted);
    tcase_add_test(tests, a_call_is_split_by_path);
    tcase_add_test(tests, a_loop_whose_trips_became_constant_is_unrolled);
    tcase_add_test(tests, a_loop_that_no_longer_repeats_does_not_keep_a_clone_out_of_line);
    tcase_add_test(tests, without_a_budget_only_replacements_are_made);
    tcase_add_test(tests, a_limit_keeps_the_first_changes);
    tcase_add_test(tests, an_escape_is_explained);
    tcase_add_test(tests, a_replaceable_constructor_is_called_through_a_copy);
    tcase_add_test(tests, a_field_stays_constant_through_100000_regions);
}
