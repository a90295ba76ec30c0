#include "optimize/process.h"

#include "commands.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The shell's status for a command that cannot be run. */
#define EXIT_NOT_RUN 127

/* How long an interrupted build may take to remove its half-written files. */
#define GRACE_SECONDS 5

static volatile sig_atomic_t interruption, is_out_of_time, running_group;

string_vector strings_from(struct arena *arena, const char *const *strings, size_t count)
{
    return (string_vector){arena_copy(arena, strings, count * sizeof *strings), count, count};
}

static void on_signal(int number)
{
    bool is_last_chance = number == SIGALRM || interruption;
    if (number == SIGALRM)
        is_out_of_time = true;
    else if (!interruption)
        interruption = number;
    /* Not SIGINT, which a shell's background jobs ignore. */
    if (running_group)
        kill(-running_group, is_last_chance ? SIGKILL : SIGTERM);
    if (!is_last_chance)
        alarm(GRACE_SECONDS);
}

void process_catch_interruptions(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
        sigaction(numbers[i], &action, &before);
        if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN) /* as under nohup */
            sigaction(SIGHUP, &before, NULL);
    }
    /* Jobs that outlive their parent become ours to wait for. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

int process_interruption(void)
{
    return interruption;
}

static void redirect(int stream, const char *path, int flags)
{
    int descriptor = open(path, flags, 0666);
    if (descriptor < 0 || dup2(descriptor, stream) < 0) {
        print_error("cannot open %s: %s", path, strerror(errno));
        _exit(EXIT_NOT_RUN);
    }
    if (descriptor != stream)
        close(descriptor);
}

_Noreturn void process_become(const struct process *process)
{
    int writing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
    if (process->output)
        redirect(STDOUT_FILENO, process->output, writing);
    if (process->errors)
        redirect(STDERR_FILENO, process->errors, writing);
    EACH (setting, process->environment)
        putenv((char *)*setting);
    char **argv = XCNEWVEC(char *, process->words.count + 1);
    memcpy(argv, process->words.items, process->words.count * sizeof *argv);
    const char *program = process->program ? process->program : argv[0];
    execvp(program, argv);
    print_error("cannot run %s: %s", program, strerror(errno));
    _exit(EXIT_NOT_RUN);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
    return time.tv_sec + time.tv_usec / 1e6;
}

/* Not pex_run, which can neither detach a process nor give the peak memory. */
struct process_outcome process_run(const struct process *process)
{
    struct process_outcome outcome = {.status = W_EXITCODE(EXIT_NOT_RUN, 0)};
    fflush(NULL);
    double start = seconds_now();
    pid_t child = interruption ? -1 : fork();
    if (child < 0) {
        if (!interruption)
            print_error("cannot start %s: %s", process->words.items[0], strerror(errno));
        return outcome;
    }
    if (!child) {
        if (process->is_detached) {
            setsid();
            redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
        }
        process_become(process);
    }
    running_group = process->is_detached ? child : 0;
    is_out_of_time = false;
    if (process->time_limit)
        alarm(process->time_limit);
    struct rusage usage = {0};
    wait4(child, &outcome.status, 0, &usage);
    outcome.wall_seconds = seconds_now() - start;
    /* Nothing may still write while the original build is put back. */
    while (interruption && running_group && waitpid(-child, NULL, 0) > 0)
        continue;
    running_group = 0;
    alarm(0);
    outcome.has_timed_out = is_out_of_time && !interruption;
    outcome.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    outcome.peak_bytes = (uint64_t)usage.ru_maxrss * 1024;
    return outcome;
}

char *process_capture(struct arena *arena, struct process process, int *status)
{
    int memory = memfd_create("ramet", MFD_CLOEXEC);
    process.output = process.errors = arena_format(arena, "/proc/self/fd/%d", memory);
    *status = process_run(&process).status;
    char *text = file_read(arena, process.output).bytes;
    close(memory);
    return text ? text : "";
}

const char *process_ending(struct arena *arena, int status)
{
    return WIFSIGNALED(status) ? arena_format(arena, "signal \"%s\"", strsignal(WTERMSIG(status)))
                               : arena_format(arena, "exit status %d", WEXITSTATUS(status));
}
