/* Writes the profile in the format of docs/profile-format.md.  A signal handler may ask for it, so
 * this does without stdio.  SPDX-License-Identifier: MIT */
#include "profiler.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NUMBER_BYTES 21
#define NAME_BYTES 64

static char directory[PATH_MAX];
static int directory_error;

/* The draft is hidden from readers of the directory. */
static char final_path[PATH_MAX + NAME_BYTES], draft_path[PATH_MAX + NAME_BYTES];
static bool is_child;

static struct {
    int descriptor, error;
    size_t used;
    char bytes[16384];
} file;

/* A broken pipe or a limit on file sizes also raises a signal, which would end the program once the
 * lock lets signals in again. */
static ssize_t write_quietly(int descriptor, const char *bytes, size_t size)
{
    sigset_t signals;
    sigpending(&signals);
    ssize_t count = write(descriptor, bytes, size);
    int error = errno, raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (count < 0 && raised && !sigismember(&signals, raised)) {
        sigemptyset(&signals);
        sigaddset(&signals, raised);
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    errno = error;
    return count;
}

void warn(const char *first, ...)
{
    char line[512], *end = stpcpy(line, "ramet: warning: "), *limit = line + sizeof line - 1;
    va_list rest;
    va_start(rest, first);
    for (const char *text = first; text; text = va_arg(rest, const char *))
        end = mempcpy(end, text, strnlen(text, (size_t)(limit - end)));
    va_end(rest);
    *end++ = '\n';
    write_quietly(STDERR_FILENO, line, (size_t)(end - line));
}

/* A relative path is fixed now, since the program may change its directory. */
void set_directory(const char *path)
{
    char *end = directory;
    if (*path != '/' && getcwd(directory, sizeof directory - 1))
        end = stpcpy(strchr(directory, '\0'), "/");
    if (!memccpy(end, path, '\0', (size_t)(directory + sizeof directory - end))) {
        directory[sizeof directory - 1] = '\0';
        directory_error = ENAMETOOLONG;
    }
}

void start_child_file(void)
{
    is_child = true;
    *final_path = '\0';
}

static const char *spell(uint64_t number, char digits[NUMBER_BYTES])
{
    char *start = &digits[NUMBER_BYTES - 1];
    *start = '\0';
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    return start;
}

/* The time sets this apart from the program before an exec, and from others that had its id. */
static void choose_paths(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char name[NAME_BYTES], digits[NUMBER_BYTES];
    char *end = stpcpy(name, spell((uint64_t)now.tv_sec * 1000000000 + now.tv_nsec, digits));
    stpcpy(stpcpy(stpcpy(end, "-"), spell((uint64_t)getpid(), digits)), ".profile");
    stpcpy(stpcpy(stpcpy(final_path, directory), "/"), name);
    stpcpy(stpcpy(stpcpy(draft_path, directory), "/."), name);
}

/* What goes wrong here shows when the file is opened. */
static void make_directories(void)
{
    for (char *slash = directory; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(directory, 0777);
        *slash = '/';
    }
    if (mkdir(directory, 0777) != 0 && errno != EEXIST)
        file.error = errno;
}

static void drain(void)
{
    for (size_t done = 0; done < file.used && !file.error;) {
        ssize_t count = write_quietly(file.descriptor, file.bytes + done, file.used - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            file.error = errno;
    }
    file.used = 0;
}

static void put(const char *text)
{
    for (; *text; text++) {
        if (file.used == sizeof file.bytes)
            drain();
        file.bytes[file.used++] = *text;
    }
}

static void put_number(const char *before, uint64_t number)
{
    char digits[NUMBER_BYTES];
    put(before);
    put(spell(number, digits));
}

static void put_count(const char *name, uint64_t count)
{
    if (count)
        put_number(name, count);
}

static void put_calls(void)
{
    uint32_t number = 0;
    for (uint32_t i = 0; i < tree.functions.count; i++) {
        put("function ");
        put(tree.functions.items[i].words);
        for (uint32_t at = tree.functions.items[i].first_frame; at != LOST;) {
            struct frame *frame = &tree.frames.items[at];
            frame->number = ++number;
            put_number("  call ", number);
            put(" ");
            put(frame->words);
            at = frame->next;
        }
    }
}

static void put_stack(uint32_t stack, uint32_t previous)
{
    static ARRAY(uint32_t) numbers;
    const struct stack *stacks = tree.stacks.items;
    /* A caller has a lower id than its callees. */
    while (stack != previous) {
        if (previous > stack) {
            previous = stacks[previous].caller;
            continue;
        }
        if (MAKE_ROOM(numbers))
            numbers.items[numbers.count++] = tree.frames.items[stacks[stack].frame].number;
        else
            file.error = ENOMEM;
        stack = stacks[stack].caller;
    }
    put_count(" ^", stacks[stack].depth);
    while (numbers.count)
        put_number(" ", numbers.items[--numbers.count]);
}

/* The process has something to say about it. */
static bool is_active(uint32_t id)
{
    const struct context *context = &tree.contexts.items[id];
    return context->all.accesses > 0 ||
           sum_tallies(id).allocations > context->inherited_allocations;
}

static void put_counts(uint32_t id)
{
    const struct context *context = &tree.contexts.items[id];
    const struct findings *found = &context->all;
    struct tally tally = sum_tallies(id);
    /* No sample stands for the bytes after the last one. */
    uint64_t bytes = context->represented ? tally.bytes : 0;
    put_count(" allocations=", tally.allocations - context->inherited_allocations);
    put_count(" bytes=", tally.bytes - context->inherited_bytes);
    put_count(" accesses=", scaled(found->accesses, bytes, context->represented));
    put_count(" lifetime=", found->lifetime);
    put_count(" recycled=", scaled(found->recycled, bytes, context->represented));
    put_count(" unobserved=", found->unobserved + (tally.bytes && !context->samples));
}

/* Negative numbers are rare in one or two bytes, and huge ones in more. */
static void put_value(const struct subject *subject, uint64_t value)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * subject->size);
    if (subject->is_pointer) {
        put(value ? "=&" : "=null");
        put(value ? (const char *)(uintptr_t)value : ""); // NOLINT(performance-no-int-to-ptr)
    } else if (subject->size >= 4 && value > mask / 2) {
        put_number("=-", -value & mask);
    } else {
        put_number("=", value);
    }
}

/* How many samples equal this one; 0 unless it is the first of them. */
static uint64_t count_equals(const struct sample *samples, unsigned sample_count, unsigned sample)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < sample_count; i++) {
        if (memcmp(&samples[i], &samples[sample], sizeof *samples) != 0)
            continue;
        if (i < sample)
            return 0;
        count++;
    }
    return count;
}

static void put_place(const struct site *site, uint64_t calls)
{
    put(site->function ? "  values" : "values");
    if (!site->function)
        put_stack(site->stack, ROOT);
    put(site->within ? site->within : "");
    put_number(site->is_part ? " part calls=" : " calls=", calls);
}

static void put_samples(const struct site *site)
{
    static struct sample samples[MAX_SAMPLES];
    /* So few could make any value look steady. */
    if (site->interval > 1 && site->sample_count < MAX_SAMPLES / 2)
        return;
    censor_samples(site, samples);
    for (unsigned at = 0; at < site->sample_count; at++) {
        uint64_t count = count_equals(samples, site->sample_count, at);
        if (!count)
            continue;
        put_place(site, count * site->interval);
        for (unsigned i = 0; i < site->subject_count; i++)
            if (!(samples[at].absent >> i & 1)) {
                put(" ");
                put(site->subjects[i].word);
                put_value(&site->subjects[i], samples[at].values[i]);
            }
        put("\n");
    }
}

static void put_programs(struct site *site)
{
    finish_run(site);
    uint64_t others = site->runs->runs;
    for (const struct program *program = site->runs->programs;
         program != site->runs->programs + MAX_PROGRAMS; program++) {
        if (!is_common(site->runs, program))
            continue;
        others -= program->runs;
        put_place(site, program->runs);
        for (const struct cell *cell = program->cells; cell != program->cells + program->cell_count;
             cell++) {
            struct subject subject = {.size = cell->kind % RAMET_STEP_POINTER,
                                      .is_pointer = cell->kind & RAMET_STEP_POINTER};
            if (cell->visits < FEW_CALLS)
                continue;
            put_number(" code+", cell->offset);
            put_number(":", subject.size);
            put_value(&subject, cell->value);
        }
        put("\n");
    }
    if (others) {
        put_place(site, others);
        put("\n");
    }
}

static void put_site(struct site *site)
{
    if (site->function && site->sample_count) {
        put("function ");
        put(site->function);
    }
    if (site->runs)
        put_programs(site);
    else
        put_samples(site);
}

static void put_heat(const struct unit *unit)
{
    size_t counter = 0;
    for (const char *at = unit->heat; *at; at++) {
        if (*at == RAMET_COUNTER_MARK)
            put_number("", unit_count(unit, counter++));
        else
            put((char[]){*at, '\0'});
    }
}

static void put_profile(void)
{
    put("ramet-profile 2\n");
    if (program_word) {
        put("program ");
        put(program_word);
        put("\n");
    }
    put_calls();
    uint32_t previous = ROOT;
    for (uint32_t id = 0; id < tree.contexts.count; id++) {
        if (!is_active(id))
            continue;
        put("context");
        put_stack(tree.contexts.items[id].stack, previous);
        previous = tree.contexts.items[id].stack;
        put(" ");
        put(tree.contexts.items[id].allocator);
        put_counts(id);
        put("\n");
    }
    for (uint32_t id = 0; id < values.sites.count; id++)
        put_site(values.sites.items[id]);
    for (const struct unit *unit = values.units; unit; unit = unit->next)
        put_heat(unit);
    put("end\n");
    drain();
}

static void write_file(void)
{
    if (!*final_path)
        choose_paths();
    make_directories();
    if (file.error)
        return;
    file.descriptor = open(draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file.descriptor < 0) {
        file.error = errno;
        return;
    }
    put_profile();
    if (close(file.descriptor) != 0 || (!file.error && rename(draft_path, final_path) != 0))
        file.error = errno;
    if (file.error)
        unlink(draft_path);
}

static bool has_news(void)
{
    for (uint32_t id = 0; id < tree.contexts.count; id++)
        if (is_active(id))
            return true;
    return has_values();
}

bool write_profile(void)
{
    sum_findings();
    if (is_child && !has_news()) /* most only go on to exec */
        return true;
    file.error = directory_error;
    if (!file.error)
        write_file();
    if (file.error)
        warn("cannot write a profile in ", directory, ": ", strerror(file.error), NULL);
    else if (tree.is_incomplete)
        warn("the profile leaves out some contexts: they passed the profiler's limits", NULL);
    return !file.error;
}
