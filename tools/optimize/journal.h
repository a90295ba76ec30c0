/* The journal: what the processes of a build tell `ramet optimize`.  It is a file of entries, each
 * a letter, a text and a zero byte, to which any number of processes append. */
#ifndef RAMET_TOOLS_OPTIMIZE_JOURNAL_H
#define RAMET_TOOLS_OPTIMIZE_JOURNAL_H

#include "optimize/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define JOURNAL_VARIABLE "RAMET_OPTIMIZE_JOURNAL" /* the file */
#define STAND_IN_VARIABLE                                                                          \
    "RAMET_OPTIMIZE_STAND_IN"                 /* the ramet command; unset under a compiler         \
                                               */
#define WATCH_VARIABLE "RAMET_OPTIMIZE_WATCH" /* if set, processes note what they load */

enum journal_kind {
    JOURNAL_SOURCE = 's',        /* as the compiler was given it */
    JOURNAL_OUTPUT = 'o',        /* an object file, program or shared library */
    JOURNAL_LOADED = 'l',        /* a program or shared library that ran */
    JOURNAL_UNFIT = 'u',         /* why a compiler was left alone */
    JOURNAL_NO_LEVEL = 'n',      /* a source that was given no -O */
    JOURNAL_UNOPTIMIZED = 'z',   /* a source that was given -O0 or -Og */
    JOURNAL_MIMALLOC = 'm',      /* a program that got mimalloc */
    JOURNAL_OWN_ALLOCATOR = 'a', /* a program that did not */
};

/* One write, so that the entries of parallel jobs do not mix. */
static inline void journal_note(enum journal_kind kind, const char *text)
{
    const char *path = getenv(JOURNAL_VARIABLE);
    int descriptor = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return;
    char letter = kind;
    struct iovec parts[] = {{&letter, 1}, {(char *)text, strlen(text) + 1}};
    (void)!writev(descriptor, parts, 2);
    close(descriptor);
}

/* The different texts of one kind, in order. */
string_vector journal_read(struct arena *arena, const char *path, enum journal_kind kind);

#endif
