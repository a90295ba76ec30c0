/* Files and directories.  A function that returns false has printed why. */
#ifndef RAMET_TOOLS_OPTIMIZE_FILES_H
#define RAMET_TOOLS_OPTIMIZE_FILES_H

#include "support/memory.h"

#include <stdio.h>
#include <time.h>

typedef VECTOR(const char *) string_vector;

bool strings_contain(const string_vector *strings, const char *wanted);

/* Pushes the string unless it is there. */
void strings_add(struct arena *arena, string_vector *strings, const char *string);

bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);

char *path_join(struct arena *arena, const char *directory, const char *name);

/* Absolute, and without links as far as it exists. */
char *path_resolve(struct arena *arena, const char *path);

/* The rest of a path that lies in the directory, or null. */
const char *path_below(const char *directory, const char *path);

bool path_exists(const char *path);

/* The bytes are followed by a zero, and are null if the file cannot be read. */
struct file_contents {
    char *bytes;
    size_t size;
};

struct file_contents file_read(struct arena *arena, const char *path);
uint64_t file_hash(const char *path);

/* Makes missing directories.  Null after an error. */
FILE *file_create(const char *path);
bool file_close(FILE *file, const char *path);
bool file_make_empty(const char *path);

/* Replaces `target` in one step, with the mode of `source`.  A link stays a link.  The copy gets
 * the modification time of `source`, unless another is given. */
bool file_copy(const char *source, const char *target, const struct timespec *modified);

bool directory_make(const char *path);

void tree_remove(const char *path);
bool tree_copy(const char *source, const char *target);

/* Copies only the files that `target` lacks. */
bool tree_complete(const char *source, const char *target);

/* A moment that is later than every change to a file so far, and no later than any to come. */
struct timespec moment_between_changes(void);

bool file_changed_since(const char *path, struct timespec moment);

/* The files and links under a directory, in order, outside `skipped` and Git's own directory. */
string_vector files_changed_since(struct arena *arena, const char *directory,
                                  struct timespec moment, const string_vector *skipped);
string_vector files_under(struct arena *arena, const char *directory);

#endif
