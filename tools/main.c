/* The `ramet` command: picks a subcommand. */
#include "commands.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; /* null if it is not for users */
} commands[] = {
    {"optimize", command_optimize, "make a project faster, without editing its build"},
    {"stand-in", command_stand_in, NULL},
    {"show", command_show, "list a profile's heaviest contexts, or print folded stacks"},
    {"merge", command_merge, "combine profiles into one file"},
    {"opt", command_opt, "run the analyses on text IR"},
    {"report", command_report, "write an HTML page on a build and its profile"},
};

#define COMMAND_COUNT (sizeof commands / sizeof *commands)

void print_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("ramet: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

void print_complaint(void *count, const char *message)
{
    ++*(unsigned *)count;
    print_error("%s", message);
}

static void print_usage(FILE *out)
{
    fputs("Usage: ramet COMMAND [ARGUMENT...]\n\n", out);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (commands[i].summary)
            fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'ramet COMMAND --help' describes a command; 'ramet --version' prints the version.\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(argv[1], "--version")) {
        puts("ramet " RAMET_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (!strcmp(argv[1], commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
    print_error("unknown command '%s'", argv[1]);
    print_usage(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) || ferror(stdout)) {
        print_error("cannot write the output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
