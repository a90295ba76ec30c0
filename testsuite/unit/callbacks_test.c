/* The callees that are guessed for a call through a struct's field. */
#include "text_ir.h"

/* `walk` calls field 1 of a container that `make` has filled in. */
static const char library[] =
    "function @first u32 open\nr:\n %a = u32 parameter\n return %a\n"
    "function @second u32 open\nr:\n %a = u32 parameter\n return %a\n"
    "function @third u32 open\nr:\n %a = u32 parameter\n return %a\n"
    "function @outside u32\n"
    "function @wide u32 open\nr:\n %a = u32 parameter\n %b = u32 parameter\n %c = u32 parameter\n"
    " return %a\n"
    "function @walk v open calls 1000\nr:\n %p = p64 parameter\n to loop\n"
    "loop: weight 100\n %f = p64 load %p size 8 field 1\n %more = u32 call %f, u32 1, u32 2\n"
    " branch %more\n to loop, end\nend:\n return\n"
    "function @make v open\nr:\n %f = p64 parameter\n %p = p64 opaque\n"
    " store %p, %f size 8 field 1\n return\n";

static char *plan_for(const char *caller, const char *body)
{
    const char *text = arena_format(arena_create(),
                                    "function @%s v open\nr:\n %%p = p64 opaque\n%s", caller, body);
    return planned(parse_after(library, text), DEFAULT_GROWTH, UINT32_MAX);
}

START_TEST(one_or_two_stored_functions_are_tested_for)
{
    const char *plan = plan_for("main", "call p64 @make, p64 @first\n call p64 @make, p64 0\n"
                                        "store %p, p64 @second size 8 field 1\n"
                                        "store %p, p64 @third size 8 field 2");
    assert_contains(plan, "if callee = @first");
    assert_contains(plan, "if callee = @second");
    assert_lacks(plan, "@third");
}

static const char *const doubts[] = {
    "call p64 @make, p64 @second\n call p64 @make, p64 @third",
    "call p64 @make, %p",
    "call p64 @make, p64 @outside",
    "call p64 @make, p64 @wide",
    "%f = p64 load %p size 8 field 2\n call p64 @make, %f",
};

START_TEST(nothing_is_guessed_if_the_field_may_hold_more)
{
    const char *body = arena_format(arena_create(), "call p64 @make, p64 @first\n%s", doubts[_i]);
    assert_lacks(plan_for("main", body), "if callee");
}

START_TEST(a_library_does_not_guess_what_its_users_pass)
{
    assert_lacks(plan_for("helper", "call p64 @make, p64 @first"), "if callee");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, one_or_two_stored_functions_are_tested_for);
    tcase_add_loop_test(tests, nothing_is_guessed_if_the_field_may_hold_more, 0,
                        sizeof doubts / sizeof *doubts);
    tcase_add_test(tests, a_library_does_not_guess_what_its_users_pass);
}
