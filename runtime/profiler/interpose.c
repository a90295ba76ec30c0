/* Sees the blocks that the C++ library allocates and that uninstrumented code frees or resizes, and
 * passes the calls on to the program's allocator.  Where another definition comes first, the
 * profiler learns of a release when the address is allocated again.  Only the shared library has
 * this file.  SPDX-License-Identifier: MIT */
#include "profiler.h"

#include <dlfcn.h>

static void *next_malloc, *next_free, *next_realloc;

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

static __attribute__((noinline)) void *watch_malloc(size_t size)
{
    void *(*next)(size_t) = next_definition(&next_malloc, "malloc");
    struct ramet_slot *slot = __ramet_top - 1;
    void *block = next ? next(size) : NULL;
    if (block && LOAD(slot->check) & RAMET_ENTERS_LIBRARY)
        note_library_allocation(slot, (uintptr_t)block, size);
    return block;
}

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    void *(*next)(size_t) = LOAD(next_malloc);
    return next && !(LOAD(__ramet_top[-1].check) & RAMET_ENTERS_LIBRARY) ? next(size)
                                                                         : watch_malloc(size);
}

static __attribute__((noinline)) void watch_free(void *block)
{
    void (*next)(void *) = next_definition(&next_free, "free");
    __ramet_release((uintptr_t)block);
    if (next)
        next(block);
}

__attribute__((visibility("default"))) void free(void *block)
{
    void (*next)(void *) = LOAD(next_free);
    if (next && !LOAD(*bucket_of((uintptr_t)block)))
        next(block);
    else
        watch_free(block);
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
    next_definition(&next_malloc, "malloc");
    next_definition(&next_free, "free");
    next_definition(&next_realloc, "realloc");
}
