/* A program's malloc and its kin.  Over mimalloc they keep glibc's promises, and let heaps.c see
 * the whole heap grow.  Over any other allocator they only pass the call on.  All are weak, so that
 * the program's own win.
 * SPDX-License-Identifier: MIT */
#include "program.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define GROUPED RAMET_PROGRAM_CODE("ramet_malloc_family")
#define WRAPPER GROUPED __attribute__((weak, visibility("default")))

RAMET_PROGRAM_BOUNDS("ramet_malloc_family");

__thread struct ramet_cache ramet_program_cache __attribute__((tls_model("local-exec")));

/* With --as-needed, an allocator stays linked only for a function that is not defined yet.  All of
 * them have this one, and mimalloc's needs no help. */
__attribute__((used, retain)) static void *(*const anchor)(size_t) = valloc;

/* Before the first allocation, there is nothing to free but null. */
static void free_nothing(void *block)
{
    (void)block;
}

/* The definitions that the program would use without these. */
static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*pvalloc)(size_t);
    void (*free)(void *);
    size_t (*malloc_usable_size)(void *);
    bool has_key, is_mimalloc;
} next = {.free = free_nothing};

/* The fast paths leave by a tail call, so errno is set from here.  mimalloc reports EFAULT only in
 * builds that check the heap, and those abort unless they have a handler. */
static void handle_error(int error, void *unused)
{
    (void)unused;
    if (error == EFAULT)
        abort();
    if (error == ENOMEM)
        errno = ENOMEM;
}

// clang-format off
#define FUNCTIONS(X) \
    X(malloc) X(calloc) X(realloc) X(aligned_alloc) X(memalign) X(posix_memalign) X(pvalloc) \
    X(free) X(malloc_usable_size)
// clang-format on

/* A sanitizer allocates while it starts, when little but dlsym works.  Creating a thread allocates
 * too, so there is only one when this first runs. */
static void find_next(void)
{
    if (next.malloc)
        return;
#define FIND(name) next.name = dlsym(RTLD_NEXT, #name);
    FUNCTIONS(FIND)
    next.has_key = ramet_create_cache_key();
}

static bool is_next_mimalloc(void)
{
    bool is_mimalloc = true;
#define CHECK(name) is_mimalloc &= ramet_is_mimallocs((struct ramet_function){next.name, #name});
    FUNCTIONS(CHECK)
    return is_mimalloc && ramet_is_served_by_mimalloc(mi_malloc, mi_free);
}

GROUPED static void start(int count, char **arguments, char **environment)
{
    (void)count;
    (void)arguments;
    /* mimalloc reads its options from here at the first allocation, and libc has yet to set it. */
    if (!environ)
        environ = environment;
    int program_errno = errno;
    find_next();
    struct ramet_wrappers ours = {code_start, code_end};
    next.is_mimalloc = next.has_key && ramet_is_among(ours, malloc) && ramet_is_among(ours, free) &&
                       is_next_mimalloc();
    errno = program_errno;
    if (!next.is_mimalloc)
        return;
    /* If a second mimalloc is preloaded, it takes over these names, even inside the first one. */
    next.free = mi_free;
    next.malloc_usable_size = (size_t(*)(void *))mi_usable_size;
    mi_register_error(handle_error, NULL);
    ramet_process.cache_offset = (char *)&ramet_program_cache - (char *)__builtin_thread_pointer();
    ramet_announce_wrappers(RAMET_FAMILY_MALLOC, ours);
}

RAMET_PROGRAM_START("ramet_malloc_family", start);

/* Over another allocator the allowance stays empty, so that every call asks this. */
static bool is_foreign(void)
{
    find_next();
    return !next.is_mimalloc;
}

GROUPED __attribute__((noinline)) static void *malloc_slowly(size_t size)
{
    if (!is_foreign())
        return ramet_allocate(size, RAMET_NEITHER);
    ramet_program_cache.allowance = 0; /* the debt must not wrap around */
    return next.malloc(size);
}

WRAPPER void *malloc(size_t size)
{
    size_t padded = ramet_padded(size);
    if (RAMET_LIKELY(size < RAMET_FAST_SIZE))
        return ramet_spend_quickly(&ramet_program_cache, padded) ? mi_malloc_small(padded)
                                                                 : malloc_slowly(size);
    return ramet_spend(&ramet_program_cache, size) ? mi_malloc(size) : malloc_slowly(size);
}

GROUPED __attribute__((noinline)) static void *calloc_slowly(size_t count, size_t size)
{
    return is_foreign() ? next.calloc(count, size)
                        : ramet_allocate_zeroed(count, size, RAMET_NEITHER);
}

WRAPPER void *calloc(size_t count, size_t size)
{
    size_t total;
    if (RAMET_LIKELY(!__builtin_mul_overflow(count, size, &total) &&
                     ramet_spend(&ramet_program_cache, ramet_padded(total))))
        return mi_zalloc(ramet_padded(total));
    return calloc_slowly(count, size);
}

GROUPED __attribute__((noinline)) static void *realloc_slowly(void *block, size_t size)
{
    return is_foreign() ? next.realloc(block, size) : ramet_resize(block, size, RAMET_NEITHER);
}

WRAPPER void *realloc(void *block, size_t size)
{
    size_t padded = ramet_padded(size);
    return RAMET_LIKELY(size && ramet_spend(&ramet_program_cache, padded))
               ? mi_realloc(block, padded)
               : realloc_slowly(block, size);
}

/* As in glibc, this goes through the program's realloc. */
WRAPPER void *reallocarray(void *block, size_t count, size_t size)
{
    size_t total;
    if (!__builtin_mul_overflow(count, size, &total))
        return realloc(block, total);
    errno = ENOMEM;
    return NULL;
}

WRAPPER void *memalign(size_t alignment, size_t size)
{
    return is_foreign() ? next.memalign(alignment, size)
                        : ramet_allocate_aligned(alignment, size, RAMET_NEITHER);
}

WRAPPER void *aligned_alloc(size_t alignment, size_t size)
{
    if (is_foreign())
        return next.aligned_alloc(alignment, size);
#if __GLIBC_PREREQ(2, 38) /* before which it was another name for memalign */
    if (__builtin_popcountl(alignment) != 1) {
        errno = EINVAL;
        return NULL;
    }
#endif
    return ramet_allocate_aligned(alignment, size, RAMET_NEITHER);
}

WRAPPER int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (is_foreign())
        return next.posix_memalign(block, alignment, size);
    if (!ramet_is_posix_alignment(alignment))
        return EINVAL;
    void *aligned = ramet_allocate_aligned(alignment, size, RAMET_NEITHER);
    if (!aligned)
        return ENOMEM;
    *block = aligned;
    return 0;
}

WRAPPER void *pvalloc(size_t size)
{
    if (is_foreign())
        return next.pvalloc(size);
    size_t page = (size_t)getpagesize();
    size_t rounded = size > SIZE_MAX - page ? SIZE_MAX : (size + page - 1) & -page;
    return ramet_allocate_aligned(page, rounded, RAMET_NEITHER);
}

WRAPPER void free(void *block)
{
    next.free(block);
}

WRAPPER size_t malloc_usable_size(void *block)
{
    return block ? next.malloc_usable_size(block) : 0;
}
