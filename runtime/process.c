/* Decides at start whether hints may be used: every hinted block must belong to the process's own
 * `free`, and no function that the program has replaced may be bypassed.
 * SPDX-License-Identifier: MIT */
#include "placement.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(name) ((struct ramet_function){name, #name})
#define COUNT(array) (sizeof(array) / sizeof *(array))

struct ramet_process ramet_process;

static char verdict[128] = "are in effect";

static struct ramet_wrappers own_wrappers[RAMET_FAMILIES];

/* The copies of libramet in shared libraries need to know too. */
void ramet_announce_wrappers(enum ramet_family family, struct ramet_wrappers wrappers)
{
    own_wrappers[family] = wrappers;
    mi_option_set(RAMET_SHARED_WORD, mi_option_get(RAMET_SHARED_WORD) | 1L << family);
}

static bool is_wrapped(enum ramet_family family, struct ramet_function function)
{
    if (ramet_process.cache_offset)
        return ramet_is_among(own_wrappers[family], function.address);
    const char *home = ramet_home_of(function);
    return home && !*home && (mi_option_get(RAMET_SHARED_WORD) & 1L << family);
}

/* The first of the functions that is neither ours, nor mimalloc's, nor that of the system library,
 * if one is named, whose own forms of them only call malloc and its kin. */
static const char *find_foreign(enum ramet_family family, const struct ramet_function *functions,
                                size_t count, const char *system_library)
{
    for (size_t i = 0; i < count; i++)
        if (!is_wrapped(family, functions[i]) && !ramet_is_mimallocs(functions[i]) &&
            !(system_library && ramet_is_from(functions[i], system_library)))
            return functions[i].name;
    return NULL;
}

/* Valgrind replaces functions without changing their addresses. */
bool ramet_is_served_by_mimalloc(void *(*allocate)(size_t), void (*release)(void *))
{
    void *volatile probe = allocate(1);
    bool is_from_mimalloc = mi_is_in_heap_region(probe);
    release(probe);
    return is_from_mimalloc;
}

static const char *find_foreign_in_libc(void)
{
    const struct ramet_function allocators[] = {
        FUNCTION(malloc),        FUNCTION(free),     FUNCTION(calloc),         FUNCTION(realloc),
        FUNCTION(aligned_alloc), FUNCTION(memalign), FUNCTION(posix_memalign),
    };
    const struct ramet_function helpers[] = {FUNCTION(strdup), FUNCTION(strndup),
                                             FUNCTION(reallocarray)};
    const char *foreign = find_foreign(RAMET_FAMILY_MALLOC, allocators, COUNT(allocators), NULL);
    if (!foreign)
        foreign = find_foreign(RAMET_FAMILY_MALLOC, helpers, COUNT(helpers), "/libc.so.");
    return foreign || ramet_is_served_by_mimalloc(malloc, free) ? foreign : "malloc";
}

/* If mimalloc came with a library that is unloaded, threads that end later would call its code. */
static void keep_mimalloc_loaded(void)
{
    /* To name dlopen would draw a warning from a static link. */
    void *(*load)(const char *, int) = dlsym(RTLD_DEFAULT, "dlopen");
    const char *file = ramet_home_of(FUNCTION(mi_version));
    if (load && file)
        load(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    dlerror();
}

/* 2.0.9 is 209.  From 2.3 on, each part has two digits.  Heaps work differently in version 3. */
static bool is_supported(int version)
{
    return (version >= 209 && version < 300) || version / 10000 == 2;
}

#define REFUSE(...) (snprintf(verdict, sizeof verdict, "are not in effect: " __VA_ARGS__), false)

static bool can_use_hints(void)
{
    if (!mi_version)
        return REFUSE("mimalloc is not linked");
    if (!ramet_process.cache_offset)
        keep_mimalloc_loaded();
    int version = mi_version();
    if (!is_supported(version))
        return REFUSE("they need mimalloc 2, from 2.0.9 on, but this is version %d (%d)",
                      version / (version < 1000 ? 100 : 10000), version);
    const char *foreign = find_foreign_in_libc();
    if (foreign)
        return REFUSE("the program's %s is not mimalloc's", foreign);
    return ramet_start_heaps() || REFUSE("no thread key is left");
}

static void use_hints(enum ramet_family family)
{
    ramet_process.uses_hints[family] = true;
    if (ramet_process.cache_offset && !ramet_process.wants_statistics)
        ramet_process.fast_size[family] = RAMET_FAST_SIZE;
}

__attribute__((constructor(101))) static void start(void)
{
    int program_errno = errno;
    ramet_start_statistics();
    if (can_use_hints()) {
        ramet_start_huge_pages();
        use_hints(RAMET_FAMILY_MALLOC);
    }
    errno = program_errno;
}

void ramet_start_operators(const struct ramet_function *operators, size_t count)
{
    if (!ramet_process.uses_hints[RAMET_FAMILY_MALLOC])
        return;
    if (find_foreign(RAMET_FAMILY_NEW, operators, count, "/libstdc++.so."))
        strcpy(verdict, "are in effect for malloc, but not for the program's own operator new");
    else
        use_hints(RAMET_FAMILY_NEW);
}

__attribute__((destructor(101))) static void finish(void)
{
    if (ramet_process.wants_statistics)
        ramet_print_statistics(verdict);
}
