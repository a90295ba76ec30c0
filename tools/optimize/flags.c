#include "optimize/flags.h"

#include "commands.h"
#include "optimize/process.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

/* Null if it fails.  This installation's modules come before any others. */
static char *ask_pkg_config(struct arena *arena, const char *query, const char *module)
{
    const char *others = getenv("PKG_CONFIG_PATH");
    const char *path = arena_format(arena, "PKG_CONFIG_PATH=%s/pkgconfig:%s",
                                    RAMET_LIBRARY_DIRECTORY, others ? others : "");
    struct process process = {.words = WORDS(arena, "pkg-config", query, module),
                              .environment = WORDS(arena, path, "PKG_CONFIG_SYSROOT_DIR=")};
    int status;
    char *answer = process_capture(arena, process, &status);
    answer[strcspn(answer, "\n")] = '\0';
    return status ? NULL : answer;
}

const char *flags_find_module(struct step *step)
{
    struct arena *arena = step->arena;
    struct process asking = {.program = step->compiler,
                             .words = WORDS(arena, step->words.items[0], "-dumpfullversion")};
    int status;
    char *version = process_capture(arena, asking, &status);
    if (status || strstr(lbasename(step->compiler), "clang"))
        return arena_format(arena, "%s is not GCC", step->compiler);
    version[strcspn(version, "\n")] = '\0';
    step->module = arena_format(arena, "ramet-gcc-%.*s", (int)strcspn(version, "."), version);
    const char *fitting = ask_pkg_config(arena, "--variable=gcc_version", step->module);
    if (fitting && !strcmp(fitting, version))
        return NULL;
    if (!fitting && !(fitting = ask_pkg_config(arena, "--variable=gcc_version", "ramet")))
        return "pkg-config is missing, or cannot find Ramet in " RAMET_LIBRARY_DIRECTORY;
    return arena_format(arena, "%s is GCC %s, but the plugin was built for GCC %s", step->compiler,
                        version, fitting);
}

/* Adds the words of a text, each after a prefix, except those that match `omitted`. */
static void add_words(const struct step *step, string_vector *words, const char *prefix,
                      const char *text, const char *omitted)
{
    char **split = buildargv(text);
    for (char **word = split; *word; word++)
        if (**word && !(omitted && !strcmp(*word, omitted)))
            PUSH(step->arena, *words, arena_format(step->arena, "%s%s", prefix, *word));
    freeargv(split);
}

static void add_module(const struct step *step, string_vector *words, const char *query,
                       const char *module, const char *omitted)
{
    const char *answer = ask_pkg_config(step->arena, query, module);
    if (!answer) {
        print_error("pkg-config %s %s failed", query, module);
        exit(EXIT_FAILURE);
    }
    add_words(step, words, "", answer, omitted);
}

#define ADD(...) PUSH(step->arena, *words, arena_format(step->arena, __VA_ARGS__))

/* These come first, so that the project's own options override them. */
static void add_defaults(const struct step *step, string_vector *words)
{
    const struct recipe *recipe = &step->recipe;
    const struct invocation *invocation = &step->invocation;
    if (invocation->sources.count && !invocation->level)
        ADD("-O2");
    if (recipe->uses_lto)
        ADD("-flto=auto");
    if (recipe->uses_lto && invocation->links && !invocation_has(invocation, "-nostdlib"))
        ADD("%s/ramet/keep-allocator.o", RAMET_LIBRARY_DIRECTORY);
    /* The objects that stay behind must suit any linker, as a static library's users expect. */
    if (recipe->uses_lto && recipe->stage == STAGE_RAMET && !invocation->links)
        ADD("-ffat-lto-objects");
    /* Without these, objects hold a random number, and debug information the profiles' paths. */
    const char *output = path_resolve(step->arena, invocation->outputs.items[0]);
    const char *relative = path_below(recipe->root, output);
    ADD("-frandom-seed=%s", relative ? relative : output);
    ADD("-gno-record-gcc-switches");
}

static void add_gcc_profile(const struct step *step, string_vector *words)
{
    const struct recipe *recipe = &step->recipe;
    const struct invocation *invocation = &step->invocation;
    if (recipe->stage == STAGE_LTO || invocation_has(invocation, "-fprofile-use*") ||
        invocation_has(invocation, "-fprofile-generate*"))
        return;
    if (path_below(recipe->root, getpwd()))
        ADD("-fprofile-prefix-path=%s", recipe->root);
    if (recipe->stage == STAGE_TRAINING) {
        ADD("-fprofile-generate=%s/" SCRATCH_PROFILES "/" GCC_PROFILE, recipe->scratch);
        return;
    }
    ADD("-fprofile-use=%s/" GCC_PROFILE, recipe->profiles);
    ADD("-fprofile-correction");       /* threads lose counts */
    ADD("-fprofile-partial-training"); /* what training missed is not made small and slow */
    ADD("-Wno-missing-profile");
    ADD("-Wno-error=coverage-mismatch");
}

static void add_plugin(const struct step *step, string_vector *words)
{
    const struct recipe *recipe = &step->recipe;
    if (!invocation_has(&step->invocation, "-fplugin=*ramet*"))
        add_module(step, words, "--cflags", step->module, NULL);
    add_words(step, words, "-fplugin-arg-ramet-", recipe->arguments, NULL);
    if (recipe->stage == STAGE_TRAINING) {
        ADD("-fplugin-arg-ramet-profile-generate=%s/" SCRATCH_TRAINING_RUNS, recipe->scratch);
        return;
    }
    const char *profile = path_join(step->arena, recipe->profiles, RAMET_PROFILE);
    if (path_exists(profile))
        ADD("-fplugin-arg-ramet-profile-use=%s", profile);
    if (step->invocation.links || !recipe->uses_lto)
        ADD("-fplugin-arg-ramet-record");
}

static void add_libraries(const struct step *step, string_vector *words, bool links_mimalloc)
{
    const struct invocation *invocation = &step->invocation;
    enum stage stage = step->recipe.stage;
    if (stage == STAGE_TRAINING)
        add_module(step, words, "--libs", "ramet-profile", NULL);
    else if (stage == STAGE_RAMET)
        add_module(step, words, "--libs", step->module, links_mimalloc ? NULL : "-lmimalloc");
    else if (links_mimalloc)
        ADD("-Wl,--push-state,--no-as-needed,-lmimalloc,--pop-state");

    /* Libtool links C++ libraries with -nostdlib and its own list of the system's libraries. */
    if (invocation_has(invocation, "-nostdlib") || invocation_has(invocation, "-nodefaultlibs")) {
        if (stage == STAGE_TRAINING)
            ADD("-lgcov");
        if (invocation_has(invocation, "-lc"))
            ADD("-lc");
    }
}

/* The project's shared libraries export the hinted functions, but only a program's copies have a
 * fast path.  Named first, the program's are linked all the same, and serve the libraries too. */
static void add_hinted_functions(const struct step *step, string_vector *words)
{
    ADD("-Wl,-u,ramet_malloc,-u,_Znwm12__hot_cold_t");
    ADD("%s/libramet.a", RAMET_LIBRARY_DIRECTORY);
}

string_vector flags_for(const struct step *step, bool links_mimalloc)
{
    string_vector words = WORDS(step->arena, step->words.items[0]);
    add_defaults(step, &words);
    if (links_mimalloc && step->recipe.stage == STAGE_RAMET)
        add_hinted_functions(step, &words);
    for (uint32_t i = 1; i < step->words.count; i++)
        PUSH(step->arena, words, step->words.items[i]);
    add_gcc_profile(step, &words);
    if (step->recipe.stage >= STAGE_RAMET)
        add_plugin(step, &words);
    if (step->invocation.links)
        add_libraries(step, &words, links_mimalloc);
    return words;
}
