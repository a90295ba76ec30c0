/* `ramet stand-in COMPILER NAME ARGUMENT...`: runs one step of a build, with what the stage adds.
 * intercept.c starts it in place of the compiler. */
#include "commands.h"
#include "optimize/flags.h"
#include "optimize/journal.h"
#include "optimize/process.h"
#include "record/record.h"

#include <libiberty/libiberty.h>
#include <sys/file.h>
#include <sys/wait.h>

static int run_compiler(const struct step *step, string_vector words)
{
    return process_run(&(struct process){.program = step->compiler, .words = words}).status;
}

/* Other optimizations bring other warnings, which must not fail code that the project's own
 * options accept.  So those options have the last word on whether it is good. */
static int compile(const struct step *step, string_vector words)
{
    int status = run_compiler(step, words);
    if (!status || !(invocation_has(&step->invocation, "-Werror*") ||
                     invocation_has(&step->invocation, "-pedantic-errors")))
        return status;
    if (step->invocation.sources.count && (status = run_compiler(step, step->words)))
        return status;
    fputs("ramet: compiling that again without warnings\n", stderr);
    PUSH(step->arena, words, "-w");
    return run_compiler(step, words);
}

static bool forbids_mimalloc(const struct invocation *invocation)
{
    static const char *const patterns[] = {"-static",      "--static",       "-static-pie",
                                           "-fsanitize=*", "*-wrap?malloc*", "*-wrap?free*",
                                           "-nostdlib"};
    for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
        if (invocation_has(invocation, patterns[i]))
            return true;
    return false;
}

/* Only the linker knows whether some object, archive or library defines malloc.  It says so in
 * lines like "ld: FILE: definition of malloc".  Whether this link stands is returned. */
static bool link_with_mimalloc(const struct step *step, int *status)
{
    struct arena *arena = step->arena;
    struct process linking = {.program = step->compiler,
                              .words = flags_for(step, true),
                              .environment = WORDS(arena, "LANGUAGE=C")};
    PUSH(arena, linking.words, "-Wl,--trace-symbol=free");
    char *text = process_capture(arena, linking, status);
    string_vector messages = {0};
    for (char *line; (line = strsep(&text, "\n")) && (*line || text);) {
        if (ends_with(line, "definition of free")) {
            const char *file = lbasename(line);
            if (!starts_with(file, "libc.so") && !starts_with(file, "libmimalloc.so") &&
                !starts_with(file, "libramet") && !starts_with(file, "ramet-"))
                return false;
        } else if (!ends_with(line, "reference to free")) {
            PUSH(arena, messages, line);
        }
    }
    if (*status)
        *status = compile(step, flags_for(step, true));
    else
        EACH (message, messages)
            fprintf(stderr, "%s\n", *message);
    return true;
}

/* A shared library leaves the choice of allocator to its program. */
static int run_step(const struct step *step)
{
    const struct invocation *invocation = &step->invocation;
    enum stage stage = step->recipe.stage;
    if (invocation->links && !invocation_has(invocation, "-shared") &&
        (stage == STAGE_ALLOCATOR || stage == STAGE_RAMET)) {
        int status;
        bool is_linked = !forbids_mimalloc(invocation) && link_with_mimalloc(step, &status);
        journal_note(is_linked ? JOURNAL_MIMALLOC : JOURNAL_OWN_ALLOCATOR,
                     path_resolve(step->arena, invocation->outputs.items[0]));
        if (is_linked)
            return status;
    }
    return compile(step, flags_for(step, false));
}

/* A record quotes the source, so it must not stay in what the user ships. */
static int take_record(const struct step *step, const char *output)
{
    struct arena *arena = step->arena;
    struct file_contents code = file_read(arena, output);
    if (!code.size || !memmem(code.bytes, code.size, RECORD_SECTION, sizeof RECORD_SECTION) ||
        !memmem(code.bytes, code.size, RECORD_MARK, sizeof RECORD_MARK))
        return 0;
    const char *dump = arena_format(arena, "--dump-section=" RECORD_SECTION "=%s",
                                    recipe_record_path(arena, &step->recipe, output));
    struct process moving = {
        .words = WORDS(arena, "objcopy", dump, "--remove-section=" RECORD_SECTION, output)};
    return process_run(&moving).status;
}

/* The build's own cleaning may remove the profiles, as `git clean` does, or just GCC's.  So they
 * are put in place by the first step that needs them. */
static bool provide_profiles(const struct step *step)
{
    const struct recipe *recipe = &step->recipe;
    const char *kept = path_join(step->arena, recipe->scratch, SCRATCH_PROFILES);
    int lock = open(kept, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    bool is_provided = tree_complete(kept, recipe->profiles);
    close(lock);
    return is_provided;
}

static void note_step(const struct step *step)
{
    const char *level = step->invocation.level;
    EACH (source, step->invocation.sources) {
        journal_note(JOURNAL_SOURCE, *source);
        if (!level)
            journal_note(JOURNAL_NO_LEVEL, *source);
        else if (!strcmp(level, "-O0") || !strcmp(level, "-Og"))
            journal_note(JOURNAL_UNOPTIMIZED, *source);
    }
    EACH (output, step->invocation.outputs)
        journal_note(JOURNAL_OUTPUT, path_resolve(step->arena, *output));
}

static bool is_ours(struct step *step)
{
    if (step->invocation.is_special || invocation_is_probe(step->arena, &step->invocation))
        return false;
    const char *misfit = flags_find_module(step);
    if (misfit)
        journal_note(JOURNAL_UNFIT, misfit);
    else
        note_step(step);
    return !misfit;
}

int command_stand_in(int argc, char **argv)
{
    struct step step = {.arena = arena_create()};
    if (argc < 3 || !recipe_import(&step.recipe)) {
        print_error("stand-in is only for the builds that 'ramet optimize' runs");
        return EXIT_USAGE;
    }
    /* The compiler runs itself again for LTO. */
    unsetenv(STAND_IN_VARIABLE);
    step.compiler = argv[1];
    step.words = strings_from(step.arena, (const char *const *)argv + 2, argc - 2);
    step.invocation = invocation_parse(step.arena, argc - 2, argv + 2);
    enum stage stage = step.recipe.stage;
    if (!is_ours(&step) || stage == STAGE_ORIGINAL)
        process_become(&(struct process){.program = step.compiler, .words = step.words});

    if (stage != STAGE_TRAINING && !provide_profiles(&step))
        return EXIT_FAILURE;
    int status = run_step(&step);
    EACH (output, step.invocation.outputs)
        if (!status && stage == STAGE_RAMET)
            status = take_record(&step, path_resolve(step.arena, *output));
    arena_destroy(step.arena);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
