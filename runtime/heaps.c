/* The heaps of small blocks for each temperature and thread, and whether hints may be used.
 * SPDX-License-Identifier: MIT */
#include "placement.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(name)                                                                             \
    {                                                                                              \
        (const void *)name, #name                                                                  \
    }

/* How glibc runs the destructors of thread_local objects. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *module);
extern void *__dso_handle __attribute__((visibility("hidden")));

/* How many bytes of small blocks a heap hands out between looks at its size. */
#define REVIEW_BYTES ((size_t)1 << 20)

/* What a thread leaves behind goes to whichever heap next needs room, so temperatures mix, and free
 * blocks lie where they are not wanted.  Past both limits, new threads get no heaps. */
#define MOST_ENDED_THREADS 32
#define MOST_ORPHANED_BYTES (UINT64_C(128) << 20)

__thread struct ramet_ready_heap ramet_ready_heaps[RAMET_FAMILIES][RAMET_KINDS];

static __thread struct {
    struct thread_heaps {
        mi_heap_t *ordinary;
        mi_heap_t *huge; /* takes over once there are many blocks */
        size_t unreviewed;
    } heaps[RAMET_KINDS];
    enum { THREAD_NEW, THREAD_RUNNING, THREAD_UNPLACED } stage;
} this_thread;

/* Constructors set these before the program's own code runs. */
static struct {
    bool is_on;
    const char *foreign; /* the function that is not mimalloc's, if that is why it is off */
} families[RAMET_FAMILIES];
static pthread_key_t exit_key;
static bool wants_statistics;

static uint64_t ended_threads, orphaned_bytes;

static struct {
    uint64_t allocations, bytes, placed_bytes;
} statistics[RAMET_KINDS];

/* mimalloc deletes a thread's heaps in the destructor of a key, and later destructors may still
 * allocate.  This runs before it, as the destructor of a thread_local.  For a thread whose first
 * hint comes later than that, it is the destructor of a key too. */
static void end_thread(void *unused)
{
    (void)unused;
    this_thread.stage = THREAD_UNPLACED;
    memset((void *)ramet_ready_heaps, 0, sizeof ramet_ready_heaps);
}

static bool add_live_bytes(const mi_heap_t *heap, const mi_heap_area_t *area, void *block,
                           size_t block_size, void *sum)
{
    (void)heap;
    (void)block;
    *(uint64_t *)sum += area->used * block_size;
    return true;
}

static void count_orphans_and_end_thread(void *unused)
{
    uint64_t bytes = 0;
    for (int kind = 0; kind < RAMET_KINDS && this_thread.stage == THREAD_RUNNING; kind++) {
        if (this_thread.heaps[kind].ordinary)
            mi_heap_visit_blocks(this_thread.heaps[kind].ordinary, false, add_live_bytes, &bytes);
        if (this_thread.heaps[kind].huge)
            mi_heap_visit_blocks(this_thread.heaps[kind].huge, false, add_live_bytes, &bytes);
    }
    __atomic_fetch_add(&orphaned_bytes, bytes, __ATOMIC_RELAXED);
    __atomic_fetch_add(&ended_threads, 1, __ATOMIC_RELAXED);
    end_thread(unused);
}

static bool start_thread(void)
{
    if (__atomic_load_n(&ended_threads, __ATOMIC_RELAXED) >= MOST_ENDED_THREADS &&
        __atomic_load_n(&orphaned_bytes, __ATOMIC_RELAXED) >= MOST_ORPHANED_BYTES)
        return false;
    return pthread_setspecific(exit_key, &this_thread) == 0 &&
           __cxa_thread_atexit_impl(count_orphans_and_end_thread, NULL, &__dso_handle) == 0;
}

static bool thread_is_running(void)
{
    if (this_thread.stage == THREAD_NEW)
        this_thread.stage = start_thread() ? THREAD_RUNNING : THREAD_UNPLACED;
    return this_thread.stage == THREAD_RUNNING;
}

static bool add_committed_bytes(const mi_heap_t *heap, const mi_heap_area_t *area, void *block,
                                size_t block_size, void *sum)
{
    (void)heap;
    (void)block;
    (void)block_size;
    *(size_t *)sum += area->committed;
    return *(size_t *)sum < RAMET_HUGE_PAGE;
}

/* Counts `bytes` as handed out.  A heap wastes at most one huge page, and must fill one first. */
static mi_heap_t *small_heap(enum ramet_temperature temperature, size_t bytes)
{
    struct thread_heaps *heaps = &this_thread.heaps[temperature];
    if (!heaps->ordinary)
        heaps->ordinary = mi_heap_new();
    if (heaps->ordinary && !heaps->huge && (heaps->unreviewed += bytes) >= REVIEW_BYTES) {
        size_t committed = 0;
        mi_heap_visit_blocks(heaps->ordinary, false, add_committed_bytes, &committed);
        heaps->unreviewed = 0;
        heaps->huge = committed >= RAMET_HUGE_PAGE ? ramet_new_huge_heap(temperature) : NULL;
    }
    return heaps->huge ? heaps->huge : heaps->ordinary;
}

mi_heap_t *ramet_find_heap(enum ramet_family family, enum ramet_temperature temperature,
                           size_t size)
{
    bool is_small = size <= RAMET_SMALL_BLOCK;
    mi_heap_t *heap = NULL;
    if (families[family].is_on && temperature != RAMET_KIND_NEITHER && thread_is_running())
        heap = is_small ? small_heap(temperature, wants_statistics ? size : REVIEW_BYTES)
                        : ramet_large_heap(size);
    if (wants_statistics) {
        __atomic_fetch_add(&statistics[temperature].allocations, 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&statistics[temperature].bytes, size, __ATOMIC_RELAXED);
        __atomic_fetch_add(&statistics[temperature].placed_bytes, heap ? size : 0,
                           __ATOMIC_RELAXED);
    } else if (is_small) {
        ramet_ready_heaps[family][temperature] = (struct ramet_ready_heap){heap, REVIEW_BYTES};
    }
    return heap;
}

void *ramet_place_aligned(enum ramet_family family, size_t size, size_t alignment,
                          unsigned char hint)
{
    mi_heap_t *heap = ramet_heap(family, hint, size);
    if (!families[family].is_on)
        return NULL;
    /* mimalloc 2.0.9 takes it that a small block is aligned to its size, which holds only to 128.
     */
    if (alignment > 128 && size <= 1024 && size % alignment == 0)
        size++;
    return heap ? mi_heap_malloc_aligned(heap, size, alignment)
                : mi_malloc_aligned(size, alignment);
}

/* The file of the executable or library that defines the function; null in a static link. */
static const char *home_of(struct ramet_function function)
{
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    if (!dladdr1(function.address, &place, (void **)&symbol, RTLD_DL_SYMENT))
        return NULL;
    /* An executable that is not position independent has stubs that stand for the addresses. */
    bool is_stub = symbol && symbol->st_shndx == SHN_UNDEF;
    return !is_stub || dladdr(dlsym(RTLD_NEXT, function.name), &place) ? place.dli_fname : NULL;
}

/* The first of the functions that is neither mimalloc's nor that of the system library, if one is
 * named, whose own forms of them only call malloc and its kin. */
static const char *find_foreign(const struct ramet_function *functions, size_t count,
                                const char *system_library)
{
    const char *mimalloc = home_of((struct ramet_function)FUNCTION(mi_heap_new));
    for (size_t i = 0; i < count; i++) {
        const char *home = home_of(functions[i]);
        if (!home || (home != mimalloc && !(system_library && strstr(home, system_library))))
            return functions[i].name;
    }
    return NULL;
}

static const char *find_foreign_in_libc(void)
{
    const struct ramet_function allocators[] = {
        FUNCTION(malloc),        FUNCTION(free),     FUNCTION(calloc),         FUNCTION(realloc),
        FUNCTION(aligned_alloc), FUNCTION(memalign), FUNCTION(posix_memalign),
    };
    const struct ramet_function wrappers[] = {FUNCTION(strdup), FUNCTION(strndup),
                                              FUNCTION(reallocarray)};
    const char *foreign = find_foreign(allocators, sizeof allocators / sizeof *allocators, NULL);
    if (!foreign)
        foreign = find_foreign(wrappers, sizeof wrappers / sizeof *wrappers, "/libc.so.");
    if (foreign)
        return foreign;
    void *volatile probe = calloc(1, 1);
    bool is_from_mimalloc = mi_is_in_heap_region(probe);
    free(probe);
    return is_from_mimalloc ? NULL : "malloc";
}

/* If mimalloc came with a library that is unloaded, threads that end later would call its code. */
static void keep_mimalloc_loaded(void)
{
    /* To name dlopen would draw a warning from a static link. */
    void *(*load)(const char *, int) = dlsym(RTLD_DEFAULT, "dlopen");
    Dl_info place;
    if (load && dladdr((const void *)mi_heap_new, &place))
        load(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    dlerror();
}

__attribute__((constructor(101))) static void start(void)
{
    const char *setting = secure_getenv("RAMET_STATS");
    wants_statistics = setting && *setting && strcmp(setting, "0") != 0;
    if (!mi_heap_new)
        return;
    int program_errno = errno;
    keep_mimalloc_loaded();
    families[RAMET_FAMILY_MALLOC].foreign = find_foreign_in_libc();
    families[RAMET_FAMILY_MALLOC].is_on =
        !families[RAMET_FAMILY_MALLOC].foreign && pthread_key_create(&exit_key, end_thread) == 0;
    errno = program_errno;
}

bool ramet_start_operators(const struct ramet_function *operators, size_t count)
{
    if (families[RAMET_FAMILY_MALLOC].is_on) {
        families[RAMET_FAMILY_NEW].foreign = find_foreign(operators, count, "/libstdc++.so.");
        families[RAMET_FAMILY_NEW].is_on = !families[RAMET_FAMILY_NEW].foreign;
    }
    return mi_heap_new && !find_foreign(operators, count, NULL);
}

static void print_statistics(void)
{
    static const char *const names[] = {"cold", "neither", "hot"};
    if (families[RAMET_FAMILY_NEW].foreign)
        fputs("ramet: hints are in effect for malloc, but not for the program's own operator new\n",
              stderr);
    else if (families[RAMET_FAMILY_MALLOC].is_on)
        fputs("ramet: hints are in effect\n", stderr);
    else if (families[RAMET_FAMILY_MALLOC].foreign)
        fprintf(stderr, "ramet: hints are not in effect: the program's %s is not mimalloc's\n",
                families[RAMET_FAMILY_MALLOC].foreign);
    else
        fprintf(stderr, "ramet: hints are not in effect: %s\n",
                mi_heap_new ? "no thread key is left" : "mimalloc is not linked");
    for (int kind = 0; kind < RAMET_KINDS; kind++)
        fprintf(stderr,
                "ramet: %-7s %12" PRIu64 " bytes in %" PRIu64 " allocations, %" PRIu64
                " bytes placed apart\n",
                names[kind], __atomic_load_n(&statistics[kind].bytes, __ATOMIC_RELAXED),
                __atomic_load_n(&statistics[kind].allocations, __ATOMIC_RELAXED),
                __atomic_load_n(&statistics[kind].placed_bytes, __ATOMIC_RELAXED));
}

__attribute__((destructor(101))) static void finish(void)
{
    if (wants_statistics)
        print_statistics();
    if (families[RAMET_FAMILY_MALLOC].is_on)
        pthread_key_delete(exit_key); /* this may be a library that is being unloaded */
}
