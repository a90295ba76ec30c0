/* Runs the project's build for one stage, and keeps what it made. */
#include "commands.h"
#include "optimize/project.h"

static const struct {
    const char *name, *title, *progress;
} stages[] = {
    [STAGE_ORIGINAL] = {"original", "the original build", "Building the project as it is"},
    [STAGE_LTO] = {"lto", "the build with LTO", "Building with LTO alone"},
    [STAGE_PGO] = {"pgo", "the build with PGO", "Building with LTO and PGO"},
    [STAGE_ALLOCATOR] = {"allocator", "the build with mimalloc",
                         "Building with LTO, PGO and mimalloc"},
    [STAGE_RAMET] = {"optimized", "the optimized build", "Building with the profiles"},
    [STAGE_TRAINING] = {"training", "the training build", "Building for training"},
};

const char *stage_name(enum stage stage)
{
    return stages[stage].name;
}

static bool has_compiled(const struct project *project, const char *log)
{
    string_vector unfit = project_noted(project, JOURNAL_UNFIT);
    if (project_noted(project, JOURNAL_SOURCE).count)
        return true;
    const char *cause =
        unfit.count ? arena_format(project->arena, "the plugin does not fit the compiler: %s",
                                   unfit.items[0])
                    : "no compiler was intercepted.  --build must compile from scratch, as "
                      "'make clean && make' does, with a GCC on this machine, and without "
                      "clearing the environment";
    print_error("%s; the log is %s", cause,
                project_result_as_shown(project, arena_format(project->arena, "logs/%s.log", log)));
    return false;
}

bool build_run(struct project *project, enum stage stage)
{
    project_begin_step(project, stages[stage].progress);
    project->recipe.stage = stage;
    const char *log = arena_format(project->arena, "build-%s%s", stages[stage].name,
                                   project->recipe.uses_lto ? "" : "-without-lto");
    return file_make_empty(project->journal) &&
           project_run_logged(project, project_command(project, project->request.build), log,
                              stages[stage].title) &&
           has_compiled(project, log);
}

/* A first run of the measured command, which is not timed.  It may build more, as `make check`
 * does, and it shows which modules matter.  Like grep, it may end with any status of its own. */
static bool warm_up(struct project *project, enum stage stage)
{
    struct arena *arena = project->arena;
    const struct request *request = &project->request;
    bool is_training = !strcmp(request->measure, request->train);
    struct process process = project_command(project, request->measure);
    PUSH(arena, process.environment, WATCH_VARIABLE "=1");
    if (stage != STAGE_ORIGINAL) {
        process.output = process.errors = "/dev/null";
        process.time_limit = time_limit_for(project->builds[STAGE_ORIGINAL].first_run_seconds);
        process_run(&process);
        return !measure_was_interrupted(project);
    }
    if (!is_training)
        process.words = WORDS(arena, "sh", "-c", "sh -c \"$1\"; s=$?; exit $((s < 126 ? 0 : s))",
                              "sh", request->measure);
    time_t start = time(NULL);
    bool has_run =
        project_run_logged(project, process, "first-run",
                           is_training ? "with the original build, the training command"
                                       : "with the original build, the measured command");
    project->builds[stage].first_run_seconds = difftime(time(NULL), start);
    return has_run;
}

/* Outside the project, only what a compiler wrote or the measured command loaded is known. */
static string_vector products_since(const struct project *project, struct timespec start)
{
    struct arena *arena = project->arena;
    const char *root = project->recipe.root;
    string_vector paths = files_changed_since(arena, root, start, &project->ours), outside = {0};
    string_vector known[] = {project_noted(project, JOURNAL_OUTPUT),
                             project_noted(project, JOURNAL_LOADED)};
    for (size_t i = 0; i < 2; i++)
        EACH (path, known[i])
            if (!path_below(root, *path) && file_changed_since(*path, start))
                strings_add(arena, &outside, *path);
    EACH (path, outside)
        PUSH(arena, paths, *path);
    return paths;
}

/* A static program is not seen to load, so without any sign all modules count. */
static void find_loaded(struct project *project, struct build *build)
{
    string_vector loaded = project_noted(project, JOURNAL_LOADED);
    uint64_t all = 0;
    EACH (product, build->snapshot.products) {
        all += product->loaded_bytes;
        if (strings_contain(&loaded, product->path)) {
            PUSH(project->arena, build->loaded, product->path);
            build->size += product->loaded_bytes;
        }
    }
    if (!build->loaded.count)
        build->size = all;
}

bool build_and_keep(struct project *project, enum stage stage)
{
    struct build *build = &project->builds[stage];
    struct timespec start = moment_between_changes(), end;
    if (!build_run(project, stage))
        return false;
    clock_gettime(CLOCK_REALTIME, &end);
    build->seconds = difftime(end.tv_sec, start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e9;
    if (!warm_up(project, stage))
        return false;
    build->snapshot.directory = project_scratch(project, stages[stage].name);
    string_vector paths = products_since(project, start);
    EACH (path, paths)
        if (path_exists(*path) && !snapshot_add(project->arena, &build->snapshot, *path))
            return false;
    find_loaded(project, build);
    return build->is_made = true;
}
