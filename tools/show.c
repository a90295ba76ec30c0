/* `ramet show`: a profile's heaviest contexts and values, or its folded stacks. */
#include "show.h"

#include "commands.h"

#include <getopt.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <libiberty/safe-ctype.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: ramet show [OPTION...] PROFILE...\n"
    "Lists the heaviest allocation contexts, the dominant values at the busiest watched calls, "
    "and\n"
    "the functions that ran most.  A PROFILE is a file or a directory of them.\n\n"
    "  -n, --top=N    list N of each (default 20); 0 lists all\n"
    "  --by=COUNT     weigh contexts by bytes (default), allocations or accesses\n"
    "  --folded       print every context as a folded stack, for flame graph tools\n";

enum measure { BY_BYTES, BY_ALLOCATIONS, BY_ACCESSES, MEASURE_COUNT };
static const char *const measure_names[] = {"bytes", "allocations", "accesses"};

struct view {
    struct profile *profile;
    enum measure measure;
    const char **function_names; /* filled on demand */
};

static uint64_t weight_of(const struct view *view, const struct profile_context *context)
{
    return view->measure == BY_BYTES         ? context->counts.bytes
           : view->measure == BY_ALLOCATIONS ? context->counts.allocations
                                             : context->counts.accesses;
}

const char *printable(struct arena *arena, const char *text)
{
    char *copy = arena_format(arena, "%s", text);
    for (char *byte = copy; *byte; byte++)
        if (ISCNTRL(*byte) || *byte == ';')
            *byte = '?';
    return copy;
}

const char *demangled(struct arena *arena, const char *name)
{
    char *plain = cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI);
    const char *result = printable(arena, plain ? plain : name);
    free(plain);
    return result;
}

static const char *function_name(const struct view *view, uint32_t function)
{
    const struct profile *profile = view->profile;
    if (!view->function_names[function])
        view->function_names[function] =
            demangled(profile->arena, profile->functions.items[function].name);
    return view->function_names[function];
}

static void print_folded(const struct view *view)
{
    const struct profile *profile = view->profile;
    id_vector functions = {0};
    EACH (context, profile->contexts) {
        for (uint32_t at = context->stack; at != NO_ID; at = profile->stacks.items[at].caller)
            PUSH(profile->arena, functions,
                 profile->frames.items[profile->stacks.items[at].frame].function);
        while (functions.count)
            printf("%s;", function_name(view, POP(functions)));
        const char *library = profile_library_callee(profile, context);
        if (library)
            printf("%s;", demangled(profile->arena, library));
        printf("%s [%s] %" PRIu64 "\n", demangled(profile->arena, context->allocator),
               temperature_name(context->temperature), weight_of(view, context));
    }
}

void print_frame(const struct profile *profile, const struct profile_frame *frame)
{
    const struct profile_function *function = &profile->functions.items[frame->function];
    printf("    %s", demangled(profile->arena, function->name));
    if (function->line)
        printf(" at %s:%" PRId64 ":%u\n", printable(profile->arena, function->source),
               (int64_t)function->line + frame->line_offset, frame->column);
    else
        printf(" at line %+d, column %u\n", frame->line_offset, frame->column);
}

static void print_context(const struct view *view, const struct profile_context *context)
{
    const struct profile *profile = view->profile;
    const struct profile_counts *counts = &context->counts;
    printf("\n%s%s: %" PRIu64 " bytes in %" PRIu64 " allocations, %" PRIu64 " accesses",
           temperature_name(context->temperature), context->stated ? " (stated)" : "",
           counts->bytes, counts->allocations, counts->accesses);
    if (counts->bytes)
        printf(" (%.2f per byte)", (double)counts->accesses / (double)counts->bytes);
    printf(", lifetime %" PRIu64 "%s%s\n", counts->lifetime,
           counts->recycled > counts->bytes / 2 ? ", soon freed" : "",
           counts->unobserved ? ", used by uninstrumented code" : "");
    printf("    %s\n", demangled(profile->arena, context->allocator));
    const char *library = profile_library_callee(profile, context);
    if (library)
        printf("    %s in the C++ library\n", demangled(profile->arena, library));
    for (uint32_t at = context->stack; at != NO_ID; at = profile->stacks.items[at].caller)
        print_frame(profile, &profile->frames.items[profile->stacks.items[at].frame]);
}

static void print_totals(const struct profile *profile)
{
    static const enum temperature rows[] = {TEMPERATURE_HOT, TEMPERATURE_NEITHER, TEMPERATURE_COLD};
    printf("%-8s %10s %14s %16s %16s\n", "", "contexts", "allocations", "bytes", "accesses");
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        unsigned contexts = 0;
        long double allocations = 0, bytes = 0, accesses = 0;
        EACH (context, profile->contexts) {
            if (context->temperature != rows[row])
                continue;
            contexts++;
            allocations += context->counts.allocations;
            bytes += context->counts.bytes;
            accesses += context->counts.accesses;
        }
        printf("%-8s %10u %14.0Lf %16.0Lf %16.0Lf\n", temperature_name(rows[row]), contexts,
               allocations, bytes, accesses);
    }
}

static int heavier_first(const void *left, const void *right, void *argument)
{
    const struct view *view = argument;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    uint64_t weight_a = weight_of(view, &view->profile->contexts.items[a]);
    uint64_t weight_b = weight_of(view, &view->profile->contexts.items[b]);
    if (weight_a != weight_b)
        return weight_a > weight_b ? -1 : 1;
    return (a > b) - (a < b);
}

static void print_heaviest(struct view *view, unsigned long top)
{
    const struct profile *profile = view->profile;
    uint32_t count = profile->contexts.count;
    uint32_t *order = NEW_ARRAY(profile->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, heavier_first, view);

    print_totals(profile);
    uint32_t shown = top && top < count ? (uint32_t)top : count;
    for (uint32_t i = 0; i < shown; i++)
        print_context(view, &profile->contexts.items[order[i]]);
    if (shown < count)
        printf("\n%u more contexts; --top=0 lists all.\n", count - shown);
}

static bool parse_top(const char *text, unsigned long *top)
{
    char *end;
    *top = strtoul(text, &end, 10);
    if (ISDIGIT(*text) && !*end)
        return true;
    print_error("--top takes a whole number, not '%s'", text);
    return false;
}

static bool parse_measure(const char *text, enum measure *measure)
{
    for (*measure = 0; *measure < MEASURE_COUNT; ++*measure)
        if (!strcmp(text, measure_names[*measure]))
            return true;
    print_error("--by takes bytes, allocations or accesses, not '%s'", text);
    return false;
}

int command_show(int argc, char **argv)
{
    static const struct option options[] = {
        {"top", required_argument, NULL, 'n'},
        {"by", required_argument, NULL, 'b'},
        {"folded", no_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct view view = {0};
    unsigned long top = 20;
    bool folded = false, valid = true;
    for (int option; valid && (option = getopt_long(argc, argv, "n:h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
        folded |= option == 'f';
        valid = option == 'f' || (option == 'n' && parse_top(optarg, &top)) ||
                (option == 'b' && parse_measure(optarg, &view.measure));
    }
    if (!valid || optind == argc) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }

    unsigned complaints = 0;
    for (int i = optind; i < argc; i++)
        add_profile(&view.profile, argv[i], 1, &complaints);
    if (!view.profile)
        return EXIT_FAILURE;
    view.profile = profile_join(view.profile);
    view.function_names =
        NEW_ARRAY(view.profile->arena, const char *, view.profile->functions.count);
    if (folded)
        print_folded(&view);
    else if (view.profile->contexts.count || !view.profile->sites.count)
        print_heaviest(&view, top);
    if (!folded)
        print_values(view.profile, top);
    profile_destroy(view.profile);
    return complaints ? EXIT_FAILURE : EXIT_SUCCESS;
}
