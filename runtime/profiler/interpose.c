/* Sees the blocks that uninstrumented code frees or resizes, and passes them on to the program's
 * allocator.  Where another definition comes first, the profiler finds out when the address is
 * allocated again.  Only the shared library has this file.  SPDX-License-Identifier: MIT */
#include "profiler.h"

#include <dlfcn.h>

static void *next_free, *next_realloc;

static void *next_definition(void **known, const char *name)
{
    static THREAD_LOCAL volatile bool is_looking; /* dlsym may free its last error message */
    void *definition = LOAD(*known);
    if (!definition && !is_looking) {
        is_looking = true;
        definition = dlsym(RTLD_NEXT, name);
        STORE(*known, definition);
        is_looking = false;
    }
    return definition;
}

__attribute__((visibility("default"))) void free(void *block)
{
    void (*next)(void *) = next_definition(&next_free, "free");
    __ramet_release((uintptr_t)block);
    if (next)
        next(block);
}

__attribute__((visibility("default"))) void *realloc(void *block, size_t size)
{
    void *(*next)(void *, size_t) = next_definition(&next_realloc, "realloc");
    __ramet_release((uintptr_t)block);
    return next ? next(block, size) : NULL;
}

/* Looking them up later would clear an error that the program has yet to get from dlerror. */
__attribute__((constructor)) static void find_definitions(void)
{
    next_definition(&next_free, "free");
    next_definition(&next_realloc, "realloc");
}
