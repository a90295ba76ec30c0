#include "library/routines.h"

#include <stddef.h>

#define STRING_MEMBER "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"

// clang-format off
/* Each takes its set with a length, or as a C string. */
#define SEARCH(name, mangled, call)                                                                \
    {name, STRING_MEMBER mangled "EPKcmm", "zppzz", FAMILY_SEARCH, 1, 3, "", "return " call ";"},  \
    {name, STRING_MEMBER mangled "EPKcm", "zppz", FAMILY_SEARCH, 1, 0, "", "return " call ";"}

/* The masks are glibc's, on a little-endian machine. */
#define CLASS(name, mask)                                                                          \
    {name, NULL, "ii", FAMILY_CLASS, 0, 0, "", "return is_in_class(a0, " #mask ");"}
// clang-format on

#define MOVE "move_short(a0, a1, a2); return a0;"

const struct routine routines[] = {
    {0},
    /* These attempts come once the `total` length is known. */
    {"sprintf", NULL, "ipp.", FAMILY_PRINT, 1, 0, "", ""},
    {"sprintf", "__sprintf_chk", "ipizp.", FAMILY_PRINT, 3, 0, "if (total >= a2) use_library();",
     ""},
    {"snprintf", NULL, "ipzp.", FAMILY_PRINT, 2, 0,
     "if (!a1) return total; if (total >= a1) use_library();", ""},
    {"snprintf", "__snprintf_chk", "ipzizp.", FAMILY_PRINT, 4, 0,
     "if (!a1) return total; if (total >= a1 || a1 > a3) use_library();", ""},

    {"sscanf", NULL, "ipp.", FAMILY_SCAN, 1, 0, "", ""},
    {"sscanf", "__isoc99_sscanf", "ipp.", FAMILY_SCAN, 1, 0, "", ""},
    {"sscanf", "__isoc23_sscanf", "ipp.", FAMILY_SCAN, 1, 0, "", ""},

    {"qsort", NULL, "vpzzp", FAMILY_SORT, 3, 0, "", "sort(a0, a1, size, callback, 0, is_quick);"},
    {"qsort_r", NULL, "vpzzpp", FAMILY_SORT, 3, 0, "",
     "sort(a0, a1, size, callback, a4, is_quick);"},

    /* These have the table of `positions`. */
    {"strchr", NULL, "ppi", FAMILY_MEMBER, 0, 0, "", "return find_member(a0, positions, a1);"},
    {"memchr", NULL, "ppiz", FAMILY_MEMBER, 0, 2, "", "return find_member(a0, positions, a1);"},
    {"strspn", NULL, "zpp", FAMILY_SPAN, 1, 0,
     "const size_t n = short_span(a0, positions, 1, limit);", "return n;"},
    {"strcspn", NULL, "zpp", FAMILY_SPAN, 1, 0,
     "const size_t n = short_span(a0, positions, 0, limit);", "return n;"},
    {"strpbrk", NULL, "ppp", FAMILY_SPAN, 1, 0,
     "const size_t n = short_span(a0, positions, 0, limit);", "return a0[n] ? a0 + n : 0;"},
    SEARCH("find_first_of", "13find_first_of", "find_first(a0, a2, positions, 1)"),
    SEARCH("find_first_not_of", "17find_first_not_of", "find_first(a0, a2, positions, 0)"),
    SEARCH("find_last_of", "12find_last_of", "find_last(a0, a2, positions, 1)"),
    SEARCH("find_last_not_of", "16find_last_not_of", "find_last(a0, a2, positions, 0)"),
    {"compare", STRING_MEMBER "7compareEPKc", "ipp", FAMILY_EQUAL, 1, 0, "", ""},

    {"strcmp", NULL, "ipp", FAMILY_COMPARE, 0, 0, "", ""},
    {"strncmp", NULL, "ippz", FAMILY_COMPARE, 0, 2, "", ""},
    {"memcmp", NULL, "ippz", FAMILY_COMPARE, 0, 2, "", ""},

    {"memcpy", NULL, "pppz", FAMILY_COPY, 0, 2, "if (a2 > 32) use_library();", MOVE},
    {"memmove", NULL, "pppz", FAMILY_COPY, 0, 2, "if (a2 > 32) use_library();", MOVE},
    {"memcpy", "__memcpy_chk", "pppzz", FAMILY_COPY, 0, 2, "if (a2 > 32 || a2 > a3) use_library();",
     MOVE},
    {"memmove", "__memmove_chk", "pppzz", FAMILY_COPY, 0, 2,
     "if (a2 > 32 || a2 > a3) use_library();", MOVE},
    {"fwrite", NULL, "zpzzp", FAMILY_WRITE, 0, 0,
     "if (a1 != 1 || a2 != 1 || !has_room(a3)) use_library();", "fputc(*a0, a3); return 1;"},

    CLASS("isblank", 0x1),
    CLASS("iscntrl", 0x2),
    CLASS("ispunct", 0x4),
    CLASS("isalnum", 0x8),
    CLASS("isupper", 0x100),
    CLASS("islower", 0x200),
    CLASS("isalpha", 0x400),
    CLASS("isxdigit", 0x1000),
    CLASS("isspace", 0x2000),
    CLASS("isprint", 0x4000),
    CLASS("isgraph", 0x8000),
    {"tolower", NULL, "ii", FAMILY_CLASS, 0, 0, "const int c = change_case(a0, 0);", "return c;"},
    {"toupper", NULL, "ii", FAMILY_CLASS, 0, 0, "const int c = change_case(a0, 1);", "return c;"},
};

const uint32_t routine_count = sizeof routines / sizeof *routines;
