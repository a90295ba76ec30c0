#include "optimize/project.h"

#include "commands.h"

#include <errno.h>
#include <libiberty/libiberty.h>

#define INTERCEPTOR RAMET_LIBRARY_DIRECTORY "/ramet/intercept.so"
#define SHOWN_LOG_LINES 12

char *project_scratch(const struct project *project, const char *name)
{
    return path_join(project->arena, project->recipe.scratch, name);
}

char *project_result(const struct project *project, const char *name)
{
    return path_join(project->arena, project->results, name);
}

char *project_result_as_shown(const struct project *project, const char *name)
{
    return path_join(project->arena, project->request.directory, name);
}

string_vector project_noted(const struct project *project, enum journal_kind kind)
{
    return journal_read(project->arena, project->journal, kind);
}

bool project_open(struct project *project)
{
    struct arena *arena = project->arena;
    /* LD_PRELOAD has no way to quote a space or a colon, and this name has neither. */
    int interceptor = open(INTERCEPTOR, O_RDONLY | O_CLOEXEC);
    if (interceptor < 0) {
        print_error("cannot open %s: %s; is Ramet installed?", INTERCEPTOR, strerror(errno));
        return false;
    }
    project->preload = arena_format(arena, "/proc/%d/fd/%d", getpid(), interceptor);
    project->ramet = path_resolve(arena, "/proc/self/exe");
    project->results = path_resolve(arena, project->request.directory);

    char *scratch = path_join(arena, path_resolve(arena, choose_tmpdir()), "ramet-XXXXXX");
    if (!mkdtemp(scratch)) {
        print_error("cannot make %s: %s", scratch, strerror(errno));
        return false;
    }
    project->recipe = (struct recipe){.uses_lto = !project->request.avoids_lto,
                                      .root = path_resolve(arena, "."),
                                      .profiles = project_result(project, "profile"),
                                      .scratch = scratch,
                                      .arguments = project->request.arguments};
    project->journal = project_scratch(project, "journal");
    project->ours = WORDS(arena, scratch, project->results);
    process_catch_interruptions();
    return directory_make(project_scratch(project, SCRATCH_RECORDS));
}

void project_close(struct project *project)
{
    if (project->recipe.scratch)
        tree_remove(project->recipe.scratch);
}

struct process project_command(const struct project *project, const char *command)
{
    struct arena *arena = project->arena;
    const char *preloaded = getenv("LD_PRELOAD");
    struct process process = {
        .words = WORDS(arena, "sh", "-c", command),
        /* A cache sees only the project's own options, and would mix up the builds. */
        .environment = WORDS(
            arena, "CCACHE_DISABLE=1",
            arena_format(arena, "LD_PRELOAD=%s %s", preloaded ? preloaded : "", project->preload),
            arena_format(arena, STAND_IN_VARIABLE "=%s", project->ramet),
            arena_format(arena, JOURNAL_VARIABLE "=%s", project->journal),
            arena_format(arena, "RAMET_PROFILE_DIR=%s",
                         project_scratch(project, SCRATCH_TRAINING_RUNS))),
        .is_detached = true};
    recipe_export(arena, &project->recipe, &process.environment);
    return process;
}

void project_begin_step(struct project *project, const char *title)
{
    fprintf(stderr, "[%u/%u] %s\n", ++project->step, project->step_count, title);
}

static void show_end_of(struct arena *arena, const char *log)
{
    struct file_contents text = file_read(arena, log);
    size_t start = text.size;
    for (unsigned lines = 0; start && lines <= SHOWN_LOG_LINES;)
        lines += text.bytes[--start] == '\n';
    char *rest = text.size ? text.bytes + start + (start > 0) : NULL;
    for (char *line; (line = strsep(&rest, "\n")) && (*line || rest);)
        fprintf(stderr, "  | %.200s\n", line);
}

/* The log is written outside the project, where the command's own cleaning cannot reach it. */
bool project_run_logged(struct project *project, struct process process, const char *log,
                        const char *title)
{
    struct arena *arena = project->arena;
    const char *name = arena_format(arena, "logs/%s.log", log);
    process.output = process.errors = project_scratch(project, name);
    if (!file_make_empty(process.output))
        return false;
    int status = process_run(&process).status;
    if (!tree_copy(project_scratch(project, "logs"), project_result(project, "logs")))
        return false;
    const char *shown = project_result_as_shown(project, name);
    if (process_interruption()) {
        print_error("%s was interrupted; its log is %s", title, shown);
        return false;
    }
    if (status) {
        show_end_of(arena, process.output);
        print_error("%s failed with %s; its log is %s", title, process_ending(arena, status),
                    shown);
    }
    return !status;
}
