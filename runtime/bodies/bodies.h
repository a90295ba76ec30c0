/* The bodies that stand in for functions of the C and C++ libraries.  SPDX-License-Identifier: MIT
 *
 * They are in no library.  The plugin holds their text, and compiles what a call needs into the
 * program.  docs/library-calls.md describes the subset of C that it reads.  It skips this header,
 * which only lets other tools read the bodies too. */
#ifndef RAMET_BODIES_H
#define RAMET_BODIES_H

#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Makes the original call instead.  Nothing may have been written before. */
_Noreturn void use_library(void);

/* Where this symbol is defined, or 0 if nowhere.  Asking brings in none but those that
 * plugin/library/externals.cc lists. */
size_t address_of(const char *name);

/* One that takes no context is given none. */
typedef int (*comparator)(const void *a, const void *b, void *context);

#endif
