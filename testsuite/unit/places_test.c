/* The data flow that chooses guesses and prices their tests. */
#include "text_ir.h"
#include "values/places.h"

struct traced {
    const struct ir_function *function;
    const struct solution *solution;
    struct places *places;
};

/* `first` is loaded before a loop, and `again` in it, after `extra`. */
static struct traced trace_with(const char *extra)
{
    struct ir_module *module = parse_module(
        arena_format(arena_create(),
                     "function @outside v\n"
                     "function @work v open\nr:\n %%p = p64 parameter\n %%out = p64 parameter\n"
                     " %%x = u32 parameter\n %%first = u32 load %%p size 4 class i32\n to loop\n"
                     "loop: weight 100\n %s\n %%again = u32 load %%p size 4 class i32\n"
                     " branch %%again\n to loop, end\nend:\n return\n",
                     extra));
    struct solver *solver = NEW(module->arena, struct solver);
    solver_begin(module->arena, module, solver);
    const struct solution *solution = solver_solve(
        solver, solver_root(solver, find_function(module, "work")), NULL, module->arena);
    return (struct traced){solution->function, solution, places_create(solution)};
}

static const struct {
    const char *extra;
    bool is_steady, is_repeated;
} cases[] = {
    {"", true, true},
    {"store %out, f64 ? size 8 class f64", true, true},
    {"store %out, %x size 4 class i32", true, false},
    {"call p64 @outside", true, false},
    {"store %p, %x size 4 class i32", false, false},
};

START_TEST(only_a_store_to_the_place_itself_ends_a_guess)
{
    struct traced traced = trace_with(cases[_i].extra);
    uint32_t again = find_value(traced.function, "again");
    ck_assert(is_steady_in(traced.places, 0, again) == cases[_i].is_steady);
    ck_assert(sees_entry(traced.places, again) == cases[_i].is_steady);
    ck_assert_uint_eq(repeated_load(traced.places, again),
                      cases[_i].is_repeated ? find_value(traced.function, "first") : NO_ID);
}

START_TEST(a_local_is_live_until_it_is_overwritten)
{
    static const char *const text =
        "function @work u32 open\nr:\n %s = p64 local size 8\n %t = p64 offset %s, i64 4\n to "
        "last\n"
        "last:\n store %t, u32 ? size 4\n %a = u32 load %s size 4\n %b = u32 load %t size 4\n"
        " return %a\n";
    struct ir_module *module = parse_module(text);
    struct solver solver;
    solver_begin(module->arena, module, &solver);
    struct places *places =
        places_create(solver_solve(&solver, solver_root(&solver, 0), NULL, module->arena));
    ck_assert_uint_eq(count_live_locals(places, 1), 1);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_a_store_to_the_place_itself_ends_a_guess, 0,
                        sizeof cases / sizeof *cases);
    tcase_add_test(tests, a_local_is_live_until_it_is_overwritten);
}
