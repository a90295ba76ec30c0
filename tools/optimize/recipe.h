/* What `ramet optimize` wants from one build.  It reaches the stand-in through the environment. */
#ifndef RAMET_TOOLS_OPTIMIZE_RECIPE_H
#define RAMET_TOOLS_OPTIMIZE_RECIPE_H

#include "optimize/files.h"

/* From STAGE_LTO to STAGE_RAMET, each adds to the one before. */
enum stage {
    STAGE_ORIGINAL,
    STAGE_LTO,
    STAGE_PGO,
    STAGE_ALLOCATOR,
    STAGE_RAMET,
    STAGE_TRAINING,
};

/* The parts of a directory of profiles. */
#define GCC_PROFILE "gcc"
#define RAMET_PROFILE "ramet.profile"
#define SETTINGS_FILE "settings"

/* The parts of the scratch directory that the stand-in uses. */
#define SCRATCH_PROFILES "profile"
#define SCRATCH_TRAINING_RUNS "runs"
#define SCRATCH_RECORDS "records"

/* All paths are absolute. */
struct recipe {
    enum stage stage;
    bool uses_lto;
    const char *root;      /* where the build starts */
    const char *profiles;  /* where the compiler reads them */
    const char *scratch;   /* outside the project, so that no cleaning reaches it */
    const char *arguments; /* for the plugin, with spaces between */
};

/* Adds NAME=VALUE strings to an environment. */
void recipe_export(struct arena *arena, const struct recipe *recipe, string_vector *environment);

/* False outside a build of `ramet optimize`. */
bool recipe_import(struct recipe *recipe);

/* Where the build record of an output is kept. */
char *recipe_record_path(struct arena *arena, const struct recipe *recipe, const char *output);

#endif
