/* `ramet optimize`: builds, trains and compares a project whose build files are not edited. */
#include "commands.h"
#include "optimize/project.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define MOST_RUNS 1000

static const char usage[] =
    "Usage: ramet optimize --build COMMAND --train COMMAND [OPTION...]\n"
    "       ramet optimize --build COMMAND --replay\n"
    "Builds a project with LTO, GCC's PGO, mimalloc and Ramet, compares that with its own build,\n"
    "and leaves the faster one in place.  Each COMMAND is run by sh, in this directory.\n\n"
    "  --build=COMMAND     builds the project from scratch, such as 'make clean && make'\n"
    "  --train=COMMAND     runs it on typical input\n"
    "  --measure=COMMAND   is timed, and its output compared (default: the training command)\n"
    "  --explain           also build the rivals, and split the gain among its causes\n"
    "  --json              print every figure as JSON\n"
    "  --runs=N            time each build N times (default: 5 to 25)\n"
    "  --directory=DIR     keep profiles, logs and the report there (default " DEFAULT_DIRECTORY
    ")\n"
    "  --plugin-arg=ARG    pass an argument to the plugin, such as growth=50\n"
    "  --no-lto            do without link-time optimization\n"
    "  --replay            only repeat the optimized build, from the profiles that were kept\n";

static bool parse_runs(const char *text, unsigned *runs)
{
    char *end;
    long number = strtol(text, &end, 10);
    *runs = (unsigned)number;
    if (!*end && number >= 2 && number <= MOST_RUNS)
        return true;
    print_error("--runs takes a number from 2 to %d, not '%s'", MOST_RUNS, text);
    return false;
}

static const char *fault_of(const struct request *request)
{
    if (!request->build || !*request->build)
        return "--build is missing";
    if (!*request->directory)
        return "--directory is empty";
    if (!request->replays)
        return request->train && *request->train ? NULL : "--train is missing";
    if (request->train || request->measure || request->explains || request->prints_json ||
        request->runs || request->avoids_lto)
        return "--replay only builds; it goes with --build, --directory and --plugin-arg";
    return NULL;
}

/* Returns the exit status if there is nothing more to do, and otherwise -1. */
static int parse_request(struct arena *arena, int argc, char **argv, struct request *request)
{
    static const struct option options[] = {
        {"build", required_argument, NULL, 'b'},
        {"train", required_argument, NULL, 't'},
        {"measure", required_argument, NULL, 'm'},
        {"explain", no_argument, NULL, 'e'},
        {"json", no_argument, NULL, 'j'},
        {"runs", required_argument, NULL, 'n'},
        {"directory", required_argument, NULL, 'd'},
        {"plugin-arg", required_argument, NULL, 'a'},
        {"no-lto", no_argument, NULL, 'l'},
        {"replay", no_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    *request = (struct request){.directory = DEFAULT_DIRECTORY, .arguments = ""};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'b':
            request->build = optarg;
            break;
        case 't':
            request->train = optarg;
            break;
        case 'm':
            request->measure = optarg;
            break;
        case 'e':
            request->explains = true;
            break;
        case 'j':
            request->prints_json = true;
            break;
        case 'n':
            if (!parse_runs(optarg, &request->runs))
                return EXIT_USAGE;
            break;
        case 'd':
            request->directory = optarg;
            break;
        case 'a':
            request->arguments = arena_format(arena, "%s%s%s", request->arguments,
                                              *request->arguments ? " " : "", optarg);
            break;
        case 'l':
            request->avoids_lto = true;
            break;
        case 'r':
            request->replays = true;
            break;
        default:
            fputs(usage, option == 'h' ? stdout : stderr);
            return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
        }
    }
    const char *fault =
        optind < argc
            ? arena_format(arena, "unexpected '%s'; put each command in quotes", argv[optind])
            : fault_of(request);
    if (fault) {
        print_error("%s", fault);
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (!request->measure)
        request->measure = request->train;
    return -1;
}

int command_optimize(int argc, char **argv)
{
    struct project project = {.arena = arena_create()};
    int status = parse_request(project.arena, argc, argv, &project.request);
    if (status < 0) {
        bool is_done =
            project_open(&project) &&
            (project.request.replays ? cycle_replay(&project) : cycle_optimize(&project));
        status = is_done ? EXIT_SUCCESS : EXIT_FAILURE;
        project_close(&project);
    }
    arena_destroy(project.arena);
    /* A shell stops its own script only if we end by the signal. */
    if (process_interruption()) {
        fflush(stdout);
        signal(process_interruption(), SIG_DFL);
        raise(process_interruption());
    }
    return status;
}
