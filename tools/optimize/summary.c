/* The results of `ramet optimize`, for people and as JSON. */
#include "json.h"
#include "optimize/project.h"

#include <inttypes.h>
#include <math.h>

/* What each stage adds to the one before. */
static const struct {
    const char *key, *title;
} parts[] = {
    [STAGE_LTO] = {"lto", "LTO"},
    [STAGE_PGO] = {"pgo", "PGO"},
    [STAGE_ALLOCATOR] = {"allocator", "Allocator and huge pages"},
    [STAGE_RAMET] = {"ramet", "Ramet's own"},
};

static double noise_of(const struct project *project, enum stage from, enum stage to)
{
    bool is_wall_time = project->comparison.uses_wall_time;
    return fmax(timing_of(&project->builds[from], is_wall_time).noise,
                timing_of(&project->builds[to], is_wall_time).noise);
}

static bool is_within_noise(const struct project *project, enum stage from, enum stage to)
{
    return fabs(log(speedup_of(project, from, to))) <= log1p(noise_of(project, from, to));
}

static const char *as_time(struct arena *arena, const struct build *build, bool is_wall_time)
{
    struct timing timing = timing_of(build, is_wall_time);
    bool is_short = timing.least < 1;
    return arena_format(arena, "%.*f %s +%.1f%%", is_short ? 1 : 2,
                        timing.least * (is_short ? 1000 : 1), is_short ? "ms" : "s",
                        100 * timing.noise);
}

static const char *as_size(struct arena *arena, uint64_t bytes)
{
    return bytes < 1 << 20 ? arena_format(arena, "%.0f KiB", bytes / 1024.0)
                           : arena_format(arena, "%.1f MiB", bytes / 1048576.0);
}

static void print_row(FILE *out, const char *title, const char *original, const char *optimized)
{
    fprintf(out, "  %-14s %20s %20s\n", title, original, optimized);
}

static void print_table(const struct project *project, FILE *out)
{
    struct arena *arena = project->arena;
    const struct build *a = &project->builds[STAGE_ORIGINAL], *b = &project->builds[STAGE_RAMET];
    print_row(out, "", "Original", "Optimized");
    print_row(out, "CPU time", as_time(arena, a, false), as_time(arena, b, false));
    print_row(out, "Elapsed time", as_time(arena, a, true), as_time(arena, b, true));
    print_row(out, "Peak memory", as_size(arena, peak_bytes_of(a)),
              as_size(arena, peak_bytes_of(b)));
    print_row(out, "Code and data", as_size(arena, a->size), as_size(arena, b->size));
    fprintf(out, "  Times are the least of %u runs, and the noise is the way up to their median.\n",
            b->runs.count);
}

static void print_change(const struct project *project, FILE *out)
{
    const struct comparison *comparison = &project->comparison;
    fprintf(out,
            "THE OPTIMIZED BUILD BEHAVES DIFFERENTLY, so the original is back in place.\n\n"
            "  What changed: %s\n  Original:     %s\n  Optimized:    %s\n",
            comparison->subject, comparison->difference.lines[0], comparison->difference.lines[1]);
    if (comparison->difference.files[0])
        fprintf(out, "  Both in full: %s\n", project_result_as_shown(project, "logs/output-*"));
    fputs("\nIf that may differ, as a time does, leave it out in --measure.  Otherwise the program "
          "has\nundefined behaviour, which -fsanitize=address,undefined may find, or GCC or Ramet "
          "has a fault.\n",
          out);
}

void summary_print(const struct project *project, FILE *out)
{
    const struct comparison *comparison = &project->comparison;
    if (comparison->difference.likeness == OUTPUT_CHANGED) {
        print_change(project, out);
        return;
    }
    fprintf(out, "The optimized build is %.2fx as fast in %s time%s.  %s is in place.\n\n",
            speedup_of(project, STAGE_ORIGINAL, STAGE_RAMET),
            comparison->uses_wall_time ? "elapsed" : "CPU",
            is_within_noise(project, STAGE_ORIGINAL, STAGE_RAMET) ? ", which is within the noise"
                                                                  : "",
            comparison->keeps_optimized ? "It" : "The original");
    print_table(project, out);
    if (project->request.explains) {
        fputs("\nWhere the gain comes from, each on top of the last:\n", out);
        for (enum stage stage = STAGE_LTO; stage <= STAGE_RAMET; stage++)
            fprintf(out, "  %-26s %.2fx%s\n", parts[stage].title,
                    speedup_of(project, stage - 1, stage),
                    is_within_noise(project, stage - 1, stage) ? "  (within the noise)" : "");
    }
    fputs(comparison->varying.count ? "\nSome output varies by itself ("
                                    : "\nThe output and the exit status are the same.\n",
          out);
    EACH (name, comparison->varying)
        fprintf(out, "%s%s", *name,
                name == &LAST(comparison->varying) ? ").  What is steady is the same.\n" : ", ");
    EACH (note, project->notes)
        fprintf(out, "%s\n", *note);
}

static void print_json_strings(const char *key, const string_vector *strings, FILE *out)
{
    fprintf(out, "  \"%s\": [", key);
    EACH (string, *strings) {
        fputs(string == strings->items ? "" : ", ", out);
        json_write_string(*string, out);
    }
    fputs("],\n", out);
}

static void print_json_string(const char *key, const char *text, FILE *out)
{
    fprintf(out, "  \"%s\": ", key);
    json_write_string(text, out);
    fputs(",\n", out);
}

static void print_json_times(const struct build *build, bool is_wall_time, FILE *out)
{
    struct timing timing = timing_of(build, is_wall_time);
    fprintf(out, ",\n      \"%s_seconds\": {\"least\": %.6f, \"median\": %.6f, \"noise\": %.4f, ",
            is_wall_time ? "elapsed" : "cpu", timing.least, timing.median, timing.noise);
    EACH (run, build->runs)
        fprintf(out, "%s%.6f", run == build->runs.items ? "\"runs\": [" : ", ",
                is_wall_time ? run->outcome.wall_seconds : run->outcome.cpu_seconds);
    fputs("]}", out);
}

static void print_json_build(const struct project *project, enum stage stage, FILE *out)
{
    const struct build *build = &project->builds[stage];
    fprintf(out,
            "    \"%s\": {\n      \"build_seconds\": %.2f, \"size_bytes\": %" PRIu64
            ", \"peak_memory_bytes\": %" PRIu64 ", \"ending\": ",
            stage_name(stage), build->seconds, build->size, peak_bytes_of(build));
    json_write_string(process_ending(project->arena, LAST(build->runs).outcome.status), out);
    print_json_times(build, false, out);
    print_json_times(build, true, out);
    fputs(stage == STAGE_RAMET ? "\n    }\n" : "\n    },\n", out);
}

void summary_print_json(const struct project *project, FILE *out)
{
    static const char *const likenesses[] = {"same", "varies", "changed"};
    const struct comparison *comparison = &project->comparison;
    fprintf(out, "{\n  \"speedup\": %.4f,\n  \"noise\": %.4f,\n",
            speedup_of(project, STAGE_ORIGINAL, STAGE_RAMET),
            noise_of(project, STAGE_ORIGINAL, STAGE_RAMET));
    fprintf(out, "  \"is_within_noise\": %s,\n",
            is_within_noise(project, STAGE_ORIGINAL, STAGE_RAMET) ? "true" : "false");
    print_json_string("clock", comparison->uses_wall_time ? "elapsed" : "cpu", out);
    print_json_string("kept",
                      stage_name(comparison->keeps_optimized ? STAGE_RAMET : STAGE_ORIGINAL), out);
    print_json_string("output", likenesses[comparison->difference.likeness], out);
    if (comparison->subject)
        print_json_string("changed", comparison->subject, out);
    print_json_strings("varying", &comparison->varying, out);
    print_json_strings("notes", &project->notes, out);
    for (enum stage stage = STAGE_LTO; project->request.explains && stage <= STAGE_RAMET; stage++)
        fprintf(out, "%s\"%s\": %.4f%s", stage == STAGE_LTO ? "  \"gains\": {" : ", ",
                parts[stage].key, speedup_of(project, stage - 1, stage),
                stage == STAGE_RAMET ? "},\n" : "");
    fputs("  \"builds\": {\n", out);
    for (enum stage stage = STAGE_ORIGINAL; stage <= STAGE_RAMET; stage++)
        if (project->builds[stage].is_made)
            print_json_build(project, stage, out);
    fputs("  }\n}\n", out);
}
