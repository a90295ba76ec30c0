#include "profile/inputs.h"

#include "support/hash.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A file that is still being written has a hidden name. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Unlike alphasort, this does not depend on the locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

struct profile_inputs profile_find_inputs(struct arena *arena, const char *path)
{
    struct stat status;
    struct profile_inputs inputs = {
        .arena = arena, .is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode)};
    if (!inputs.is_directory) {
        PUSH(arena, inputs.files, path);
        return inputs;
    }
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_visible, by_name);
    inputs.error = count < 0 ? errno : 0;
    for (int i = 0; i < count; i++) {
        const char *file = arena_format(arena, "%s/%s", path, entries[i]->d_name);
        if (stat(file, &status) != 0 || S_ISREG(status.st_mode))
            PUSH(arena, inputs.files, file);
        free(entries[i]);
    }
    free((void *)entries);
    return inputs;
}

const char *profile_inputs_digest(const struct profile_inputs *inputs)
{
    uint64_t hash = HASH_START;
    EACH (file, inputs->files) {
        FILE *in = fopen(*file, "re");
        if (!in)
            continue;
        char block[BUFSIZ];
        for (size_t size; (size = fread(block, 1, sizeof block, in));)
            hash = hash_bytes(hash, block, size);
        hash = hash_bytes(hash, "", 1);
        fclose(in);
    }
    return arena_format(inputs->arena, "%016" PRIx64, hash);
}
