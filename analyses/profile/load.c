/* Finds the files behind a path. */
#include "profile/profile.h"

#include <dirent.h>
#include <errno.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static struct profile *load_directory(const struct loader *loader, const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, by_name);
    if (count < 0) {
        complain_of(loader, path, strerror(errno));
        return NULL;
    }
    struct profile *sum = NULL;
    for (int i = 0; i < count; i++) {
        char *file = concat(path, "/", entries[i]->d_name, NULL);
        struct stat status;
        bool is_file = stat(file, &status) != 0 || S_ISREG(status.st_mode);
        struct profile *profile = is_file ? load_file(loader, file) : NULL;
        if (profile && sum) {
            profile_merge(sum, profile, 1);
            profile_destroy(profile);
        } else if (profile) {
            sum = profile;
        }
        free(file);
        free(entries[i]);
    }
    free((void *)entries);
    if (!sum)
        complain_of(loader, path, "the directory holds no usable profile");
    return sum;
}

struct profile *profile_load(const char *path, profile_complaint *complain, void *listener)
{
    struct loader loader = {complain, listener};
    struct stat status;
    bool is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    struct profile *profile =
        is_directory ? load_directory(&loader, path) : load_file(&loader, path);
    if (profile)
        profile_classify(profile);
    return profile;
}
