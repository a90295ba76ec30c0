/* A build's generators and tests write into the same profile as its program, and share functions
 * and their names with it.  A unit with `main` listens only to the runs of that program.  Any other
 * unit listens to the programs that it is known to be part of. */
#include "contexts/programs.h"

#include "contexts/sources.h"

#include <string.h>

uint32_t unit_main(const struct unit *unit)
{
    for (uint32_t id = 0; id < unit->functions.count; id++)
        if (unit->functions.items[id].is_readable &&
            !strcmp(unit->functions.items[id].name, "main"))
            return id;
    return NO_ID;
}

static bool has_call(unit_call_vector calls, const struct profile_frame *recorded)
{
    EACH (call, calls) {
        const struct unit_frame *own = call->frames.items;
        if (call->frames.count && own->fingerprint == recorded->fingerprint &&
            own->line_offset == recorded->line_offset && own->column == recorded->column)
            return true;
    }
    return false;
}

/* A renamed file is known by the calls that its `main` still makes. */
static bool has_same_main(const struct profile *profile, const struct unit *unit, uint32_t entry)
{
    struct arena *scratch = arena_create();
    unit_call_vector calls = unit->read_calls(unit->owner, entry, scratch);
    uint32_t recorded = 0, found = 0;
    EACH (frame, profile->frames)
        if (!strcmp(profile->functions.items[frame->function].name, "main")) {
            recorded++;
            found += has_call(calls, frame);
        }
    arena_destroy(scratch);
    return recorded && found == recorded;
}

/* Higher for a likelier program, and UNRELATED for another. */
static uint32_t rank(const struct profile *profile, const struct unit *unit, uint32_t entry)
{
    if (entry != NO_ID) {
        const char *source = unit->functions.items[entry].source;
        /* main.c agrees with tools/main.c, but better with itself. */
        uint32_t agreement =
            source_agreement(profile->program, source) + !strcmp(profile->program, source);
        return agreement != OTHER_FILE || has_same_main(profile, unit, entry) ? agreement
                                                                              : UNRELATED;
    }
    EACH (function, profile->functions)
        if (unit->source && source_agreement(function->source, unit->source) == SAME_FILE)
            return SAME_FILE;
    return ANY_FILE;
}

struct profile *choose_programs(struct profile *list, const struct unit *unit)
{
    uint32_t entry = unit_main(unit), best = OTHER_FILE;
    for (const struct profile *each = list; each; each = each->next) {
        uint32_t own = *each->program ? rank(each, unit, entry) : UNRELATED;
        best = own > best ? own : best;
    }
    struct profile *chosen = NULL;
    for (struct profile *each = list, *next; each; each = next) {
        next = each->next;
        each->next = NULL;
        /* Runs of an unknown program may be this one's. */
        if (!*each->program || rank(each, unit, entry) == best)
            profile_absorb(&chosen, each, 1);
        else
            profile_destroy(each);
    }
    return chosen ? profile_join(chosen) : NULL;
}
