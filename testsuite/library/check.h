/* Each case makes a call twice: by name, which Ramet expands, and through a pointer that it cannot
 * follow.  All that the two leave behind must be equal.  The arguments are a seed and a count. */
#ifndef CHECK_H
#define CHECK_H

#include "../workload.h"

#include <errno.h>
#include <locale.h>
#include <sys/mman.h>

#define REAL(function)                                                                             \
    (__extension__({                                                                               \
        __typeof__(&function) volatile real = function;                                            \
        real;                                                                                      \
    }))

#define CHECK(condition, what)                                                                     \
    ((condition) ? (void)0 : (fprintf(stderr, "%s: %s\n", what, #condition), exit(1)))

enum { PAGE = 65536, SLOTS = 4 };
static char *pages;

static inline uint32_t below(uint32_t limit)
{
    return next_random() % limit;
}

/* Of any length, and often at the edge of a type or of a power of ten. */
static inline uint64_t any_number(void)
{
    uint64_t number =
        ((uint64_t)next_random() << 42) ^ ((uint64_t)next_random() << 21) ^ next_random();
    uint64_t power = 1, base = below(2) ? 2 : 10;
    for (uint32_t i = below(base == 2 ? 64 : 20); i > 0; i--)
        power *= base;
    number = below(3) ? number >> below(64) : power + below(3) - 1;
    return below(4) ? number : -number;
}

/* Reading beyond these bytes faults. */
static inline char *at_edge(int slot, const void *bytes, size_t size)
{
    return (char *)memcpy(pages + (2 * slot + 1) * PAGE - size, bytes, size);
}

/* Mostly of the alphabet, which must not be empty. */
static inline char *any_text(int slot, const char *alphabet)
{
    char text[48];
    uint32_t length = below(below(4) ? 8 : sizeof text), others = 2 + below(40);
    for (uint32_t i = 0; i < length; i++)
        text[i] = (char)(below(others) ? alphabet[below(strlen(alphabet))] : 1 + below(255));
    text[length] = 0;
    return at_edge(slot, text, length + 1);
}

/* Returns how often to try each case. */
static inline int begin(int argc, char **argv)
{
    CHECK(argc == 3 && setlocale(LC_ALL, ""), "start");
    seed_from(argc, argv);
    pages = (char *)mmap(NULL, 2 * SLOTS * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int slot = 0; slot < SLOTS; slot++)
        mprotect(pages + 2 * slot * PAGE, PAGE, PROT_READ | PROT_WRITE);
    return atoi(argv[2]);
}

#endif
