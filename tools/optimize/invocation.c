#include "optimize/invocation.h"

#include "optimize/journal.h"

#include <fnmatch.h>
#include <libiberty/libiberty.h>

/* Each list is of shell patterns. */
static const char *const options_with_value[] = {
    "-[oxIDULlTuezBAh]", "-M[FTQ]",   "-include",   "-imacros",      "-isystem",
    "-iquote",           "-isysroot", "-idirafter", "-iprefix",      "-iwithprefix*",
    "-imultilib",        "--param",   "-Xlinker",   "-Xassembler",   "-Xpreprocessor",
    "-aux-info",         "-dumpbase", "-dumpdir",   "-dumpbase-ext", "-wrapper",
    "--sysroot",         "-specs",    "--output",   "-Xclang",       NULL};
static const char *const special_options[] = {
    "-[ESMr]", "-MM",       "-###",       "-fsyntax-only", "-print-*",       "--print-*",
    "--help*", "--version", "-m[13][26]", "-mx32",         "-ffreestanding", NULL};
static const char *const source_names[] = {"*.[cCi]", "*.cc",  "*.cp", "*.cpp", "*.CPP",
                                           "*.cxx",   "*.c++", "*.ii", NULL};
static const char *const header_names[] = {"*.[hH]", "*.h[hp]", "*.hpp", "*.hxx", "*.h++", NULL};
static const char *const probe_files[] = {"/dev/null",
                                          "*/conftest*",
                                          "*/meson-private/*",
                                          "*/CMakeFiles/CMakeTmp/*",
                                          "*/CMakeFiles/CMakeScratch/*",
                                          "*/CMakeFiles/*/CompilerId*",
                                          "*/CMakeFiles/_CMakeLTOTest*",
                                          NULL};

static bool matches(const char *const *patterns, const char *word)
{
    while (*patterns && fnmatch(*patterns, word, 0) != 0)
        patterns++;
    return *patterns;
}

bool invocation_has(const struct invocation *invocation, const char *pattern)
{
    EACH (word, invocation->words)
        if (fnmatch(pattern, *word, 0) == 0)
            return true;
    return false;
}

static bool is_header(const char *name, const char *language)
{
    return strcmp(language, "none") != 0 ? ends_with(language, "header")
                                         : matches(header_names, name);
}

static bool is_source(const char *name, const char *language)
{
    return strcmp(language, "none") != 0 ? starts_with(language, "c") : matches(source_names, name);
}

static void add_default_outputs(struct arena *arena, struct invocation *invocation)
{
    if (invocation->links) {
        PUSH(arena, invocation->outputs, "a.out");
        return;
    }
    EACH (source, invocation->sources) {
        const char *name = lbasename(*source), *dot = strrchr(name, '.');
        int length = dot ? (int)(dot - name) : (int)strlen(name);
        PUSH(arena, invocation->outputs, arena_format(arena, "%.*s.o", length, name));
    }
}

struct invocation invocation_parse(struct arena *arena, int argc, char **argv)
{
    struct invocation invocation = {0};
    expandargv(&argc, &argv);
    for (int i = 0; i < argc; i++)
        PUSH(arena, invocation.words, argv[i]);
    invocation.links = !invocation_has(&invocation, "-c");

    const char *language = "none", *output = NULL, *header = NULL;
    bool has_code = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        bool has_value = matches(options_with_value, word) && i + 1 < argc;
        const char *value = has_value ? argv[++i] : word + strnlen(word, 2);
        if (word[0] != '-' || !word[1]) {
            if (is_header(word, language)) {
                header = word;
                continue;
            }
            if (is_source(word, language))
                PUSH(arena, invocation.sources, word);
            has_code = true;
        } else if (word[1] == 'x') {
            language = value;
        } else if (word[1] == 'o' || !strcmp(word, "--output")) {
            output = value;
        } else if (word[1] == 'O') {
            invocation.level = word;
        } else {
            has_code |= word[1] == 'l';
            invocation.is_special |= matches(special_options, word);
        }
    }
    has_code |= output && invocation_has(&invocation, "-Wl,*.[ao]*");
    /* A precompiled header holds its options, so it needs the same ones as its users. */
    if (header && !has_code) {
        invocation.links = false;
        PUSH(arena, invocation.sources, header);
        output = output ? output : arena_format(arena, "%s.gch", header);
    }
    invocation.is_special |= invocation.links ? !has_code : !invocation.sources.count;
    if (output)
        PUSH(arena, invocation.outputs, output);
    else
        add_default_outputs(arena, &invocation);
    return invocation;
}

/* Scripts that are written by hand name their test files as they please, but not themselves. */
static bool is_under_configure(struct arena *arena)
{
    for (long process = getppid(); process > 1;) {
        struct file_contents words =
            file_read(arena, arena_format(arena, "/proc/%ld/cmdline", process));
        struct file_contents status =
            file_read(arena, arena_format(arena, "/proc/%ld/stat", process));
        if (!words.size || !status.size)
            return false;
        /* The script follows its interpreter and that one's options. */
        const char *script = words.bytes, *end = words.bytes + words.size;
        do
            script += strlen(script) + 1;
        while (script < end && *script == '-' && strcmp(script, "-c") != 0);
        if (script < end && !strcasecmp(lbasename(script), "configure"))
            return true;
        if (script < end && !strcmp(script, "optimize"))
            return false;
        /* "PID (NAME) STATE PARENT" */
        process = strtol(strrchr(status.bytes, ')') + strlen(") S "), NULL, 10);
    }
    return false;
}

bool invocation_is_probe(struct arena *arena, const struct invocation *invocation)
{
    EACH (output, invocation->outputs)
        if (matches(probe_files, path_resolve(arena, *output)))
            return true;
    EACH (source, invocation->sources)
        if (!strcmp(*source, "-") || starts_with(lbasename(*source), "conftest."))
            return true;
    return is_under_configure(arena);
}
