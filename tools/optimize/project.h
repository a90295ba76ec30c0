/* The project in one run of `ramet optimize`: the request, the directories and the builds. */
#ifndef RAMET_TOOLS_OPTIMIZE_PROJECT_H
#define RAMET_TOOLS_OPTIMIZE_PROJECT_H

#include "optimize/journal.h"
#include "optimize/outputs.h"
#include "optimize/process.h"
#include "optimize/recipe.h"
#include "optimize/snapshot.h"

#define DEFAULT_DIRECTORY "ramet-results"

struct request {
    const char *build, *train, *measure; /* shell commands */
    const char *directory;               /* for the results, as the user wrote it */
    const char *arguments;               /* for the plugin */
    unsigned runs;                       /* 0 to choose */
    bool explains, prints_json, replays, avoids_lto;
};

/* A stream or a file that a run wrote. */
struct written {
    const char *name, *copy;
};

struct run {
    struct process_outcome outcome;
    VECTOR(struct written) outputs;
};

struct build {
    bool is_made;
    double seconds, first_run_seconds;
    struct snapshot snapshot;
    string_vector loaded; /* its modules that the measured command loads */
    uint64_t size;        /* of those */
    VECTOR(struct run) runs;
};

struct comparison {
    struct difference difference;
    const char *subject;   /* what changed */
    string_vector varying; /* what varies by itself */
    bool uses_wall_time;
    bool keeps_optimized;
};

struct project {
    struct arena *arena;
    struct request request;
    struct recipe recipe;
    const char *results; /* the request's directory, absolute */
    const char *ramet;   /* this program */
    const char *preload; /* a path of intercept.c's library */
    const char *journal;
    string_vector ours; /* the directories that are no part of the project */
    unsigned step, step_count;

    struct build builds[STAGE_RAMET + 1];
    struct comparison comparison;
    string_vector notes;  /* sentences for the summary */
    const char *findings; /* the report's short form */
};

/* project.c */
bool project_open(struct project *project);
void project_close(struct project *project);
char *project_scratch(const struct project *project, const char *name);
char *project_result(const struct project *project, const char *name);
char *project_result_as_shown(const struct project *project, const char *name);

/* What the processes of the last build have written into the journal. */
string_vector project_noted(const struct project *project, enum journal_kind kind);

/* A shell command whose compilers follow the project's recipe. */
struct process project_command(const struct project *project, const char *command);

/* Runs it into a log of this name.  Unless it succeeds, the log's end is shown. */
bool project_run_logged(struct project *project, struct process process, const char *log,
                        const char *title);

void project_begin_step(struct project *project, const char *title);

/* build.c */
const char *stage_name(enum stage stage);
bool build_run(struct project *project, enum stage stage);
bool build_and_keep(struct project *project, enum stage stage);

/* measure.c */
struct timing {
    double least, median;
    double noise; /* how far the median lies above the least, as a share */
};

/* How long another build may take, for a command that took the original so long. */
unsigned time_limit_for(double seconds);

/* Says so, if it was. */
bool measure_was_interrupted(const struct project *project);

bool measure_builds(struct project *project);
struct timing timing_of(const struct build *build, bool is_wall_time);
double speedup_of(const struct project *project, enum stage from, enum stage to);
uint64_t peak_bytes_of(const struct build *build);

/* summary.c */
void summary_print(const struct project *project, FILE *out);
void summary_print_json(const struct project *project, FILE *out);

/* cycle.c */
bool cycle_optimize(struct project *project);
bool cycle_replay(struct project *project);

#endif
