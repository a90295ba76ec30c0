#include "optimize/files.h"

#include "commands.h"
#include "support/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <libiberty/libiberty.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

bool strings_contain(const string_vector *strings, const char *wanted)
{
    EACH (string, *strings)
        if (!strcmp(*string, wanted))
            return true;
    return false;
}

void strings_add(struct arena *arena, string_vector *strings, const char *string)
{
    if (!strings_contain(strings, string))
        PUSH(arena, *strings, string);
}

bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

char *path_join(struct arena *arena, const char *directory, const char *name)
{
    return arena_format(arena, "%s%s%s", directory, ends_with(directory, "/") ? "" : "/", name);
}

char *path_resolve(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return arena_format(arena, "%s", resolved);
    const char *slash = strrchr(path, '/');
    if (slash == path || !strcmp(path, "."))
        return arena_format(arena, "%s", path);
    const char *parent = slash ? arena_format(arena, "%.*s", (int)(slash - path), path) : ".";
    const char *name = slash ? slash + 1 : path;
    return *name ? path_join(arena, path_resolve(arena, parent), name)
                 : path_resolve(arena, parent);
}

const char *path_below(const char *directory, const char *path)
{
    size_t length = strlen(directory) - ends_with(directory, "/");
    if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

struct file_contents file_read(struct arena *arena, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return (struct file_contents){0};
    /* Files under /proc do not know their size. */
    struct file_contents read = {0};
    FILE *memory = open_memstream(&read.bytes, &read.size);
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        fwrite(block, 1, size, memory);
    fclose(memory);
    fclose(file);
    struct file_contents kept = {arena_copy(arena, read.bytes, read.size + 1), read.size};
    free(read.bytes);
    return kept;
}

uint64_t file_hash(const char *path)
{
    uint64_t hash = HASH_START;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        hash = hash_bytes(hash, block, size);
    fclose(file);
    return hash;
}

static bool make_parents(const char *path)
{
    char *prefix = xstrdup(path), *slash = prefix;
    while ((slash = strchr(slash + 1, '/'))) {
        *slash = '\0';
        if (!path_exists(prefix) && mkdir(prefix, 0777) != 0 && errno != EEXIST) {
            print_error("cannot make %s: %s", prefix, strerror(errno));
            break;
        }
        *slash = '/';
    }
    free(prefix);
    return !slash;
}

bool directory_make(const char *path)
{
    char *inside = concat(path, "/", NULL);
    bool is_made = make_parents(inside);
    free(inside);
    return is_made;
}

FILE *file_create(const char *path)
{
    if (!make_parents(path))
        return NULL;
    FILE *file = fopen(path, "we");
    if (!file)
        print_error("cannot write %s: %s", path, strerror(errno));
    return file;
}

bool file_close(FILE *file, const char *path)
{
    bool is_written = !ferror(file);
    if (fclose(file) == 0 && is_written)
        return true;
    print_error("cannot write %s: %s", path, strerror(errno));
    return false;
}

bool file_make_empty(const char *path)
{
    FILE *file = file_create(path);
    return file && file_close(file, path);
}

static bool copy_bytes(const char *source, const char *target, mode_t mode)
{
    int from = open(source, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    int to = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t copied = to < 0 ? -1 : 1;
    while (copied > 0)
        copied = sendfile(to, from, NULL, INT_MAX);
    bool is_copied = copied == 0 && fchmod(to, mode & 07777) == 0;
    close(from);
    return to >= 0 && close(to) == 0 && is_copied;
}

static bool copy_link(const char *source, const char *target)
{
    char text[PATH_MAX] = "";
    return readlink(source, text, sizeof text - 1) >= 0 && symlink(text, target) == 0;
}

bool file_copy(const char *source, const char *target, const struct timespec *modified)
{
    if (!make_parents(target))
        return false;
    char *draft = xasprintf("%.*s.ramet-%d", (int)(lbasename(target) - target), target, getpid());
    struct stat status;
    bool is_copied = lstat(source, &status) == 0 &&
                     (S_ISLNK(status.st_mode) ? copy_link(source, draft)
                                              : copy_bytes(source, draft, status.st_mode));
    if (is_copied) {
        struct timespec times[] = {status.st_atim, modified ? *modified : status.st_mtim};
        is_copied = utimensat(AT_FDCWD, draft, times, AT_SYMLINK_NOFOLLOW) == 0 &&
                    rename(draft, target) == 0;
    }
    if (!is_copied) {
        print_error("cannot copy %s to %s: %s", source, target, strerror(errno));
        unlink(draft);
    }
    free(draft);
    return is_copied;
}

static bool copy_files(const char *source, const char *target, bool replaces)
{
    struct arena *arena = arena_create();
    string_vector files = files_under(arena, source);
    bool is_copied = true;
    EACH (file, files) {
        const char *copy = path_join(arena, target, path_below(source, *file));
        if (is_copied && (replaces || !path_exists(copy)))
            is_copied = file_copy(*file, copy, NULL);
    }
    arena_destroy(arena);
    return is_copied;
}

bool tree_copy(const char *source, const char *target)
{
    return copy_files(source, target, true);
}

bool tree_complete(const char *source, const char *target)
{
    return copy_files(source, target, false);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void tree_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

/* Files get their times from a clock that lags by up to a tick. */
struct timespec moment_between_changes(void)
{
    struct timespec now, lagging;
    clock_gettime(CLOCK_REALTIME, &now);
    do {
        usleep(1000);
        clock_gettime(CLOCK_REALTIME_COARSE, &lagging);
    } while (is_before(lagging, now));
    return now;
}

bool file_changed_since(const char *path, struct timespec moment)
{
    struct stat status;
    return lstat(path, &status) == 0 && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) &&
           !is_before(status.st_ctim, moment);
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

string_vector files_changed_since(struct arena *arena, const char *directory,
                                  struct timespec moment, const string_vector *skipped)
{
    string_vector files = {0};
    char *roots[] = {(char *)directory, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, by_name);
    if (!walk)
        return files;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (!strcmp(entry->fts_name, ".git") || strings_contain(skipped, entry->fts_path))
            fts_set(walk, entry, FTS_SKIP);
        else if (file_changed_since(entry->fts_path, moment))
            PUSH(arena, files, arena_format(arena, "%s", entry->fts_path));
    }
    fts_close(walk);
    return files;
}

string_vector files_under(struct arena *arena, const char *directory)
{
    return files_changed_since(arena, directory, (struct timespec){0}, &(string_vector){0});
}
