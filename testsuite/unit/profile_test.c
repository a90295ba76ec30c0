#include "profile/profile.h"
#include "unit.h"

#include <stdlib.h>

#define START "ramet-profile 1\nfunction f\ncall 1 0:1 malloc\n"

static char complaint[512];

static void remember(void *listener, const char *message)
{
    (void)listener;
    snprintf(complaint, sizeof complaint, "%s", message);
}

static struct profile *parse(const char *text)
{
    FILE *in = fmemopen((void *)text, strlen(text), "r");
    struct profile *profile = profile_read(in, "p", remember, NULL);
    fclose(in);
    return profile;
}

/* Destroys the profile. */
static char *print(struct profile *profile)
{
    char *text;
    size_t size;
    ck_assert_msg(profile, "%s", complaint);
    FILE *out = open_memstream(&text, &size);
    profile_write(profile, out);
    fclose(out);
    profile_destroy(profile);
    return text;
}

static void assert_reads_as(const char *text, const char *expected)
{
    char *printed = print(parse(text));
    ck_assert_str_eq(printed, expected);
    free(printed);
}

/* What a release wrote must always open. */
static const char version_1[] =
    "ramet-profile 1\n"
    "function main my%20app.c 40\n"
    "  call 1 -3:17 * 2 text=77\n"
    "function get\n"
    "  call 2 2:15 malloc\n"
    "  call 3 2:19 *\n"
    "context 1 2 malloc allocations=1 bytes=2 accesses=3 lifetime=4 recycled=5 unobserved=6\n"
    "context ^1 3 calloc cold bytes=18446744073709551615\n"
    "values 1 2 calls=9 arg1=-4 arg2+8:2=65535 arg3=null arg2+0:8=&f@a%40b.c\n"
    "values 1 2 calls=1\n"
    "values 2 part calls=3 global:mode+0:4=1 global:level@c++/a.c+16:1=2\n"
    "function get\n"
    "  heat calls=0 loop2=5 loop1=7\n"
    "  values calls=2 arg1=&g\n"
    "function get\n"
    "  heat part calls=4\n"
    "end\n";

START_TEST(version_1_is_kept_whole)
{
    assert_reads_as(version_1, version_1);
}

START_TEST(values_and_heat_add_up_with_weights)
{
    struct profile *sum = parse(START "values 1 calls=3 arg1=7\nheat calls=2 loop1=10\nend\n");
    struct profile *more = parse("ramet-profile 1\nfunction g\ncall 1 5:5 h\nfunction f\n"
                                 "call 2 0:1 malloc\nheat calls=1 loop2=1 loop1=2\n"
                                 "values 2 calls=2 arg1=8\nvalues 2 calls=4 arg1=7\nend\n");
    profile_merge(sum, more, 2.5);
    profile_destroy(more);
    char *text = print(sum);
    ck_assert_str_eq(strstr(text, "values"), "values 1 calls=13 arg1=7\nvalues 1 calls=5 arg1=8\n"
                                             "function f\n  heat calls=5 loop1=15 loop2=3\nend\n");
    free(text);
}

static const struct {
    const char *record, *cause;
} bad_values[] = {
    {"values 2 calls=1", "call 2 is not defined above"},
    {"values 1 arg1=2", "expected calls=N, found 'arg1=2'"},
    {"values 1 calls=1 arg0=2", "the argument's number must be at least 1"},
    {"values 1 calls=1 arg1+4=2", "expected :SIZE"},
    {"values 1 calls=1 arg1+4:3=2", "the size must be 1, 2, 4 or 8"},
    {"values 1 calls=1 arg1+0>0>0>0>0:4=2", "may follow at most 3 pointers"},
    {"values 1 calls=1 arg1+0>:4=2", "the offset"},
    {"values 1 calls=1 arg1", "expected =VALUE"},
    {"values 1 calls=1 arg1=1.5", "expected a number, null or &SYMBOL, found '1.5'"},
    {"values 1 calls=1 arg1=&", "expected a name"},
    {"values 1 calls=1 global:mode=1", "expected NAME+OFFSET:SIZE=VALUE"},
    {"values 1 calls=1 mode=1", "expected a subject"},
    {"values at", "the name of a result"},
    {"values from 1:2 calls=1 code=3", "+OFFSET:SIZE"},
    {"heat 1 calls=1", "expected calls=N"},
    {"heat calls=1 loop1025=1", "the loop's number must be at most 1024"},
};

START_TEST(bad_values_are_explained)
{
    char text[256];
    snprintf(text, sizeof text, START "%s\nend\n", bad_values[_i].record);
    ck_assert_ptr_null(parse(text));
    ck_assert_msg(strstr(complaint, bad_values[_i].cause), "%s", complaint);
}

START_TEST(a_file_as_people_save_it_reads_like_a_clean_one)
{
    assert_reads_as("\xef\xbb\xbf# mine\r\n\r\n ramet-profile\t1 \r\nfunction f # here\r\n"
                    "call 1 0:1 malloc\r\ncontext 1 malloc bytes=1 hot\r\nend\r\n\r\n# done",
                    "ramet-profile 1\nfunction f\n  call 1 0:1 malloc\n"
                    "context 1 malloc hot bytes=1\nend\n");
}

START_TEST(paths_and_spans_are_kept_apart)
{
#define DEEP                                                                                       \
    "ramet-profile 2\nfunction f\n  values calls=3 arg1+8>16:4=5 arg1+8:span=24\n"                 \
    "  values calls=2 arg1+16:4=5 arg1+8:8=24\n  values calls=1 global:g+0>0:8=&table+16\nend\n"
    assert_reads_as(DEEP, DEEP);
}

START_TEST(results_and_programs_are_kept_apart)
{
#define WITHIN                                                                                     \
    "ramet-profile 2\nfunction f\n  values at 1:2/3:4 calls=3 at:1:2/3:4=5 arg1=2\n"               \
    "function f\n  values from 1:2/3:4 calls=2 code+0:1=5 code+8:8=&add\n"                         \
    "function f\n  values calls=1 arg1=2\nend\n"
    assert_reads_as(WITHIN, WITHIN);
}

START_TEST(every_truncation_is_refused)
{
    for (size_t length = 1; length < strlen(version_1) - 1; length++) {
        char *text = strndup(version_1, length);
        ck_assert_ptr_null(parse(text));
        ck_assert(length < strlen("ramet-profile 1\n") || strstr(complaint, "truncated"));
        free(text);
    }
}

static const char *const errors[][2] = {
    {"\n", "p:1: not a Ramet profile: it is empty"},
    {"ramet-profile 99\n", "p:1: format version 99 is unknown"},
    {"ramet-profile 1\ncall 1 0:1 f\n", "p:2: a call must follow the 'function'"},
    {START "call 3 0:1 f\n", "p:4: calls are numbered in order, so this one must be 2"},
    {START "call 2 7 f\n", "p:4: expected OFFSET:COLUMN, found '7'"},
    {START "function a%2\n", "p:4: '%' must be followed by two"},
    {START "context 0 malloc\n", "p:4: call 0 is not defined"},
    {START "context ^1 1 malloc\n", "p:4: the number of shared calls must be at most 0"},
    {START "context 1 cold\n", "p:4: the allocator's name"},
    {START "context 1 malloc warm\n", "p:4: expected cold, neither, hot or a count"},
    {START "context 1 malloc bytes=1,000\n", "p:4: expected the number of bytes, found '1,000'"},
    {START "context 1 malloc bytes=18446744073709551616\n", "p:4: the number of bytes must be at"},
    {START "end\n" START, "p:5: text after 'end'"},
};

START_TEST(errors_name_the_line_and_the_cause)
{
    ck_assert_ptr_null(parse(errors[_i][0]));
    ck_assert_msg(strstr(complaint, errors[_i][1]) == complaint, "%s", complaint);
}

START_TEST(limits_are_enforced)
{
    struct arena *arena = arena_create();
    ck_assert_ptr_null(parse(arena_format(arena, START "#%3000000d\nend\n", 0)));
    ck_assert_str_eq(complaint, "p:4: a line may have at most 1048576 bytes");
    char *calls = NEW_ARRAY(arena, char, 2 * 65537 + 1);
    for (size_t i = 0; i < 2 * 65537; i++)
        calls[i] = " 1"[i % 2];
    ck_assert_ptr_null(parse(arena_format(arena, START "context%s malloc\nend\n", calls)));
    ck_assert_str_eq(complaint, "p:4: a stack may have at most 65536 calls");
    free(print(parse(arena_format(arena, START "context%s malloc\nend\n", calls + 2))));
    arena_destroy(arena);
}

/* Stacks over three calls are numbers in base 4, so an array can add up their bytes. */
enum { DEPTH = 4, CODES = 1 << 2 * DEPTH };

static struct profile *random_profile(uint64_t *seed, uint64_t bytes[CODES], unsigned weight)
{
    char text[4096] = "ramet-profile 1\nfunction f\n", *end = strchr(text, 0);
    uint32_t rotation = random_below(seed, 3);
    for (uint32_t call = 0; call < 3; call++)
        end += sprintf(end, "call %u 0:%u f\n", call + 1, (call + rotation) % 3 + 1);
    for (uint32_t left = random_below(seed, 60); left; left--) {
        uint32_t code = 0, size = 1 + random_below(seed, 100);
        end = stpcpy(end, "context");
        for (uint32_t depth = 1 + random_below(seed, DEPTH); depth; depth--) {
            uint32_t call = random_below(seed, 3);
            code = code * 4 + (call + rotation) % 3 + 1;
            end += sprintf(end, " %u", call + 1);
        }
        end += sprintf(end, " malloc bytes=%u\n", size);
        bytes[code] += (uint64_t)size * weight;
    }
    stpcpy(end, "end\n");
    return parse(text);
}

START_TEST(merging_and_rewriting_agree_with_a_table)
{
    uint64_t seed = (uint64_t)_i, bytes[CODES] = {0};
    struct profile *sum = random_profile(&seed, bytes, 1), *more = random_profile(&seed, bytes, 3);
    profile_merge(sum, more, 3);
    profile_destroy(more);
    char *text = print(sum);
    struct profile *profile = parse(text);
    EACH (context, profile->contexts) {
        uint32_t code = 0, shift = 0;
        for (uint32_t at = context->stack; at != NO_ID; at = profile->stacks.items[at].caller) {
            code |= profile->frames.items[profile->stacks.items[at].frame].column << shift;
            shift += 2;
        }
        ck_assert_uint_eq(context->counts.bytes, bytes[code]);
        bytes[code] = 0;
    }
    for (int code = 0; code < CODES; code++)
        ck_assert_uint_eq(bytes[code], 0);
    profile_destroy(profile);
    free(text);
}

START_TEST(equal_contexts_add_up)
{
    assert_reads_as(START "context 1 malloc cold allocations=1 lifetime=10\n"
                          "context 1 malloc hot allocations=3 lifetime=30\nend\n",
                    "ramet-profile 1\nfunction f\n  call 1 0:1 malloc\n"
                    "context 1 malloc neither allocations=4 lifetime=25\nend\n");
}

/* Contexts of 1,000 bytes each, and the first letters of their temperatures. */
static const struct {
    const char *counts[5], *expected;
} distributions[] = {
    {{"accesses=500"}, "n"},
    {{"accesses=500", "accesses=520", "accesses=560"}, "nnn"},
    {{"accesses=0", "accesses=125", "accesses=9000", "accesses=30000"}, "cchh"},
    {{"accesses=30", "accesses=300", "accesses=700"}, "chh"},
    {{"accesses=700", "accesses=900", "accesses=2000", "accesses=2200"}, "cchh"},
    {{"accesses=10", "accesses=5000", "accesses=900000"}, "cnh"},
    {{"accesses=20000", "accesses=900000"}, "nh"},
    {{"", "unobserved=1", "recycled=900", "accesses=9000", "cold accesses=9000"}, "cnnhc"},
};

START_TEST(temperatures_follow_the_distribution)
{
    char text[1024] = START, *end = strchr(text, 0), found[6] = "";
    for (size_t i = 0; distributions[_i].expected[i]; i++)
        end += sprintf(end, "context 1 a%zu bytes=1000 %s\n", i, distributions[_i].counts[i]);
    stpcpy(end, "end\n");
    struct profile *profile = parse(text);
    profile_classify(profile);
    for (uint32_t i = 0; i < profile->contexts.count; i++)
        found[i] = *temperature_name(profile->contexts.items[i].temperature);
    ck_assert_str_eq(found, distributions[_i].expected);
    profile_destroy(profile);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, version_1_is_kept_whole);
    tcase_add_test(tests, values_and_heat_add_up_with_weights);
    tcase_add_loop_test(tests, bad_values_are_explained, 0, sizeof bad_values / sizeof *bad_values);
    tcase_add_test(tests, a_file_as_people_save_it_reads_like_a_clean_one);
    tcase_add_test(tests, paths_and_spans_are_kept_apart);
    tcase_add_test(tests, results_and_programs_are_kept_apart);
    tcase_add_test(tests, every_truncation_is_refused);
    tcase_add_loop_test(tests, errors_name_the_line_and_the_cause, 0,
                        sizeof errors / sizeof *errors);
    tcase_add_test(tests, limits_are_enforced);
    tcase_add_loop_test(tests, merging_and_rewriting_agree_with_a_table, 0, 100);
    tcase_add_test(tests, equal_contexts_add_up);
    tcase_add_loop_test(tests, temperatures_follow_the_distribution, 0,
                        sizeof distributions / sizeof *distributions);
}
