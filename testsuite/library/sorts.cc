/* The comparator must get the same calls, so it may be inconsistent, count, or leave early. */
#include "check.h"

#include <csetjmp>
#include <type_traits>

enum { MOST = 300, WIDEST = 100 };

static unsigned char unsorted[MOST * WIDEST + 1], array[sizeof unsorted], expected[sizeof unsorted];
static uint64_t trace;
static int calls_left;
static jmp_buf escape;

static int by_first_byte(const void *a, const void *b)
{
    return *(const unsigned char *)a / 8 - *(const unsigned char *)b / 8;
}

static int never_negative(const void *a, const void *b)
{
    return *(const unsigned char *)a > *(const unsigned char *)b;
}

static int erratic(const void *a, const void *b)
{
    trace = trace * 1000003 + (uintptr_t)a * 31 + (uintptr_t)b + *(const unsigned char *)a;
    if (!--calls_left && trace & 64)
        throw 1;
    if (!calls_left)
        longjmp(escape, 1);
    return (int)(trace >> 20) % 3 - 1 + (errno == EDOM);
}

static int by_key(const void *a, const void *b, void *key)
{
    return (*(const unsigned char *)a & *(int *)key) - (*(const unsigned char *)b & *(int *)key);
}

template <size_t size, auto compare>
__attribute__((noinline)) static void sort(bool is_real, void *base, size_t count)
{
    int key = 0x55;
    try {
        if constexpr (std::is_same_v<decltype(compare), __compar_fn_t>)
            is_real ? REAL(qsort)(base, count, size, compare) : qsort(base, count, size, compare);
        else if (is_real)
            REAL(qsort_r)(base, count, size, compare, &key);
        else
            qsort_r(base, count, size, compare, &key);
    } catch (int) {
        trace++;
    }
}

__attribute__((noinline)) static uint64_t run(void (*each)(bool, void *, size_t), bool is_real,
                                              size_t offset, size_t count, int calls)
{
    memcpy(array, unsorted, sizeof array);
    trace = 0;
    calls_left = calls;
    errno = EDOM;
    if (!setjmp(escape))
        each(is_real, array + offset, count);
    return trace + errno;
}

int main(int argc, char **argv)
{
    void (*const cases[])(bool, void *, size_t) = {sort<1, by_first_byte>,   sort<4, by_first_byte>,
                                                   sort<24, never_negative>, sort<7, erratic>,
                                                   sort<32, erratic>,        sort<33, erratic>,
                                                   sort<8, by_key>,          sort<WIDEST, by_key>};
    for (int left = begin(argc, argv) / 20; left > 0; left--) {
        /* Some arrays are nearly in order. */
        for (size_t i = 0, disorder = 1 + below(2) * below(500); i < sizeof unsorted; i++)
            unsorted[i] = (unsigned char)(below(disorder) ? i / 5 : next_random());
        for (auto each : cases) {
            size_t offset = below(2), count = below(below(2) ? 8 : MOST);
            int calls = below(4) ? -1 : (int)below(2000);
            uint64_t real = run(each, true, offset, count, calls);
            memcpy(expected, array, sizeof array);
            CHECK(run(each, false, offset, count, calls) == real, "calls");
            CHECK(!memcmp(array, expected, sizeof array), "order");
        }
    }
}
