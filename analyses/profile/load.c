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

void profile_absorb(struct profile **list, struct profile *from, double weight)
{
    for (struct profile *next; from; from = next) {
        next = from->next;
        from->next = NULL;
        struct profile **own = list;
        while (*own && strcmp((*own)->program, from->program) != 0)
            own = &(*own)->next;
        if (!*own && weight == 1) {
            *own = from;
            continue;
        }
        if (!*own) {
            *own = profile_create();
            (*own)->program = profile_add_name(*own, from->program);
        }
        profile_merge(*own, from, weight);
        profile_destroy(from);
    }
}

struct profile *profile_join(struct profile *list)
{
    for (const struct profile *other = list->next; other; other = other->next)
        profile_merge(list, other, 1);
    profile_destroy(list->next);
    list->next = NULL;
    profile_classify(list);
    return list;
}

static struct profile *load_directory(const struct loader *loader, const char *path,
                                      const struct profile_inputs *inputs)
{
    struct profile *sum = NULL;
    EACH (file, inputs->files)
        profile_absorb(&sum, load_file(loader, *file), 1);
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
    return profile;
}
