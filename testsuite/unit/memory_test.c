#include "support/memory.h"
#include "unit.h"

START_TEST(vector_keeps_its_items_while_it_grows)
{
    struct arena *arena = arena_create();
    id_vector squares = {0};
    for (uint32_t i = 0; i < 1000; i++)
        PUSH(arena, squares, i * i);
    uint32_t index = 0;
    EACH (square, squares) {
        ck_assert_uint_eq(*square, (uintmax_t)index * index);
        index++;
    }
    ck_assert_uint_eq(index, 1000);
    arena_destroy(arena);
}

START_TEST(formatted_text_is_not_cut)
{
    struct arena *arena = arena_create();
    ck_assert_str_eq(arena_format(arena, "%s+%d", "f", 12), "f+12");
    ck_assert_uint_eq(strlen(arena_format(arena, "%9000d", 1)), 9000);
    arena_destroy(arena);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, vector_keeps_its_items_while_it_grows);
    tcase_add_test(tests, formatted_text_is_not_cut);
}
