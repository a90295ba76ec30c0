#include "check.h"

#include <cctype>
#include <string>

#define CASE __attribute__((noinline)) static void

/* Hides a value from the compiler. */
template <typename type> static type unknown(type value)
{
    volatile type copy = value;
    return copy;
}

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

/* The set is `set` itself, without its terminator but with any zero before that. */
template <const auto &set> CASE sets()
{
    constexpr size_t size = sizeof set - 1;
    const char *hidden = unknown(+set), *text = any_text(0, size && below(2) ? set : "xyz,");
    int wanted = below(2) ? *text : (int)below(1024) - 512;
    CHECK(strchr(set, wanted) == strchr(hidden, wanted), set);
    CHECK(memchr(set, wanted, size) == memchr(hidden, wanted, size), set);
    CHECK(strspn(text, set) == strspn(text, hidden), set);
    CHECK(strcspn(text, set) == strcspn(text, hidden), set);
    CHECK(strpbrk(text, set) == strpbrk(text, hidden), set);

    std::string string(text, strlen(text) + below(2));
    size_t from = below(4) ? below(string.size() + 3) : string.npos;
    CHECK(string.find_first_of(set, from, size) == string.find_first_of(hidden, from, size), set);
    CHECK(string.find_first_not_of(set, from) == string.find_first_not_of(hidden, from), set);
    CHECK(string.find_last_of(set, from) == string.find_last_of(hidden, from), set);
    CHECK(string.find_last_not_of(set, from, size) == string.find_last_not_of(hidden, from, size),
          set);
}

template <const auto &literal> CASE literals()
{
    char start[sizeof literal + 1] = {};
    memcpy(start, literal, below(sizeof start));
    if (below(2))
        start[below(sizeof literal)] = (char)below(256);
    const char *hidden = unknown(+literal), *text = at_edge(0, start, strlen(start) + 1);
    size_t count = below(sizeof literal);
    std::string string(start, below(2) ? strlen(start) : below(sizeof start));
    CHECK(unknown(!string.compare(literal)) == !string.compare(hidden), literal);
    CHECK(string.compare(literal) == string.compare(hidden), literal);
    CHECK(unknown(strcmp(text, literal) < 0) == (REAL(strcmp)(text, hidden) < 0), literal);
    CHECK(!strcmp(literal, text) == !REAL(strcmp)(hidden, text), literal);
    CHECK((strncmp(literal, text, 4) > 0) == (REAL(strncmp)(hidden, text, 4) > 0), literal);
    CHECK(sign(strncmp(text, literal, count)) == sign(REAL(strncmp)(text, hidden, count)), literal);
}

CASE comparisons()
{
    const char *a = any_text(0, "aaab\377"), *b = any_text(1, "aaab\377");
    size_t count = below(std::min(strlen(a), strlen(b)) + 2);
    CHECK(unknown(strcmp(a, b) > 0) == (REAL(strcmp)(a, b) > 0), a);
    CHECK(unknown(!strcmp(b, a)) == !REAL(strcmp)(b, a), a);
    CHECK(unknown(strncmp(a, b, count) > 0) == (REAL(strncmp)(a, b, count) > 0), a);
    CHECK(unknown(memcmp(a, b, count) > 0) == (REAL(memcmp)(a, b, count) > 0), a);
    CHECK(!memcmp(strchr(a, 0) + 1, b, unknown(0)), "nothing is read");
}

CASE copies()
{
    char mine[128], real[128];
    for (size_t i = 0; i < sizeof mine; i++)
        mine[i] = real[i] = (char)next_random();
    size_t count = below(40), from = below(40), to = below(40);
    CHECK(memmove(mine + to, mine + from, count) == mine + to, "memmove");
    REAL(memmove)(real + to, real + from, count);
    const char *source = at_edge(0, mine, count);
    memcpy(mine + 80, source, count);
    REAL(memcpy)(real + 80, source, count);
    CHECK(!memcmp(mine, real, sizeof mine), "copies");
}

CASE writes()
{
    char mine[16] = {}, real[16] = {};
    FILE *first = fmemopen(mine, 8, "w"), *second = fmemopen(real, 8, "w");
    int mode = below(2) ? _IONBF : _IOLBF;
    setvbuf(first, nullptr, mode, 0);
    setvbuf(second, nullptr, mode, 0);
    for (uint32_t i = below(12); i > 0; i--) {
        size_t count = below(3);
        const char *text = at_edge(0, &"a\n\377b"[below(3)], count);
        fwrite(text, 1, count, first);
        REAL(fwrite)(text, 1, count, second);
        CHECK(!memcmp(mine, real, sizeof mine) && ferror(first) == ferror(second), "fwrite");
    }
    fclose(first);
    fclose(second);
}

CASE classes()
{
    int character = (int)below(384) - 128, wide = (int)below(2000) - 1000;
#define SAME(function, value) CHECK(function(value) == unknown(&function)(value), #function)
    SAME(isalnum, character);
    SAME(isalpha, character);
    SAME(isblank, character);
    SAME(iscntrl, character);
    SAME(isgraph, character);
    SAME(islower, character);
    SAME(isprint, character);
    SAME(ispunct, character);
    SAME(isspace, character);
    SAME(isupper, character);
    SAME(isxdigit, character);
    SAME(tolower, wide);
    SAME(toupper, wide);
}

static constexpr char stops[] = " \t,;", letters[] = "abcdefghijklmnopqrstuvwxyz",
                      odd[] = "\377a\200a\"\\\0z", word[] = "while", high[] = "\351t\351s",
                      phrase[] = "a longer literal";

int main(int argc, char **argv)
{
    void (*const cases[])() = {sets<stops>,    sets<odd>,        sets<letters>, literals<word>,
                               literals<high>, literals<phrase>, comparisons,   copies,
                               writes,         classes};
    for (int count = begin(argc, argv); count > 0; count--)
        for (auto each : cases)
            each();
}
