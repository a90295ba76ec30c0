/* Reads the files behind a path. */
#include "profile/profile.h"

#include "profile/inputs.h"

#include <errno.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

struct loader {
    profile_complaint *complain;
    void *listener;
};

static void complain_of(const struct loader *loader, const char *path, const char *cause)
{
    char *message = concat(path, ": ", cause, NULL);
    loader->complain(loader->listener, message);
    free(message);
}

static struct profile *load_file(const struct loader *loader, const char *path)
{
    FILE *in = fopen(path, "re");
    if (!in) {
        complain_of(loader, path, strerror(errno));
        return NULL;
    }
    struct profile *profile = profile_read(in, path, loader->complain, loader->listener);
    fclose(in);
    return profile;
}

static struct profile *load_directory(const struct loader *loader, const char *path,
                                      const struct profile_inputs *inputs)
{
    struct profile *sum = NULL;
    EACH (file, inputs->files) {
        struct profile *profile = load_file(loader, *file);
        if (profile && sum) {
            profile_merge(sum, profile, 1);
            profile_destroy(profile);
        } else if (profile) {
            sum = profile;
        }
    }
    if (!sum)
        complain_of(loader, path,
                    inputs->error ? strerror(inputs->error)
                                  : "the directory holds no usable profile");
    return sum;
}

struct profile *profile_load(const char *path, profile_complaint *complain, void *listener)
{
    struct loader loader = {complain, listener};
    struct profile_inputs inputs = profile_find_inputs(arena_create(), path);
    struct profile *profile =
        inputs.is_directory ? load_directory(&loader, path, &inputs) : load_file(&loader, path);
    arena_destroy(inputs.arena);
    if (profile)
        profile_classify(profile);
    return profile;
}
