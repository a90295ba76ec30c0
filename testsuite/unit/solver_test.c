/* What the solver knows of a value, for one construct at a time. */
#include "solver/solver.h"
#include "text_ir.h"

/* Each case is the body of main, with this library in scope, and ends by computing %x. */
static const char library[] =
    "global $table constant nonnull {0:4 = 3, 4:4 = 5, 8:4 = 11, 16:8 = @twice}\n"
    "global $text constant {0:1 = 104, 1:1 = 105, 2:1 = 0}\n"
    "global $weak\n"
    "global $setting enclosed {0:4 = 6}\n"
    "function @outside v\n"
    "function @twice i32 nonnull\nr:\n %a = i32 parameter\n %b = i32 add %a, %a\n return %b\n"
    "function @set v\nr:\n %p = p64 parameter\n %v = i32 parameter\n store %p, %v size 4\n return\n"
    "function @bump v\nr:\n %p = p64 parameter\n %q = p64 offset %p, i64 4\n"
    " %old = i32 load %q size 4\n %new = i32 add %old, i32 1\n store %q, %new size 4\n return\n"
    "function @leak v\nr:\n %p = p64 parameter\n call p64 @outside, %p\n return\n"
    "function @same p64\nr:\n %p = p64 parameter\n return %p\n"
    "function @write_then_read i32\nr:\n %w = p64 parameter\n %r = p64 parameter\n"
    " store %w, i32 9 size 4\n %v = i32 load %r size 4\n return %v\n"
    "function @try_set i32\nr:\n %p = p64 parameter\n %ok = u1 opaque\n branch %ok\n to good, end\n"
    "good:\n store %p, i32 7 size 4\n to end\nend:\n %e = i32 phi r i32 -1, good i32 0\n return "
    "%e\n"
    "function @make p64\nr:\n %p = p64 allocate u64 8\n store %p, i32 7 size 4\n return %p\n"
    "function @try_make p64\nr:\n %flag = u1 parameter\n %p = p64 allocate u64 8\n"
    " %failed = u1 equal %p, p64 0\n branch %failed\n to end, made\nmade:\n branch %flag\n"
    " to set, end\nset:\n store %p, i32 7 size 4\n to end\nend:\n return %p\n"
    "function @walk v\nr:\n %p = p64 parameter\n %c = u1 opaque\n branch %c\n to on, end\n"
    "on:\n call p64 @bump, %p\n call p64 @walk, %p\n to end\nend:\n return\n"
    "function @creep v\nr:\n %p = p64 parameter\n store %p, i32 0 size 4\n %c = u1 opaque\n"
    " branch %c\n to on, end\non:\n %q = p64 offset %p, i64 4\n call p64 @creep, %q\n to end\n"
    "end:\n return\n"
    "function @read_setting i32\nr:\n %v = i32 load p64 $setting size 4\n return %v\n"
    "function @by_value i32\nr:\n %p = p64 parameter implicit\n %v = i32 load %p size 4\n"
    " return %v\n"
    "function @inline i32 replaceable\nr:\n return i32 1\n"
    "function @interposed i32 untrusted\nr:\n return i32 1\n"
    "function @main i32 main open\nentry:\n %any = i32 parameter\n %flag = u1 parameter\n"
    " %s = p64 local\n %t = p64 local\n %s4 = p64 offset %s, i64 4\n";

#define SET " store %s, i32 7 size 4\n"
#define GET " %x = i32 load %s size 4\n"
#define COUNT_TO(bound)                                                                            \
    " to loop\nloop:\n %i = i32 phi entry i32 0, loop %next\n %next = i32 add %i, i32 1\n"         \
    " call p64 @outside\n %more = u1 less %next, " bound "\n branch %more\n to loop, end\nend:\n"

static const struct {
    const char *body, *expected;
} cases[] = {
    /* Integers have the target's widths. */
    {"%x = u8 add u8 200, u8 100", "44"},
    {"%x = i8 convert i32 200", "-56"},
    {"%x = u32 convert i8 -1", "4294967295"},
    {"%x = i32 shift_right i32 -8, i32 1", "-4"},
    {"%x = u64 divide u64 -1, u64 2", "9223372036854775807"},
    {"%x = i32 remainder i32 -7, i32 2", "-1"},
    {"%x = u1 less u32 -1, u32 1", "0"},
    {"%x = i32 and %any, i32 0", "0"},
    {"%x = i32 divide i32 1, i32 0", "?"},
    {"%x = i32 divide i32 -2147483648, i32 -1", "?"},
    {"%x = i32 shift_left i32 1, i32 32", "?"},
    {"%x = f64 compute f64 0x0, f64 0x0", "?"},
    /* Only executable edges count. */
    {"branch u1 1\n to a, b\na:\n to c\nb:\n to c\nc:\n %x = i32 phi a i32 1, b i32 2", "1"},
    {"branch %flag\n to a, b\na:\n to c\nb:\n to c\nc:\n %x = i32 phi a i32 1, b i32 2", "?"},
    {"switch i8 -3, i8 -5, i8 -1\n to a, b\na:\n to c\nb:\n to c\nc:\n %x = i8 phi a i8 1, b i8 2",
     "2"},
    /* Addresses and constant data. */
    {"%p = p64 element p64 $table, i32 2 size 4\n %x = i32 load %p size 4", "11"},
    {"%x = i32 load p64 $table+12 size 4", "?"},
    {"%x = u64 length p64 $text", "2"},
    {"%x = u1 equal p64 $table, p64 0", "0"},
    {"%x = u1 equal p64 $weak, p64 0", "?"},
    {"%x = u1 equal p64 $table+24, p64 $text", "?"},
    /* Calls. */
    {"%x = i32 call p64 @twice, i32 21", "42"},
    {"%f = p64 load p64 $table+16 size 8\n %x = i32 call %f, i32 4", "8"},
    {"%x = i32 call p64 @twice, i32 1, i32 2", "?"},
    {"%copy = p64 allocate u64 4 implicit\n store %copy, i32 7 size 4\n"
     " %x = i32 call p64 @by_value, %copy",
     "7"},
    {SET " %x = i32 call p64 @by_value, %s", "?"},
    {"%x = i32 call p64 @inline", "?"},
    {"%x = i32 call p64 @interposed", "?"},
    /* Fields of private objects. */
    {SET " call p64 @outside\n" GET, "7"},
    {SET " store %s4, %any size 4\n" GET, "7"},
    {SET " %x = i16 load %s size 2", "?"},
    {SET " store %s, i8 1 size 1\n" GET, "?"},
    {"fill %s, i32 0, u64 16\n store %s, %any size 4\n %x = i16 load %s4 size 2", "0"},
    {SET " move %t, %s, u64 8\n %x = i32 load %t size 4", "7"},
    {SET " fill %s4, i32 1, %any\n" GET, "7"},
    {SET " %p = p64 element %s4, %any size 4 count 8\n store %p, %any size 4\n" GET, "7"},
    {SET " %p = p64 offset %s4, %any\n store %p, %any size 4\n" GET, "?"},
    {"call p64 @set, %s, i32 7\n call p64 @bump, %s\n" GET, "7"},
    {SET " call p64 @walk, %s\n" GET, "7"},
    {"%far = p64 offset %s, i64 400\n store %far, i32 7 size 4\n call p64 @creep, %s\n"
     " %x = i32 load %far size 4",
     "?"},
    {"%p = p64 call p64 @try_make, u1 1\n %x = i32 load %p size 4", "7"},
    {"%p = p64 call p64 @try_make, %flag\n %x = i32 load %p size 4", "?"},
    {"%p = p64 call p64 @make\n call p64 @outside\n %x = i32 load %p size 4", "7"},
    {SET " to loop\nloop:\n %i = i32 phi entry i32 0, loop %next\n %next = i32 add %i, i32 1\n"
         " %p = p64 element %s4, %i size 4 count 8\n store %p, %any size 4\n branch %flag\n to "
         "loop, end\nend:\n" GET,
     "7"},
    /* Escapes. */
    {"call p64 @leak, %s4\n" SET GET, "?"},
    {SET GET " call p64 @leak, %s", "7"},
    {"store %t, %s size 8\n" SET GET, "?"},
    {"%n = u64 convert %s\n" SET GET, "?"},
    {"%p = p64 select %flag, %s, %t\n" SET GET, "?"},
    {"%p = p64 call p64 @same, %s\n" SET GET, "?"},
    {"call p64 @same, %s\n" SET GET, "7"},
    {SET " %x = i32 call p64 @write_then_read, %s, %s", "?"},
    {SET " %x = i32 call p64 @write_then_read, %s4, %s", "7"},
    /* An earlier allocation is not the latest one. */
    {"to loop\nloop:\n %old = p64 phi entry p64 0, loop %new\n %new = p64 allocate u64 4\n"
     " store %new, i32 7 size 4\n %x = i32 load %old size 4\n to loop",
     "?"},
    /* Failure and exceptions. */
    {"%e = i32 call p64 @try_set, %s\n %ok = u1 equal %e, i32 0\n branch %ok\n to a, "
     "b\nb:\na:\n" GET,
     "7"},
    {"%e = i32 call p64 @try_set, %s\n %ok = u1 equal %e, i32 0\n branch %ok\n to a, "
     "b\na:\nb:\n" GET,
     "?"},
    {"call p64 @set, %s, i32 7\n to a, unwind b\nb:\na:\n" GET, "7"},
    {"call p64 @set, %s, i32 7\n to a, unwind b\na:\nb:\n" GET, "?"},
    {"call p64 @set, %s, i32 7\n call p64 @outside\n to a, unwind b\na:\nb:\n" GET, "7"},
    /* Statics. */
    {"%x = i32 call p64 @read_setting", "6"},
    {"call p64 @set, p64 $setting, i32 8\n call p64 @outside\n %x = i32 call p64 @read_setting",
     "8"},
    {"call p64 @leak, p64 $setting\n %x = i32 call p64 @read_setting", "?"},
    {"call p64 @outside, p64 @reset\n %x = i32 call p64 @read_setting\n"
     "function @reset v\nr:\n store p64 $setting, i32 0 size 4",
     "?"},
    /* What loops leave behind. */
    {COUNT_TO("i32 10") " %x = i32 add %next, i32 0", "10"},
    {COUNT_TO("i32 1000") " %x = i32 add %next, i32 0", "?"},
    {COUNT_TO("%any") " %x = i32 add %next, i32 0", "?"},
    {SET " to loop\nloop:\n %i = i32 phi entry i32 0, loop %next\n %next = i32 add %i, i32 1\n"
         " %v = i32 load %s size 4\n %w = i32 add %v, %v\n store %s, %w size 4\n"
         " %more = u1 less %next, i32 3\n branch %more\n to loop, end\nend:\n" GET,
     "56"},
    /* No weights, however absurd, can end a loop early. */
    {"to loop\nloop:\n %i = i32 phi entry i32 0, latch %next\n %next = i32 add %i, i32 1\n"
     " %more = u1 less %next, i32 3\n branch %more\n to fork, end\n"
     "fork:\n to join, join\njoin: weight 0\n to latch, latch\n"
     "latch: weight 1e308\n to loop\nend:\n %x = i32 add %next, i32 0",
     "3"},
    {SET " to loop\nloop:\n %i = i32 phi entry i32 0, join %next\n %next = i32 add %i, i32 1\n"
         " %odd = u1 equal %i, i32 1\n branch %odd\n to set, join\n"
         "set:\n store %s, i32 9 size 4\n to join\nunreachable:\n to join\n"
         "join:\n %more = u1 less %next, i32 3\n branch %more\n to loop, end\nend:\n" GET,
     "9"},
};

static const char *solved_x(const struct ir_module *module)
{
    struct solver solver;
    solver_begin(module->arena, module, &solver);
    const struct solution *solution =
        solver_solve(&solver, solver_root(&solver, find_function(module, "main")), module->arena);
    struct value x = solution->values[find_value(solution->function, "x")];
    ck_assert_int_ne(x.kind, VALUE_PENDING);
    solver_end(&solver);
    return x.kind == VALUE_INTEGER ? arena_format(module->arena, "%lld", (long long)x.bits) : "?";
}

START_TEST(a_value_is_known_exactly_when_it_should_be)
{
    const char *found = solved_x(parse_after(library, cases[_i].body));
    ck_assert_msg(!strcmp(found, cases[_i].expected), "%s, not %s, in:\n%s", found,
                  cases[_i].expected, cases[_i].body);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_value_is_known_exactly_when_it_should_be, 0,
                        sizeof cases / sizeof *cases);
}
