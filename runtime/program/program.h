/* The part of libramet that only programs get.  SPDX-License-Identifier: MIT
 *
 * A program gets its own malloc and operator new, which stand in front of mimalloc's for the whole
 * process.  A shared library is linked with the same words, but must not define them: it would take
 * over its host's allocator.  So they lie in COMDAT groups, of which a linker keeps only the first
 * of each name, and a library's link meets empty ones first (see library.c). */
#ifndef RAMET_PROGRAM_H
#define RAMET_PROGRAM_H

#include "../placement.h"

/* GCC has no attribute for a group.  The `#` makes a comment of the flags that it appends. */
#define RAMET_IN_GROUP(name, flags, type, group)                                                   \
    __attribute__((section(name ",\"" flags "G\",%" type "," group ",comdat\n#")))

/* Code outside the group must not refer to what has this mark. */
#define RAMET_PROGRAM_CODE(group) RAMET_IN_GROUP(".text." group, "ax", "progbits", group)

/* Declares labels around that code.  The program has replaced any function outside them. */
#define RAMET_PROGRAM_BOUNDS(group)                                                                \
    __asm__(".pushsection .text." group ",\"axG\",%progbits," group ",comdat\n"                    \
            ".L" group "_start:\n.subsection 1\n.L" group "_end:\n.popsection");                   \
    extern const char code_start[] __asm__(".L" group "_start")                                    \
        __attribute__((visibility("hidden")));                                                     \
    extern const char code_end[] __asm__(".L" group "_end") __attribute__((visibility("hidden")))

/* Runs the function before the constructors of any library. */
#define RAMET_PROGRAM_START(group, function)                                                       \
    RAMET_IN_GROUP(".preinit_array", "aw", "preinit_array", group)                                 \
    __attribute__((used)) static __typeof__(function) *start_entry = function

#ifdef __cplusplus
extern "C" {
#endif

extern __thread struct ramet_cache ramet_program_cache
    __attribute__((tls_model("local-exec"), visibility("hidden")));

#ifdef __cplusplus
}
#endif

#endif
