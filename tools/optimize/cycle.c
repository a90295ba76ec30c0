/* The steps of `ramet optimize`, in order.  However they end, the project is left with a whole
 * build, and the results directory with a whole set of profiles if it had one. */
#include "commands.h"
#include "optimize/project.h"
#include "optimize/settings.h"
#include "report/page.h"
#include "support/quote.h"

#include <libiberty/libiberty.h>

#define EARLIER_RESULTS "earlier"
#define REPORT_FILE "report.html"
#define RESULT_FILE "result.json"

#define NOTE(project, ...)                                                                         \
    PUSH((project)->arena, (project)->notes, arena_format((project)->arena, __VA_ARGS__))

/* Files get replaced in it, so it must hold nobody else's. */
static bool may_use_directory(const struct project *project)
{
    if (path_below(project->results, project->recipe.root)) {
        print_error("the results need a directory of their own; name another with --directory");
        return false;
    }
    struct settings settings;
    string_vector files = files_under(project->arena, project->results);
    bool has_profiles =
        settings_read(project->arena, &settings, project_result(project, "profile/" SETTINGS_FILE));
    EACH (file, files) {
        const char *name = path_below(project->results, *file);
        if (!has_profiles && !(starts_with(name, "logs/") && ends_with(name, ".log"))) {
            print_error("%s holds other files, such as %s; name another with --directory",
                        project->request.directory, *name ? name : lbasename(*file));
            return false;
        }
    }
    return directory_make(project->results);
}

static bool build_for_training(struct project *project)
{
    if (build_run(project, STAGE_TRAINING))
        return true;
    if (!project->recipe.uses_lto || process_interruption() ||
        !project_noted(project, JOURNAL_SOURCE).count)
        return false;
    /* Top-level assembly, symbol versions and tools that read objects can all defeat LTO. */
    print_error("trying again without LTO");
    NOTE(project, "LTO is off, since the build failed with it; see %s.",
         project_result_as_shown(project, "logs/build-training.log"));
    project->recipe.uses_lto = false;
    project->step--;
    return build_run(project, STAGE_TRAINING);
}

static bool train(struct project *project)
{
    struct arena *arena = project->arena;
    const char *runs = project_scratch(project, SCRATCH_TRAINING_RUNS);
    const char *profiles = project_scratch(project, SCRATCH_PROFILES);
    project_begin_step(project, "Training");
    /* What the build's generators did is no part of the training. */
    tree_remove(runs);
    tree_remove(profiles);
    if (!project_run_logged(project, project_command(project, project->request.train), "training",
                            "the training command"))
        return false;
    bool has_counts = files_under(arena, profiles).count, has_runs = files_under(arena, runs).count;
    if (!has_counts && !has_runs) {
        print_error("the training command ran nothing instrumented.  It must run a program that "
                    "--build makes, and not end it by a signal; its log is %s",
                    project_result_as_shown(project, "logs/training.log"));
        return false;
    }
    if (!has_counts)
        NOTE(project,
             "GCC's PGO got no counts: the program must end by exit, or return from main.");
    /* In a process of its own, since our size would count towards the measured commands' peak. */
    struct process merging = {.words = WORDS(arena, project->ramet, "merge", "-o",
                                             path_join(arena, profiles, RAMET_PROFILE), runs)};
    return directory_make(profiles) &&
           (!has_runs || project_run_logged(project, merging, "merge", "merging the profiles"));
}

static void note_files(struct project *project, enum journal_kind kind, const char *what)
{
    string_vector files = project_noted(project, kind);
    if (!files.count)
        return;
    const char *first = path_below(project->recipe.root, files.items[0]);
    const char *more =
        files.count > 1 ? arena_format(project->arena, " and %u more", files.count - 1) : "";
    NOTE(project, "%s: %s%s.", what, first ? first : files.items[0], more);
}

static void note_final_build(struct project *project)
{
    if (!project->builds[STAGE_RAMET].loaded.count &&
        strcmp(project->request.measure, project->request.train) != 0)
        NOTE(project, "The measured command was not seen to start a program that the build made.");
    note_files(project, JOURNAL_NO_LEVEL, "Given -O2, for want of any -O, which counts as LTO's");
    note_files(project, JOURNAL_UNOPTIMIZED,
               "Left at -O0 or -Og, as the build asks; a release build would gain more");
    note_files(project, JOURNAL_UNFIT, "Some steps were left alone");
    note_files(project, JOURNAL_OWN_ALLOCATOR, "Left with its own allocator");
    note_files(project, JOURNAL_MIMALLOC, "Needs the shared library of mimalloc when optimized");
}

/* GCC knows a static function by the name that it was given for its file. */
static bool has_absolute_sources(const struct project *project)
{
    string_vector sources = project_noted(project, JOURNAL_SOURCE);
    EACH (source, sources)
        if (path_below(project->recipe.root, *source))
            return true;
    return false;
}

static bool save_profiles(struct project *project)
{
    const char *kept = project_scratch(project, SCRATCH_PROFILES);
    const char *path = path_join(project->arena, kept, SETTINGS_FILE);
    struct settings settings = {
        .uses_lto = project->recipe.uses_lto,
        .has_changed_output = project->comparison.difference.likeness == OUTPUT_CHANGED,
        .arguments = project->recipe.arguments,
        .bound_to = has_absolute_sources(project) ? project->recipe.root : ""};
    /* The copies keep their times, which are earlier than those of the objects that depend on them.
     */
    return settings_write(&settings, path) && tree_copy(kept, project->recipe.profiles);
}

/* What did not run, such as a test or the shared form of a library, would only repeat the rest. */
static string_vector report_inputs(const struct project *project)
{
    struct arena *arena = project->arena;
    const struct build *build = &project->builds[STAGE_RAMET];
    string_vector outputs = project_noted(project, JOURNAL_OUTPUT), inputs = {0}, idle = {0};
    bool has_run_any = false;
    EACH (module, build->loaded)
        has_run_any |= strings_contain(&outputs, *module);
    EACH (product, build->snapshot.products)
        if (has_run_any && product->kind == PRODUCT_MODULE &&
            !strings_contain(&build->loaded, product->path))
            PUSH(arena, idle, product->path);
    EACH (output, outputs) {
        const char *record = recipe_record_path(arena, &project->recipe, *output);
        if (path_exists(record) && !strings_contain(&idle, *output))
            PUSH(arena, inputs, record);
    }
    const char *profile = path_join(arena, project->recipe.profiles, RAMET_PROFILE);
    if (path_exists(profile))
        PUSH(arena, inputs, profile);
    return inputs;
}

static bool save_results(struct project *project)
{
    const struct difference *difference = &project->comparison.difference;
    const char *copies[] = {"logs/output-original", "logs/output-optimized"};
    for (size_t i = 0; i < 2; i++) {
        const char *copy = project_result(project, copies[i]);
        unlink(copy);
        if (difference->files[i] && !file_copy(difference->files[i], copy, NULL))
            return false;
    }
    struct label json;
    summary_print_json(project, label_begin(&json));
    fclose(json.text);
    struct report report = report_create(lbasename(project->recipe.root));
    report.measurement = arena_format(project->arena, "%s", json.buffer);
    free(json.buffer);

    string_vector inputs = report_inputs(project);
    unsigned complaints = 0;
    EACH (input, inputs)
        report_add_input(&report, *input, &complaints);
    const char *result = project_result(project, RESULT_FILE);
    FILE *out = file_create(result);
    if (out)
        fputs(report.measurement, out);
    bool is_saved = out && file_close(out, result) && save_profiles(project) &&
                    report_save(&report, project_result(project, REPORT_FILE));
    struct label text;
    write_text(&report, label_begin(&text));
    fclose(text.text);
    project->findings = arena_format(project->arena, "%s", text.buffer);
    free(text.buffer);
    report_destroy(&report);
    return is_saved;
}

static bool build_and_compare(struct project *project)
{
    if (!build_and_keep(project, STAGE_ORIGINAL) || !build_for_training(project) || !train(project))
        return false;
    tree_remove(project->recipe.profiles);
    if (!save_profiles(project))
        return false;
    for (enum stage stage = project->request.explains ? STAGE_LTO : STAGE_RAMET;
         stage <= STAGE_RAMET; stage++)
        if (!build_and_keep(project, stage))
            return false;
    note_final_build(project);
    return measure_builds(project) && save_results(project);
}

static bool restore_original(const struct project *project)
{
    const struct build *original = &project->builds[STAGE_ORIGINAL];
    if (snapshot_restore(&original->snapshot))
        return true;
    print_error("the original build could not be put back; run your build again");
    return false;
}

/* Dependency files may name the new profiles, so those go only if earlier ones take their place. */
static void give_up(const struct project *project)
{
    const char *earlier = project_scratch(project, EARLIER_RESULTS);
    if (path_exists(earlier)) {
        tree_remove(project->recipe.profiles);
        tree_copy(earlier, project->recipe.profiles);
    }
    if (project->builds[STAGE_ORIGINAL].is_made && restore_original(project))
        print_error("the original build is back in place");
}

bool cycle_optimize(struct project *project)
{
    project->step_count = project->request.explains ? 8 : 5;
    if (!may_use_directory(project) ||
        !tree_copy(project->recipe.profiles, project_scratch(project, EARLIER_RESULTS)))
        return false;
    if (!build_and_compare(project) ||
        (project->comparison.keeps_optimized &&
         !snapshot_swap_in(&project->builds[STAGE_RAMET].snapshot))) {
        give_up(project);
        return false;
    }
    if (!project->comparison.keeps_optimized && !restore_original(project))
        return false;

    bool has_changed = project->comparison.difference.likeness == OUTPUT_CHANGED;
    fputc('\n', stderr);
    if (has_changed || !project->request.prints_json)
        summary_print(project, has_changed ? stderr : stdout);
    if (project->request.prints_json)
        summary_print_json(project, stdout);
    else if (!has_changed)
        printf("\n%s\nThe report is %s.\n", project->findings,
               project_result_as_shown(project, REPORT_FILE));
    return !has_changed;
}

bool cycle_replay(struct project *project)
{
    struct arena *arena = project->arena;
    struct recipe *recipe = &project->recipe;
    struct settings settings;
    if (!settings_read(arena, &settings, path_join(arena, recipe->profiles, SETTINGS_FILE))) {
        print_error("%s holds no profiles; run 'ramet optimize' with --train first",
                    project->request.directory);
        return false;
    }
    if (settings.has_changed_output)
        print_error("warning: the build from these profiles behaved differently from the original");
    if (*settings.bound_to && strcmp(settings.bound_to, recipe->root) != 0)
        print_error("warning: this build names its sources by absolute paths, so part of GCC's "
                    "profile only fits in %s",
                    settings.bound_to);
    recipe->stage = STAGE_RAMET;
    recipe->uses_lto = settings.uses_lto;
    recipe->arguments = arena_format(arena, "%s %s", settings.arguments, recipe->arguments);

    const char *kept = project_scratch(project, SCRATCH_PROFILES);
    if (!file_make_empty(project->journal) || !tree_copy(recipe->profiles, kept))
        return false;

    struct process process = project_command(project, project->request.build);
    int status = process_run(&process).status;
    if (!tree_complete(kept, recipe->profiles))
        return false;
    string_vector unfit = project_noted(project, JOURNAL_UNFIT);
    bool has_compiled = project_noted(project, JOURNAL_OUTPUT).count;
    if (process_interruption())
        print_error("the build was interrupted");
    else if (status)
        print_error("the build failed with %s", process_ending(arena, status));
    else if (!has_compiled && unfit.count)
        print_error("the plugin does not fit the compiler: %s", unfit.items[0]);
    else if (!has_compiled)
        print_error("warning: no compiler was intercepted, so nothing new was optimized");
    return !status && (has_compiled || !unfit.count);
}
