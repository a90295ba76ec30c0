/* Runs other programs. */
#ifndef RAMET_TOOLS_OPTIMIZE_PROCESS_H
#define RAMET_TOOLS_OPTIMIZE_PROCESS_H

#include "optimize/files.h"

struct process {
    const char *program; /* by default the first word, looked up in PATH */
    string_vector words;
    string_vector environment;   /* NAME=VALUE, added to ours */
    const char *output, *errors; /* files, which may be the same; by default ours */

    /* It gets a process group of its own, no terminal and no input, so that all of it can be
     * stopped. */
    bool is_detached;
    unsigned time_limit; /* in seconds; 0 for none */
};

struct process_outcome {
    int status; /* as from wait */
    bool has_timed_out;
    double wall_seconds, cpu_seconds;
    uint64_t peak_bytes;
};

#define WORDS(arena, ...)                                                                          \
    strings_from(arena, (const char *[]){__VA_ARGS__},                                             \
                 sizeof(const char *[]){__VA_ARGS__} / sizeof(const char *))

string_vector strings_from(struct arena *arena, const char *const *strings, size_t count);

struct process_outcome process_run(const struct process *process);

/* Becomes the program. */
_Noreturn void process_become(const struct process *process);

/* Runs it, and collects what it writes to both streams. */
char *process_capture(struct arena *arena, struct process process, int *status);

/* Such as "exit status 2" or "Segmentation fault". */
const char *process_ending(struct arena *arena, int status);

/* From now on, a signal that would end this process stops the detached one instead. */
void process_catch_interruptions(void);

/* The first such signal, or 0. */
int process_interruption(void);

#endif
