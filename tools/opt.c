/* ramet opt: runs the analyses on a file of text IR. */
#include "commands.h"
#include "ir/text.h"
#include "solver/dump.h"
#include "specialize/specialize.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_LIMIT (256 << 20)

static const char usage[] =
    "Usage: ramet opt [OPTION...] FILE\n"
    "Runs the analyses on text IR, as the plugin's dump=regions writes it; - is standard input.\n\n"
    "  --dump KIND       print regions, ssa, liveness, constants or plan (the default)\n"
    "  --dot             print it as a Graphviz graph\n"
    "  --growth PERCENT  the code growth budget, or unlimited\n"
    "  --stress          clone wherever a constant is used\n";

struct request {
    void (*dump)(const struct ir_module *module, bool dot, FILE *out); /* null for the plan */
    bool dot;
    struct session session;
};

static bool parse_dump(const char *kind, struct request *request)
{
    static const struct {
        const char *name;
        void (*dump)(const struct ir_module *module, bool dot, FILE *out);
    } kinds[] = {{"regions", dump_regions},
                 {"ssa", dump_ssa},
                 {"liveness", dump_liveness},
                 {"constants", dump_constants},
                 {"plan", NULL}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (!strcmp(kind, kinds[i].name)) {
            request->dump = kinds[i].dump;
            return true;
        }
    print_error("unknown dump '%s'", kind);
    return false;
}

static bool parse_growth(const char *text, struct request *request)
{
    if (growth_parse(text, &request->session.model.growth))
        return true;
    print_error("--growth takes a whole percentage or 'unlimited', not '%s'", text);
    return false;
}

/* Null, after a message, if it cannot be had. */
static char *read_text(const char *path, struct arena *arena)
{
    FILE *in = strcmp(path, "-") ? fopen(path, "re") : stdin;
    if (!in) {
        print_error("%s: %s", path, strerror(errno));
        return NULL;
    }
    /* Only the pages that are read into are ever touched. */
    char *buffer = malloc(TEXT_LIMIT + 1);
    size_t size = buffer ? fread(buffer, 1, TEXT_LIMIT + 1, in) : 0;
    const char *fault = !buffer || ferror(in)        ? strerror(errno)
                        : size > TEXT_LIMIT          ? "text IR is limited to 256 MiB"
                        : memchr(buffer, '\0', size) ? "this is not text: it holds a NUL byte"
                                                     : NULL;
    char *text = fault ? NULL : arena_format(arena, "%.*s", (int)size, buffer);
    if (fault)
        print_error("%s: %s", path, fault);
    free(buffer);
    if (in != stdin)
        fclose(in);
    return text;
}

static bool run(struct request *request, const char *path, struct arena *arena)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *text = read_text(path, arena);
    if (!text)
        return false;
    struct ir_module module = {.arena = arena};
    const char *fault = ir_parse(&module, text + (strncmp(text, byte_order_mark, 3) ? 0 : 3));
    if (fault) {
        print_error("%s:%s", path, fault);
        return false;
    }
    if (request->dump) {
        request->dump(&module, request->dot, stdout);
        return true;
    }
    struct plan plan = {.arena = arena};
    specialize(&module, &request->session, &plan);
    struct names names = ir_names(&module);
    (request->dot ? plan_print_dot : plan_print)(&plan, &names, stdout);
    return true;
}

int command_opt(int argc, char **argv)
{
    static const struct option options[] = {
        {"dump", required_argument, NULL, 'd'},   {"dot", no_argument, NULL, 'o'},
        {"growth", required_argument, NULL, 'g'}, {"stress", no_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    struct request request = {.session = session_begin(&default_model)};
    request.session.explains = true;
    bool valid = true;
    for (int option; valid && (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
        request.dot |= option == 'o';
        if (option == 's')
            request.session.model = stress_model;
        valid = option == 'o' || option == 's' || (option == 'd' && parse_dump(optarg, &request)) ||
                (option == 'g' && parse_growth(optarg, &request));
    }
    if (!valid || optind != argc - 1) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    struct arena *arena = arena_create();
    bool has_run = run(&request, argv[optind], arena);
    arena_destroy(arena);
    return has_run ? EXIT_SUCCESS : EXIT_FAILURE;
}
