/* The functions of the C and C++ libraries whose calls can be expanded. */
#ifndef RAMET_LIBRARY_ROUTINES_H
#define RAMET_LIBRARY_ROUTINES_H

#include <stdint.h>

enum routine_family {
    /* These need a constant. */
    FAMILY_PRINT,
    FAMILY_SCAN,
    FAMILY_SORT,
    FAMILY_MEMBER, /* looks up one byte in a set */
    FAMILY_SPAN,   /* of a C string */
    FAMILY_SEARCH, /* in a std::string */
    FAMILY_EQUAL,  /* of a std::string and a literal */
    /* This gains from one. */
    FAMILY_COMPARE,
    /* These need a profile. */
    FAMILY_COPY,
    FAMILY_WRITE,
    FAMILY_CLASS,
};

/* In C text, the call's arguments are a0, a1 and so on. */
struct routine {
    const char *name;      /* for people, and for -fno-builtin-NAME */
    const char *symbol;    /* null if that is the name; a mangled size_t is `m` */
    const char *signature; /* the result, then each parameter: v, i, z, p, or . for the rest */
    enum routine_family family;
    uint8_t subject;     /* the argument that is the format, set or comparator */
    uint8_t length;      /* the one that gives the length of a set or comparison, or 0 */
    const char *attempt; /* C statements that have no effect, and may call use_library */
    const char *finish;  /* those that follow */
};

/* An instruction's `routine` is an index here.  The first entry is unused. */
extern const struct routine routines[];
extern const uint32_t routine_count;

static inline const char *routine_symbol(const struct routine *routine)
{
    return routine->symbol ? routine->symbol : routine->name;
}

#endif
