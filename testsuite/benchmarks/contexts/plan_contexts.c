/* Times the whole context analysis on the unit that a profile describes, without GCC.
 * Usage: plan_contexts PROFILE [GROWTH].  scripts/bench-contexts runs it. */
#include "../../unit/toy_unit.h"
#include "contexts/contexts.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#define FUNCTION_SIZE 20

static void complain(void *listener, const char *message)
{
    (void)listener;
    fprintf(stderr, "%s\n", message);
}

/* A call's target is the function of the frame below it, or else malloc. */
static struct toy_unit *unit_of(const struct profile *profile)
{
    struct toy_unit *toy = toy_create();
    uint32_t *callees = arena_absent_ids(toy->arena, profile->frames.count);
    EACH (stack, profile->stacks)
        if (stack->caller != NO_ID)
            callees[profile->stacks.items[stack->caller].frame] =
                profile->frames.items[stack->frame].function;
    EACH (function, profile->functions)
        toy_add_function(toy, function->name, function->source, FUNCTION_SIZE);
    for (uint32_t id = 0; id < profile->frames.count; id++) {
        const struct profile_frame *frame = &profile->frames.items[id];
        const struct profile_function *function = &profile->functions.items[frame->function];
        struct unit_frame own = {function->name,     function->source, frame->callee,
                                 frame->line_offset, frame->column,    frame->ordinal,
                                 frame->fingerprint};
        toy_add_call(toy, frame->function, callees[id] == NO_ID ? TOY_MALLOC : callees[id], &own,
                     1);
    }
    return toy;
}

/* Not getrusage, whose peak includes that of the process that started this one. */
static double peak_megabytes(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    double kilobytes = NAN;
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", strlen("VmHWM:")))
            kilobytes = strtod(line + strlen("VmHWM:"), NULL);
    if (status)
        fclose(status);
    return kilobytes / 1024;
}

int main(int argc, char **argv)
{
    struct profile *profile = argc > 1 ? profile_load(argv[1], complain, NULL) : NULL;
    if (!profile)
        return EXIT_FAILURE;
    profile = profile_join(profile);
    struct toy_unit *toy = unit_of(profile);
    struct session session =
        toy_session(profile, argc > 2 ? strtod(argv[2], NULL) / 100 : INFINITY);

    double loaded = peak_megabytes();
    clock_t start = clock();
    const struct context_result *result = contexts_plan(&session, &toy->unit, NULL);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

    uint32_t clones = 0, cold[2] = {0}, hinted_cold[2] = {0};
    EACH (version, result->plan.versions)
        clones += version->is_clone;
    for (uint32_t id = 0; id < profile->contexts.count; id++) {
        bool is_cold = profile->contexts.items[id].temperature == TEMPERATURE_COLD;
        cold[is_cold]++;
        hinted_cold[is_cold] += result->deliveries[id].hint == TEMPERATURE_COLD;
    }
    printf("%f %f %u %f %f\n", seconds, peak_megabytes() - loaded, clones,
           (double)hinted_cold[true] / cold[true], (double)hinted_cold[false] / cold[false]);
    return result->failure ? EXIT_FAILURE : EXIT_SUCCESS;
}
