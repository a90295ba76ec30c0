/* test_library_calls.py writes the cases, with random formats. */
#include "check.h"

#include <stddef.h>
#include <sys/types.h>

enum { ROOM = 400, FIELDS = 4 };

static struct outcome {
    int result, error;
    char text[FIELDS][ROOM] __attribute__((aligned(8)));
} mine, real;

static uint64_t number[FIELDS];
static int amount[2 * FIELDS];
static const char *string[FIELDS];
static size_t room;

static void prepare(void)
{
    memset(&mine, '~', sizeof mine);
    strcpy(mine.text[0], "overlap");
    real = mine;
    room = below(3) ? ROOM : below(40);
    for (int i = 0; i < FIELDS; i++) {
        number[i] = any_number();
        amount[2 * i] = (int)below(24) - 2;
        amount[2 * i + 1] = (int)below(24) - 2;
        string[i] = below(30) ? any_text(i, "abc %") : NULL;
    }
}

#define BOTH(what, function, ...)                                                                  \
    do {                                                                                           \
        int error = below(2) ? EINTR : EDOM;                                                       \
        struct outcome *to = &mine;                                                                \
        errno = error;                                                                             \
        mine.result = function(__VA_ARGS__);                                                       \
        mine.error = errno;                                                                        \
        to = &real;                                                                                \
        errno = error;                                                                             \
        real.result = REAL(function)(__VA_ARGS__);                                                 \
        real.error = errno;                                                                        \
        CHECK(!memcmp(&mine, &real, sizeof mine), what);                                           \
    } while (0)

#define SNPRINTF(...) BOTH(#__VA_ARGS__, snprintf, to->text[0], room, __VA_ARGS__)
#define SPRINTF(...) BOTH(#__VA_ARGS__, sprintf, to->text[0], __VA_ARGS__)

/* Follows the sketch, in which a letter stands for a field, but for a few mistakes. */
static const char *any_input(const char *sketch)
{
    static const char *const strays[] = {" ", "\t\n", "-", "+", "0", "0x", "\240", "\34", "9", "]"};
    char text[2 * ROOM], *at = text;
    for (; *sketch && below(25); sketch++) {
        if (!below(12))
            at = stpcpy(at, strays[below(10)]);
        long long value = (long long)(below(2) ? any_number() : below(200));
        const char *format = *sketch == 'D'   ? "%lld"
                             : *sketch == 'O' ? "%llo"
                             : below(2)       ? "%llx"
                                              : "%llX";
        if (strchr("DOX", *sketch))
            at += REAL(sprintf)(at, format, value);
        else if (*sketch == 'S')
            at = stpcpy(at, any_text(1, "abcxyz019-]"));
        else
            *at++ = *sketch;
    }
    *at = 0;
    return at_edge(0, text, (size_t)(at - text) + 1);
}

#define SSCANF(sketch, ...)                                                                        \
    do {                                                                                           \
        const char *input = any_input(sketch);                                                     \
        BOTH(#__VA_ARGS__, sscanf, input, __VA_ARGS__);                                            \
    } while (0)

#define CASE(name, call)                                                                           \
    __attribute__((noinline)) static void name(int count)                                          \
    {                                                                                              \
        while (count--) {                                                                          \
            prepare();                                                                             \
            call;                                                                                  \
        }                                                                                          \
    }

#if __has_include("cases.h")
#include "cases.h"
#else
#define ALL_CASES
#endif

/* Overlap is undefined, and yet common.  The checking sprintf first empties its buffer. */
#ifdef _FORTIFY_SOURCE
CASE(appends, SNPRINTF("%s, %d", to->text[0], (int)number[0]))
#else
CASE(appends, SPRINTF("%s, %d", to->text[0], (int)number[0]))
#endif
CASE(shifts, SNPRINTF("%d%s", (int)number[0], to->text[0] + 2))
CASE(reads_in_place,
     BOTH("in place", sscanf, to->text[0], "%*2c%2s%s", to->text[0] + 4, to->text[1]))
CASE(measures, BOTH("measures", snprintf, NULL, to != NULL ? 0 : 1, "%lu", (long)number[0]))

int main(int argc, char **argv)
{
    int count = begin(argc, argv);
    void (*const cases[])(int) = {appends, shifts, reads_in_place, measures, ALL_CASES};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cases[i](count);
}
