/* Preloaded into every process of a build.  A process that turns out to be a compiler driver is
 * replaced by `ramet stand-in` before its main function runs.
 *
 * Wrappers on PATH would miss a compiler that is named by its path, as in a directory that CMake
 * has configured, and builds would remember the wrappers' paths after they are gone. */
#include "optimize/journal.h"

#include <limits.h>
#include <link.h>

/* gcc, x86_64-linux-gnu-g++-12 and clang-15 are drivers; gcc-ar and distcc are not. */
static bool is_driver(const char *path)
{
    static const char *const names[] = {"gcc", "g++", "cc", "c++", "clang", "clang++", "gfortran"};
    const char *end = path + strlen(path);
    while (end > path && strchr("-.0123456789", end[-1]))
        end--;
    const char *start = end;
    while (start > path && !strchr("-/", start[-1]))
        start--;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == (size_t)(end - start) && !memcmp(start, names[i], end - start))
            return true;
    return false;
}

static int note_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    char path[PATH_MAX];
    if (realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", path))
        journal_note(JOURNAL_LOADED, path);
    return 0;
}

/* Also at the end, for what dlopen has added. */
__attribute__((destructor)) static void note_modules(void)
{
    if (getenv(WATCH_VARIABLE) && getenv(STAND_IN_VARIABLE))
        dl_iterate_phdr(note_module, NULL);
}

/* glibc gives constructors the arguments of main. */
__attribute__((constructor)) static void intercept(int argc, char **argv)
{
    const char *stand_in = getenv(STAND_IN_VARIABLE);
    char program[PATH_MAX] = "";
    if (!stand_in || readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return;
    if (!is_driver(program)) {
        note_modules();
        return;
    }
    char *words[argc + 4];
    words[0] = (char *)stand_in;
    words[1] = "stand-in";
    words[2] = program;
    memcpy(words + 3, argv, (argc + 1) * sizeof *argv);
    execv(stand_in, words);
}
