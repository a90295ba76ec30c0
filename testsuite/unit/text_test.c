/* The parser, the printer and the verifier. */
#include "text_ir.h"

static const char canonical[] =
    "global $\"odd \\22name\\0a\" constant string {0:1 = 97, 8:8 = @f, 16:8 = $counter+4}\n"
    "global $counter enclosed {0:400 = 0}\n"
    "\n"
    "function @f i32 open calls 12 obstacle \"it is variadic\"\n"
    "r0: weight 1\n"
    "    %n = i32 parameter at 0\n"
    "    %table = p64 local at 1\n"
    "    switch %n, i32 -1, i32 3, i32 7, i32 7 at 2\n"
    "    to r1, r2, r2\n"
    "r1: weight 0.25\n"
    "    %slot = p64 element %table, %n size 4 count 9 at 3\n"
    "    store %slot, f32 0x3f800000 size 4 implicit at 4\n"
    "    call p64 @g, p64 $counter-8, x ? at 5\n"
    "    to r2, unwind r3\n"
    "r2: weight 1\n"
    "    %result = i32 phi r0 %n, r0 %n, r1 i32 5 at 6\n"
    "    return %result at 7\n"
    "r3: weight 0\n"
    "\n"
    "function @g v\n";

static char *printed(const struct ir_module *module, bool dot)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    ir_print(module, NULL, dot, out);
    fclose(out);
    return text;
}

START_TEST(printing_gives_back_what_was_parsed)
{
    ck_assert_str_eq(printed(parse_module(canonical), false), canonical);
}

START_TEST(line_ends_blank_lines_and_comments_make_no_difference)
{
    char *saved;
    size_t size;
    FILE *out = open_memstream(&saved, &size);
    fputs("\r\n; a heading\r\n", out);
    for (const char *at = canonical; at[1]; at++)
        fprintf(out, *at == '\n' ? " \t; note\r\n\r\n" : "%c", *at);
    fclose(out);
    ck_assert_str_eq(printed(parse_module(saved), false), canonical);
}

START_TEST(names_stay_text_in_a_graph)
{
    const char *graph = printed(parse_module("function @\"a\\22]; x [b&\" v\nr:\n return"), true);
    assert_contains(graph, "label=\"function @\\\"a\\\\22]; x [b&amp;\\\" v\\l\";");
}

static const struct {
    const char *text, *fault;
} malformed[] = {
    {"r0:", "1: expected 'function' or 'global'"},
    {"function @f v\n return", "2: expected a region's label"},
    {"function @f v\nr:\n jump", "3: expected an instruction"},
    {"function @f v\nr:\n\n return %x", "4: value 'x' is not defined"},
    {"function @f v\nr:\n to s", "3: region 's' is not defined"},
    {"function @f v\nr:\n call p64 @g", "3: function 'g' is not defined"},
    {"function @f v\nfunction @f v", "2: function 'f' is defined twice"},
    {"function @f i65", "1: expected a number from 1 to 64"},
    {"function @f v\nr:\n return i32 @f", "3: the constant does not fit its type"},
    {"function @f v\nr:\n return i64 99999999999999999999", "3: the integer has more than 64 bits"},
    {"global $\"a", "1: expected '\"'"},
    {"function @f v\nr:\n to r", "no edge may lead to the entry"},
    {"function @f v\nr:\n branch u1 1\n to s\ns:", "a branch needs two edges"},
    {"function @f v\nr:\n to s\ns:\n %x = i8 phi s i8 1", "one operand for each incoming edge"},
    {"function @f v\nr:\n %x = i8 add %x, i8 1", "does not dominate"},
    {"function @f v\nr:\n to a, b\na:\n %x = i8 opaque\n to b\nb:\n return %x",
     "does not dominate"},
    {"function @f v\nr:\n return\n opaque", "must end its region"},
    {"function @f v\nr:\n %x = i8 add i8 1", "wrong number of operands"},
};

START_TEST(a_fault_is_named_with_its_line)
{
    struct ir_module module = {.arena = arena_create()};
    const char *fault = ir_parse(&module, malformed[_i].text);
    ck_assert_ptr_nonnull(fault);
    assert_contains(fault, malformed[_i].fault);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, printing_gives_back_what_was_parsed);
    tcase_add_test(tests, line_ends_blank_lines_and_comments_make_no_difference);
    tcase_add_test(tests, names_stay_text_in_a_graph);
    tcase_add_loop_test(tests, a_fault_is_named_with_its_line, 0,
                        sizeof malformed / sizeof *malformed);
}
