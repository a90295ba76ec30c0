#include "optimize/recipe.h"

#include "support/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "RAMET_OPTIMIZE_"

void recipe_export(struct arena *arena, const struct recipe *recipe, string_vector *environment)
{
    PUSH(arena, *environment, arena_format(arena, PREFIX "STAGE=%d", recipe->stage));
    PUSH(arena, *environment, arena_format(arena, PREFIX "LTO=%s", recipe->uses_lto ? "1" : ""));
    PUSH(arena, *environment, arena_format(arena, PREFIX "ROOT=%s", recipe->root));
    PUSH(arena, *environment, arena_format(arena, PREFIX "PROFILES=%s", recipe->profiles));
    PUSH(arena, *environment, arena_format(arena, PREFIX "SCRATCH=%s", recipe->scratch));
    PUSH(arena, *environment, arena_format(arena, PREFIX "ARGUMENTS=%s", recipe->arguments));
}

bool recipe_import(struct recipe *recipe)
{
    const char *stage = getenv(PREFIX "STAGE"), *lto = getenv(PREFIX "LTO");
    if (!stage || !lto)
        return false;
    *recipe = (struct recipe){
        .stage = (enum stage)strtol(stage, NULL, 10),
        .uses_lto = *lto,
        .root = getenv(PREFIX "ROOT"),
        .profiles = getenv(PREFIX "PROFILES"),
        .scratch = getenv(PREFIX "SCRATCH"),
        .arguments = getenv(PREFIX "ARGUMENTS"),
    };
    return recipe->root && recipe->profiles && recipe->scratch && recipe->arguments;
}

char *recipe_record_path(struct arena *arena, const struct recipe *recipe, const char *output)
{
    return arena_format(arena, "%s/" SCRATCH_RECORDS "/%016" PRIx64, recipe->scratch,
                        hash_bytes(HASH_START, output, strlen(output)));
}
