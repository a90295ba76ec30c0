/* The profiler's life in a process: start, loaded modules, fork and exit.
 * SPDX-License-Identifier: MIT */
#include "profiler.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SAMPLE_BYTES (UINT64_C(1) << 40)

/* An executable or library with instrumented code.  It has no addresses once it is unloaded. */
struct module {
    struct module *next;
    uintptr_t start, end;
};

pid_t process_id;
bool has_started;
const char *program_word;

static struct module *modules;
static bool has_directory;

static struct module *module_at(uintptr_t address)
{
    struct module *module = ACQUIRE(modules);
    while (module && (address < LOAD(module->start) || address >= LOAD(module->end)))
        module = module->next;
    return module;
}

bool is_instrumented(uintptr_t address)
{
    return module_at(address) != NULL;
}

/* Widens `found` from the one address in its `start` to the module around it. */
static int find_extent(struct dl_phdr_info *loaded, size_t size, void *found)
{
    (void)size;
    struct module extent = {.start = UINTPTR_MAX}, *module = found;
    for (int i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        uintptr_t start = loaded->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        if (start < extent.start)
            extent.start = start;
        extent.end = start + segment->p_memsz;
    }
    if (module->start < extent.start || module->start >= extent.end)
        return 0;
    *module = extent;
    return 1;
}

static void add_module(struct module extent)
{
    struct module *module = modules;
    while (module && module->end)
        module = module->next;
    if (!module && (module = take_memory(sizeof *module))) {
        module->next = modules;
        PUBLISH(modules, module);
    }
    if (module) {
        STORE(module->start, extent.start);
        STORE(module->end, extent.end);
    }
}

void __ramet_load(const char *directory)
{
    start_profiler();
    struct module extent = {.start = (uintptr_t)directory};
    if (is_instrumented(extent.start) || !dl_iterate_phdr(find_extent, &extent) || !lock())
        return;
    add_module(extent);
    if (!has_directory)
        set_directory(directory);
    has_directory = true;
    unlock();
}

void __ramet_unload(const char *directory)
{
    struct module *module = module_at((uintptr_t)directory);
    if (module && lock()) {
        STORE(module->end, 0);
        unlock();
    }
}

void __ramet_name_program(const char *word)
{
    start_profiler();
    if (lock()) {
        program_word = copy_text(word, strchr(word, '\0'));
        unlock();
    }
}

/* The child goes on watching the blocks that it inherits, but reports only what it does itself. */
static void after_fork_in_child(void)
{
    if (!end_fork_in_child())
        warn("a child process writes no profile: fork copied the profiler while it was busy", NULL);
    if (!lock())
        return;
    STORE(process_id, getpid());
    for (uint32_t i = 0; i < tree.contexts.count; i++) {
        struct tally tally = sum_tallies(i);
        tree.contexts.items[i].inherited_allocations = tally.allocations;
        tree.contexts.items[i].inherited_bytes = tally.bytes;
    }
    forget_findings();
    forget_values();
    start_child_file();
    unlock();
}

static uint64_t chosen_sample_bytes(void)
{
    const char *text = secure_getenv("RAMET_SAMPLE_BYTES");
    if (!text || !*text)
        return 0;
    char *end;
    uint64_t bytes = strtoull(text, &end, 10);
    if (!*end && bytes >= 1 && bytes <= MAX_SAMPLE_BYTES)
        return bytes;
    warn("ignoring RAMET_SAMPLE_BYTES=", text, ": it must be a whole number from 1 to 2^40", NULL);
    return 0;
}

void start_profiler(void)
{
    if (ACQUIRE(has_started) || !lock())
        return;
    bool is_first = !has_started;
    if (is_first) {
        STORE(process_id, getpid());
        start_threads();
        start_watching(chosen_sample_bytes());
        const char *directory = secure_getenv("RAMET_PROFILE_DIR");
        has_directory = directory && *directory;
        if (has_directory)
            set_directory(directory);
        PUBLISH(has_started, true);
    }
    unlock();
    if (is_first)
        pthread_atfork(begin_fork, end_fork, after_fork_in_child);
}

int ramet_profile_write(void)
{
    /* A child of vfork or clone has its parent's counts, and perhaps its memory. */
    if (!ACQUIRE(has_started) || getpid() != LOAD(process_id) || !lock())
        return -1;
    bool is_written = has_directory && write_profile();
    unlock();
    return is_written ? 0 : -1;
}

void __ramet_leave(void)
{
    ramet_profile_write();
}

/* This priority runs after the program's own destructors in a static link too. */
__attribute__((destructor(101))) static void write_at_exit(void)
{
    ramet_profile_write();
}
