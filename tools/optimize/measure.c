/* Runs the measured command on each build in turn, and judges the results.  Taking turns spreads
 * any change in the machine's load over all builds, and the least time is the one least disturbed.
 */
#include "commands.h"
#include "optimize/project.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEAST_ROUNDS 5
#define MOST_ROUNDS 25
#define ENOUGH_SECONDS 3 /* for the runs of the original */

#define STANDARD_OUTPUT "standard output"
#define STANDARD_ERROR "standard error"

unsigned time_limit_for(double seconds)
{
    return 60 + (unsigned)(20 * seconds);
}

bool measure_was_interrupted(const struct project *project)
{
    if (process_interruption())
        print_error("the measurement was interrupted; the logs are in %s",
                    project_result_as_shown(project, "logs"));
    return process_interruption();
}

/* Copies are named by their contents, so that a steady output is kept once. */
static bool keep_output(struct project *project, struct run *run, const char *name,
                        const char *path)
{
    struct arena *arena = project->arena;
    char *copy = project_scratch(project, arena_format(arena, "outputs/%" PRIx64, file_hash(path)));
    PUSH(arena, run->outputs, (struct written){name, copy});
    return path_exists(copy) || file_copy(path, copy, NULL);
}

/* Our own messages may be going to a file in the project. */
static bool is_plain_file_of_run(const char *path)
{
    struct stat file, stream;
    if (lstat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    return fstat(STDERR_FILENO, &stream) != 0 || stream.st_dev != file.st_dev ||
           stream.st_ino != file.st_ino;
}

static bool run_once(struct project *project, enum stage stage)
{
    struct arena *arena = project->arena;
    struct build *build = &project->builds[stage];
    struct process process = {
        .words = WORDS(arena, "sh", "-c", project->request.measure),
        .output = project_scratch(project, "output"),
        .errors = project_scratch(project, "errors"),
        .is_detached = true,
        .time_limit = stage == STAGE_ORIGINAL
                          ? 0
                          : time_limit_for(project->builds[STAGE_ORIGINAL].first_run_seconds)};
    if (stage == STAGE_ALLOCATOR)
        process.environment =
            WORDS(arena, "MIMALLOC_LARGE_OS_PAGES=1", "MIMALLOC_ALLOW_LARGE_OS_PAGES=1");
    if (!snapshot_swap_in(&build->snapshot))
        return false;
    struct timespec start = moment_between_changes();
    struct run run = {.outcome = process_run(&process)};
    if (measure_was_interrupted(project))
        return false;
    bool is_kept = keep_output(project, &run, STANDARD_OUTPUT, process.output) &&
                   keep_output(project, &run, STANDARD_ERROR, process.errors);
    const char *root = project->recipe.root;
    string_vector files = files_changed_since(arena, root, start, &project->ours);
    EACH (file, files)
        if (is_kept && is_plain_file_of_run(*file))
            is_kept = keep_output(project, &run, path_below(root, *file), *file);
    PUSH(arena, build->runs, run);
    return is_kept;
}

static bool wants_another_round(const struct project *project, unsigned rounds)
{
    if (rounds && LAST(project->builds[STAGE_RAMET].runs).outcome.has_timed_out)
        return false;
    if (project->request.runs)
        return rounds < project->request.runs;
    double seconds = 0;
    EACH (run, project->builds[STAGE_ORIGINAL].runs)
        seconds += run->outcome.wall_seconds;
    return rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && seconds < ENOUGH_SECONDS);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

struct timing timing_of(const struct build *build, bool is_wall_time)
{
    double seconds[build->runs.count];
    for (uint32_t i = 0; i < build->runs.count; i++) {
        const struct process_outcome *outcome = &build->runs.items[i].outcome;
        /* The clocks count microseconds, and a time is divided by. */
        seconds[i] = 1e-6 + (is_wall_time ? outcome->wall_seconds : outcome->cpu_seconds);
    }
    qsort(seconds, build->runs.count, sizeof *seconds, ascending);
    double median = seconds[build->runs.count / 2];
    return (struct timing){seconds[0], median, median / seconds[0] - 1};
}

double speedup_of(const struct project *project, enum stage from, enum stage to)
{
    bool is_wall_time = project->comparison.uses_wall_time;
    return timing_of(&project->builds[from], is_wall_time).least /
           timing_of(&project->builds[to], is_wall_time).least;
}

uint64_t peak_bytes_of(const struct build *build)
{
    uint64_t peak = 0;
    EACH (run, build->runs)
        if (run->outcome.peak_bytes > peak)
            peak = run->outcome.peak_bytes;
    return peak;
}

/* The different contents of one output.  Returns how many runs wrote it. */
static uint32_t collect_copies(struct arena *arena, const struct build *build, const char *name,
                               string_vector *copies)
{
    uint32_t runs = 0;
    EACH (run, build->runs)
        EACH (output, run->outputs)
            if (!strcmp(output->name, name)) {
                strings_add(arena, copies, output->copy);
                runs++;
            }
    return runs;
}

static const char *ending_of(struct arena *arena, const struct run *run)
{
    return run->outcome.has_timed_out ? "it did not end"
                                      : process_ending(arena, run->outcome.status);
}

static void compare_endings(struct project *project)
{
    const struct build *original = &project->builds[STAGE_ORIGINAL];
    string_vector usual = {0};
    EACH (run, original->runs)
        strings_add(project->arena, &usual, ending_of(project->arena, run));
    if (usual.count > 1)
        PUSH(project->arena, project->comparison.varying, "the exit status");
    EACH (run, project->builds[STAGE_RAMET].runs) {
        const char *ending = ending_of(project->arena, run);
        if (!strings_contain(&usual, ending)) {
            project->comparison.subject = "the exit status";
            project->comparison.difference =
                (struct difference){OUTPUT_CHANGED, .lines = {usual.items[0], ending}};
        }
    }
}

static void compare_outputs(struct project *project)
{
    struct arena *arena = project->arena;
    struct comparison *comparison = &project->comparison;
    const struct build *original = &project->builds[STAGE_ORIGINAL];
    EACH (output, original->runs.items[0].outputs) {
        if (comparison->difference.likeness == OUTPUT_CHANGED)
            return;
        /* A file with a new name in each run has nothing to be compared with. */
        string_vector before = {0}, after = {0};
        if (collect_copies(arena, original, output->name, &before) < original->runs.count)
            continue;
        struct difference difference = {OUTPUT_CHANGED, .lines = {"written", "not written"}};
        if (collect_copies(arena, &project->builds[STAGE_RAMET], output->name, &after))
            difference = outputs_compare(arena, &before, &after);
        if (difference.likeness == OUTPUT_VARIES) {
            PUSH(arena, comparison->varying, output->name);
        } else if (difference.likeness == OUTPUT_CHANGED) {
            comparison->difference = difference;
            comparison->subject = output->name;
        }
    }
}

static void judge(struct project *project)
{
    struct comparison *comparison = &project->comparison;
    compare_endings(project);
    compare_outputs(project);
    if (comparison->difference.likeness == OUTPUT_SAME && comparison->varying.count)
        comparison->difference.likeness = OUTPUT_VARIES;

    /* CPU time suffers less from other work, but says little if the command runs in parallel, or
     * mostly waits, as for a server. */
    const struct build *original = &project->builds[STAGE_ORIGINAL];
    double busy = timing_of(original, false).least / timing_of(original, true).least;
    comparison->uses_wall_time = busy > 1.2 || busy < 0.1;
    comparison->keeps_optimized = comparison->difference.likeness != OUTPUT_CHANGED &&
                                  speedup_of(project, STAGE_ORIGINAL, STAGE_RAMET) > 1;
}

bool measure_builds(struct project *project)
{
    project_begin_step(project, "Measuring");
    for (unsigned rounds = 0; wants_another_round(project, rounds); rounds++)
        for (enum stage stage = STAGE_ORIGINAL; stage <= STAGE_RAMET; stage++)
            if (project->builds[stage].is_made && !run_once(project, stage))
                return false;
    /* The original also runs last.  Then a date that changed meanwhile has changed for it too, and
     * the files that stay behind are its own. */
    if (!run_once(project, STAGE_ORIGINAL))
        return false;
    judge(project);
    return true;
}
