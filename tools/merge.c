/* `ramet merge`: many profiles into one file. */
#include "commands.h"
#include "profile/profile.h"

#include <errno.h>
#include <getopt.h>
#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "Usage: ramet merge [-o FILE] [[--weight=W] PROFILE]...\n"
    "Adds profiles together.  A PROFILE is a file or a directory of them.\n\n"
    "  -o, --output=FILE   replace FILE, instead of writing to standard output\n"
    "  -w, --weight=W      count the next PROFILE W times; W may be a fraction\n\n"
    "A bad file is named and left out.  The rest are still written, and the status is 1.\n";

void add_profile(struct profile **sum, const char *path, double weight, unsigned *complaints)
{
    profile_absorb(sum, profile_load(path, print_complaint, complaints), weight);
}

static bool write_and_close(const struct profile *profile, FILE *out)
{
    if (!out)
        return false;
    profile_write(profile, out);
    bool written = !ferror(out);
    return fclose(out) == 0 && written;
}

/* Readers see the old file or the new one, never a part.  The hidden name keeps the draft out of a
 * directory of profiles. */
static bool replace_file(const struct profile *profile, const char *path, mode_t mode)
{
    const char *base = lbasename(path);
    char *draft = arena_format(profile->arena, "%.*s.ramet-XXXXXX", (int)(base - path), path);
    int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return false;
    if (write_and_close(profile, fdopen(descriptor, "w")) && chmod(draft, mode) == 0 &&
        rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

static bool save(const struct profile *profile, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return replace_file(profile, path, 0666 & ~mask);
    }
    if (!S_ISREG(status.st_mode))
        return write_and_close(profile, fopen(path, "w"));
    char *target = lrealpath(path);
    bool saved = replace_file(profile, target, status.st_mode & 0777);
    free(target);
    return saved;
}

struct input {
    const char *path;
    double weight;
};

struct request {
    const char *output;
    struct input *inputs;
    int input_count;
    bool wants_help;
};

static bool parse_weight(const char *text, double *weight)
{
    char *end;
    *weight = strtod(text, &end);
    if (!*end && *weight > 0 && isfinite(*weight))
        return true;
    print_error("--weight takes a positive number, not '%s'", text);
    return false;
}

static bool parse_request(int argc, char **argv, struct request *request)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"weight", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    double weight = 0; /* none given */
    for (;;) {
        /* The leading "-" has profiles returned in order, as option 1, up to a "--". */
        int option = getopt_long(argc, argv, "-o:w:h", options, NULL);
        if (option == -1)
            break;
        if (option == 1) {
            request->inputs[request->input_count++] = (struct input){optarg, weight ? weight : 1};
            weight = 0;
        } else if (option == 'o') {
            request->output = optarg;
        } else if (option == 'h') {
            request->wants_help = true;
            return true;
        } else if (option != 'w' || !parse_weight(optarg, &weight)) {
            return false;
        }
    }
    for (; optind < argc; weight = 0)
        request->inputs[request->input_count++] =
            (struct input){argv[optind++], weight ? weight : 1};
    if (weight)
        print_error("--weight must come before the profile that it applies to");
    return request->input_count && !weight;
}

static int merge(const struct request *request)
{
    struct profile *sum = NULL;
    unsigned complaints = 0;
    for (int i = 0; i < request->input_count; i++)
        add_profile(&sum, request->inputs[i].path, request->inputs[i].weight, &complaints);
    if (!sum)
        return EXIT_FAILURE;
    if (!request->output) {
        profile_write(sum, stdout);
    } else if (!save(sum, request->output)) {
        print_error("cannot write %s: %s", request->output, strerror(errno));
        complaints++;
    }
    profile_destroy(sum);
    return complaints ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_merge(int argc, char **argv)
{
    struct request request = {.inputs = XNEWVEC(struct input, argc)};
    int status = EXIT_SUCCESS;
    if (!parse_request(argc, argv, &request)) {
        fputs(usage, stderr);
        status = EXIT_USAGE;
    } else if (request.wants_help) {
        fputs(usage, stdout);
    } else {
        status = merge(&request);
    }
    free(request.inputs);
    return status;
}
